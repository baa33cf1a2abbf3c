// Moves consecutive items between an iterator and shared memory, in whole vectors, however the items are aligned.
#ifndef JITPRIM_BLOCK_SPAN_TRANSFER_CUH
#define JITPRIM_BLOCK_SPAN_TRANSFER_CUH

#include "../core/source.cuh"
#include "../core/vectors.cuh"

namespace jitprim {

// Slot s of an array in shared memory stands for item `origin + s`. The slots from `begin` up to `end` are in use.
struct Span {
    u64 origin;
    u32 begin;
    u32 end;

    // `phase` is the position of the array's item 0 within a line of `line_items` items, which is a power of two. Slot
    // 0 lies at the start of such a line.
    static JITPRIM_DEVICE Span of(u64 first, u32 count, u32 phase, u32 line_items) {
        const u32 begin = (static_cast<u32>(first) + phase) & (line_items - 1);
        return {first - begin, begin, begin + count};
    }

    // The part that lies in `slots` slots from `first` on, counted from there.
    JITPRIM_DEVICE Span part(u32 first, u32 slots) const {
        return {origin + first, smaller(larger(begin, first) - first, slots),
                smaller(larger(end, first) - first, slots)};
    }
};

// The threads that share a job: a few lanes, a warp or a block. If `most_slots` is not 0, the team is a warp, and no
// span has more slots than that.
template <u32 most_slots = 0>
struct Team {
    u32 thread;
    u32 threads;
};

template <class T>
constexpr u32 slots_per_vector = vector_bytes % sizeof(T) == 0 ? vector_bytes / sizeof(T) : 1;

// As load_aligned(). Narrow items are shifted out of their words, which the compiler can join with their conversion.
template <u32 count, class T>
JITPRIM_DEVICE Vector<T, count> read_slots(const T* slots) {
    if constexpr (sizeof(T) == sizeof(u16) && count % 2 == 0) {
        const Vector<u32, count / 2> words = load_aligned<count / 2>(reinterpret_cast<const u32*>(slots));
        Vector<T, count> items;
#pragma unroll
        for (u32 item = 0; item < count; ++item)
            items.items[item] = from_bytes<T>(static_cast<u16>(in_32_bits(words.items[item / 2]) >> item % 2 * 16));
        return items;
    } else {
        return load_aligned<count>(slots);
    }
}

// Calls whole(step) for each group of `width` slots that are all in use, and single(slot) for each other slot in use.
// The group begins `step` slots after the thread's first one, so that most addresses differ by a constant.
template <u32 width, u32 most_slots, class Whole, class Single>
JITPRIM_DEVICE void for_each_group(const Span& span, const Team<most_slots>& team, Whole whole, Single single) {
    const u32 first = (span.begin + width - 1) / width * width;
    const u32 last = span.end / width * width;
    const u32 own = team.thread * width;
    if constexpr (most_slots != 0 && most_slots <= 8 * warp_lanes * width) {
        const u32 whole_slots = larger(first, last) - first;
#pragma unroll
        for (u32 row = 0; row < most_slots; row += warp_lanes * width) {
            if (own - first + row < whole_slots)
                whole(row);
        }
    } else {
        const u32 row_slots = team.threads * width;
        u32 step = 0;
#pragma unroll 1
        while (own + step < first)
            step += row_slots;
#pragma unroll 1
        for (const u32 end = larger(last, own) - own; step < end; step += row_slots)
            whole(step);
    }
    if (first == span.begin && last == span.end)
        return;
#pragma unroll 1
    for (u32 edge = team.thread; edge < 2 * width; edge += team.threads) {
        const u32 slot = (edge < width ? first : larger(first, last)) + edge - width;
        if (slot >= span.begin && slot < span.end)
            single(slot);
    }
}

// Reads `width` consecutive items at once, from an array or from a zip of arrays.
template <class Iterator, u32 width>
struct WideReader {
    static constexpr bool exists = false;
};

template <class T, u32 width>
struct WideReader<Pointer<T>, width> {
    static constexpr bool exists = alignof(T) == sizeof(T) && sizeof(T) * width <= vector_bytes;

    static JITPRIM_DEVICE bool is_aligned(const Pointer<T>& items, u64 index) {
        return items.address_of(index) % (sizeof(T) * width) == 0;
    }
    static JITPRIM_DEVICE Vector<T, width> load(const Pointer<T>& items, u64 index) {
        return load_items<width>(items.data + static_cast<i64>(index));
    }
};

template <class T, u32 width>
struct WideReader<Discard<T>, width> {
    static constexpr bool exists = true;

    static JITPRIM_DEVICE bool is_aligned(const Discard<T>& /*items*/, u64 /*index*/) { return true; }
    static JITPRIM_DEVICE Vector<T, width> load(const Discard<T>& /*items*/, u64 /*index*/) { return {}; }
};

template <u32 offset, class First, class Rest, u32 width>
struct WideReader<Zip<offset, First, Rest>, width> {
    using Iterator = Zip<offset, First, Rest>;
    static constexpr bool exists = WideReader<First, width>::exists && WideReader<Rest, width>::exists;

