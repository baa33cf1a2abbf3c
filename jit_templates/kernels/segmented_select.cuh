// Segmented select. The first kernel is a select that also notes which items each lane has kept. The second looks up,
// for each offset, how many were kept before it. So neither cares how long the segments are. A small call does both in
// the first.
#ifndef JITPRIM_KERNELS_SEGMENTED_SELECT_CUH
#define JITPRIM_KERNELS_SEGMENTED_SELECT_CUH

#include "../core/prefetch.cuh"
#include "../core/segments.cuh"
#include "../kernels/compact.cuh"
#include "../kernels/segmented_select_launch.cuh"

namespace jitprim {

template <u32 run_length, class Mask = RunMask<run_length>>
struct alignas(run_choice_bytes(run_length)) RunChoice {
    Mask kept;   // a bit for each item
    Mask before; // how many the warp's earlier lanes have kept
};

// The offsets of a call, clamped to its items.
template <class Arguments>
struct CutOffsets {
    using Segments = decltype(Arguments::segments);
    using Offset = typename Segments::Offset;

    const Segments& given;
    u64 items;
    u64 segments;

    explicit JITPRIM_DEVICE CutOffsets(const Arguments& arguments)
        : given(arguments.segments), items(arguments.count.of(arguments.choices.items.length)),
          segments(arguments.segment_count.of(arguments.choices.segments)) {}

    // With no segments there may be no offset to read.
    JITPRIM_DEVICE Offset at(u64 number) const { return segments == 0 ? 0 : given.begin(number); }
    JITPRIM_DEVICE u64 cut(Offset offset) const { return smaller(static_cast<u64>(larger<Offset>(offset, 0)), items); }
};

template <class Arguments, class Policy>
struct SegmentedSelectSteps : CompactSteps<Arguments, Policy> {
    using Select = CompactSteps<Arguments, Policy>;

    explicit JITPRIM_DEVICE SegmentedSelectSteps(const Arguments& given) : Select(given) {
        const CutOffsets<Arguments> offsets(given);
        first_item = offsets.cut(offsets.at(0));
        end_item = offsets.cut(offsets.at(offsets.segments));
    }

    template <class Publish>
    JITPRIM_DEVICE typename Select::Note summarize(typename Select::Part& part, const WarpItems& items,
                                                   Publish publish) {
        const auto positions_from = [&](u64 item) {
            return run_positions_from<run_length>(
                static_cast<u32>(smaller<u64>(larger(item, items.first) - items.first, items.count)));
        };
        const auto in_segments = positions_from(first_item) & ~positions_from(end_item);
        const auto kept = select(part.keys, run_positions_from<run_length>(0) & ~in_segments, this->test);
        publish(kept.count);
        if (items.count != 0)
            static_cast<RunChoice<run_length>*>(choices().runs)[items.first / run_length + lane_index()] = {
                kept.bits, kept.before};
        return Select::note_for(part, kept);
    }

    JITPRIM_DEVICE void finish(typename Select::Part& part, NoWorkspace& none, const WarpItems& items,
                               typename Select::Note note, u64 before) const {
        if (items.count != 0 && lane_index() == 0)
            choices().kept_before_warps[items.first / (run_length * warp_lanes)] = before;
        Select::finish(part, none, items, note, before);
    }

private:
    static constexpr u32 run_length = Policy::items_per_lane;

    JITPRIM_DEVICE const SegmentedSelectLaunch& choices() const { return this->arguments.choices; }

    // Only the items between these lie in segments.
    u64 first_item;
    u64 end_item;
};

template <class Arguments, class Policy>
struct FindKeptOffsets : Kernel<KeptOffsetsBlock, Arguments> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const CutOffsets<Arguments> offsets(arguments);
        const u64 first = u64{block_index()} * KeptOffsetsBlock::offsets + thread_index();
        if (first > offsets.segments)
            return;
        if constexpr (!is_same<decltype(Arguments::segments), FixedSegments>) {
            if (const u64 later = first + arguments.choices.offsets_ahead;
                thread_index() == 0 && later + KeptOffsetsBlock::offsets <= offsets.segments)
                prefetch_items(arguments.segments.offsets, later, KeptOffsetsBlock::offsets);
        }
        write<KeptOffsetsBlock::offsets_per_thread, KeptOffsetsBlock::warps_per_block * warp_lanes>(arguments, offsets,
                                                                                                    first);
    }

    // The thread writes `rows` offsets that lie `threads` apart, from `first` on.
    template <u32 rows, u32 threads>
    static JITPRIM_DEVICE void write(const Arguments& arguments, const CutOffsets<Arguments>& offsets, u64 first) {
        const SegmentedSelectLaunch& choices = arguments.choices;
        u64 places[rows];
        bool falls = false;
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
            const u64 number = smaller(first + row * threads, offsets.segments);
            const auto offset = offsets.at(number);
            falls |= offset < offsets.at(number - (number != 0));
            places[row] = offsets.cut(offset);
        }
#pragma unroll
        for (u32 row = 0; row < rows; ++row)
            places[row] = places[row] == 0 ? 0 : kept_through(choices, places[row] - 1);
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
            if (first + row * threads <= offsets.segments)
                store_converted(arguments.offsets_out, first + row * threads, places[row]);
        }

        store_if(falls, choices.order_fault, 1);
        if (first == 0) {
            const auto begin = offsets.at(0);
            const auto end = offsets.at(offsets.segments);
            store_if(begin < end && offsets.cut(end) - offsets.cut(begin) != static_cast<u64>(end) - begin,
                     choices.items.fault, offsets.items + 1);
        }
    }

private:
    static JITPRIM_DEVICE u64 kept_through(const SegmentedSelectLaunch& choices, u64 item) {
        constexpr u32 run_length = Policy::items_per_lane;
        const u64 run = item / run_length;
        const RunChoice<run_length> choice = static_cast<const RunChoice<run_length>*>(choices.runs)[run];
        const u32 later_bits = 8 * sizeof choice.kept - 1 - static_cast<u32>(item - run * run_length);
        return choices.kept_before_warps[run / warp_lanes] + choice.before + count_ones(choice.kept << later_bits);
    }
};

template <class Arguments, class Policy>
struct SegmentedSelect : OnePass<SegmentedSelectSteps, Arguments, Policy> {
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        OnePass<SegmentedSelectSteps, Arguments, Policy>::run(arguments);
        if (arguments.choices.is_only_launch == 0)
            return;
        sync_block();
        constexpr u32 threads = Policy::warps_per_block * warp_lanes;
        const CutOffsets<Arguments> offsets(arguments);
#pragma unroll 1
        for (u32 number = thread_index(); number <= offsets.segments; number += threads)
            FindKeptOffsets<Arguments, Policy>::template write<1, threads>(arguments, offsets, number);
    }
};

} // namespace jitprim

#endif
