// Segmented reduce, for an input that has rows.
#pragma once

#include "jit/run.hpp"

namespace jitprim {

void design_row_reduce(SourceWriter& source);
void enqueue_row_reduce(Run& run);

} // namespace jitprim
