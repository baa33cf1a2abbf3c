#include "algorithms/even_bins.hpp"

#include "core/bin_scales.cuh"
#include "runtime/error.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace jitprim {
namespace {

__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

enum class Arithmetic { narrow_integers, wide_integers, floats, doubles };

Arithmetic arithmetic_for(const Type& sample, const Type& level) {
    if (sample.kind == CCCL_FLOAT64 || level.kind == CCCL_FLOAT64)
        return Arithmetic::doubles;
    if (sample.is_float() || level.is_float())
        return Arithmetic::floats;
    return level.size <= sizeof(u32) ? Arithmetic::narrow_integers : Arithmetic::wide_integers;
}

i128 smallest_integer(const Type& type) {
    return type.is_unsigned() ? 0 : -i128{type.largest_integer()} - 1;
}

u64 read_bits(const Type& type, const void* level) {
    u64 bits = 0;
    std::memcpy(&bits, level, type.size);
    return bits;
}

i128 read_integer(const Type& type, const void* level) {
    const u64 bits = read_bits(type, level);
    return bits > type.largest_integer() ? bits + 2 * smallest_integer(type) : bits;
}

float from_half(u32 bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto significand = static_cast<float>((bits & 1023) + (exponent == 0 ? 0 : 1024));
    const float magnitude = exponent == 31 ? INFINITY : std::ldexp(significand, larger(exponent, 1) - 25);
    return (bits >> 15) != 0 ? -magnitude : magnitude;
}

template <class Float>
Float read_float(const Type& type, const void* level) {
    const u64 bits = read_bits(type, level);
    switch (type.kind) {
    case CCCL_FLOAT64:
        return static_cast<Float>(std::bit_cast<double>(bits));
    case CCCL_FLOAT32:
        return std::bit_cast<float>(static_cast<u32>(bits));
    case CCCL_BFLOAT16:
        return std::bit_cast<float>(static_cast<u32>(bits << 16));
    case CCCL_FLOAT16:
        return from_half(static_cast<u32>(bits));
    default:
        return static_cast<Float>(read_integer(type, level));
    }
}

template <class Word>
bool add_integer_scale(Arguments& arguments, const Type& sample, i128 lower, i128 upper, u32 bins) {
    if (lower >= upper)
        throw_invalid("lower must be below upper");
    constexpr int bits = 8 * sizeof(Word);
    const auto range = static_cast<u128>(upper - lower);
    // Long division, a word at a time. Rounding up cannot carry, since the fraction is at least 1 / range below 1.
    const u128 high = bins % range << bits;
    const u128 low = high % range << bits;
    const i128 lowest = larger(lower, smallest_integer(sample));
    const i128 highest = smaller<i128>(upper - 1, sample.largest_integer());
    arguments.append(IntegerScale<Word>{static_cast<u64>(lowest), static_cast<u64>(highest), static_cast<Word>(lower),
                                        static_cast<Word>(bins / range), static_cast<Word>(high / range),
                                        static_cast<Word>((low + range - 1) / range)});
    return lowest <= highest;
}

template <class Float>
bool add_float_scale(Arguments& arguments, Float lower, Float upper, u32 bins) {
    const Float factor = std::isinf(upper - lower) ? Float{0.5} : Float{1};
    const Float scale = static_cast<Float>(bins) / (upper * factor - lower * factor);
    if (!(lower < upper) || !std::isfinite(lower) || !std::isfinite(upper) || !std::isfinite(scale))
        throw_invalid("lower {} and upper {} must be finite, in order, and far enough apart for {} bins", lower, upper,
                      bins);
    arguments.append(FloatScale<Float>{lower, upper, factor, scale});
    return true;
}

} // namespace

std::string spell_even_bins(const Type& sample, const Type& level, bool is_compatible) {
    if (is_compatible && sample.kind == CCCL_FLOAT16 && level.kind == CCCL_FLOAT16)
        return "EvenHalfBins";
    constexpr std::array spellings{"EvenIntegerBins<u32>", "EvenIntegerBins<u64>", "EvenFloatBins<float>",
                                   "EvenFloatBins<double>"};
    return spellings.at(static_cast<std::size_t>(arithmetic_for(sample, level)));
}

bool add_even_bins(Arguments& arguments, const Type& sample, const Type& level, const void* lower, const void* upper,
                   u32 bins) {
    switch (arithmetic_for(sample, level)) {
    case Arithmetic::narrow_integers:
        return add_integer_scale<u32>(arguments, sample, read_integer(level, lower), read_integer(level, upper), bins);
    case Arithmetic::wide_integers:
        return add_integer_scale<u64>(arguments, sample, read_integer(level, lower), read_integer(level, upper), bins);
    case Arithmetic::floats:
        return add_float_scale(arguments, read_float<float>(level, lower), read_float<float>(level, upper), bins);
    default:
        return add_float_scale(arguments, read_float<double>(level, lower), read_float<double>(level, upper), bins);
    }
}

} // namespace jitprim
