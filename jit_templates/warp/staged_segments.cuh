// Copies short segments into a warp's shared memory, where a lane can read its own at any place.
#ifndef JITPRIM_WARP_STAGED_SEGMENTS_CUH
#define JITPRIM_WARP_STAGED_SEGMENTS_CUH

#include "../core/quads.cuh"
#include "../kernels/top_k_launch.cuh"
#include "../warp/shuffle.cuh"

namespace jitprim {

// One segment. If the input is an array, the segment is copied as the aligned vectors that hold it, so its room may
// begin with other items.
template <class Input>
struct StagedSegment {
    using Key = typename Input::Value;
    static constexpr u32 vector_items = vector_bytes / sizeof(Key);

    u64 origin;  // the index in the input of the room's first item
    u32 skipped; // the items in the room before the segment's
    u32 length;

    JITPRIM_DEVICE StagedSegment(const Input& input, const ItemRange& range)
        : skipped(0), length(static_cast<u32>(range.count)) {
        if constexpr (is_plain_array<Input>)
            skipped = length == 0 ? 0 : input.items().address_of(range.first) % vector_bytes / sizeof(Key);
        origin = range.first - skipped;
    }

    JITPRIM_DEVICE u32 vectors() const { return (skipped + length + vector_items - 1) / vector_items; }

    // Copies the segments of all lanes, each to `slots` + its lane's `room`. Each group of `lanes` neighbouring lanes
    // has the same segment. The input has `items` items. The whole warp calls this.
    JITPRIM_DEVICE void copy_all(const Input& input, u64 items, Key* slots, u32 room, u32 lanes) const {
        // A team of lanes copies a segment, so that it reads whole sectors or lines.
        const u32 team = smaller((largest_in_warp(vectors()) <= 6 ? 2 : 8) * lanes, warp_lanes);
        const bool takes_vectors =
            is_plain_array<Input> && origin <= items && vectors() * vector_items <= items - origin;
        const u32 packed = takes_vectors ? vectors() : by_items | skipped << 16 | length;
        const u32 member = lane_index() & (team - 1);
        const u32 first_owner = (lane_index() >> count_trailing_zeros(team)) * lanes;
#pragma unroll 1
        for (u32 done = 0; done < warp_lanes; done += (warp_lanes >> count_trailing_zeros(team)) * lanes) {
            const u64 from = shuffle(origin, first_owner + done);
            Key* const to = slots + shuffle(room, first_owner + done);
            const u32 size = shuffle(packed, first_owner + done);
            if (is_plain_array<Input> && size < by_items)
                copy_vectors(input, from, to, size, member, team);
            else
                copy_items(input, from, to, size >> 16 & 0xff, size & 0xffff, member, team);
        }
        finish_copies_to_shared();
        sync_warp();
    }

private:
    static constexpr u32 by_items = 1U << 31;

    static JITPRIM_DEVICE void copy_vectors(const Input& input, u64 from, Key* to, u32 count, u32 member, u32 team) {
        if constexpr (is_plain_array<Input>) {
            const auto* const source = reinterpret_cast<const VectorWords*>(input.items().data + from);
#pragma unroll 1
            for (u32 vector = member; vector < count; vector += team)
                start_copy_to_shared(reinterpret_cast<VectorWords*>(to) + vector, source + vector);
        }
    }

    static JITPRIM_DEVICE void copy_items(const Input& input, u64 from, Key* to, u32 first, u32 count, u32 member,
                                          u32 team) {
#pragma unroll(is_plain_array <Input> ? 1 : 4)
        for (u32 item = first + member; item < first + count; item += team)
            to[item] = input.at(from + item);
    }
};

} // namespace jitprim

#endif
