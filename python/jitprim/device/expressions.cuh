// What makes the C++ text of jitprim.op() follow NumPy's rules.
namespace expressions {

// clang-format off
template <class T> constexpr bool is_float = false;
template <> constexpr inline bool is_float<float> = true;
template <> constexpr inline bool is_float<double> = true;
template <class T> constexpr bool is_unsigned = false;
template <> constexpr inline bool is_unsigned<unsigned> = true;
template <> constexpr inline bool is_unsigned<unsigned long> = true;
template <> constexpr inline bool is_unsigned<unsigned long long> = true;
// clang-format on

// An integer result whose type the caller did not choose. It refuses to be made from a float.
template <class T>
struct Whole {
    T value;

    Whole() : value() {}
    template <class Given>
    Whole(Given given) : value(given) {
        static_assert(!is_float<Given>,
                      "the expression gives a float, which an integer result would cut off: give dtype=");
    }
    operator T() const { return value; }
};

// A Python number or a literal that is compared. It is `narrow` beside a float, and exact beside anything else.
template <class T>
struct Weak {
    T exact;
    float narrow;

    constexpr Weak operator-() const { return {-exact, -narrow}; }
    constexpr Weak operator+() const { return *this; }
};

template <class T>
constexpr Weak<T> weak(T exact, float narrow) {
    return {exact, narrow};
}

template <class T>
constexpr Weak<T> weak(T exact) {
    return {exact, static_cast<float>(exact)};
}

// clang-format off
template <class T, class Other> constexpr T beside(T value, Other) { return value; }
template <class T, class Other> constexpr T beside(Weak<T> value, Other) { return value.exact; }
template <class T> constexpr float beside(Weak<T> value, float) { return value.narrow; }
// clang-format on

// C++ turns a negative integer into a large one when it is compared with an unsigned one. Here it stays the smaller.
template <class Left, class Right, class Test>
constexpr auto compare(Left left, Right right, Test test) -> decltype(left % right, true) {
    if (is_unsigned<decltype(left % right)> && (left < 0 || right < 0))
        return test(left < 0 ? -1 : 0, right < 0 ? -1 : 0);
    return test(left, right);
}

// The pack makes this the second choice, for operands that are not both integers.
template <class Left, class Right, class... Test>
constexpr bool compare(Left left, Right right, Test... test) {
    return (test(left, right) && ...);
}

// In `x < ByValue() < y`, the first < only captures x, and the second compares.
struct ByValue {};

template <class T>
struct Held {
    T value;
};

#define JITPRIM_COMPARISON(sign)                                                                                       \
    template <class Left>                                                                                              \
    constexpr Held<Left> operator sign(Left left, ByValue) {                                                           \
        return {left};                                                                                                 \
    }                                                                                                                  \
    template <class Left, class Right>                                                                                 \
    constexpr bool operator sign(Held<Left> left, Right right) {                                                       \
        return compare(beside(left.value, right), beside(right, left.value), [](auto x, auto y) { return x sign y; }); \
    }

JITPRIM_COMPARISON(<)
JITPRIM_COMPARISON(>)
JITPRIM_COMPARISON(<=)
JITPRIM_COMPARISON(>=)
JITPRIM_COMPARISON(==)
JITPRIM_COMPARISON(!=)
#undef JITPRIM_COMPARISON

} // namespace expressions
