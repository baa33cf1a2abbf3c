// One pass of a radix sort, which reads and writes each key once. A block sorts its tile by the digit in shared memory,
// and learns from the tiles before it where the keys with each value of the digit go.
#ifndef JITPRIM_KERNELS_RADIX_SWEEP_CUH
#define JITPRIM_KERNELS_RADIX_SWEEP_CUH

#include "../block/column_tile.cuh"
#include "../block/digit_counters.cuh"
#include "../core/kernel.cuh"
#include "../kernels/digit_look_back.cuh"
#include "../kernels/radix_route.cuh"

namespace jitprim {

template <class Arguments, class Policy>
class RadixSweep : public Kernel<BlockShape<sweep_warps, Policy::sweep_blocks>, Arguments> {
public:
    static JITPRIM_DEVICE void run(const Arguments& arguments) {
        const RadixSortLaunch& launch = arguments.sort;
        auto& shared = *dynamic_shared<Shared>();
        wait_for_previous_kernel();
        admit_next_kernel();
        const u64 items = arguments.count.of(launch.items);
        if ((u64{launch.part} * launch.tiles + block_index()) * launch.rows * radix >= items)
            return;
        // The block sets up while this load and this atomic are in flight. The load comes first, since it would
        // otherwise wait for the atomic.
        const u32 varying_digits = launch.census->varying_digits;
        const u32 tile = thread_index() == 0 ? atomic_add(launch.census->tiles_taken + launch.pass, 1U) : 0;
        shared.digits.clear();
        if (thread_index() / 2 == warp_lanes / 2)
            init_barrier(shared.landed[thread_index() % 2], sweep_warps);
        if (thread_index() == 0)
            shared.tile = tile;
        const RadixRoute route(launch, varying_digits);
        if (!route.is_needed)
            return;
        sync_block();
        RadixSweep(arguments, route, shared, items).sort_tile();
    }

private:
    using Key = typename decltype(Arguments::keys)::Value;
    using Bits = typename decltype(Arguments::order)::Bits;
    using Value = typename Arguments::StoredValue;
    using ValueSlot = Unsigned<Policy::value_slot_bytes>;
    static constexpr u32 most_rows = Policy::most_rows;
    static constexpr u32 row_step = Policy::row_step;
    // 16 bits for each of a thread's keys: first the offset of its counter, and then its place in the sorted tile.
    using Pairs = u32[most_rows / 2];

    template <class Slot>
    using Columns = ColumnTile<Slot, sweep_warps, most_rows, row_step>;
    template <class T>
    using Side = Source<Pointer<T>, T>;

    struct Shared {
        DigitCounters digits;
        i64 shifts[radix]; // from a key's place in the sorted tile to its place in the output
        Barrier landed[2];
        alignas(vector_bytes) u32 tile;
    };
    static_assert(sizeof(Shared) == sweep_table_bytes);

    JITPRIM_DEVICE RadixSweep(const Arguments& arguments, const RadixRoute& route, Shared& shared, u64 items)
        : arguments_(arguments), route_(route), shared_(shared), items_(items), warp_(warp_index()),
          rows_(arguments.sort.rows) {}

    // These are computed at each use, since the keys leave no registers to keep them in.
    JITPRIM_DEVICE u64 first_item() const { return u64{shared_.tile} * rows_ * radix; }
    JITPRIM_DEVICE u32 item_count() const {
        return static_cast<u32>(smaller<u64>(items_ - first_item(), rows_ * radix));
    }

    JITPRIM_DEVICE void sort_tile() const {
        // The last tile is filled up with keys that sort to its end, and are not written.
        Bits keys[most_rows];
        prefetch<Key>(arguments_.keys, route_.from.keys,
                      first_item() + u64{arguments_.sort.tiles_ahead} * rows_ * radix);
        load<Key>(arguments_.keys, route_.from.keys, arguments_.order.last(), shared_.landed[0], keys);
        Pairs pairs;
        for_each_pair([&](u32 pair) { pairs[pair] = count(keys[2 * pair]) + count(keys[2 * pair + 1]) * 0x10000; });
        sync_block();
        shared_.digits.scan(warp_, [&](u32 own_count) { publish_count(own_count); });
        sync_block();

        take_places(pairs);
        put_in_places(keys, pairs);
        if (has_values())
            prefetch<Value>(arguments_.values, route_.from.values, first_item());
        // The warps with the first turns look back while the others still sort.
        if (warp_ < sweep_warps / 2)
            find_shifts();
        sync_block();

        write<Key, true>(arguments_.sorted_keys, route_.to.keys);
        if constexpr (Policy::value_slot_bytes != 0) {
            if (has_values())
                move_values(pairs);
        }
    }

    JITPRIM_DEVICE bool has_values() const {
        return Policy::value_slot_bytes != 0 && arguments_.sort.moves_values != 0;
    }

    // An integer key sorts by itself with some bits flipped. Only the digit's bits are flipped here, which is free,
    // since one instruction both masks and flips.
    JITPRIM_DEVICE Bits unflipped_place(Bits key) const { return is_float<Key> ? arguments_.order.place(key) : key; }
    JITPRIM_DEVICE u32 flipped_digit() const {
        return is_float<Key> ? 0 : static_cast<u32>(arguments_.order.place(0) >> route_.shift) & route_.mask;
    }

