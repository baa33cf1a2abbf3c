// Turns the bounds of even bins into the kernel parameters of core/bins.cuh.
#pragma once

#include "jit/arguments.hpp"

namespace jitprim {

std::string spell_even_bins(const Type& sample, const Type& level, bool is_compatible);

// Returns false if no sample of that type can lie in a bin. `lower` and `upper` must have the type `level`.
bool add_even_bins(Arguments& arguments, const Type& sample, const Type& level, const void* lower, const void* upper,
                   u32 bins);

} // namespace jitprim
