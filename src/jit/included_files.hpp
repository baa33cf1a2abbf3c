// Finds the files that the caller's source may include, since NVRTC does not say which it read.
//
// Conditions are ignored, and every folder is searched, so a survey covers more files than a compile reads.
#pragma once

#include "jit/request.hpp"

#include <optional>

namespace jitprim {

// What a search for headers found.
struct HeaderSurvey {
    // Changes whenever one of the headers changes, appears or disappears.
    std::string digest;

    // Every path that was tried, and what the file system said of each. Checking these is many times quicker than
    // searching again.
    std::vector<std::string> paths;
    std::vector<std::string> stamps;
    // False if a file has only just changed, since it could then change again and keep its stamp.
    bool has_settled = true;

    // If this is false, only a new search can tell whether the digest still holds.
    [[nodiscard]] bool is_surely_current() const;
};

// A digest of the headers, for the key of a stored build. Gives nothing if a macro or an option hides a file's name.
std::optional<std::string> digest_included_files(const Request& request);

// A survey for a plan that is checked at every call. It does not follow the toolkit's headers into the ones that they
// include. Where a macro hides a name, it covers the files that the name may stand for.
HeaderSurvey survey_own_headers(const Request& request);

} // namespace jitprim
