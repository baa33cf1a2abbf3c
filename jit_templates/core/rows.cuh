// Iterators whose elements are rows, and how a lane reads and writes its columns of one row.
//
// Reading has three steps, so that a kernel can have the first two in flight for many rows: `key` loads the indices
// that say where a row lies, `fetch` loads its items, and `item` gives one of them, transformed.
#ifndef JITPRIM_CORE_ROWS_CUH
#define JITPRIM_CORE_ROWS_CUH

#include "../core/adapters.cuh"
#include "../core/bounded.cuh"
#include "../core/vectors.cuh"

namespace jitprim {

template <class Base>
struct Rows {
    using Value = typename Base::Value;

    Base base;
    u64 pitch;
    // Precomputed, since the compiler would multiply by the pitch and by the item's size separately for every row.
    u64 pitch_bytes;
};

// The rows of a tile share `first`, so each one's address costs only a 32-bit multiplication.
struct RowNumber {
    u64 first;
    u32 offset = 0;

    JITPRIM_DEVICE u64 whole() const { return first + offset; }
};

// A lane's share of the `count` columns from `first` on: `pieces` pieces, each of `piece_items` consecutive columns.
// For a column past the end, a lane reads one of the last columns instead, and writes nothing. So operators see only
// real items.
template <u32 pieces_, u32 piece_items_>
struct LaneColumns {
    static constexpr u32 pieces = pieces_;
    static constexpr u32 piece_items = piece_items_;
    static constexpr u32 items = pieces * piece_items;

    u64 first;
    u32 count;
    u32 own;  // where the lane's first piece begins, counted from `first`
    u32 step; // from one of its pieces to the next

    // A copy that the compiler cannot see through, for the rare path of unaligned rows. Otherwise that path's many
    // addresses would be kept in registers all the time.
    JITPRIM_DEVICE LaneColumns worked_out_anew() const { return {first, count, as_new(own), step}; }

    JITPRIM_DEVICE u32 offset_of(u32 item) const { return own + item / piece_items * step + item % piece_items; }
};

struct Nothing {};

struct FetchesNothing {
    using Key = Nothing;
    using Fetched = Nothing;
    static constexpr bool has_keys = false;
};

// If `is_aligned`, each piece is whole, and lies in every array at an address that suits its size.
//
// This general case is an input with one item for each row. All columns get that item.
template <class Iterator, class Columns>
struct RowAccess {
    using Value = typename Iterator::Value;
    using Key = Nothing;
    using Fetched = Value;
    static constexpr bool has_keys = false;

    static JITPRIM_DEVICE Key key(const Iterator& /*it*/, RowNumber /*row*/) { return {}; }

    template <bool is_aligned>
    static JITPRIM_DEVICE Fetched fetch(const Iterator& it, RowNumber row, Key /*key*/, const Columns& /*columns*/) {
        return it.load(row.whole());
    }

    static JITPRIM_DEVICE Value item(const Iterator& /*it*/, const Fetched& fetched, u32 /*item*/) { return fetched; }
};

template <class T, class Columns>
struct RowAccess<Discard<T>, Columns> : FetchesNothing {
    static JITPRIM_DEVICE Key key(const Discard<T>& /*it*/, RowNumber /*row*/) { return {}; }

    template <bool is_aligned>
    static JITPRIM_DEVICE Fetched fetch(const Discard<T>& /*it*/, RowNumber /*row*/, Key /*key*/, const Columns&) {
        return {};
    }

    static JITPRIM_DEVICE T item(const Discard<T>& /*it*/, Fetched /*fetched*/, u32 /*item*/) { return {}; }

    template <bool is_aligned>
    static JITPRIM_DEVICE void store(const Discard<T>&, RowNumber, const Columns&, const Vector<T, Columns::items>&) {}
};

template <class Base, class Columns>
struct RowAccess<Rows<Base>, Columns> {
    using T = typename Base::Value;
    static constexpr u32 piece_items = Columns::piece_items;
    static constexpr bool is_array = is_same<Base, Pointer<T>>;
    static constexpr bool has_keys = false;

    // Narrow items stay packed in words until they are used.
    using Items = Vector<T, piece_items>;
    using Piece = Choose<piece_items == 1, T, Storage<sizeof(Items), dividing_power(sizeof(Items), vector_bytes)>>;
    using Key = Nothing;
    struct Fetched {
        Piece pieces[Columns::pieces];
    };

    static JITPRIM_DEVICE Key key(const Rows<Base>& /*it*/, RowNumber /*row*/) { return {}; }

    template <bool is_aligned>
    static JITPRIM_DEVICE Fetched fetch(const Rows<Base>& it, RowNumber row, Key /*key*/, const Columns& columns) {
        // All inputs of a kernel must replace a column past the end by the same one, since an operator may pair them.
        const u32 last = columns.count - (is_aligned ? piece_items : 1);
        const u32 own = smaller(columns.own, last);
        const auto items = items_from(it, row, columns.first + own);
        Fetched fetched;
#pragma unroll
        for (u32 piece = 0; piece < Columns::pieces; ++piece) {
            const u32 first = columns.offset_of(piece * piece_items);
            if constexpr (is_array && is_aligned && piece_items > 1) {
                fetched.pieces[piece] = load_piece(items.data + (smaller(first, last) - own));
            } else {
                Items loaded;
#pragma unroll
                for (u32 item = 0; item < piece_items; ++item)
                    loaded.items[item] =
                        items.load((is_aligned ? smaller(first, last) + item : smaller(first + item, last)) - own);
                fetched.pieces[piece] = from_bytes<Piece>(loaded);
            }
        }
        return fetched;
    }