    // Returns the offset of the counters for the key's digit.
    JITPRIM_DEVICE u32 count(Bits key) const {
        const u32 offset = as_new(offset_of_digit(unflipped_place(key), route_.shift, route_.mask) ^
                                  flipped_digit() * DigitCounters::row_bytes);
        shared_.digits.add(offset);
        return offset;
    }

    template <class Slot>
    JITPRIM_DEVICE Slot* slots() const {
        return reinterpret_cast<Slot*>(&shared_ + 1);
    }

    // A slot of padding follows every 32 of the sorted tile. Without it, equal keys would all go to one bank.
    static JITPRIM_DEVICE u32 padded(u32 place) { return place + place / warp_lanes; }

    // Visits the thread's pairs of rows. A smaller tile lacks some multiple of `row_step` rows, so the loop tests for
    // the end only once in every `row_step` rows.
    template <class Visit>
    JITPRIM_DEVICE void for_each_pair(Visit visit) const {
#pragma unroll
        for (u32 pair = 0; pair < most_rows / 2; ++pair) {
            if (pair != 0 && (most_rows - 2 * pair) % row_step == 0 && 2 * pair >= rows_)
                return;
            visit(pair);
        }
    }

    // ---- Reading ----

    template <class T, class Input>
    JITPRIM_DEVICE void prefetch(const Input& input, const void* side, u64 first) const {
        if (thread_index() != 0 || first + rows_ * radix > items_ || (route_.is_first && !Input::is_pointer))
            return;
        u64 address = reinterpret_cast<u64>(side) + first * sizeof(T);
        u32 bytes = rows_ * radix * sizeof(T);
        if constexpr (Input::is_pointer) {
            address = route_.is_first ? input.items().address_of(first) : address;
            bytes = route_.is_first ? rows_ * radix * sizeof(typename Input::Item) : bytes;
        }
        start_bulk_prefetch(round_up(address, vector_bytes), bytes - vector_bytes);
    }

    template <class T, class Input, class Slot>
    JITPRIM_DEVICE void load(const Input& input, void* side, Slot filler, Barrier& landed,
                             Slot (&items)[most_rows]) const {
        const Columns<Slot> columns{slots<Slot>(), rows_, warp_};
        Side<T> array{{static_cast<T*>(side)}};
        if constexpr (is_plain_array<Input> && is_same<typename Input::Item, T>) {
            array.iterator.data = route_.is_first ? input.items().data : array.iterator.data;
            columns.load(array, first_item(), item_count(), filler, landed);
        } else if (route_.is_first) {
            columns.load(input, first_item(), item_count(), filler, landed);
        } else {
            columns.load(array, first_item(), item_count(), filler, landed);
        }
        columns.take(items);
    }

    // ---- Sorting ----

    // The other warps wait during a warp's turn, so the warp does as little as it can in its turn.
    JITPRIM_DEVICE void take_places(Pairs& pairs) const {
        if (warp_ != 0)
            wait_for_turn(warp_);
        for_each_pair([&](u32 pair) {
            const u32 offsets = as_new(pairs[pair]);
            const u32 first = shared_.digits.add(offsets & 0xffff);
            pairs[pair] = first + shared_.digits.add(offsets >> 16) * 0x10000;
        });
        if (warp_ + 1 != sweep_warps)
            give_turn_to(warp_ + 1);
        // This pads both places at once.
        for_each_pair([&](u32 pair) { pairs[pair] += pairs[pair] / warp_lanes & 0x07ff07ff; });
    }

    template <class Slot>
    JITPRIM_DEVICE void put_in_places(const Slot (&items)[most_rows], const Pairs& pairs) const {
        for_each_pair([&](u32 pair) {
            const u32 places = as_new(pairs[pair]);
            slots<Slot>()[places & 0xffff] = items[2 * pair];
            slots<Slot>()[places >> 16] = items[2 * pair + 1];
        });
    }

    JITPRIM_DEVICE u32 tile_in_launch() const {
        return shared_.tile - arguments_.sort.part * arguments_.sort.tiles;
    }

    // Each thread has the count of one value of the digit. The sooner later tiles get it, the less they poll.
    JITPRIM_DEVICE void publish_count(u32 own_count) const {
        const u32 odd_count = shuffle_xor(own_count, 1);
        if (thread_index() % 2 == 0)
            DigitLookBack(arguments_.sort, tile_in_launch(), thread_index() / 2, own_count, odd_count).publish_counts();
    }

    JITPRIM_DEVICE void find_shifts() const {
        const RadixSortLaunch& launch = arguments_.sort;
        auto& starts = launch.census->starts[route_.digit];
        const u32 even = 2 * thread_index();
        const u64 launch_starts[2] = {starts[launch.part % 2][even], starts[launch.part % 2][even + 1]};
        u32 before[2];
        DigitLookBack(launch, tile_in_launch(), thread_index(), shared_.digits.count_of(even),
                      shared_.digits.count_of(even + 1))
            .find_counts_before(before);
#pragma unroll
        for (u32 one = 0; one < 2; ++one) {
            const u64 start = launch_starts[one] + before[one];
            shared_.shifts[even + one] = static_cast<i64>(start - shared_.digits.start_of(even + one));
            if (tile_in_launch() + 1 == launch.tiles)
                starts[1 - launch.part % 2][even + one] = start + shared_.digits.count_of(even + one);
        }
    }

