#include "algorithms/even_bins.hpp"

#include "core/bin_scales.cuh"
#include "runtime/error.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace jitprim {
namespace {

__extension__ using i128 = __int128;
__extension__ using u128 = unsigned __int128;

template <class Scale>
constexpr Computed<Scale> scale_parameter{Role<Scale>{"scale of the bins"}};

// How a sample's bin is found. The integer methods are exact. The scale methods multiply in the named type. The edge
// methods estimate the bin in the named type, and then let the edges decide.
enum class Method { narrow_integers, wide_integers, float_scale, double_scale, edges_by_float, edges_by_double };

Method method_for(const Request& request) {
    const Type& sample = request[role::in].value;
    const Type& level = request[role::lower];
    if (sample.is_integer() && level.is_integer())
        return level.size <= sizeof(u32) ? Method::narrow_integers : Method::wide_integers;
    if (request.conventions.bins_by_scale)
        return sample.kind == CCCL_FLOAT64 || level.kind == CCCL_FLOAT64 ? Method::double_scale : Method::float_scale;
    return sample.size <= (sample.is_float() ? sizeof(float) : sizeof(u16)) ? Method::edges_by_float
                                                                            : Method::edges_by_double;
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
bool set_integer_scale(Run& run, u32 bins) {
    const Type& sample = run.call[role::in].value;
    const Type& level = run.request[role::lower];
    const i128 lower = read_integer(level, run.call[role::lower].state);
    const i128 upper = read_integer(level, run.call[role::upper].state);
    if (lower >= upper)
        throw_invalid("lower must be below upper");
    constexpr int bits = 8 * sizeof(Word);
    const auto range = static_cast<u128>(upper - lower);
    // Long division, a word at a time. Rounding up cannot carry, since the fraction is at least 1 / range below 1.
    const u128 high = bins % range << bits;
    const u128 low = high % range << bits;
    const i128 lowest = larger(lower, smallest_integer(sample));
    const i128 highest = smaller<i128>(upper - !run.request.is_on(role::includes_upper), sample.largest_integer());
    run.set(scale_parameter<IntegerScale<Word>>,
            {static_cast<u64>(lowest), static_cast<u64>(highest), static_cast<Word>(lower),
             static_cast<Word>(bins / range), static_cast<Word>(high / range),
             static_cast<Word>((low + range - 1) / range)});
    return lowest <= highest;
}

template <class Float>
FloatScale<Float> read_float_scale(const Run& run, u32 bins) {
    const auto lower = read_float<Float>(run.request[role::lower], run.call[role::lower].state);
    const auto upper = read_float<Float>(run.request[role::upper], run.call[role::upper].state);
    const Float factor = std::isinf(upper - lower) ? Float{0.5} : Float{1};
    const Float scale = static_cast<Float>(bins) / (upper * factor - lower * factor);
    if (!(lower < upper) || !std::isfinite(lower) || !std::isfinite(upper) || !std::isfinite(scale))
        throw_invalid("lower {} and upper {} must be finite, in order, and far enough apart for {} bins", lower, upper,
                      bins);
    return {lower, upper, factor, scale};
}

// The gap between neighbouring values of a floating-point type, just below `magnitude`.
double gap_below(double magnitude, int digits, int least_exponent) {
    return std::ldexp(1.0, larger(std::ilogb(std::nextafter(magnitude, 0.0)), least_exponent) + 1 - digits);
}

// Returns the rounding, and by how much it may move an edge.
std::pair<EdgeRounding, double> rounding_for(const Type& sample, double magnitude, double width) {
    const double half_gap = gap_below(magnitude, 11, -14);
    const double float_gap = gap_below(magnitude, 24, -126);
    if (sample.kind == CCCL_FLOAT16 && magnitude <= 65504 && width >= half_gap)
        return {EdgeRounding::to_half, half_gap};
    if (sample.is_float() && sample.size <= sizeof(float) && magnitude <= std::numeric_limits<float>::max() &&
        width >= float_gap)
        return {EdgeRounding::to_float, float_gap};
    return {EdgeRounding::none, 0};
}

template <class Estimate>
bool set_edge_scale(Run& run, u32 bins) {
    using Limits = std::numeric_limits<Estimate>;
    const auto [lower, upper, factor, bins_per_unit] = read_float_scale<double>(run, bins);
    const double step = (upper * factor - lower * factor) / bins;
    const double magnitude = larger(std::abs(lower), std::abs(upper));
    const auto [rounding, edge_error] = rounding_for(run.call[role::in].value, magnitude, step / factor);

    // The error of an estimate comes from rounding `lower` and the edges, and from three roundings of its own.
    const double lower_error = 4 * larger<double>(magnitude * Limits::epsilon(), Limits::min());
    const double margin = (edge_error + lower_error) * factor * bins_per_unit + 4.0 * Limits::epsilon() * (bins + 2.0);
    const double scale = 2 * factor * bins_per_unit;
    const bool can_estimate =
        magnitude <= Limits::max() && scale >= Limits::min() && scale <= Limits::max() && margin < bins;
    run.set(scale_parameter<EdgeScale<Estimate>>,
            {.lower = lower * factor,
             .step = step,
             .unit = 1 / factor,
             .upper = upper,
             .half_lower = can_estimate ? static_cast<Estimate>(lower / 2) : 0,
             .scale = can_estimate ? static_cast<Estimate>(scale) : 0,
             .margin = can_estimate ? static_cast<Estimate>(margin) : Limits::infinity(),
             .rounding = rounding});
    return true;
}

} // namespace

Parameter spell_even_bins(const Request& request) {
    const auto with_switch = [&](std::string_view bins, std::string_view number) {
        return fmt::format("{}<{}, {}>", bins, number, request.is_on(role::includes_upper));
    };
    const bool are_halves = request[role::in].value.kind == CCCL_FLOAT16 && request[role::lower].kind == CCCL_FLOAT16;
    switch (method_for(request)) {
    case Method::narrow_integers:
        return scale_parameter<IntegerScale<u32>>.as(with_switch("EvenIntegerBins", "u32"));
    case Method::wide_integers:
        return scale_parameter<IntegerScale<u64>>.as(with_switch("EvenIntegerBins", "u64"));
    case Method::float_scale:
        return scale_parameter<FloatScale<float>>.as(are_halves ? "ScaledHalfBins" : "ScaledBins<float>");
    case Method::double_scale:
        return scale_parameter<FloatScale<double>>.as("ScaledBins<double>");
    case Method::edges_by_float:
        return scale_parameter<EdgeScale<float>>.as(with_switch("EvenFloatBins", "float"));
    default:
        return scale_parameter<EdgeScale<double>>.as(with_switch("EvenFloatBins", "double"));
    }
}

bool set_even_bins(Run& run, u32 bins) {
    switch (method_for(run.request)) {
    case Method::narrow_integers:
        return set_integer_scale<u32>(run, bins);
    case Method::wide_integers:
        return set_integer_scale<u64>(run, bins);
    case Method::float_scale:
        run.set(scale_parameter<FloatScale<float>>, read_float_scale<float>(run, bins));
        return true;
    case Method::double_scale:
        run.set(scale_parameter<FloatScale<double>>, read_float_scale<double>(run, bins));
        return true;
    case Method::edges_by_float:
        return set_edge_scale<float>(run, bins);
    default:
        return set_edge_scale<double>(run, bins);
    }
}

} // namespace jitprim
