// Moves consecutive items of an array with one instruction. Their address must be aligned to their whole size, which is
// a power of two of at most `vector_bytes`.
#ifndef JITPRIM_CORE_VECTORS_CUH
#define JITPRIM_CORE_VECTORS_CUH

#include "../core/types.cuh"

namespace jitprim {

// The compiler splits a load of a struct into its members, so the bytes travel as plain words.
template <class T, u32 count>
using Packed = Storage<sizeof(T) * count, sizeof(T) * count>;

using VectorWords = Packed<u8, vector_bytes>;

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

// How many items lie from `address` up to the next vector boundary. Their size must divide that of a vector.
template <class Item>
JITPRIM_DEVICE u64 items_before_boundary(u64 address) {
    return (0 - address) % vector_bytes / sizeof(Item);
}

// These two move any number of items, in the widest pieces that divide their whole size. The address must be aligned
// to such a piece.
template <u32 count, class T, u32 piece = dividing_power(sizeof(T) * count, vector_bytes)>
JITPRIM_DEVICE Vector<T, count> load_aligned(const T* address) {
    if constexpr (lives_in_memory<T> || (piece < vector_bytes && piece == alignof(T))) {
        return reinterpret_cast<const Vector<T, count>&>(*address);
    } else {
        Packed<u8, piece> pieces[sizeof(T) * count / piece];
#pragma unroll
        for (u32 index = 0; index < sizeof pieces / piece; ++index)
            pieces[index] = load_packed<piece>(reinterpret_cast<const u8*>(address) + index * piece);
        return from_bytes<Vector<T, count>>(pieces);
    }
}

template <u32 count, class T, u32 piece = dividing_power(sizeof(T) * count, vector_bytes)>
JITPRIM_DEVICE void store_aligned(T* address, const Vector<T, count>& items) {
    if constexpr (lives_in_memory<T> || (piece < vector_bytes && piece == alignof(T))) {
        reinterpret_cast<Vector<T, count>&>(*address) = items;
    } else {
        Packed<u8, piece> pieces[sizeof(T) * count / piece];
        copy_bytes(pieces, items);
#pragma unroll
        for (u32 index = 0; index < sizeof pieces / piece; ++index)
            store_packed<piece>(reinterpret_cast<u8*>(address) + index * piece, pieces[index]);
    }
}

// These two are for an item of a tile in shared memory, which is often aligned better than its type says.
template <class T>
JITPRIM_DEVICE T load_item(const T* slot) {
    if constexpr (is_storage<T> && sizeof(T) % 8 == 0)
        return load_aligned<1>(slot).items[0];
    else
        return *slot;
}

template <class T>
JITPRIM_DEVICE void store_item(T* slot, const T& item) {
    if constexpr (is_storage<T> && sizeof(T) % 8 == 0)
        store_aligned(slot, Vector<T, 1>{item});
    else
        *slot = item;
}

// The word that begins `skipped` bytes into words[0]. It reads words[1] only if it needs it.
JITPRIM_DEVICE u32 word_after(const u32* words, u32 skipped) {
    return static_cast<u32>((u64{words[skipped != 0]} << 32 | words[0]) >> 8 * skipped);
}

} // namespace jitprim

#endif