    static JITPRIM_DEVICE T item(const Rows<Base>& /*it*/, const Fetched& fetched, u32 item) {
        if constexpr (piece_items == 1)
            return fetched.pieces[item];
        else if constexpr (sizeof(T) < sizeof(u32) && alignof(Piece) >= sizeof(u32))
            return from_bytes<T>(fetched.pieces[item / piece_items].words[item % piece_items * sizeof(T) / 4] >>
                                 item * sizeof(T) % 4 * 8);
        else
            return from_bytes<Items>(fetched.pieces[item / piece_items]).items[item % piece_items];
    }

    template <bool is_aligned>
    static JITPRIM_DEVICE void store(const Rows<Base>& it, RowNumber row, const Columns& columns,
                                     const Vector<T, Columns::items>& values) {
        constexpr bool stores_pieces = is_array && is_aligned && piece_items > 1;
        const auto items = items_from(it, row, columns.first + columns.own);
#pragma unroll
        for (u32 item = 0; item < Columns::items; item += stores_pieces ? piece_items : 1) {
            const u32 offset = columns.offset_of(item);
            if (offset >= columns.count)
                continue;
            if constexpr (stores_pieces) {
                Items piece;
#pragma unroll
                for (u32 next = 0; next < piece_items; ++next)
                    piece.items[next] = values.items[item + next];
                store_piece(items.data + (offset - columns.own), piece);
            } else {
                items.store(offset - columns.own, values.items[item]);
            }
        }
    }

    // The address of an item in an array. The three steps are kept apart, so that the first two are done once per tile.
    static JITPRIM_DEVICE T* address(const Rows<Base>& it, RowNumber row, u64 column) {
        u8* const in_row_0 = computed_once(reinterpret_cast<u8*>(it.base.data + column));
        u8* const in_first_row = computed_once(in_row_0 + static_cast<i64>(row.first * it.pitch_bytes));
        return reinterpret_cast<T*>(in_first_row + static_cast<i64>(row.offset * it.pitch_bytes));
    }

private:
    // The items of a row from a column on.
    static JITPRIM_DEVICE auto items_from(const Rows<Base>& it, RowNumber row, u64 column) {
        if constexpr (is_array)
            return Base{computed_once(address(it, row, column))};
        else
            return Gather<Base, Counting<i64>>{it.base, {row.whole() * it.pitch + column, 1}};
    }

    static JITPRIM_DEVICE Piece load_piece(const T* first) {
        if constexpr (sizeof(Piece) == alignof(Piece))
            return load_packed<piece_items>(first);
        else
            return from_bytes<Piece>(load_aligned<piece_items>(first));
    }

    static JITPRIM_DEVICE void store_piece(T* first, const Items& piece) {
        if constexpr (sizeof piece == vector_bytes)
            store_global_vector(first, from_bytes<VectorWords>(piece));
        else
            store_aligned(first, piece);
    }
};

// The first two steps of reading at once.
template <bool is_aligned, class Iterator, class Columns, class Access = RowAccess<Iterator, Columns>>
JITPRIM_DEVICE typename Access::Fetched fetch_row(const Iterator& it, RowNumber row, const Columns& columns) {
    return Access::template fetch<is_aligned>(it, row, Access::key(it, row), columns);
}

template <class Iterator, class Columns>
JITPRIM_DEVICE void store_row(const Iterator& it, RowNumber row, const Columns& columns, bool is_aligned,
                              const Vector<typename Iterator::Value, Columns::items>& values) {
    if (Columns::piece_items == 1 || is_aligned)
        RowAccess<Iterator, Columns>::template store<true>(it, row, columns, values);
    else
        RowAccess<Iterator, Columns>::template store<false>(it, row, columns.worked_out_anew(), values);
}

// Converts each value to the type of the output first.
template <class Iterator, class Columns, class T>
JITPRIM_DEVICE void store_converted_row(const Iterator& it, RowNumber row, const Columns& columns, bool is_aligned,
                                        const Vector<T, Columns::items>& values) {
    using Result = typename Iterator::Value;
    Vector<Result, Columns::items> results;
    if constexpr (is_same<T, float> && is_short_float<Result> && Columns::items % 2 == 0) {
        u32 pairs[Columns::items / 2];
#pragma unroll
        for (u32 pair = 0; pair < Columns::items / 2; ++pair)
            pairs[pair] = (is_same<Result, Half> ? floats_to_half_pair : floats_to_bfloat16_pair)(
                values.items[2 * pair], values.items[2 * pair + 1]);
        copy_bytes(results, pairs);
    } else {
#pragma unroll
        for (u32 item = 0; item < Columns::items; ++item)
            results.items[item] = convert<Result>(values.items[item]);
    }
    store_row(it, row, columns, is_aligned, results);
}

// The items of rows, row after row.
template <class Base>
struct Flattened {
    using Value = typename Base::Value;
    using Column = LaneColumns<1, 1>;

    Base rows;
    ViewAxis columns;

    JITPRIM_DEVICE Value load(u64 index) const {
        const u64 row = rounds_of(columns, index);
        return RowAccess<Base, Column>::item(rows, fetch_row<true>(rows, {row}, column_of(index, row)), 0);
    }

    JITPRIM_DEVICE void store(u64 index, const Value& value) const {
        const u64 row = rounds_of(columns, index);
        store_row(rows, {row}, column_of(index, row), true, {value});
    }

    JITPRIM_DEVICE Column column_of(u64 index, u64 row) const { return {index - row * columns.length, 1, 0, 0}; }
};

} // namespace jitprim

#endif