    // ---- Writing ----

    template <class T, bool are_keys, class Output>
    JITPRIM_DEVICE void write(const Output& output, void* side) const {
        Pointer<T> array{static_cast<T*>(side)};
        if constexpr (is_same<Output, Pointer<T>>) {
            array.data = route_.is_last ? output.data : array.data;
            write_tile<are_keys>(array);
        } else if (route_.is_last) {
            write_tile<are_keys>(output);
        } else {
            write_tile<are_keys>(array);
        }
    }

    // A warp writes consecutive rows of the sorted tile, so it soon completes the sectors that a row splits.
    template <bool are_keys, class Output>
    JITPRIM_DEVICE void write_tile(const Output& output) const {
        const u32 first = warp_ * rows_ * warp_lanes;
        const u32 items = smaller(item_count() - smaller(item_count(), first), rows_ * warp_lanes);
        // More than 6 rows of stores at once are slower on sm_90. A plan with values takes 8 anyway, because
        // write_rows() keeps the digits of four rows in each word.
        constexpr u32 at_once = Policy::value_slot_bytes == 0 ? 6 : 8;
        u32 row = 0;
        if constexpr (are_keys || is_staged(sizeof(Value))) {
#pragma unroll 1
            for (; (row + at_once) * warp_lanes <= items; row += at_once)
                write_rows<are_keys, at_once>(output, first + lane_index(), row);
        }
#pragma unroll 1
        for (; row * warp_lanes + lane_index() < items; ++row)
            write_rows<are_keys, 1>(output, first + lane_index(), row);
    }

    // The counters are free at this point. Their memory keeps the digits of the sorted keys, four rows to a word, for
    // writing the values later.
    template <bool are_keys, u32 rows, class Output>
    JITPRIM_DEVICE void write_rows(const Output& output, u32 own, u32 first_row) const {
        using Slot = Choose<are_keys, Bits, ValueSlot>;
        using Digits = Choose<rows == 1, u8, u32>;
        constexpr u32 words = (rows + 3) / 4;
        const u32 place = own + first_row * warp_lanes;
        Digits* const kept =
            reinterpret_cast<Digits*>(shared_.digits.counters + first_row / 4 * radix + thread_index()) +
            (rows == 1 ? first_row % 4 : 0);
        Slot items[rows];
        Digits digits[words]{};
#pragma unroll
        for (u32 row = 0; row < rows; ++row)
            items[row] = slots<Slot>()[padded(place) + row * padded(warp_lanes)];
        const auto from_place = moved_on(output, place);
#pragma unroll
        for (u32 row = 0; row < rows; ++row) {
            if constexpr (are_keys) {
                const u32 digit =
                    (static_cast<u32>(unflipped_place(items[row]) >> route_.shift) & route_.mask) ^ flipped_digit();
                store_converted(from_place, shared_.shifts[digit] + row * warp_lanes, from_bytes<Key>(items[row]));
                digits[row / 4] += digit << row % 4 * digit_bits;
            } else {
                const u32 digit = pick_bytes(kept[row / 4 * radix], 0, 0x4440 + row % 4);
                store_converted(from_place, shared_.shifts[digit] + row * warp_lanes, value_in(items[row]));
            }
        }
        if (are_keys && has_values()) {
#pragma unroll
            for (u32 word = 0; word < words; ++word)
                kept[word * radix] = digits[word];
        }
    }

    JITPRIM_DEVICE Value value_in(ValueSlot slot) const {
        if constexpr (is_staged(sizeof(Value)))
            return from_bytes<Value>(slot);
        else if (route_.is_first)
            return convert<Value>(arguments_.values.at(first_item() + slot));
        else
            return static_cast<const Value*>(route_.from.values)[first_item() + slot];
    }

    // The values go to the same places as their keys, through the same shared memory.
    JITPRIM_DEVICE void move_values(const Pairs& pairs) const {
        ValueSlot values[most_rows];
        if constexpr (is_staged(sizeof(Value))) {
            release_to_bulk_copies();
            sync_block();
            load<Value>(arguments_.values, route_.from.values, ValueSlot{0}, shared_.landed[1], values);
        } else {
#pragma unroll
            for (u32 row = 0; row < most_rows; ++row)
                values[row] = static_cast<ValueSlot>(Columns<ValueSlot>{nullptr, rows_, warp_}.own_first() + row);
        }
        sync_block();
        put_in_places(values, pairs);
        sync_block();
        write<Value, false>(arguments_.sorted_values, route_.to.values);
    }

    const Arguments& arguments_;
    const RadixRoute& route_;
    Shared& shared_;
    u64 items_;
    u32 warp_;
    u32 rows_;
};

} // namespace jitprim

#endif
