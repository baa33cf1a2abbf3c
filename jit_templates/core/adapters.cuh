// The iterators that <jitprim/helpers.h> describes. Their members are in the order in which the host appends them.
#ifndef JITPRIM_CORE_ADAPTERS_CUH
#define JITPRIM_CORE_ADAPTERS_CUH

#include "../core/types.cuh"
#include "../core/view_axis.cuh"

namespace jitprim {

template <class T>
struct Counting {
    using Value = T;

    u64 first;
    u64 step;

    JITPRIM_DEVICE T load(u64 index) const { return convert<T>(static_cast<i64>(first + index * step)); }
};

template <class T>
struct Constant {
    using Value = T;

    Argument<sizeof(T)> value;

    JITPRIM_DEVICE T load(u64 /*index*/) const { return from_bytes<T>(value); }
};

// Discard also ends the chain of a Zip. It then supplies the zeros for the struct's padding.
template <class T>
struct alignas(8) Discard {
    using Value = T;

    JITPRIM_DEVICE T load(u64 /*index*/) const { return {}; }
    JITPRIM_DEVICE void store(u64 /*index*/, const T& /*value*/) const {}
};

template <class Base, class Indices>
struct Gather {
    using Value = typename Base::Value;

    Base base;
    Indices indices;

    JITPRIM_DEVICE Value load(u64 index) const { return base.load(place(index)); }
    JITPRIM_DEVICE void store(u64 index, const Value& value) const { base.store(place(index), value); }
    JITPRIM_DEVICE u64 place(u64 index) const { return static_cast<u64>(indices.load(index)); }
};

// The index divided by the length of the axis.
JITPRIM_DEVICE u64 rounds_of(const ViewAxis& axis, u64 index) {
    return multiply_high(2 * index, axis.reciprocal) >> axis.shift;
}

// The indices with which a Gather walks an array of several dimensions in row-major order.
template <u32 count>
struct ViewPlaces {
    ViewAxis axes[count];

    JITPRIM_DEVICE u64 load(u64 index) const {
        u64 place = 0;
#pragma unroll
        for (u32 axis = count - 1; axis != 0; --axis) {
            const u64 outer = rounds_of(axes[axis], index);
            place += (index - outer * axes[axis].length) * axes[axis].stride;
            index = outer;
        }
        return place + index * axes[0].stride;
    }
};

// `Operand` is the type of `Base`, with the alignment that the operator's code may assume.
template <class Base, class Op, class Operand, class Result>
struct TransformInput {
    using Value = Result;

    Base base;
    Op op;

    JITPRIM_DEVICE Value load(u64 index) const { return apply(base.load(index)); }

    JITPRIM_DEVICE Value apply(const typename Base::Value& item) const {
        return convert<Value>(op.instance()(convert<Operand>(item)));
    }
};

template <class Base, class Op, class Operand>
struct TransformOutput {
    using Value = Operand;

    Base base;
    Op op;

    JITPRIM_DEVICE void store(u64 index, const Value& value) const {
        base.store(index, convert<typename Base::Value>(op.instance()(value)));
    }
};

// The member at `offset` of a struct belongs to `First`, and the later ones to `Rest`.
template <u32 offset, class First, class Rest>
struct Zip {
    using Value = typename Rest::Value;
    using Member = Storage<sizeof(typename First::Value), 1>;

    First first;
    Rest rest;

    JITPRIM_DEVICE Value load(u64 index) const {
        Value value = rest.load(index);
        copy_bytes(member_of(value), first.load(index));
        return value;
    }

    JITPRIM_DEVICE void store(u64 index, Value value) const {
        first.store(index, from_bytes<typename First::Value>(member_of(value)));
        rest.store(index, value);
    }

    static JITPRIM_DEVICE Member& member_of(Value& value) {
        return *reinterpret_cast<Member*>(reinterpret_cast<u8*>(&value) + offset);
    }
};

} // namespace jitprim

#endif
