#pragma once

#include <fmt/format.h>
#include <jitprim/plan.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace binding {

// Becomes jitprim.Error, or an IndexError for an offset or index out of range.
struct Error : std::runtime_error {
    Error(CUresult result, const std::string& message) : std::runtime_error(message), code(result) {}

    CUresult code;
};

// A length that no real array has. To report an empty segment, report_empty_segments() in jitprim/_members.py gathers
// out of range from an iterator of this length. require_success() recognises the length, and rewrites the message.
constexpr int64_t empty_segment_mark = (int64_t{1} << 61) + 1;

inline void require_success(CUresult result) {
    if (result == CUDA_SUCCESS)
        return;
    std::string message = jitprim_last_error();
    if (result == JITPRIM_ERROR_OUT_OF_RANGE) {
        const std::string mark =
            fmt::format("an index of a gather was out of range for its {} items", empty_segment_mark);
        if (const std::size_t at = message.find(mark); at != std::string::npos)
            message.replace(
                at, mark.size(),
                "a segment was empty, and its operator has no identity (give init=, or empty= for segments)");
    }
    throw Error(result, message);
}

} // namespace binding
