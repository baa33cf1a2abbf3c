// Reads a segment in quads, which are four consecutive items. Those of an array are aligned, so that one instruction
// loads them. Up to three items before the first quad, and three after the last, are the segment's edges.
#ifndef JITPRIM_CORE_QUADS_CUH
#define JITPRIM_CORE_QUADS_CUH

#include "../core/segments.cuh"
#include "../core/source.cuh"
#include "../core/vectors.cuh"

namespace jitprim {

constexpr u32 quad_items = 4;

// Indices count from the start of the segment.
template <class Input, class Index>
struct Quads {
    using Key = typename Input::Value;
    using Quad = Vector<Key, quad_items>;

    const Input& input;
    u64 first;
    Index length;
    u32 head = 0; // the items before the first quad
    Index count;

    JITPRIM_DEVICE Quads(const Input& given, const ItemRange& range)
        : input(given), first(range.first), length(static_cast<Index>(range.count)) {
        if constexpr (is_plain_array<Input>)
            head = static_cast<u32>(
                smaller<Index>((0 - input.items().address_of(first) / sizeof(Key)) % quad_items, length));
        count = (length - head) / quad_items;
    }

    JITPRIM_DEVICE Index index_of(Index quad) const { return head + quad * quad_items; }

    // The index of edge item `number`. If the segment has no such edge item, the result is at least `length`.
    JITPRIM_DEVICE Index index_of_edge(u32 number) const { return number + (number < head ? 0 : count * quad_items); }

    JITPRIM_DEVICE Key at(Index index) const { return input.at(first + index); }

    // Quad `quad` + `further`. A constant `further` ends up as an offset in the instruction.
    JITPRIM_DEVICE Quad load(Index quad, u32 further = 0) const {
        if constexpr (is_plain_array<Input>) {
            const Key* const items = input.items().data + static_cast<i64>(first) + index_of(quad);
            return load_aligned<quad_items>(reinterpret_cast<const Quad*>(items)[further].items);
        } else {
            Quad items;
#pragma unroll
            for (u32 item = 0; item < quad_items; ++item)
                items.items[item] = input.at(first + index_of(quad) + further * quad_items + item);
            return items;
        }
    }
};

// A lane's quads in `rows` rows of 32.
template <class Segment, u32 rows>
struct QuadRows {
    typename Segment::Quad quads[rows];
    // How many quads the segment has from the lane's first one on, capped at what these rows hold.
    u32 left = 0;

    template <class Index>
    JITPRIM_DEVICE void load(const Segment& segment, Index first) {
        left = static_cast<u32>(smaller<Index>(segment.count - smaller(first, segment.count), rows * warp_lanes));
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
            if (row * warp_lanes < left)
                quads[row] = segment.load(first, row * warp_lanes);
        }
    }

    // The rank of a quad's best item, or 0 for a quad past the last.
    template <class Ranking>
    JITPRIM_DEVICE typename Ranking::Rank rank(u32 row) const {
        return row * warp_lanes < left ? Ranking::of_best(quads[row]) : 0;
    }
};

} // namespace jitprim

#endif
