// The arithmetic that a specification did on the sizes of its call, to be done again on those of another call.
// jitprim/_sizes.py records it.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <tuple>
#include <vector>

namespace binding {

// The lengths, strides and integer arguments of a call, and after them the result of each step.
using Sizes = std::vector<int64_t>;

// A larger integer argument is part of the call's key instead.
constexpr int64_t largest_size = int64_t{1} << 62;

// The last four are conditions. They must hold for a call to take the same branches as the specification did.
enum class Operation { constant, add, subtract, multiply, floor_divide, rows_class, less, not_less, equal, not_equal };

// The two numbers are indices into the sizes. For a constant, the first number is its value.
using Step = std::tuple<Operation, int64_t, int64_t>;

// Appends the result of each step. Gives false if a condition fails or a result overflows.
bool evaluate(const std::vector<Step>& steps, Sizes& sizes);

void bind_sizes(nanobind::module_& module);

} // namespace binding
