// NumPy's integer arithmetic, where C++ has another result or none. Everything wraps, and dividing by 0 gives 0.
namespace integers {

using u64 = unsigned long long;

// Keeps arithmetic on 8 and 16 bits in 32. The assembler of CUDA 13.0 negates a 16-bit -32768 without wrapping it.
inline unsigned in_32_bits(unsigned value) {
    asm("" : "+r"(value));
    return value;
}

template <class T>
bool is_minus_one(T value) {
    return value < 0 && value == T(-1);
}

template <class T>
u64 magnitude(T value) {
    return value < 0 ? -u64(value) : u64(value);
}

// Below 0, 0 or above 0, as `left` is below, equal to or above `right`.
template <class Left, class Right>
int compare(Left left, Right right) {
    if ((left < 0) != (right < 0))
        return left < 0 ? -1 : 1;
    return (u64(left) > u64(right)) - (u64(left) < u64(right));
}

// The lowest value divided by -1 overflows, so -1 never reaches a division.
template <class T>
T fmod(T dividend, T divisor) {
    return divisor == 0 || is_minus_one(divisor) ? 0 : dividend % divisor;
}

template <class T>
T remainder(T dividend, T divisor) {
    const T rest = fmod(dividend, divisor);
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

template <class T>
T floor_divide(T dividend, T divisor) {
    if (divisor == 0 || is_minus_one(divisor))
        return u64(dividend) * u64(divisor);
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

template <class T>
T reciprocal(T value) {
    return magnitude(value) == 1 ? value : 0;
}

// A kernel cannot raise for a negative exponent as NumPy does. It gives the whole part of the true power.
template <class T>
T power(T base, T exponent) {
    u64 product = 1;
    u64 factor = exponent < 0 ? reciprocal(base) : base;
    for (u64 rest = magnitude(exponent); rest != 0; rest >>= 1, factor *= factor)
        product *= rest & 1 ? factor : 1;
    return product;
}

// A distance that is negative or not below the width shifts every bit out.
template <class T>
T left_shift(T value, T distance) {
    return u64(distance) < 8 * sizeof(T) ? u64(value) << distance : 0;
}

template <class T>
T right_shift(T value, T distance) {
    return u64(distance) < 8 * sizeof(T) ? value >> distance : value < 0 ? T(-1) : T(0);
}

template <class T>
u64 gcd(T left, T right) {
    u64 divisor = magnitude(left);
    for (u64 rest = magnitude(right); rest != 0;) {
        const u64 next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return divisor;
}

template <class T>
T lcm(T left, T right) {
    return left == 0 ? 0 : magnitude(left) / gcd(left, right) * magnitude(right);
}

} // namespace integers
