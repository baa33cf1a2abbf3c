// One warp reduces consecutive items, in order.
#ifndef JITPRIM_WARP_RANGE_REDUCE_CUH
#define JITPRIM_WARP_RANGE_REDUCE_CUH

#include "../core/vector_fold.cuh"
#include "../warp/reduce.cuh"

namespace jitprim {

// Reduces value_at(0) to value_at(count - 1), for any positive count. Each lane takes a run of them, so the loads do
// not coalesce. This is therefore for edges and partial results. Lane 0 gets the result.
template <class Value, u32 in_flight, class Op, class ValueAt>
JITPRIM_DEVICE Value warp_reduce_runs(u32 count, Op& op, ValueAt value_at) {
    const u32 per_lane = (count + warp_lanes - 1) / warp_lanes;
    const u32 begin = lane_index() * per_lane;
    const u32 end = smaller(begin + per_lane, count);
    Value total{};
    if (begin < end) {
        total = value_at(begin);
#pragma unroll(unroll_for <Value, in_flight>)
        for (u32 index = begin + 1; index < end; ++index)
            total = op(total, Value(value_at(index)));
    }
    return warp_reduce(total, op, count_ones(ballot(begin < end)));
}

// Reduces a source's items in that way.
template <class Source, class Op>
JITPRIM_DEVICE typename Source::Value warp_reduce_range(const Source& source, u64 first, u32 count, Op& op) {
    return warp_reduce_runs<typename Source::Value, 2>(
        count, op, [&](u32 item) { return source.map(source.items().load(first + item)); });
}

// Reduces partial results in scratch.
template <class Value, class Op>
JITPRIM_DEVICE Value warp_reduce_parts(void* parts, u32 first, u32 count, Op& op) {
    return warp_reduce_range(Source<Pointer<Value>, Value>{{static_cast<Value*>(parts)}}, first, count, op);
}

// Reduces up to a tile of whole vectors of an array. `first` must lie on a vector boundary.
template <class Source, class Op>
JITPRIM_DEVICE typename Source::TileValue warp_reduce_vectors(const Source& source, u64 first, u32 vectors, Op& op) {
    constexpr u32 width = items_per_vector<Source>;
    const auto* const items = source.items().data + static_cast<i64>(first);
    return warp_reduce_runs<typename Source::TileValue, 4>(vectors, op, [&](u32 vector) {
        return fold_vector(source, from_bytes<VectorWords>(load_packed<width>(items + vector * width)), op);
    });
}

// Reduces whole tiles at memory speed. A tile has a row for each vector of a lane, and is combined as a balanced
// tree by index. With `assume_aligned`, a tile of vectors must start on a vector boundary.
template <u32 vectors_per_lane, u32 vector_items, bool assume_aligned = true>
struct WarpTileReduce {
    static constexpr u32 row_items = warp_lanes * vector_items;
    static constexpr u32 tile_items = vectors_per_lane * row_items;

    template <class Source>
    static JITPRIM_DEVICE bool can_start_at(const Source& source, u64 index) {
        if constexpr (vector_items > 1 && assume_aligned)
            return source.items().address_of(index) % vector_bytes == 0;
        else
            return true;
    }

