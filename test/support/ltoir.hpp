// LTO-IR as a client would make it.
#pragma once

#include <nvrtc.h>

#include <array>
#include <stdexcept>
#include <string>

namespace support {

inline std::string make_ltoir(const std::string& source, const char* architecture = "-arch=sm_75",
                              const char* option = "-DCLIENT") {
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, source.c_str(), "client.cu", 0, nullptr, nullptr);
    const std::array options{architecture, "-rdc=true", "-dlto", option};
    const bool compiled = nvrtcCompileProgram(program, options.size(), options.data()) == NVRTC_SUCCESS;
    std::size_t size = 0;
    (compiled ? nvrtcGetLTOIRSize : nvrtcGetProgramLogSize)(program, &size);
    std::string output(size, '\0');
    (compiled ? nvrtcGetLTOIR : nvrtcGetProgramLog)(program, output.data());
    nvrtcDestroyProgram(&program);
    if (!compiled)
        throw std::runtime_error(output);
    return output;
}

} // namespace support
