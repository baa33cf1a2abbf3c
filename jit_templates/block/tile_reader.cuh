// Brings a block's tile of one input into registers, with wide loads whatever its alignment.
#ifndef JITPRIM_BLOCK_TILE_READER_CUH
#define JITPRIM_BLOCK_TILE_READER_CUH

#include "../core/source.cuh"

namespace jitprim {

template <class T, u32 count>
using Packed = Storage<sizeof(T) * count, sizeof(T) * count>;

// In each of Policy::rows rows, a thread gets Policy::vector_items consecutive items. With more than one, the input is
// an array, which must go on for a vector at both ends of the tile. All threads call `start`, and then `finish`.
template <class Input, class Policy>
struct TileReader {
    using Item = typename Input::Item;
    static constexpr u32 width = Policy::vector_items;
    static constexpr u32 row_items = Policy::warps_per_block * warp_lanes * width;
    static constexpr bool can_stage = width > 1 && has_bulk_copy;

    // In shared memory. A misaligned tile is copied here from the vector boundary before it.
    struct Stage {
        alignas(cache_line_bytes) u8 bytes[can_stage ? Policy::rows * row_items * sizeof(Item) + vector_bytes : 1];
        u64 barrier;
    };

    Vector<Item, width> rows[Policy::rows];

    JITPRIM_DEVICE void start(Stage& stage, const Input& source, u64 first) {
        const u64 own = first + thread_index() * width;
        if constexpr (width > 1) {
            if (is_aligned(source, first)) {
                const auto* vectors = reinterpret_cast<const Packed<Item, width>*>(source.items().data + own);
#pragma unroll
                for (u32 row = 0; row < Policy::rows; ++row)
                    rows[row] = from_bytes<Vector<Item, width>>(load_packed(vectors + row * row_items / width));
                return;
            }
        }
        if constexpr (can_stage) {
            const u64 address = source.items().address_of(first);
            if (thread_index() == 0)
                start_bulk_copy(stage.bytes, address - address % vector_bytes, sizeof stage.bytes, stage.barrier);
        } else {
            fill([&](u32 offset) { return source.items().load(own + offset); });
        }
    }

    JITPRIM_DEVICE void finish(Stage& stage, const Input& source, u64 first) {
        if constexpr (can_stage) {
            if (is_aligned(source, first))
                return;
            sync_block();
            finish_bulk_copy(stage.barrier);
            const auto* items =
                reinterpret_cast<const Item*>(stage.bytes + source.items().address_of(first) % vector_bytes);
            fill([&](u32 offset) { return items[thread_index() * width + offset]; });
        }
    }

private:
    static JITPRIM_DEVICE bool is_aligned(const Input& source, u64 first) {
        return source.items().address_of(first) % sizeof(Packed<Item, width>) == 0;
    }

    template <class Words>
    static JITPRIM_DEVICE Words load_packed(const Words* address) {
        if constexpr (sizeof(Words) == vector_bytes)
            return load_vector(address);
        else
            return *address;
    }

    template <class Read>
    JITPRIM_DEVICE void fill(Read read) {
#pragma unroll
        for (u32 item = 0; item < Policy::rows * width; ++item)
            rows[item / width].items[item % width] = read(item / width * row_items + item % width);
    }
};

} // namespace jitprim

#endif
