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

    // The index of an edge item, or `length` or more if the segment has fewer than `number` + 1.
    JITPRIM_DEVICE Index index_of_edge(u32 number) const { return number + (number < head ? 0 : count * quad_items); }

    JITPRIM_DEVICE Key at(Index index) const { return input.at(first + index); }

    // Quad `quad` + `further`, which must exist.
    JITPRIM_DEVICE Quad load(Index quad, u32 further = 0) const {
        if constexpr (is_plain_array<Input>) {
            const Key* const items = computed_once(input.items().data + static_cast<i64>(first) + index_of(quad));
            return load_aligned<quad_items>(reinterpret_cast<const Quad*>(items)[further].items);
        } else {
            Quad items;
#pragma unroll
            for (u32 item = 0; item < quad_items; ++item)
                items.items[item] = input.at(first + index_of(quad) + further * quad_items + item);
            return items;
        }
    }

    // The ranks of the best items of `rows` quads that lie 32 apart, from `quad` on. A quad past the last has rank 0.
    // The last is loaded in its place, since the assembler would wait for each load that has a condition. So the
    // segment must have a quad.
    template <class Ranking, u32 rows>
    JITPRIM_DEVICE void rank_rows(Index quad, typename Ranking::Rank (&ranks)[rows]) const {
        const Index own = smaller(quad, count - 1);
        const auto further = static_cast<u32>(smaller<Index>(count - 1 - own, rows * warp_lanes));
        Quad loaded[rows];
#pragma unroll
        for (u32 row = 0; row < rows; ++row)
            loaded[row] = load(own, smaller(row * warp_lanes, further));
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
            const typename Ranking::Rank rank = Ranking::of_best(loaded[row]);
            ranks[row] = (quad < count) & (row * warp_lanes <= further) ? rank : 0;
        }
    }
};

} // namespace jitprim

#endif
