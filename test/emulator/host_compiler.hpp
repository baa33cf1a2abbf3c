// Runs the host compiler for the stand-in NVRTC and nvJitLink, and caches what it makes.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace emulator {

struct Compiled {
    bool succeeded = false;
    std::string output;
    std::string log;
};

// Runs the compiler in a new folder that holds `files`, by relative path. Source that may include files from elsewhere
// is not `cacheable`.
Compiled run_host_compiler(const std::map<std::string, std::string>& files, std::vector<std::string> arguments,
                           bool cacheable);

} // namespace emulator
