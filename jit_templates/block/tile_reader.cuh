// Brings a block's tile of one input into registers, with wide loads whatever its alignment.
#ifndef JITPRIM_BLOCK_TILE_READER_CUH
#define JITPRIM_BLOCK_TILE_READER_CUH

#include "../core/source.cuh"
#include "../core/vectors.cuh"

namespace jitprim {

// In each of Policy::vectors_per_lane rows, a thread gets Policy::vector_items consecutive items. If that is more than
// one, the input must be an array that extends at least a vector past both ends of the tile. All threads call `start`,
// and then `finish`.
template <class Input, class Policy>
struct TileReader {
    using Item = typename Input::Item;
    static constexpr u32 width = Policy::vector_items;
    static constexpr u32 row_items = Policy::warps_per_block * warp_lanes * width;
    static constexpr bool can_stage = width > 1 && has_bulk_copy;

    // In shared memory. A misaligned tile is copied here from the vector boundary before it.
    struct Stage {
        alignas(cache_line_bytes)
            u8 bytes[can_stage ? Policy::vectors_per_lane * row_items * sizeof(Item) + vector_bytes : 1];
        Barrier barrier;
    };

    Vector<Item, width> rows[Policy::vectors_per_lane];

    JITPRIM_DEVICE void start(Stage& stage, const Input& source, u64 first) {
        const u64 own = first + thread_index() * width;
        if constexpr (width > 1) {
            if (is_aligned(source, first)) {
                const Item* const items = source.items().data + own;
#pragma unroll
                for (u32 row = 0; row < Policy::vectors_per_lane; ++row)
                    rows[row] = load_items<width>(items + row * row_items);
                return;
            }
        }
        if constexpr (can_stage) {
            const u64 address = source.items().address_of(first);
            if (thread_index() == 0) {
                init_barrier(stage.barrier, 1);
                start_bulk_copy(stage.bytes, address - address % vector_bytes, sizeof stage.bytes, stage.barrier);
                arrive(stage.barrier);
            }
        } else {
            fill([&](u32 offset) { return source.items().load(own + offset); });
        }
    }

    JITPRIM_DEVICE void finish(Stage& stage, const Input& source, u64 first) {
        if constexpr (can_stage) {
            if (is_aligned(source, first))
                return;
            sync_block();
            wait_for_phase(stage.barrier, 0);
            const auto* items =
                reinterpret_cast<const Item*>(stage.bytes + source.items().address_of(first) % vector_bytes);
            fill([&](u32 offset) { return items[thread_index() * width + offset]; });
        }
    }

private:
    static JITPRIM_DEVICE bool is_aligned(const Input& source, u64 first) {
        return is_aligned_for<width>(source.items().data + first);
    }

    template <class Read>
    JITPRIM_DEVICE void fill(Read read) {
#pragma unroll
        for (u32 item = 0; item < Policy::vectors_per_lane * width; ++item)
            rows[item / width].items[item % width] = read(item / width * row_items + item % width);
    }
};

} // namespace jitprim

#endif
