// How the threads of a block read and write a strip of rows. A thread keeps one piece of consecutive columns, and
// handles that piece in every `row_step_`-th row. Single items count as rows of one column.
#ifndef JITPRIM_BLOCK_ROW_PIECES_CUH
#define JITPRIM_BLOCK_ROW_PIECES_CUH

#include "../core/prefetch.cuh"
#include "../core/row_adapters.cuh"
#include "../grid/segment_tiles_launch.cuh"

namespace jitprim {

// As prefetch_items, for rows that adjoin.
template <class Iterator>
JITPRIM_DEVICE void prefetch_rows(const Iterator& /*rows*/, u64 /*first*/, u32 /*count*/, u64 /*width*/) {}

template <class Base>
JITPRIM_DEVICE void prefetch_rows(const Rows<Base>& rows, u64 first, u32 count, u64 width) {
    if (rows.pitch == width)
        prefetch_items(rows.base, first * width, count * width);
}

template <u32 offset, class First, class Rest>
JITPRIM_DEVICE void prefetch_rows(const Zip<offset, First, Rest>& rows, u64 first, u32 count, u64 width) {
    prefetch_rows(rows.first, first, count, width);
    prefetch_rows(rows.rest, first, count, width);
}

template <class Policy>
class RowPieces {
public:
    static constexpr u32 items = Policy::piece_items;
    using Columns = LaneColumns<1, items>;

    Columns columns;

    JITPRIM_DEVICE RowPieces(const TileStrips& strips, u32 strip) : is_aligned_(items == 1 || strips.is_aligned != 0) {
        const u32 pieces = Policy::has_rows ? strips.columns / items : 1;
        const u64 first = u64{strip} * strips.columns;
        row_step_ = threads / pieces;
        first_row_ = thread_index() / pieces;
        columns = {first, static_cast<u32>(smaller<u64>(strips.width - first, strips.columns)),
                   (thread_index() - first_row_ * pieces) * items, 0};
        if (first_row_ >= row_step_ || columns.own >= columns.count)
            first_row_ = no_row;
    }

    JITPRIM_DEVICE bool has_any() const { return first_row_ != no_row; }

    // Calls visit(row) for the thread's rows below `count`.
    template <class Visit>
    JITPRIM_DEVICE void for_each_row(u32 count, Visit visit) const {
#pragma unroll 1
        for (u32 row = first_row_; row < count; row += row_step_)
            visit(row);
    }

    // Calls use(row, its piece) for the same rows, which lie at place_of(row) in `input`.
    template <class Iterator, class PlaceOf, class Use>
    JITPRIM_DEVICE void read(const Iterator& input, u32 count, PlaceOf place_of, Use use) const {
        constexpr u32 in_flight = larger<u32>(smaller<u32>(64 / (items * sizeof(typename Iterator::Value)), 8), 1);
        if (is_aligned_)
            read_rows<true, in_flight>(input, count, place_of, use);
        else
            read_rows<false, 1>(input, count, place_of, use);
    }

    // Fills the rows of `slots`, which are `pitch` apart. The block then calls finish_copies_to_shared(), and
    // synchronises.
    template <class Item, class Iterator, class PlaceOf>
    JITPRIM_DEVICE void start_load(Item* slots, u32 pitch, const Iterator& input, u32 count, PlaceOf place_of) const {
        Item* const own = slots + columns.own;
        const auto put = [&](u32 row, const Vector<Item, items>& piece) { store_aligned(own + row * pitch, piece); };
        if constexpr (is_same<Iterator, Rows<Pointer<Item>>> && sizeof(Item) * items == vector_bytes) {
            if (!is_aligned_ || (items == 1 && alignof(Item) < vector_bytes))
                return read_rows<false, 1>(input, count, place_of, put);
            for_each_row(count, [&](u32 row) {
                start_copy_to_shared(reinterpret_cast<VectorWords*>(own + row * pitch),
                                     reinterpret_cast<const VectorWords*>(RowAccess<Iterator, Columns>::address(
                                         input, place_of(row), columns.first + columns.own)));
            });
        } else {
            read(input, count, place_of, put);
        }
    }

    template <class Output>
    JITPRIM_DEVICE void write(const Output& results, RowNumber place,
                              const Vector<typename Output::Value, items>& piece) const {
        if constexpr (Policy::has_rows)
            store_row(results, place, columns, is_aligned_, piece);
        else
            results.store(place.whole(), piece.items[0]);
    }

    // Writes piece_of(row) for the thread's rows below `count`.
    template <class Output, class PlaceOf, class PieceOf>
    JITPRIM_DEVICE void write_rows(const Output& results, u32 count, PlaceOf place_of, PieceOf piece_of) const {
        if constexpr (items > 1) {
            if (is_aligned_)
                return for_each_row(count,
                                    [&](u32 row) { store_row(results, place_of(row), columns, true, piece_of(row)); });
        }
        for_each_row(count, [&](u32 row) { write(results, place_of(row), piece_of(row)); });
    }

private:
    static constexpr u32 threads = Policy::warps_per_block * warp_lanes;
    static constexpr u32 no_row = 1U << 31;

    template <bool is_aligned, u32 in_flight, class Iterator, class PlaceOf, class Use>
    JITPRIM_DEVICE void read_rows(const Iterator& input, u32 count, PlaceOf place_of, Use use) const {
        using Access = RowAccess<Iterator, Columns>;
#pragma unroll 1
        for (u32 first = first_row_; first < count; first += in_flight * row_step_) {
            typename Access::Fetched fetched[in_flight];
#pragma unroll
            for (u32 one = 0; one < in_flight; ++one)
                fetched[one] =
                    fetch_row<is_aligned>(input, place_of(smaller(first + one * row_step_, count - 1)), columns);
#pragma unroll
            for (u32 one = 0; one < in_flight; ++one) {
                if (first + one * row_step_ >= count)
                    break;
                Vector<typename Iterator::Value, items> piece;
#pragma unroll
                for (u32 item = 0; item < items; ++item)
                    piece.items[item] = Access::item(input, fetched[one], item);
                use(first + one * row_step_, piece);
            }
        }
    }

    u32 first_row_;
    u32 row_step_;
    bool is_aligned_;
};

} // namespace jitprim

#endif
