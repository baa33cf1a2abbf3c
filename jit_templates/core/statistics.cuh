// The mean and logsumexp as plain folds. Each item enters as a pair of numbers, and each total leaves as one number.
#ifndef JITPRIM_CORE_STATISTICS_CUH
#define JITPRIM_CORE_STATISTICS_CUH

#include "../core/adapters.cuh"
#include "../core/sink.cuh"

namespace jitprim {

// An empty input gives NaN, whatever the sum.
JITPRIM_DEVICE double mean_of(double sum, u64 count) {
    return (count == 0 ? 0 : sum) / static_cast<double>(count);
}

// Divides by way of a reciprocal, which the columns of a row share. One Newton step refines the reciprocal, and makes
// it NaN for a count of 0. A second step refines the quotient. In that step an infinite sum leaves a remainder of NaN,
// which must not reach the result.
JITPRIM_DEVICE float mean_of(float sum, u64 count) {
    const auto divisor = static_cast<float>(count);
    const float guess = divide_roughly(1, divisor);
    const float reciprocal = fused_multiply_add(fused_multiply_add(-guess, divisor, 1), guess, guess);
    const float quotient = sum * reciprocal;
    const float remainder = larger_number(fused_multiply_add(-quotient, divisor, sum), -3e38F);
    return fused_multiply_add(remainder, reciprocal, quotient);
}

// exp(-distance). Its error in float is small beside the 1 that a logsumexp adds it to.
JITPRIM_DEVICE float scale_for(float distance) {
    return exp2_roughly(distance * -1.44269504F);
}

JITPRIM_DEVICE double scale_for(double distance) {
    return exp(-distance);
}

// The pair for one statistic. `none()` is the total of an empty input.
template <Builtin kind, class T>
struct Statistic;

template <class T>
struct Statistic<Builtin::mean, T> {
    using Number = T;

    T sum;
    u64 count;

    static JITPRIM_DEVICE Statistic none() { return {0, 0}; }
    static JITPRIM_DEVICE Statistic of(T item) { return {item, 1}; }
    JITPRIM_DEVICE Statistic then(const Statistic& later) const { return {sum + later.sum, count + later.count}; }
    JITPRIM_DEVICE T result() const { return mean_of(sum, count); }
};

template <class T>
struct Statistic<Builtin::logsumexp, T> {
    using Number = T;

    T peak;
    T sum; // of exp(item - peak)

    static JITPRIM_DEVICE Statistic none() { return {identity_of<Builtin::maximum, T>(), 0}; }
    static JITPRIM_DEVICE Statistic of(T item) { return {item, 1}; }

    JITPRIM_DEVICE Statistic then(const Statistic& later) const {
        // The difference of two equal infinities would be NaN, so use 0.
        const T scale = scale_for(peak == later.peak ? T{0} : fabs(peak - later.peak));
        const bool stays = peak >= later.peak;
        return {stays ? peak : later.peak, (stays ? later.sum : sum) * scale + (stays ? sum : later.sum)};
    }

    JITPRIM_DEVICE T result() const { return peak + log(sum); }
};

// The kernels treat a pair as they would a caller's struct.
template <class Pair>
using PairBytes = Storage<sizeof(Pair), sizeof(Pair)>;

template <class Pair>
struct alignas(8) Enter {
    using Number = typename Pair::Number;
    using Bytes = PairBytes<Pair>;

    JITPRIM_DEVICE Enter instance() const { return {}; }
    JITPRIM_DEVICE Bytes operator()(Number item) const { return from_bytes<Bytes>(Pair::of(item)); }
};

template <class Pair>
struct alignas(8) Join {
    using Bytes = PairBytes<Pair>;

    JITPRIM_DEVICE Join instance() const { return {}; }
    JITPRIM_DEVICE Bytes operator()(Bytes left, Bytes right) const {
        return from_bytes<Bytes>(from_bytes<Pair>(left).then(from_bytes<Pair>(right)));
    }
};

template <class Pair>
struct alignas(8) Leave {
    using Number = typename Pair::Number;
    using Bytes = PairBytes<Pair>;

    JITPRIM_DEVICE Leave instance() const { return {}; }
    JITPRIM_DEVICE Number operator()(Bytes total) const { return from_bytes<Pair>(total).result(); }
};

template <class Items, class Op>
using IntoPairs = TransformInput<Items, Op, typename Op::Number, typename Op::Bytes>;

template <class Results, class Op>
using FromPairs = TransformOutput<Results, Op, typename Op::Bytes>;

template <class Results, class Pair>
struct SinkOfPairs : Sink<SinkOfPairs<Results, Pair>> {
    Results results;

    template <class Op>
    JITPRIM_DEVICE PairBytes<Pair> result(const PairBytes<Pair>& total, bool has_items, Op& /*op*/) const {
        return pick(has_items, total, from_bytes<PairBytes<Pair>>(Pair::none()));
    }
};

// For a kernel that knows the counts, and so folds plain sums.
template <class Results>
struct SinkOfMeans : Sink<SinkOfMeans<Results>> {
    static constexpr bool needs_count = true;

    Results results;

    template <class T, class Op>
    JITPRIM_DEVICE T result(T sum, ItemCount count, Op& /*op*/) const {
        return mean_of(sum, count.items);
    }
};

} // namespace jitprim

#endif
