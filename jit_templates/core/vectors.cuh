// Moves consecutive items of an array with one instruction. Their address must be aligned to their whole size, which is
// a power of two of at most `vector_bytes`.
#ifndef JITPRIM_CORE_VECTORS_CUH
#define JITPRIM_CORE_VECTORS_CUH

#include "../core/types.cuh"

namespace jitprim {

// The compiler splits a load of a struct into its members, so the bytes travel as plain words.
template <class T, u32 count>
using Packed = Storage<sizeof(T) * count, sizeof(T) * count>;

template <u32 count, class T>
JITPRIM_DEVICE bool is_aligned_for(const T* address) {
    return reinterpret_cast<u64>(address) % sizeof(Packed<T, count>) == 0;
}

template <u32 count, class T>
JITPRIM_DEVICE Packed<T, count> load_packed(const T* address) {
    const auto* const words = reinterpret_cast<const Packed<T, count>*>(address);
    if constexpr (sizeof(*words) == vector_bytes)
        return load_vector(words);
    else
        return *words;
}

template <u32 count, class T>
JITPRIM_DEVICE Vector<T, count> load_items(const T* address) {
    return from_bytes<Vector<T, count>>(load_packed<count>(address));
}

template <u32 count, class T>
JITPRIM_DEVICE void store_packed(T* address, const Packed<T, count>& items) {
    auto* const words = reinterpret_cast<Packed<T, count>*>(address);
    if constexpr (sizeof(*words) == vector_bytes)
        store_vector(words, items);
    else
        *words = items;
}

template <u32 count, class T>
JITPRIM_DEVICE void store_items(T* address, const Vector<T, count>& items) {
    store_packed<count>(address, from_bytes<Packed<T, count>>(items));
}

} // namespace jitprim

#endif
