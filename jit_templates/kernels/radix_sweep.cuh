// One pass of a radix sort, which reads and writes each key once. A block sorts its tile by the digit in shared memory,
// and learns from the tiles before it where each digit's keys go.
#ifndef JITPRIM_KERNELS_RADIX_SWEEP_CUH
#define JITPRIM_KERNELS_RADIX_SWEEP_CUH

#include "../core/kernel.cuh"
#include "../core/types.cuh"
#include "../kernels/digit_look_back.cuh"
#include "../warp/digit_rank.cuh"
#include "../warp/scan.cuh"

namespace jitprim {

template <class Arguments, class Policy>
class RadixSweep : public Kernel<Policy, Arguments> {
public:
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const RadixSortLaunch launch = counted_launch(arguments.launch, arguments.count, tile_items);
        auto& shared = *dynamic_shared<Shared>();
        const u32 warp = warp_index();
#pragma unroll
        for (u32 digit = 0; digit < radix; digit += warp_lanes)
            shared.tallies[warp][digit + lane_index()] = 0;
        wait_for_previous_kernel();
        admit_next_kernel();
        if (arguments.count.is_on_device && block_index() >= launch.tiles)
            return;
        if (thread_index() == 0)
            shared.tile = static_cast<u32>(atomic_add(&launch.passes[launch.pass].tiles_taken, u64{1}));
        prefetch(launch);
        sync_block();
        RadixSweep(launch, arguments.order, shared, warp).sort_tile();
    }

private:
    using Order = decltype(Arguments::order);
    using Value = typename Arguments::StoredValue;
    using Bits = typename Order::Bits;
    static constexpr u32 warps = Policy::warps_per_block;
    static constexpr u32 threads = warps * warp_lanes;
    static constexpr u32 items_per_lane = Policy::items_per_lane;
    static constexpr u32 tile_items = items_per_lane * threads;
    static constexpr bool stages_values = sizeof(Value) <= largest_staged_value;
    using Staged = Choose<stages_values, Value, u16>;

    struct Shared {
        u64 shifts[radix]; // from a key's place in the sorted tile to its place in the output
        u32 tallies[warps][radix];
        u32 warp_totals[radix / warp_lanes];
        u32 tile;
        alignas(cache_line_bytes) Bits keys[tile_items];
        Staged values[tile_items]; // The launch leaves these out if it has none.
    };
    static_assert(sizeof(Shared) <= radix_table_bytes(warps) + tile_items * (sizeof(Bits) + sizeof(Staged)) + 127);

    static JITPRIM_DEVICE void prefetch(const RadixSortLaunch& launch) {
        constexpr u32 line_items = cache_line_bytes / sizeof(Bits);
        const u64 first = (u64{launch.first_tile} + block_index() + launch.tiles_ahead) * tile_items;
#pragma unroll 1
        for (u32 item = thread_index() * line_items; item < tile_items; item += threads * line_items) {
            if (first + item < launch.items)
                prefetch_line(reinterpret_cast<u64>(launch.from.keys) + (first + item) * sizeof(Bits));
        }
    }

    JITPRIM_DEVICE RadixSweep(const RadixSortLaunch& launch, const Order& order, Shared& shared, u32 warp)
        : launch_(launch), order_(order), shared_(shared), warp_(warp), first_(u64{shared.tile} * tile_items),
          count_(static_cast<u32>(smaller<u64>(launch.items - first_, tile_items))),
          own_(warp * items_per_lane * warp_lanes + lane_index()), shift_(launch.begin_bit + launch.pass * digit_bits),
          mask_((1U << smaller(launch.end_bit - shift_, digit_bits)) - 1) {}

    JITPRIM_DEVICE u32 digit_of(Bits key) const {
        return static_cast<u32>(order_.place(key) >> shift_) & mask_;
    }
    JITPRIM_DEVICE bool has_values() const {
        return Policy::staged_bytes != 0 && launch_.from.values != nullptr;
    }

    // The difference is the same for all rows, which leaves one comparison with a constant.
    static JITPRIM_DEVICE bool is_before(u32 first, u32 step, u32 end) {
        return static_cast<i32>(step) < static_cast<i32>(end - first);
    }

    JITPRIM_DEVICE void sort_tile() const {
        // The last tile is filled up with keys that sort to its end, and are not written.
        const Bits* const source = static_cast<const Bits*>(launch_.from.keys) + first_ + own_;
        Bits keys[items_per_lane];
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row)
            keys[row] = is_before(own_, row * warp_lanes, count_) ? source[row * warp_lanes] : order_.last();
        u32 places[items_per_lane];
        rank_in_warp(keys, places);
        sync_block();

