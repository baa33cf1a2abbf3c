// The kernels of a radix sort, for each algorithm that sorts: writing their source, and launching them.
#pragma once

#include "algorithms/sorting.hpp"
#include "algorithms/tuning.hpp"
#include "core/nan_placement.cuh"
#include "kernels/radix_sort_launch.cuh"

#include <optional>

namespace jitprim {

// A plan that sorts has these kernels first. Its own come after them.
enum RadixKernel : u32 { digit_count_kernel, sweep_kernel, few_keys_kernel, after_radix_kernels };

// What a sort reads and writes. The inputs are Sources. Keys and values travel between the passes as `key` and `value`.
struct RadixParts {
    Parameter keys;
    Parameter values;
    Parameter keys_out;
    Parameter values_out;
    Type key;
    std::optional<Type> value;
    bool is_descending = false;
};

// Adds the kernels, their policy, and all their parameters but `count`.
void write_radix_kernels(SourceWriter& source, const RadixParts& parts);

// Puts NaNs of either sign above infinity.
NanPlacement nans_on_top(const Type& key);

// For a sort whose results stay in scratch. They lie on side 1 of their SpareArrays.
Parameter spell_sorted_keys(const Type& key);
Parameter spell_sorted_values(const Type& value);

class RadixPasses;

// The two arrays that the keys, or the values, of a sort pass through. The last pass reads side 0.
class SpareArrays {
public:
    // For results that stay in scratch.
    SpareArrays(ScratchLayout& layout, const RadixPasses& sort, u64 item_bytes);

    // For results that go to `output`, if that is not null. An array with room for the items serves as side 1.
    SpareArrays(ScratchLayout& layout, const RadixPasses& sort, u64 item_bytes, const Items* output);

    [[nodiscard]] bool holds_results() const { return holds_results_; }

    [[nodiscard]] void* side(u32 number, std::byte* scratch) const {
        return number == 1 && output_ != nullptr ? output_ : scratch + offsets_.at(number);
    }

private:
    bool holds_results_ = false;
    void* output_ = nullptr;
    std::array<std::size_t, 2> offsets_{};
};

class RadixPasses {
public:
    struct Job {
        u64 items;
        u32 begin_bit;
        u32 end_bit;
        NanPlacement nans;
        bool moves_values;
        // The inputs and the outputs serve as the two sides. The sort then needs little scratch.
        bool has_both_sides;
    };

    RadixPasses(const Run& run, const Job& job, ScratchLayout& layout);

    [[nodiscard]] u64 items() const { return launch_.items; }

    // The most passes that the sort makes.
    [[nodiscard]] u32 passes() const { return is_few_ ? 1 : launch_.digits; }

    void enqueue(Run& run, std::byte* scratch, const SortSide& side_0, const SortSide& side_1) const;
    void enqueue(Run& run, std::byte* scratch, const SpareArrays& keys, const SpareArrays& values) const;

private:
    RadixSortLaunch launch_{};
    NanPlacement nans_;
    bool is_few_;
    std::size_t census_ = 0;
    std::size_t progress_ = 0;
};

} // namespace jitprim
