// NumPy's arithmetic on floats and doubles, where C++ has no function for it.
namespace floats {

// The compiler never fuses these with an addition, so the product is rounded as NumPy rounds it.
inline float multiply(float left, float right) {
    return __fmul_rn(left, right);
}

inline double multiply(double left, double right) {
    return __dmul_rn(left, right);
}

// It has the sign of the divisor.
template <class T>
T remainder(T dividend, T divisor) {
    const T rest = ::fmod(dividend, divisor);
    if (rest == 0)
        return ::copysign(rest, divisor);
    return (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

// The floor of the exact quotient. The floor of the rounded quotient can be too large: 1 / 0.1 rounds up to 10.
template <class T>
T floor_divide(T dividend, T divisor) {
    if (divisor == 0)
        return dividend / divisor;
    const T rest = ::fmod(dividend, divisor);
    const T nearly_whole = (dividend - rest) / divisor - T(rest != 0 && (rest < 0) != (divisor < 0));
    if (nearly_whole == 0)
        return ::copysign(T(0), dividend / divisor);
    const T below = ::floor(nearly_whole);
    return nearly_whole - below > T(0.5) ? below + 1 : below;
}

// NumPy takes the same short cuts, which are exact and far quicker than pow().
template <class T>
T power_of_constant(T base, T exponent) {
    if (exponent == 2)
        return multiply(base, base);
    if (exponent == T(0.5))
        return ::sqrt(base);
    return exponent == 1 ? base : exponent == -1 ? 1 / base : ::pow(base, exponent);
}

template <class T>
T mantissa(T value) {
    int unused;
    return ::frexp(value, &unused);
}

template <class T>
int exponent(T value) {
    int exponent;
    ::frexp(value, &exponent);
    return exponent;
}

// Equal operands are set apart, since the difference of two equal infinities is NaN.
template <class T>
T logaddexp(T left, T right) {
    if (left == right)
        return left + T(0.6931471805599453);
    return (left > right ? left : right) + ::log1p(::exp(-::fabs(left - right)));
}

template <class T>
T logaddexp2(T left, T right) {
    if (left == right)
        return left + 1;
    return (left > right ? left : right) + ::log1p(::exp2(-::fabs(left - right))) * T(1.4426950408889634);
}

} // namespace floats
