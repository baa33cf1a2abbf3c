// Turns the bounds of a histogram's even bins into the kernel parameters of core/bins.cuh.
#pragma once

#include "algorithms/roles.hpp"

namespace jitprim {
namespace role {

constexpr TypeRole lower{"lower"};
constexpr TypeRole upper{"upper"};
constexpr Mode includes_upper{"includes_upper"};

} // namespace role

Parameter spell_even_bins(const Request& request);

// Fills that parameter in. Returns false if no sample of the plan's type can lie in a bin.
bool set_even_bins(Run& run, u32 bins);

} // namespace jitprim
