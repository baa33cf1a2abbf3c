// Asserts that a caller's function has the form that the kernels call. This text is pasted at the end of the caller's
// source, so it needs no other file and nothing newer than C++11.
#ifndef JITPRIM_CORE_SIGNATURE_CUH
#define JITPRIM_CORE_SIGNATURE_CUH

// A lookup of ::name comes here only if the caller has declared no such name.
namespace jitprim_undeclared {
struct __half;        // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16; // NOLINT(bugprone-reserved-identifier)
} // namespace jitprim_undeclared
using namespace jitprim_undeclared;

namespace jitprim_signature {

// A `scalar_state` has the size and alignment of one number.
enum class Sort {
    anything,
    state,
    scalar_state,
    record,
    signed_integer,
    unsigned_integer,
    any_integer,
    floating,
    half,
    bfloat
};

template <class Left, class Right>
struct Same {
    static constexpr bool holds = false;
};
template <class T>
struct Same<T, T> {
    static constexpr bool holds = true;
};

template <class T, class... Candidates>
struct Among {
    static constexpr bool holds = false;
};
template <class T, class First, class... Rest>
struct Among<T, First, Rest...> {
    static constexpr bool holds = Same<T, First>::holds || Among<T, Rest...>::holds;
};

// Void, incomplete types and raw bytes have a size of 0 here, and fit anything.
template <class T, class = void>
struct Facts {
    static constexpr Sort sort = Sort::anything;
    static constexpr unsigned size = 0;
};
template <class T>
struct Facts<T, decltype(void(sizeof(T)))> {
    static constexpr Sort sort = Among<T, float, double>::holds                              ? Sort::floating
                                 : Among<T, signed char, short, int, long, long long>::holds ? Sort::signed_integer
                                 : Among<T, unsigned short, unsigned, unsigned long, unsigned long long>::holds
                                     ? Sort::unsigned_integer
                                 : Same<T, bool>::holds            ? Sort::any_integer
                                 : Same<T, ::__half>::holds        ? Sort::half
                                 : Same<T, ::__nv_bfloat16>::holds ? Sort::bfloat
                                                                   : Sort::record;
    static constexpr unsigned size = Among<T, char, unsigned char>::holds ? 0 : sizeof(T);
};
template <>
struct Facts<void> {
    static constexpr Sort sort = Sort::anything;
    static constexpr unsigned size = 0;
};

// A reference is passed as a pointer too.
template <class Parameter>
struct Pointee {
    static constexpr bool exists = false;
    using Type = void;
};
template <class T>
struct Pointee<T*> {
    static constexpr bool exists = true;
    using Type = T;
};
template <class T>
struct Pointee<const T*> : Pointee<T*> {};
template <class T>
struct Pointee<T&> : Pointee<T*> {};

template <Sort sort, unsigned size>
struct Expect {
    static constexpr bool is_state = sort == Sort::state || sort == Sort::scalar_state;

    template <class Given>
    struct Fits {
        static constexpr bool is_integer = Given::sort >= Sort::signed_integer && Given::sort <= Sort::any_integer;
        // An integer may hold the bits of a 16-bit float, whose own type needs a header.
        static constexpr bool takes_any_integer =
            sort == Sort::any_integer || sort == Sort::half || sort == Sort::bfloat;
        static constexpr bool has_its_sort = Given::sort == sort || Given::sort == Sort::record ||
                                             (is_integer && takes_any_integer) || Given::sort == Sort::any_integer;
        // A parameter may point at a smaller type than the call has. It may read a struct as an array of numbers. It
        // may also read the first bytes of a state that is one number, but only if the parameter points at an integer.
        static constexpr bool may_be_smaller =
            sort == Sort::state || (is_state && is_integer) || (sort == Sort::record && Given::sort != Sort::record);
        static constexpr bool holds =
            Given::size == 0 ||
            (may_be_smaller ? Given::size <= size : Given::size == size && (is_state || has_its_sort));
    };
};

template <class... Parts>
struct List {};

// `Struct` is the struct that an earlier operand has pointed at, or void.
template <bool has_one_type, class Struct, class Expected, class Given>
struct Match {
    static constexpr bool holds = Same<Expected, Given>::holds;
};
template <bool has_one_type, class Struct, class Expected, class... LaterExpected, class Given, class... LaterGiven>
struct Match<has_one_type, Struct, List<Expected, LaterExpected...>, List<Given, LaterGiven...>> {
    using Type = typename Pointee<Given>::Type;
    static constexpr bool counts =
        has_one_type && !Expected::is_state && Facts<Type>::sort == Sort::record && Facts<Type>::size != 0;
    using Later = List<LaterExpected...>;
    static constexpr bool holds =
        Pointee<Given>::exists && Expected::template Fits<Facts<Type>>::holds &&
        (counts ? Among<Struct, void, Type>::holds && Match<has_one_type, Type, Later, List<LaterGiven...>>::holds
                : Match<has_one_type, Struct, Later, List<LaterGiven...>>::holds);
};

template <bool has_one_type, class... Expected>
struct Form {
    template <class Result, class... Given>
    struct Verdict {
        static constexpr bool holds =
            Same<Result, void>::holds && Match<has_one_type, void, List<Expected...>, List<Given...>>::holds;
    };

    template <class Result, class... Given>
    static __device__ Verdict<Result, Given...> judge(Result (*)(Given...));
};

} // namespace jitprim_signature

#define JITPRIM_MAY_BE_UNDECLARED(name)                                                                                \
    namespace jitprim_undeclared {                                                                                     \
    extern __device__ int name;                                                                                        \
    }

#define JITPRIM_JOIN(left, right) left##right
#define JITPRIM_NUMBERED(prefix, number) JITPRIM_JOIN(prefix, number)

// A name that is undeclared here, or overloaded, selects the second `judge`, and so passes the check.
#define JITPRIM_CHECK_SIGNATURE(name, message, ...)                                                                    \
    namespace jitprim_signature {                                                                                      \
    struct JITPRIM_NUMBERED(Check, __LINE__) {                                                                         \
        template <class Expected>                                                                                      \
        static __device__ decltype(Expected::judge(&::name)) judge(int);                                               \
        template <class Expected>                                                                                      \
        static __device__ Same<void, void> judge(long);                                                                \
        static_assert(decltype(judge<Form<__VA_ARGS__>>(0))::holds, message);                                          \
    };                                                                                                                 \
    }

#endif
