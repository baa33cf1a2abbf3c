// Operators as kernel parameters. A thread calls `instance()` once, and then calls what that returns.
#ifndef JITPRIM_CORE_OPERATORS_CUH
#define JITPRIM_CORE_OPERATORS_CUH

#include "../core/types.cuh"

namespace jitprim {

enum class Builtin {
    plus,
    minus,
    multiplies,
    divides,
    modulus,
    equal_to,
    not_equal_to,
    greater,
    less,
    greater_equal,
    less_equal,
    logical_and,
    logical_or,
    bit_and,
    bit_or,
    bit_xor,
    minimum,
    maximum,
    minimum_or_nan,
    maximum_or_nan,
    mean,
    logsumexp,
    logical_not,
    bit_not,
    identity,
    negate,
};

template <Builtin kind>
constexpr bool is_minimum = kind == Builtin::minimum || kind == Builtin::minimum_or_nan;
template <Builtin kind>
constexpr bool is_maximum = kind == Builtin::maximum || kind == Builtin::maximum_or_nan;

// Integers wrap, which signed arithmetic does not promise.
template <class T>
using Wrapping = Choose<is_float<T>, T, Choose<sizeof(T) == 8, u64, u32>>;

// The assembler of CUDA 13.0 does not wrap a negation in 16 bits: -(-32768) stays 32768 once it is widened or compared.
template <class T>
JITPRIM_DEVICE auto negated(T operand) {
    if constexpr (sizeof(T) < sizeof(u32))
        return in_32_bits(-Wrapping<T>(operand));
    else
        return -Wrapping<T>(operand);
}

template <Builtin kind, class T>
JITPRIM_DEVICE auto apply_builtin(T operand) {
    // clang-format off
    if constexpr (kind == Builtin::logical_not) return !operand;
    else if constexpr (kind == Builtin::bit_not) return ~operand;
    else if constexpr (kind == Builtin::negate) return negated(operand);
    else return operand;
    // clang-format on
}

template <Builtin kind, class T>
JITPRIM_DEVICE auto apply_builtin(T left, T right) {
    // clang-format off
    if constexpr (kind == Builtin::plus) return Wrapping<T>(left) + Wrapping<T>(right);
    else if constexpr (kind == Builtin::minus) return Wrapping<T>(left) - Wrapping<T>(right);
    else if constexpr (kind == Builtin::multiplies) return Wrapping<T>(left) * Wrapping<T>(right);
    else if constexpr (kind == Builtin::divides) return left / right;
    else if constexpr (kind == Builtin::modulus) return left % right;
    else if constexpr (kind == Builtin::equal_to) return left == right;
    else if constexpr (kind == Builtin::not_equal_to) return left != right;
    else if constexpr (kind == Builtin::greater) return left > right;
    else if constexpr (kind == Builtin::less) return left < right;
    else if constexpr (kind == Builtin::greater_equal) return left >= right;
    else if constexpr (kind == Builtin::less_equal) return left <= right;
    else if constexpr (kind == Builtin::logical_and) return left && right;
    else if constexpr (kind == Builtin::logical_or) return left || right;
    else if constexpr (kind == Builtin::bit_and) return left & right;
    else if constexpr (kind == Builtin::bit_or) return left | right;
    else if constexpr (kind == Builtin::bit_xor) return left ^ right;
    else if constexpr (kind == Builtin::minimum && is_float<T>) return smaller_number(left, right);
    else if constexpr (kind == Builtin::maximum && is_float<T>) return larger_number(left, right);
    else if constexpr (kind == Builtin::minimum_or_nan && is_float<T>) return smaller_or_nan(left, right);
    else if constexpr (kind == Builtin::maximum_or_nan && is_float<T>) return larger_or_nan(left, right);
    else if constexpr (is_minimum<kind>) return smaller(left, right);
    else return larger(left, right);
    // clang-format on
}

template <Builtin kind, class T>
struct alignas(8) BuiltinOperator {
    JITPRIM_DEVICE BuiltinOperator instance() const { return {}; }

    template <class... Operands>
    JITPRIM_DEVICE T operator()(Operands... operands) const {
        return convert<T>(apply_builtin<kind>(convert<Arithmetic<T>>(operands)...));
    }
};

// The value that leaves the other operand as it is.
template <Builtin kind, class T>
JITPRIM_DEVICE T identity_of() {
    if constexpr (!is_minimum<kind> && !is_maximum<kind>) {
        return convert<T>(kind == Builtin::bit_and ? -1 : kind == Builtin::multiplies || kind == Builtin::logical_and);
    } else if constexpr (is_float<T>) {
        return convert<T>(from_bytes<float>(is_minimum<kind> ? 0x7f800000U : 0xff800000U));
    } else {
        constexpr bool is_signed = static_cast<i64>(static_cast<T>(-1)) < 0 && !is_same<T, u64>;
        constexpr u64 highest = ~u64{0} >> (64 - 8 * sizeof(T) + is_signed);
        return static_cast<T>(is_minimum<kind> ? highest : is_signed ? ~highest : 0);
    }
}

template <auto function, class... Pointers>
JITPRIM_NOT_INLINED void call_one_copy(Pointers... pointers) {
    function(pointers...);
}

// A user's function on a large struct of single bytes is long, and a kernel calls it in a dozen places. So it is not
// inlined.
template <auto function, class Result, class... Pointers>
JITPRIM_DEVICE void call(Pointers... pointers) {
    if constexpr (is_large<Result> && alignof(Result) < 4)
        call_one_copy<function>(pointers...);
    else
        function(pointers...);
}

// Calls a user's function. It may write to its arguments and read back its result, so each gets its own object.
template <auto function, class Result>
struct alignas(8) StatelessOperator {
    JITPRIM_DEVICE StatelessOperator instance() const { return {}; }

    template <class... Operands>
    JITPRIM_DEVICE Result operator()(Operands... operands) const {
        Result result;
        call<function, Result>(&operands..., &result);
        return result;
    }
};

template <auto function, class Result, class State>
struct StatefulOperator {
    struct Instance {
        State state;

        template <class... Operands>
        JITPRIM_DEVICE Result operator()(Operands... operands) {
            Result result;
            call<function, Result>(&state, &operands..., &result);
            return result;
        }
    };

    Argument<sizeof(State)> state;

    JITPRIM_DEVICE Instance instance() const { return {from_bytes<State>(state)}; }
};

// A user's function of an item's address, with no result.
template <auto function>
struct alignas(8) StatelessProcedure {
    JITPRIM_DEVICE StatelessProcedure instance() const { return {}; }
    JITPRIM_DEVICE void operator()(void* item) const { function(item); }
};

template <auto function, class State>
struct StatefulProcedure {
    struct Instance {
        State state;

        JITPRIM_DEVICE void operator()(void* item) { function(&state, item); }
    };

    Argument<sizeof(State)> state;

    JITPRIM_DEVICE Instance instance() const { return {from_bytes<State>(state)}; }
};

} // namespace jitprim

#endif
