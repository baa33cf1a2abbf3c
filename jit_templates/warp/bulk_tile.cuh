// A warp's tile that a bulk copy fills from an array of any alignment.
//
// A bulk copy moves whole, aligned vectors. So it takes the vectors around the warp's items, as far as they lie within
// the array. The warp then adds the few bytes at the array's two ends, and moves the items to the front of the tile.
#ifndef JITPRIM_WARP_BULK_TILE_CUH
#define JITPRIM_WARP_BULK_TILE_CUH

#include "../warp/tile_transfer.cuh"

namespace jitprim {

// The array's items are of type `Fetched`, and the tile ends up with a T for each.
template <class T, u32 items_per_lane, class Fetched>
struct alignas(cache_line_bytes) BulkTile : WarpTile<T, items_per_lane, false> {
    // One thread calls this. The tile takes `count` items from `first` on, of an array of `length` items.
    JITPRIM_DEVICE void start_load(const Pointer<Fetched>& array, u64 length, u64 first, u32 count, Barrier& barrier) {
        const Span span(array, length, first, count);
        if (span.copy_begin < span.copy_end) {
            start_bulk_copy(place_of(span.copy_begin, span), span.copy_begin,
                            static_cast<u32>(span.copy_end - span.copy_begin), barrier);
        }
    }

    // The whole warp calls this with the same arguments, once the copy has landed. `source` maps the items.
    template <class Input>
    JITPRIM_DEVICE void finish_load(const Input& source, const Pointer<Fetched>& array, u64 length, u64 first,
                                    u32 count) {
        if (first + count == length || array.address_of(0) % vector_bytes != 0) {
            const Span span(array, length, first, count);
            add_ends(span);
            if (const auto shift = static_cast<u32>(span.begin % vector_bytes); shift != 0)
                move_to_front(shift, count * sizeof(Fetched));
        }
        if constexpr (Input::has_transform || !is_array_of<Pointer<Fetched>, T>)
            map_items(source, count);
    }

private:
    // The addresses of the warp's items, and of the vectors that are copied.
    struct Span {
        u64 begin;
        u64 end;
        u64 copy_begin;
        u64 copy_end;

        JITPRIM_DEVICE Span(const Pointer<Fetched>& array, u64 length, u64 first, u32 count)
            : begin(array.address_of(first)), end(begin + count * sizeof(Fetched)),
              copy_begin(larger(vector_of(begin), vector_of(array.address_of(0) + vector_bytes - 1))),
              copy_end(smaller(vector_of(end + vector_bytes - 1), vector_of(array.address_of(length)))) {}
    };

    static JITPRIM_DEVICE u64 vector_of(u64 address) { return address / vector_bytes * vector_bytes; }

    JITPRIM_DEVICE u8* place_of(u64 address, const Span& span) {
        return reinterpret_cast<u8*>(this) + static_cast<u32>(address - vector_of(span.begin));
    }

    // Copies the bytes that the bulk copy left out. Half of the lanes take a byte before it, and the others a byte
    // after it.
    JITPRIM_DEVICE void add_ends(const Span& span) {
        const bool takes_head = lane_index() < vector_bytes;
        const u64 tail = larger(larger(span.copy_begin, span.copy_end), span.begin);
        const u64 address = (takes_head ? span.begin : tail) + lane_index() % vector_bytes;
        if (address < (takes_head ? smaller(span.copy_begin, span.end) : span.end))
            *place_of(address, span) = *reinterpret_cast<const u8*>(address);
        sync_warp();
    }

    JITPRIM_DEVICE void move_to_front(u32 shift, u32 bytes) {
        constexpr u32 rows_at_once = 4;
        auto* const words = reinterpret_cast<u32*>(this);
        const u32 count = (bytes + 3) / 4;
#pragma unroll 1
        for (u32 done = 0; done < count; done += rows_at_once * warp_lanes) {
            u32 own[rows_at_once];
#pragma unroll
            for (u32 row = 0; row < rows_at_once; ++row)
                own[row] = word_after(words + shift / 4 + smaller(done + row * warp_lanes + lane_index(), count - 1),
                                      alignof(Fetched) < 4 ? shift % 4 : 0);
            sync_warp();
#pragma unroll
            for (u32 row = 0; row < rows_at_once; ++row) {
                if (const u32 word = done + row * warp_lanes + lane_index(); word < count)
                    words[word] = own[row];
            }
        }
        sync_warp();
    }

    template <class Input>
    JITPRIM_DEVICE void map_items(const Input& source, u32 count) {
        const auto fetched = lift_run(reinterpret_cast<WarpTile<Fetched, items_per_lane, false>&>(*this));
        const u32 own_count = items_in_run<items_per_lane>(count);
        Vector<T, items_per_lane> mapped{};
#pragma unroll
        for (u32 item = 0; item < items_per_lane; ++item) {
            if (!Input::has_transform || item < own_count)
                mapped.items[item] = source.map(fetched.items[item]);
        }
        this->write(0, mapped);
        sync_warp();
    }

    // Room for a misaligned copy, and for items that are wider before they are mapped.
    u8 spare[vector_bytes + (larger(sizeof(Fetched), sizeof(T)) - sizeof(T)) * warp_lanes * items_per_lane];
};

} // namespace jitprim

#endif