        const bool owns_digit = warp_ < radix / warp_lanes;
        const DigitLookBack look_back(launch_, shared_.tile, thread_index());
        u32 count = 0;
        u32 start = 0;
        if (owns_digit) {
#pragma unroll
            for (u32 warp = 0; warp < warps; ++warp)
                count += shared_.tallies[warp][thread_index()];
            count &= tally_count_mask;
            look_back.publish_count(count);
            start = count_before_in_warp(count);
        }
        sync_block();
        if (owns_digit)
            start = turn_tallies_into_starts(start);
        sync_block();

#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row) {
            places[row] += shared_.tallies[warp_][digit_of(keys[row])];
            shared_.keys[places[row]] = keys[row];
        }
        if (has_values())
            stage_values(places);
        if (owns_digit)
            shared_.shifts[thread_index()] = look_back.find_start(count) - start;
        sync_block();
        write_keys();
        if (has_values())
            write_values();
    }

    JITPRIM_DEVICE void rank_in_warp(const Bits (&keys)[items_per_lane], u32 (&ranks)[items_per_lane]) const {
        // Atomics on one address take turns, and sorted or small keys often give a warp only one digit.
        const Bits first = order_.place(shuffle(keys[0], 0));
        Bits differences = 0;
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row)
            differences |= order_.place(keys[row]) ^ first;
        if (ballot((differences >> shift_ & mask_) != 0) == 0) {
#pragma unroll
            for (u32 row = 0; row < items_per_lane; ++row)
                ranks[row] = row * warp_lanes + lane_index();
            if (lane_index() == 0)
                shared_.tallies[warp_][digit_of(keys[0])] = items_per_lane * warp_lanes;
            return;
        }
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row)
            ranks[row] = rank_digit(shared_.tallies[warp_], digit_of(keys[row]));
    }

    JITPRIM_DEVICE u32 count_before_in_warp(u32 count) const {
        auto add = [](u32 left, u32 right) { return left + right; };
        const u32 end = warp_scan<5>(count, add, lane_index());
        if (lane_index() == warp_lanes - 1)
            shared_.warp_totals[warp_] = end;
        return end - count;
    }

    // Returns where the thread's digit starts in the sorted tile.
    JITPRIM_DEVICE u32 turn_tallies_into_starts(u32 start) const {
#pragma unroll
        for (u32 warp = 0; warp + 1 < radix / warp_lanes; ++warp)
            start += warp < warp_ ? shared_.warp_totals[warp] : 0;
        u32 next = start;
#pragma unroll
        for (u32 warp = 0; warp < warps; ++warp) {
            const u32 tally = shared_.tallies[warp][thread_index()];
            shared_.tallies[warp][thread_index()] = next;
            next += tally & tally_count_mask;
        }
        return start;
    }

    JITPRIM_DEVICE void stage_values(const u32 (&places)[items_per_lane]) const {
        const Value* const source = static_cast<const Value*>(launch_.from.values) + first_ + own_;
        Staged staged[items_per_lane];
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row) {
            if constexpr (stages_values)
                staged[row] = is_before(own_, row * warp_lanes, count_) ? source[row * warp_lanes] : Value{};
            else
                staged[row] = static_cast<u16>(own_ + row * warp_lanes);
        }
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row)
            shared_.values[places[row]] = staged[row];
    }

    JITPRIM_DEVICE void write_keys() const {
        Bits* const out = static_cast<Bits*>(launch_.to.keys) + thread_index();
#pragma unroll
        for (u32 row = 0; row < items_per_lane; ++row) {
            const Bits key = shared_.keys[row * threads + thread_index()];
            const u64 shift = shared_.shifts[digit_of(key)];
            if (is_before(thread_index(), row * threads, count_))
                out[static_cast<i64>(shift) + row * threads] = key;
        }
    }

    JITPRIM_DEVICE void write_values() const {
#pragma unroll(unroll_for <Value, 4>)
        for (u32 place = thread_index(); place < count_; place += threads) {
            Value& out = static_cast<Value*>(launch_.to.values)[shared_.shifts[digit_of(shared_.keys[place])] + place];
            if constexpr (stages_values)
                out = shared_.values[place];
            else
                out = static_cast<const Value*>(launch_.from.values)[first_ + shared_.values[place]];
        }
    }

    const RadixSortLaunch& launch_;
    const Order& order_;
    Shared& shared_;
    u32 warp_;
    u64 first_;
    u32 count_;
    u32 own_; // the position of the thread's first key in the tile
    u32 shift_;
    u32 mask_;
};

} // namespace jitprim

#endif
