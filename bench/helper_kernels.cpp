#include "helper_kernels.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

namespace bench {

using support::check;

HelperKernels::HelperKernels(std::string_view source) {
    const std::string text = R"(
using u64 = unsigned long long;
#define KERNEL extern "C" __global__ void
#define FOR_INDEX const u64 index = blockIdx.x * u64{blockDim.x} + threadIdx.x; if (index < count)
)" + std::string(source);
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, text.c_str(), "helpers", 0, nullptr, nullptr);
    const std::string architecture = fmt::format("-arch=sm_{}", support::device_target());
    const char* option = architecture.c_str();
    if (nvrtcCompileProgram(program, 1, &option) != NVRTC_SUCCESS)
        throw std::runtime_error("cannot compile the benchmark's own kernels");
    size_t size = 0;
    nvrtcGetCUBINSize(program, &size);
    std::string cubin(size, '\0');
    nvrtcGetCUBIN(program, cubin.data());
    nvrtcDestroyProgram(&program);
    check(cuModuleLoadData(&module_, cubin.data()));
}

void HelperKernels::launch(const char* name, uint64_t count, void** arguments) const {
    CUfunction kernel = nullptr;
    check(cuModuleGetFunction(&kernel, module_, name));
    check(cuLaunchKernel(kernel, static_cast<unsigned>(count / 256 + 1), 1, 1, 256, 1, 1, 0, nullptr, arguments,
                         nullptr));
}

} // namespace bench
