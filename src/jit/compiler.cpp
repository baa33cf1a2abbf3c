#include "jit/compiler.hpp"

#include "jit/compile_options.hpp"
#include "jit/embedded.hpp"
#include "jit/toolkit.hpp"
#include "runtime/error.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <memory>

namespace jitprim {
namespace {

struct DestroyProgram {
    void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};

void check(nvrtcResult result) {
    if (result != NVRTC_SUCCESS)
        throw_unbuildable("NVRTC failed: {}", nvrtcGetErrorString(result));
}

std::string read_log(nvrtcProgram program) {
    std::size_t size = 0;
    check(nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    check(nvrtcGetProgramLog(program, log.data()));
    return log.substr(0, log.find('\0'));
}

struct Unit {
    const std::string& label;
    const std::string& source;
    std::span<const char* const> header_names = {};
    std::span<const char* const> header_texts = {};
};

Module compile(const Unit& unit, u32 target, const std::vector<std::string>& own_options) {
    require_compiler_for(target);
    nvrtcProgram program = nullptr;
    check(nvrtcCreateProgram(&program, unit.source.c_str(), unit.label.c_str(),
                             static_cast<int>(unit.header_names.size()), unit.header_texts.data(),
                             unit.header_names.data()));
    const std::unique_ptr<_nvrtcProgram, DestroyProgram> owner(program);

    // NVRTC's own cache would start the driver, and by default it changes the stack limit of the whole process.
    const std::string architecture = fmt::format("-arch=sm_{}", target);
    std::vector<const char*> options{architecture.c_str(), "-rdc=true", "-dlto", "--no-cache",
                                     "--modify-stack-limit=false"};
    if (wants_line_info())
        options.push_back("-lineinfo");
    for (const std::string& option : own_options)
        options.push_back(option.c_str());
    if (const nvrtcResult result = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
        result != NVRTC_SUCCESS) {
        throw_unbuildable("cannot compile {} for sm_{} ({}):\n{}", unit.label, target, nvrtcGetErrorString(result),
                          read_log(program));
    }

    std::size_t size = 0;
    check(nvrtcGetLTOIRSize(program, &size));
    Module ltoir{unit.label, false, std::string(size, '\0')};
    check(nvrtcGetLTOIR(program, ltoir.code.data()));
    return ltoir;
}

// Callers count a terminator into the size, and editors put a byte order mark first. Neither is part of the text.
std::string_view text_of(const Module& module) {
    std::string_view text = module.code;
    text = text.substr(0, text.find_last_not_of('\0') + 1);
    if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos)
        throw_invalid("{}: byte {} of the source is 0; check code_size and code_type", module.label, zero);
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

Module compile_source(const std::string& label, const std::string& source, const Request& request) {
    std::vector<std::string> options{"-default-device", "-DCUB_DISABLE_CDP", "-D__NV_NO_VECTOR_DEPRECATION_DIAG"};
    if (!read_compile_options(request.options).names_dialect)
        options.emplace_back("-std=c++20");
    options.insert(options.end(), request.options.begin(), request.options.end());

    // Try --minimal first. It saves a third of the time, and source with no includes seldom needs what it leaves out.
    if (source.find("include") == std::string::npos) {
        options.emplace_back("--minimal");
        try {
            return compile({label, source}, request.target, options);
        } catch (const Error&) {
            options.pop_back();
        }
    }
    return compile({label, source}, request.target, options);
}

} // namespace

Module compile_kernels(const std::string& source, u32 target) {
    return compile({"jitprim_kernels", source, template_names(), template_texts()}, target,
                   {"--minimal", "-std=c++17", "--device-int128"});
}

std::vector<Module> compile_sources_apart(const Request& request, OwnHeaders own_headers) {
    const bool is_alone = request.modules.size() == 1;
    std::vector<Module> compiled;
    for (const Module& module : request.modules) {
        if (!module.is_source)
            continue;
        const std::string_view text = text_of(module);
        compiled.push_back(compile_source(
            module.label, is_alone ? std::string(text) : in_own_namespace(text, compiled.size(), own_headers),
            request));
    }
    return compiled;
}

Module compile_sources_joined(const Request& request) {
    std::string joined;
    for (const Module& module : request.modules) {
        if (module.is_source)
            joined += fmt::format("#line 1 \"{}\"\n{}\n\n", module.label, text_of(module));
    }
    // A single piece keeps its label, so that an error in it reads the same as when it was compiled apart.
    const bool is_one = std::ranges::count_if(request.modules, &Module::is_source) == 1;
    return compile_source(is_one ? std::ranges::find_if(request.modules, &Module::is_source)->label : "sources", joined,
                          request);
}

} // namespace jitprim
