// Segmented scan, for an input that has rows.
#pragma once

#include "algorithms/segments.hpp"

namespace jitprim {

// Adds the kernels, and all that they need beyond the parameters which the flat ones have too.
void write_row_scan(SourceWriter& source, const Type& accumulator);

// `rows` bounds the segments, or is `unbounded`. It calls `set_arguments` once the run is prepared.
void enqueue_row_scan(Run& run, const Segments& segments, u64 rows, void (*set_arguments)(Run&));

} // namespace jitprim
