// All that the core knows of an algorithm.
#pragma once

#include "jit/member.hpp"
#include "jit/source.hpp"

#include <span>

namespace jitprim {

struct Algorithm {
    const char* name;
    u32 tag; // identifies the algorithm in its blobs
    std::span<const Member> members;
    // Checks that the parts of a valid request fit together, and chooses the kernels. A pure function.
    void (*design)(SourceWriter& source, const Request& request);
    // Enqueues the kernels. A context is current.
    void (*enqueue)(Run& run);
};

} // namespace jitprim