    // Appends `tiles` tiles to `total`, or replaces it if not `has_total`. Every lane gets the result.
    template <class Source, class Op>
    static JITPRIM_DEVICE void append(typename Source::Value& total, bool has_total, const Source& source, u64 first,
                                      u64 tiles, Op& op) {
        const u64 end = first + tiles * tile_items;
#pragma unroll 1
        for (; first != end; first += tile_items, has_total = true) {
            const typename Source::Value tile = reduce_tile(source, first, op);
            total = has_total ? op(total, tile) : tile;
        }
    }

private:
    template <class Source, class Op>
    static JITPRIM_DEVICE typename Source::TileValue reduce_tile(const Source& source, u64 first, Op& op) {
        using Value = typename Source::TileValue;
        const u32 lane = lane_index();
        first += lane * vector_items;

        constexpr bool folds_words = vector_items > 1 && WordFold<Source, Op>::exists;
        Choose<folds_words, VectorWords, Vector<typename Source::Item, vector_items>> vectors[vectors_per_lane];
        fetch(vectors, source.items(), first);
        Value totals[vectors_per_lane];
#pragma unroll
        for (u32 row = 0; row < vectors_per_lane; ++row) {
            if constexpr (folds_words)
                totals[row] = fold_vector(source, vectors[row], op);
            else
                totals[row] = fold_as_tree<vector_items>(source, vectors[row].items, op);
        }

        // Neighbouring lanes trade rows, so that one shuffle serves two rows. This leaves each lane a part of one row.
#pragma unroll
        for (u32 distance = 1; distance < vectors_per_lane; distance *= 2) {
            const bool is_right = (lane & distance) != 0;
#pragma unroll
            for (u32 pair = 0; pair < vectors_per_lane / 2; ++pair) {
                if (pair * 2 * distance >= vectors_per_lane)
                    continue;
                const Value even = totals[2 * pair];
                const Value odd = totals[2 * pair + 1];
                const Value other = shuffle_xor(pick(is_right, even, odd), distance);
                totals[pair] = op(pick(is_right, other, even), pick(is_right, odd, other));
            }
        }

        // The lane's high bits now number the parts of a row, and its low bits the rows: combine them in that order.
        Value total = totals[0];
#pragma unroll 1
        for (u32 step = vectors_per_lane; step < vectors_per_lane * warp_lanes; step *= 2) {
            const u32 distance = step < warp_lanes ? step : step / warp_lanes;
            const bool is_right = (lane & distance) != 0;
            const Value other = shuffle_xor(total, distance);
            total = op(pick(is_right, other, total), pick(is_right, total, other));
        }
        return total;
    }

    template <class Items, class Iterator>
    static JITPRIM_DEVICE void fetch(Items (&vectors)[vectors_per_lane], const Iterator& iterator, u64 first) {
        if constexpr (vector_items > 1) {
            const auto* const items = iterator.data + static_cast<i64>(first);
            if (assume_aligned || is_aligned_for<vector_items>(items)) {
#pragma unroll
                for (u32 row = 0; row < vectors_per_lane; ++row)
                    vectors[row] = from_bytes<Items>(load_packed<vector_items>(items + row * row_items));
                return;
            }
        }
        if constexpr (vector_items == 1 || !assume_aligned) {
#pragma unroll
            for (u32 row = 0; row < vectors_per_lane; ++row) {
                Vector<typename Iterator::Value, vector_items> items;
#pragma unroll
                for (u32 column = 0; column < vector_items; ++column)
                    items.items[column] = iterator.load(first + (row * row_items + column));
                if constexpr (is_same<Items, decltype(items)>)
                    vectors[row] = items;
                else
                    copy_bytes(vectors[row], items);
            }
        }
    }
};

// Reduces any positive number of items at memory speed, from any address. Lane 0 gets the result.
template <u32 vectors_per_lane, u32 vector_items, class Source, class Op>
JITPRIM_DEVICE typename Source::Value warp_reduce_long_range(const Source& source, u64 first, u64 count, Op& op) {
    using Item = typename Source::Item;
    constexpr bool meets_boundaries = alignof(Item) == sizeof(Item);
    using Tiles = WarpTileReduce<vectors_per_lane, vector_items, meets_boundaries>;
    const u64 end = first + count;
    u32 edge = 0;
    if constexpr (vector_items > 1)
        edge = items_before_boundary<Item>(source.items().address_of(first));

    // The first round takes the items before a vector boundary and then whole tiles, and the second what is left.
    typename Source::Value total{};
    bool has_total = false;
#pragma unroll 1
    for (edge = smaller<u64>(edge, count); first != end; edge = static_cast<u32>(end - first)) {
        if (edge != 0) {
            const auto part = shuffle(warp_reduce_range(source, first, edge, op), 0);
            total = has_total ? op(total, part) : part;
            has_total = true;
            first += edge;
        }
        const u64 tiles = (end - first) / Tiles::tile_items;
        Tiles::append(total, has_total, source, first, tiles, op);
        has_total |= tiles != 0;
        first += tiles * Tiles::tile_items;
        // A partial tile may have thousands of narrow items. Loaded singly, they would take longer than several tiles.
        if constexpr (vector_items > 1 && sizeof(Item) <= 2 && meets_boundaries) {
            if (const u32 vectors = static_cast<u32>(end - first) / vector_items; vectors != 0) {
                const typename Source::Value part = shuffle(warp_reduce_vectors(source, first, vectors, op), 0);
                total = has_total ? op(total, part) : part;
                has_total = true;
                first += vectors * vector_items;
            }
        }
    }
    return total;
}

} // namespace jitprim

#endif
