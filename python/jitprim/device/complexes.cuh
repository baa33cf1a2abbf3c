// complex64 and complex128, with NumPy's arithmetic. Expressions find these functions by argument-dependent lookup.
namespace complexes {

template <class T>
struct alignas(2 * sizeof(T)) Complex {
    T real, imag;

    Complex() = default;
    Complex(T real, T imag = 0) : real(real), imag(imag) {}
    template <class Other>
    Complex(Complex<Other> other) : real(other.real), imag(other.imag) {}
    explicit operator bool() const { return real != 0 || imag != 0; }
};

// The type in which two operands meet. Integers add no precision, and other types find no operator here.
template <class T>
T part_of(Complex<T>);
template <class Integer, class = decltype(Integer() << 0)>
float part_of(Integer);
float part_of(float);
double part_of(double);
template <class Left, class Right>
using Common = Complex<decltype(part_of(Left()) + part_of(Right()))>;

template <class T>
Complex<T> operator-(Complex<T> z) {
    return {-z.real, -z.imag};
}

template <class Left, class Right, class Z = Common<Left, Right>>
Z operator+(Left left, Right right) {
    return {Z(left).real + Z(right).real, Z(left).imag + Z(right).imag};
}

template <class Left, class Right, class Z = Common<Left, Right>>
Z operator-(Left left, Right right) {
    return {Z(left).real - Z(right).real, Z(left).imag - Z(right).imag};
}

template <class Left, class Right, class Z = Common<Left, Right>>
Z operator*(Left left, Right right) {
    const Z x(left), y(right);
    return {x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real};
}

// Smith's method: dividing through by the larger part keeps the divisor's squares from overflowing.
template <class Left, class Right, class Z = Common<Left, Right>>
Z operator/(Left left, Right right) {
    Z x(left), y(right);
    if (!y)
        return {x.real / ::fabs(y.real), x.imag / ::fabs(y.real)};
    if (::fabs(y.real) < ::fabs(y.imag)) {
        x = {x.imag, -x.real};
        y = {y.imag, -y.real};
    }
    const auto slope = y.imag / y.real;
    const auto scale = 1 / (y.real + y.imag * slope);
    return {(x.real + x.imag * slope) * scale, (x.imag - x.real * slope) * scale};
}

// clang-format off
template <class T, class Right> Complex<T>& operator+=(Complex<T>& z, Right right) { return z = z + right; }
template <class T, class Right> Complex<T>& operator-=(Complex<T>& z, Right right) { return z = z - right; }
template <class T, class Right> Complex<T>& operator*=(Complex<T>& z, Right right) { return z = z * right; }
template <class T, class Right> Complex<T>& operator/=(Complex<T>& z, Right right) { return z = z / right; }
// clang-format on

template <class Left, class Right, class Z = Common<Left, Right>>
bool operator==(Left left, Right right) {
    return Z(left).real == Z(right).real && Z(left).imag == Z(right).imag;
}

template <class Left, class Right, class = Common<Left, Right>>
bool operator!=(Left left, Right right) {
    return !(left == right);
}

// By the real parts, and then by the imaginary ones. A number with a NaN in it has no order.
template <class Left, class Right, class Z = Common<Left, Right>>
bool operator<(Left left, Right right) {
    const Z x(left), y(right);
    return x == x && y == y && (x.real < y.real || (x.real == y.real && x.imag < y.imag));
}

// clang-format off
template <class X, class Y, class = Common<X, Y>> bool operator>(X x, Y y) { return y < x; }
template <class X, class Y, class = Common<X, Y>> bool operator<=(X x, Y y) { return x < y || x == y; }
template <class X, class Y, class = Common<X, Y>> bool operator>=(X x, Y y) { return y <= x; }
// clang-format on

template <class T>
Complex<T> conj(Complex<T> z) {
    return {z.real, -z.imag};
}

template <class T>
T abs(Complex<T> z) {
    return ::hypot(z.real, z.imag);
}

// A factor of exactly 0 stays 0 beside an infinite one.
template <class T>
T scaled(T factor, T scale) {
    return factor == 0 && scale == scale ? factor * ::copysign(T(1), scale) : factor * scale;
}

template <class T>
Complex<T> exp(Complex<T> z) {
    const T length = ::exp(z.real);
    return {length * ::cos(z.imag), scaled(::sin(z.imag), length)};
}

template <class T>
Complex<T> log(Complex<T> z) {
    return {::log(abs(z)), ::atan2(z.imag, z.real)};
}

template <class T>
Complex<T> sin(Complex<T> z) {
    return {scaled(::sin(z.real), ::cosh(z.imag)), ::cos(z.real) * ::sinh(z.imag)};
}

template <class T>
Complex<T> cos(Complex<T> z) {
    return {::cos(z.real) * ::cosh(z.imag), -scaled(::sin(z.real), ::sinh(z.imag))};
}

// The larger part of the root comes from a sum, in which nothing cancels, and the smaller part from the larger.
template <class T>
Complex<T> sqrt(Complex<T> z) {
    if (!z || ::isinf(z.imag))
        return {::fabs(z.imag), z.imag};
    const T larger = ::sqrt(::fabs(z.real) / 2 + abs(z) / 2);
    const T smaller = ::fabs(z.imag) / (2 * larger);
    return {z.real < 0 ? smaller : larger, ::copysign(z.real < 0 ? larger : smaller, z.imag)};
}

// Small whole powers are products, which are exact where they can be.
template <class T>
Complex<T> power(Complex<T> base, Complex<T> exponent) {
    if (exponent.imag != 0 || exponent.real != ::rint(exponent.real) || ::fabs(exponent.real) >= 100)
        return !base && exponent.real > 0 ? Complex<T>(0) : exp(exponent * log(base));
    Complex<T> product = 1;
    for (int rest = int(::fabs(exponent.real)); rest != 0; rest >>= 1, base *= base)
        product = rest & 1 ? product * base : product;
    return exponent.real < 0 ? 1 / product : product;
}

} // namespace complexes
