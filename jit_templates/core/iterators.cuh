// Pointers and users' iterators as kernel parameters, behind one interface.
#ifndef JITPRIM_CORE_ITERATORS_CUH
#define JITPRIM_CORE_ITERATORS_CUH

#include "../core/types.cuh"

namespace jitprim {

template <class T>
struct Pointer {
    using Value = T;

    T* data;

    JITPRIM_DEVICE T load(u64 index) const { return data[static_cast<i64>(index)]; }
    JITPRIM_DEVICE void store(u64 index, const T& value) const { data[static_cast<i64>(index)] = value; }
    JITPRIM_DEVICE Pointer from(u64 index) const { return {data + static_cast<i64>(index)}; }
    JITPRIM_DEVICE u64 address_of(u64 index) const { return reinterpret_cast<u64>(data) + index * sizeof(T); }
};

template <class T, class State, auto advance, auto dereference>
struct UserIterator {
    using Value = T;

    Argument<sizeof(State)> start;

    JITPRIM_DEVICE T load(u64 index) const {
        T value;
        visit(index, value);
        return value;
    }

    JITPRIM_DEVICE void store(u64 index, T value) const { visit(index, value); }

    JITPRIM_DEVICE void visit(u64 index, T& value) const {
        auto state = from_bytes<State>(start);
        advance(&state, &index);
        dereference(&state, &value);
    }
};

template <class Output, class T>
JITPRIM_DEVICE void store_converted(const Output& output, u64 index, const T& value) {
    output.store(index, convert<typename Output::Value>(value));
}

} // namespace jitprim

#endif
