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
};

template <Builtin kind, class T>
JITPRIM_DEVICE auto apply_builtin(T left, T right) {
    // Integers wrap, which signed arithmetic does not promise.
    using Wrapping = Choose<is_float<T>, T, Choose<sizeof(T) == 8, u64, u32>>;
    // clang-format off
    if constexpr (kind == Builtin::plus) return Wrapping(left) + Wrapping(right);
    else if constexpr (kind == Builtin::minus) return Wrapping(left) - Wrapping(right);
    else if constexpr (kind == Builtin::multiplies) return Wrapping(left) * Wrapping(right);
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
    else if constexpr (kind == Builtin::minimum) return smaller(left, right);
    else return larger(left, right);
    // clang-format on
}

template <Builtin kind, class T>
struct alignas(8) BuiltinOperator {
    JITPRIM_DEVICE BuiltinOperator instance() const { return {}; }

    JITPRIM_DEVICE T operator()(T left, T right) const {
        // A float has more than twice their precision, so rounding twice gives the correctly rounded short float.
        using Arithmetic = Choose<is_short_float<T>, float, T>;
        return convert<T>(apply_builtin<kind>(convert<Arithmetic>(left), convert<Arithmetic>(right)));
    }
};

// Calls a user's function. It may write to its arguments and read back its result, so each gets its own object.
template <auto function, class Result>
struct alignas(8) StatelessOperator {
    JITPRIM_DEVICE StatelessOperator instance() const { return {}; }

    template <class... Operands>
    JITPRIM_DEVICE Result operator()(Operands... operands) const {
        Result result;
        function(&operands..., &result);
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
            function(&state, &operands..., &result);
            return result;
        }
    };

    Argument<sizeof(State)> state;

    JITPRIM_DEVICE Instance instance() const { return {from_bytes<State>(state)}; }
};

} // namespace jitprim

#endif
