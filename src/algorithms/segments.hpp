// Where the segments of a segmented algorithm lie.
#pragma once

#include "jit/arguments.hpp"
#include "jit/request_builder.hpp"
#include "jit/source.hpp"

namespace jitprim {

// As jitprim_segments, with null for an iterator that is left out.
struct Segments {
    const cccl_iterator_t* begins;
    const cccl_iterator_t* ends;
    u64 count = 0;
    u64 size = 0;
    u64 max_size = 0; // 0 if unknown

    // What the lengths are said not to pass, or 0.
    [[nodiscard]] u64 length_hint() const { return begins == nullptr ? larger<u64>(size, 1) : max_size; }
};

void describe(RequestBuilder& builder, const Segments& segments);

// The type of the kernel parameter that `add_segments` gives.
std::string spell_segments(SourceWriter& source, const Request& request);

void add_segments(Arguments& arguments, const Segments& segments);

} // namespace jitprim
