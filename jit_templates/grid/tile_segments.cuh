// Hands each item in a tile of segment_tiles.cuh a value that belongs to its segment, with no search.
#ifndef JITPRIM_GRID_TILE_SEGMENTS_CUH
#define JITPRIM_GRID_TILE_SEGMENTS_CUH

#include "../block/spread.cuh"
#include "../grid/segments_end_to_end.cuh"

namespace jitprim {

// The block calls this once it has cleared `spread`, and synchronised. Each item gets load(the number of its segment in
// the tile). Only offsets that decrease can leave an item with some other value.
template <class T, u32 run_length, u32 warps, class Tiles, class Load>
JITPRIM_DEVICE void spread_over_tile(Spread<T, run_length, warps>& spread, const Tiles& tiles, const SegmentTile& tile,
                                     Load load) {
    tiles.template for_each_segment<warps * warp_lanes>(tile, tiles.segments_met(tile), load,
                                                        [&](i64 begin, i64 end, const T& value) {
                                                            begin = larger<i64>(begin, tile.begin);
                                                            if (begin < end && begin < tile.end)
                                                                spread.set(static_cast<u32>(begin), value);
                                                        });
    sync_block();
    spread.spread();
}

// In shared memory: the segment of each item.
template <class Policy>
class TileSegments {
public:
    // The whole block calls this.
    template <class Tiles>
    JITPRIM_DEVICE void find(const Tiles& tiles, const SegmentTile& tile) {
        numbers_.clear();
        if (thread_index() == 0)
            last_number_ = larger(tiles.segments_met(tile), 1U) - 1;
        sync_block();
        spread_over_tile(numbers_, tiles, tile, [](u32 number) { return number; });
        sync_block();
    }

    JITPRIM_DEVICE u64 of(const SegmentTile& tile, u32 slot) const {
        return tile.first_segment + smaller(numbers_.slots[slot], last_number_);
    }

private:
    Spread<u32, Policy::items_per_lane, Policy::warps_per_block> numbers_;
    u32 last_number_;
};

template <class Tiles, class Pieces, class Output>
JITPRIM_DEVICE void zero_gap_rows(const Tiles& tiles, u32 number, const SegmentTile& tile, const Pieces& pieces,
                                  const Output& results) {
    tiles.for_each_gap(number, tile, [&](u64 first, u32 count) {
        pieces.for_each_row(count, [&](u32 row) { pieces.write(results, {first, row}, {}); });
    });
}

} // namespace jitprim

#endif
