// Brings items into the L2 cache ahead of their use. One thread asks for all of them.
#ifndef JITPRIM_CORE_PREFETCH_CUH
#define JITPRIM_CORE_PREFETCH_CUH

#include "../core/adapters.cuh"
#include "../core/intrinsics.cuh"
#include "../core/iterators.cuh"

namespace jitprim {

// Only arrays and zips of them are prefetched.
template <class Iterator>
JITPRIM_DEVICE void prefetch_items(const Iterator& /*items*/, u64 /*first*/, u32 /*count*/) {}

template <class T>
JITPRIM_DEVICE void prefetch_items(const Pointer<T>& items, u64 first, u32 count) {
    const u64 begin = (items.address_of(first) + vector_bytes - 1) / vector_bytes * vector_bytes;
    const u64 end = items.address_of(first + count) / vector_bytes * vector_bytes;
    if (begin < end)
        start_bulk_prefetch(begin, static_cast<u32>(end - begin));
}

template <u32 offset, class First, class Rest>
JITPRIM_DEVICE void prefetch_items(const Zip<offset, First, Rest>& items, u64 first, u32 count) {
    prefetch_items(items.first, first, count);
    prefetch_items(items.rest, first, count);
}

} // namespace jitprim

#endif
