#include "jit/linker.hpp"

#include "jit/compile_options.hpp"
#include "jit/nvjitlink.hpp"
#include "jit/toolkit.hpp"
#include "runtime/error.hpp"

#include <map>
#include <memory>

namespace jitprim {
namespace {

struct DestroyLinker {
    void operator()(nvJitLinkHandle linker) const { nvJitLinkDestroy(&linker); }
};

std::string read_log(nvJitLinkHandle linker) {
    std::size_t size = 0;
    if (linker == nullptr || nvJitLinkGetErrorLogSize(linker, &size) != NVJITLINK_SUCCESS || size == 0)
        return {};
    std::string log(size, '\0');
    nvJitLinkGetErrorLog(linker, log.data());
    return log.substr(0, log.find('\0'));
}

} // namespace

std::string link_cubin(std::span<const Module* const> modules, const Request& request, std::size_t kernels) {
    // The linker's own cache would start the driver.
    std::vector<std::string> options{"-lto", fmt::format("-arch=sm_{}", request.target), "-no-cache"};
    // Each kernel is optimised and assembled on a thread of its own. The number of threads must not follow the host's
    // cores, since the cubin depends on whether there are several.
    if (kernels > 1) {
        options.push_back(fmt::format("-split-compile={}", kernels));
        options.push_back(fmt::format("-Xptxas=-split-compile={}", kernels));
    }
    if (wants_line_info())
        options.emplace_back("-lineinfo");
    // NVRTC ignores floating-point modes when it writes LTO-IR, so those among the caller's options go to the linker.
    std::map<std::string, bool> modes = read_compile_options(request.options).float_modes;
    // Which multiplies and adds get fused depends on the architecture, so fuse none.
    if (request.determinism() == CCCL_GPU_TO_GPU)
        modes["fma"] = false;
    for (const auto& [name, is_on] : modes)
        options.push_back(fmt::format("-{}={:d}", name, is_on));
    std::vector<const char*> option_texts;
    option_texts.reserve(options.size());
    for (const std::string& option : options)
        option_texts.push_back(option.c_str());

    nvJitLinkHandle linker = nullptr;
    const nvJitLinkResult created =
        nvJitLinkCreate(&linker, static_cast<u32>(option_texts.size()), option_texts.data());
    const std::unique_ptr<nvJitLink, DestroyLinker> owner(linker);
    const auto check = [&](nvJitLinkResult result, std::string_view problem) {
        if (result != NVJITLINK_SUCCESS)
            throw_unbuildable("{} (nvJitLink {} error {}):\n{}", problem, linker_version(), static_cast<int>(result),
                              read_log(linker));
    };
    check(created, "cannot start the linker");

    for (const Module* module : modules) {
        check(nvJitLinkAddData(linker, NVJITLINK_INPUT_LTOIR, module->code.data(), module->code.size(),
                               module->label.c_str()),
              fmt::format("{} is not LTO-IR that links for sm_{}: it must be for no newer GPU, and from a toolkit of "
                          "the linker's major version that is no newer than the linker",
                          module->label, request.target));
    }
    check(nvJitLinkComplete(linker),
          "cannot link; each function must be defined once, as extern \"C\" and not inline, in "
          "LTO-IR from a toolkit no newer than the linker");

    std::size_t size = 0;
    check(nvJitLinkGetLinkedCubinSize(linker, &size), "the linker gave no cubin");
    std::string cubin(size, '\0');
    check(nvJitLinkGetLinkedCubin(linker, cubin.data()), "the linker gave no cubin");
    return cubin;
}

} // namespace jitprim
