#include "jit/toolkit.hpp"

#include "jit/nvjitlink.hpp"
#include "runtime/error.hpp"
#include "runtime/variables.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <vector>

namespace jitprim {
namespace {

std::pair<int, int> compiler_version() {
    std::pair<int, int> version;
    nvrtcVersion(&version.first, &version.second);
    return version;
}

// Neither library reports its patch level. The size of its file tells patches apart, and is the same on every machine.
template <class Function>
u64 size_of_library_with(Function* function) {
    Dl_info library{};
    std::error_code ignored;
    return dladdr(reinterpret_cast<void*>(function), &library) == 0
               ? 0
               : std::filesystem::file_size(library.dli_fname, ignored);
}

} // namespace

std::string linker_version() {
    unsigned major = 0;
    unsigned minor = 0;
    nvJitLinkVersion(&major, &minor);
    return fmt::format("{}.{}", major, minor);
}

std::string toolkit_identity() {
    // Taken once, since an upgrade may replace the files under a running process.
    static const u64 compiler_bytes = size_of_library_with(nvrtcVersion);
    static const u64 linker_bytes = size_of_library_with(nvJitLinkVersion);
    const auto [major, minor] = compiler_version();
    return fmt::format("NVRTC {}.{} of {} bytes, nvJitLink {} of {} bytes", major, minor, compiler_bytes,
                       linker_version(), linker_bytes);
}

void require_compiler_for(u32 target) {
    const auto version = compiler_version();
    // NVRTC 12.9 is the first that has --no-cache.
    if (version < std::pair(12, 9))
        throw_unbuildable("the process has loaded NVRTC {}.{}: put 12.9 or newer first on the library path",
                          version.first, version.second);
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    std::vector<int> targets(static_cast<std::size_t>(count));
    nvrtcGetSupportedArchs(targets.data());
    if (std::ranges::find(targets, static_cast<int>(target)) == targets.end())
        throw_unbuildable(
            "NVRTC {}.{} cannot compile for the target sm_{}: choose one of {}, or install a newer toolkit",
            version.first, version.second, target, fmt::join(targets, ", "));
}

bool wants_line_info() {
    return switch_variable("JITPRIM_LINE_INFO");
}

} // namespace jitprim
