// The form that the kernels expect of each of the caller's functions.
//
// The linker silently joins a call to a function of any other form, and the result is garbage. So assertions about the
// functions are appended to the caller's source before it is compiled.
#pragma once

#include "jit/request.hpp"

namespace jitprim {

// What a parameter of the function points at.
struct Pointee {
    enum Kind : u32 {
        value,
        state,  // Only the size of the type is known.
        truth,  // one byte, which is not 0 for true
        offset, // 64 bits, of either sign
    };

    const char* name;
    Type type;
    Kind kind = value;
};

Pointee state_pointee(const State& state);

struct Signature {
    std::string label; // the member that names the function
    std::string name;
    std::vector<Pointee> pointees;
    bool has_one_type = false; // The operands and the result are all the accumulator.
};

enum class SourcesAre { apart, joined };

// The request, with the assertions added to its source.
Request with_signature_checks(Request request, const std::vector<Signature>& signatures, SourcesAre sources);

// A __global__ function has the same type as a device function, so no assertion can catch it. Only the cubin shows it.
void require_no_kernels_among(const Request& request, const std::vector<Signature>& signatures, std::string_view cubin);

} // namespace jitprim