    static JITPRIM_DEVICE bool is_aligned(const Iterator& items, u64 index) {
        return WideReader<First, width>::is_aligned(items.first, index) &&
               WideReader<Rest, width>::is_aligned(items.rest, index);
    }
    static JITPRIM_DEVICE auto load(const Iterator& items, u64 index) {
        auto structs = WideReader<Rest, width>::load(items.rest, index);
        const auto members = WideReader<First, width>::load(items.first, index);
#pragma unroll
        for (u32 item = 0; item < width; ++item)
            copy_bytes(Iterator::member_of(structs.items[item]), members.items[item]);
        return structs;
    }
};

// Loads groups of `width` slots from `begin` up to `end` through registers, with several in flight.
template <u32 width, class Item, u32 most_slots, class Load>
JITPRIM_DEVICE void load_groups(Item* slots, u32 begin, u32 end, const Team<most_slots>& team, Load load) {
    constexpr u32 in_flight = larger<u32>(smaller<u32>(112 / (width * sizeof(Item)), 7), 1);
    const u32 step = team.threads * width;
#pragma unroll 1
    for (u32 first = begin + team.thread * width; first < end; first += in_flight * step) {
        Vector<Item, width> loaded[in_flight];
#pragma unroll
        for (u32 row = 0; row < in_flight; ++row)
            loaded[row] = load(smaller(first + row * step, end - width));
#pragma unroll
        for (u32 row = 0; row < in_flight; ++row) {
            if (first + row * step < end)
                store_aligned(slots + first + row * step, loaded[row]);
        }
    }
}

// Starts loading a span. The team then calls finish_copies_to_shared(), and synchronises. For an array of aligned
// items, the span's origin must be aligned to a vector.
template <class Item, class Iterator, u32 most_slots>
JITPRIM_DEVICE void start_span_load(Item* slots, const Iterator& items, const Span& span,
                                    const Team<most_slots>& team) {
    const auto single = [&](u32 slot) { slots[slot] = items.load(span.origin + slot); };
    if constexpr (is_same<Iterator, Pointer<Item>> && vector_bytes % sizeof(Item) == 0) {
        const Item* const origin = items.data + static_cast<i64>(span.origin);
        const Item* const from = computed_once(origin + team.thread * slots_per_vector<Item>);
        Item* const to = slots + team.thread * slots_per_vector<Item>;
        const auto whole = [&](u32 step) {
            start_copy_to_shared(reinterpret_cast<VectorWords*>(to + step),
                                 reinterpret_cast<const VectorWords*>(from + step));
        };
        if (alignof(Item) == sizeof(Item) || is_aligned_for<slots_per_vector<Item>>(origin))
            return for_each_group<slots_per_vector<Item>>(span, team, whole, single);
    } else if constexpr (constexpr u32 width = sizeof(Item) <= 8 ? 4 : 2; WideReader<Iterator, width>::exists) {
        if (WideReader<Iterator, width>::is_aligned(items, span.origin)) {
            load_groups<width>(slots, (span.begin + width - 1) / width * width, span.end / width * width, team,
                               [&](u32 slot) { return WideReader<Iterator, width>::load(items, span.origin + slot); });
            return for_each_group<width>(
                span, team, [](u32 /*step*/) {}, single);
        }
    }
    load_groups<1>(slots, span.begin, span.end, team,
                   [&](u32 slot) { return Vector<Item, 1>{items.load(span.origin + slot)}; });
}

struct Unchanged {
    template <class T>
    JITPRIM_DEVICE const T& operator()(const T& item) const {
        return item;
    }
};

// Writes make(slots[s]) for each slot s in use.
template <class Held, class Output, u32 most_slots, class Make>
JITPRIM_DEVICE void store_span(const Held* slots, const Output& results, const Span& span, const Team<most_slots>& team,
                               Make make) {
    using Result = typename Output::Value;
    constexpr u32 width = smaller(slots_per_vector<Result>, larger(slots_per_vector<Held>, 4U));
    const auto single = [&](u32 slot) { results.store(span.origin + slot, make(slots[slot])); };
    if constexpr (is_same<Output, Pointer<Result>> && vector_bytes % sizeof(Result) == 0 && !is_large<Held>) {
        Result* const origin = results.data + static_cast<i64>(span.origin);
        Result* const to = computed_once(origin + team.thread * width);
        const Held* const from = slots + team.thread * width;
        const auto whole = [&](u32 step) {
            Vector<Result, width> made;
            if constexpr (is_same<Make, Unchanged>) {
                made = load_aligned<width>(from + step);
            } else {
                const Vector<Held, width> held = read_slots<width>(from + step);
#pragma unroll
                for (u32 item = 0; item < width; ++item)
                    made.items[item] = make(held.items[item]);
            }
            if constexpr (sizeof made == vector_bytes)
                store_global_vector(to + step, made);
            else
                store_items(to + step, made);
        };
        if (is_aligned_for<width>(origin))
            return for_each_group<width>(span, team, whole, single);
    }
#pragma unroll 1
    for (u32 slot = span.begin + team.thread; slot < span.end; slot += team.threads)
        single(slot);
}

} // namespace jitprim

#endif
