// The mathematical functions that NVRTC knows without a header. <cmath> would take longer to compile than a kernel.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define EMULATOR_UNARY(name)                                                                                           \
    extern "C" float name##f(float) noexcept;                                                                          \
    extern "C" double name(double) noexcept;                                                                           \
    inline float name(float x) {                                                                                       \
        return name##f(x);                                                                                             \
    }

#define EMULATOR_BINARY(name)                                                                                          \
    extern "C" float name##f(float, float) noexcept;                                                                   \
    extern "C" double name(double, double) noexcept;                                                                   \
    inline float name(float x, float y) {                                                                              \
        return name##f(x, y);                                                                                          \
    }

#define EMULATOR_TEST(name)                                                                                            \
    template <class Float>                                                                                             \
    bool name(Float x) {                                                                                               \
        return __builtin_##name(x) != 0;                                                                               \
    }

// clang-format off
EMULATOR_UNARY(sin) EMULATOR_UNARY(cos) EMULATOR_UNARY(tan) EMULATOR_UNARY(sinh) EMULATOR_UNARY(cosh)
EMULATOR_UNARY(tanh) EMULATOR_UNARY(asin) EMULATOR_UNARY(acos) EMULATOR_UNARY(atan) EMULATOR_UNARY(asinh)
EMULATOR_UNARY(acosh) EMULATOR_UNARY(atanh) EMULATOR_UNARY(exp) EMULATOR_UNARY(exp2) EMULATOR_UNARY(expm1)
EMULATOR_UNARY(sqrt) EMULATOR_UNARY(cbrt) EMULATOR_UNARY(fabs) EMULATOR_UNARY(log) EMULATOR_UNARY(log2)
EMULATOR_UNARY(log10) EMULATOR_UNARY(log1p) EMULATOR_UNARY(floor) EMULATOR_UNARY(ceil) EMULATOR_UNARY(trunc)
EMULATOR_UNARY(rint)
EMULATOR_BINARY(fmin) EMULATOR_BINARY(fmax) EMULATOR_BINARY(fmod) EMULATOR_BINARY(pow) EMULATOR_BINARY(atan2)
EMULATOR_BINARY(hypot) EMULATOR_BINARY(copysign) EMULATOR_BINARY(nextafter)
EMULATOR_TEST(isnan) EMULATOR_TEST(isinf) EMULATOR_TEST(isfinite) EMULATOR_TEST(signbit)

template <class Float> Float ldexp(Float x, int exponent) { return Float(__builtin_ldexp(x, exponent)); }
template <class Float> Float frexp(Float x, int* exponent) { return Float(__builtin_frexp(x, exponent)); }
inline float __fmul_rn(float x, float y) { return x * y; }
inline double __dmul_rn(double x, double y) { return x * y; }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
// clang-format on
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

// The twins of the PTX in python/jitprim/device/short_floats.cuh.
#define JITPRIM_HAS_FLOAT16_CONVERSIONS

inline float from_float16(unsigned short bits) {
    return static_cast<float>(__builtin_bit_cast(_Float16, bits));
}

template <class Float>
unsigned short to_float16(Float value) {
    return __builtin_bit_cast(unsigned short, static_cast<_Float16>(value));
}
