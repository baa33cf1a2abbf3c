// What every algorithm that folds items with an operator takes, and how the types of those operands are joined.
#pragma once

#include "algorithms/roles.hpp"
#include "jit/spell_iterators.hpp"

namespace jitprim {
namespace role {

constexpr TypeRole init{"init"};
constexpr TypeRole empty{"empty"};
constexpr IteratorRole device_init{"device_init"};
constexpr OperatorRole transform{"transform"};
constexpr TypeRole transformed{"transformed"};
constexpr TypeRole accumulator{"accumulator"};

constexpr struct {
    OperatorRole from_item{"convert.from_item"};
    OperatorRole from_init{"convert.from_init"};
    OperatorRole to_output{"convert.to_output"};
} convert;

} // namespace role

// The table's rows for the operator, and for the conversions to and from its type.
template <class Args>
constexpr std::array folding_members{
    JITPRIM_MEMBER(op).required(),     JITPRIM_MEMBER(transform),          JITPRIM_MEMBER(transformed),
    JITPRIM_MEMBER(accumulator),       JITPRIM_MEMBER(convert.from_item),  JITPRIM_MEMBER(convert.from_init),
    JITPRIM_MEMBER(convert.to_output), JITPRIM_RESERVED(convert.reserved),
};

// The size of a partial result. The kernels assert that it is right.
JITPRIM_POLICY(AccumulatorPolicy, accumulator_bytes);

// The accumulator type that the call names or implies. A built-in sum or product may work in a wider one.
Type declared_accumulator(const Request& request);

class Folding {
public:
    // A mean carries its count beside its sum, unless the kernel tells the sink how many items a total has.
    enum class Counted { in_totals, by_kernel };

    explicit Folding(SourceWriter& source, Counted counted = Counted::in_totals);

    // Makes a minimum or a maximum of 16-bit floats work in float, which gives the same results with fewer conversions.
    // Call it before any other member function.
    void widen_extremes();

    // The type that the operator works on.
    [[nodiscard]] const Type& accumulator() const { return accumulator_; }

    // Whether the accumulator is a pair of numbers, as for a mean. total_type() is then the type of the number that the
    // pair stands for.
    [[nodiscard]] bool folds_pairs() const { return folds_pairs_; }
    [[nodiscard]] const Type& total_type() const { return folds_pairs_ ? declared_ : accumulator_; }

    [[nodiscard]] bool has_init() const;

    // Whether the totals are sums that the sink must divide by their counts.
    [[nodiscard]] bool sums_for_mean() const { return sums_for_mean_; }

    // The larger of a fetched item and an accumulator, which is what fills registers and shared memory.
    [[nodiscard]] u64 widest_value() const;

    // The call's inputs and output as kernel parameters, with the conversions to and from the accumulator applied.
    Parameter items();
    Parameter results();
    Parameter init();
    Parameter value(TypeRole role); // another host value, which converts as `init` does

    // For a mean or a logsumexp: the struct in device code that describes it.
    [[nodiscard]] std::string statistic() const;

    // The type of the values that results() takes.
    [[nodiscard]] const Type& result_type() const;

    // If `converts_truths`, a built-in that gives BOOLEAN serves for any accumulator.
    Parameter op(bool converts_truths = false);

private:
    Parameter lead_to_accumulator(std::string_view label, const SpelledIterator& input, OperatorRole conversion);
    void require_convertible(std::string_view from_label, const Type& from, std::string_view to_label, const Type& to,
                             OperatorRole conversion) const;

    SourceWriter& source_;
    const Request& request_;
    std::string_view declared_by_; // the member that gives the declared type
    Type declared_;
    Type accumulator_;
    bool sums_for_mean_ = false;
    bool folds_pairs_ = false; // The accumulator is a pair of the declared type: see core/statistics.cuh.
};

} // namespace jitprim
