// A stand-in for NVRTC, whose "LTO-IR" is a host object file with every memory access checked.
#include "host_compiler.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

struct _nvrtcProgram { // NOLINT(bugprone-reserved-identifier)
    std::map<std::string, std::string> files;
    emulator::Compiled compiled;
};

// The source lies in a subfolder, so that includes of the form "../core/x" find the given headers.
static const std::string source_path = "source/main.cpp";

constexpr std::array targets{75, 80, 86, 89, 90, 100, 120};

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

nvrtcResult nvrtcVersion(int* major, int* minor) {
    *major = 99;
    *minor = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
    *count = static_cast<int>(targets.size());
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* supported) {
    std::ranges::copy(targets, supported);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int header_count,
                               const char* const* header_texts, const char* const* header_names) {
    *program = new _nvrtcProgram;
    (*program)->files[source_path] = "#line 1 \"" + std::string(name) + "\"\n" + source;
    for (int header = 0; header < header_count; ++header)
        (*program)->files["source/" + std::string(header_names[header])] = header_texts[header];
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options) {
    std::vector<std::string> arguments{"-c",
                                       source_path,
                                       "-std=c++20",
                                       "-O1",
                                       "-w",
                                       "-fPIC",
                                       "-fvisibility=hidden",
                                       "-fno-gnu-unique",
                                       "-fno-strict-aliasing",
                                       "-ffp-contract=off",
                                       "-fsanitize=kernel-address,alignment",
                                       "--param=asan-instrumentation-with-call-threshold=0",
                                       "--param=asan-stack=0",
                                       "--param=asan-globals=0",
                                       "-I" EMULATOR_TEMPLATE_DIR,
                                       "-I" EMULATOR_SOURCE_DIR "/toolkit",
                                       "-include",
                                       EMULATOR_SOURCE_DIR "/intrinsics.hpp"};
    bool has_include_path = false;
    for (int index = 0; index < option_count; ++index) {
        const std::string_view option = options[index];
        has_include_path |= option.starts_with("-I");
        if (option.starts_with("-I") || option.starts_with("-D"))
            arguments.emplace_back(option);
    }
    program->compiled = emulator::run_host_compiler(program->files, std::move(arguments), !has_include_path);
    return program->compiled.succeeded ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
    *size = program->compiled.log.size() + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
    std::memcpy(log, program->compiled.log.c_str(), program->compiled.log.size() + 1);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t* size) {
    *size = program->compiled.output.size();
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char* ltoir) {
    program->compiled.output.copy(ltoir, std::string::npos);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
    delete std::exchange(*program, nullptr);
    return NVRTC_SUCCESS;
}

const char* nvrtcGetErrorString(nvrtcResult /*result*/) {
    return "the host compiler failed";
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
