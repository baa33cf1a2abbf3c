#include "runtime/driver.hpp"

#include "runtime/error.hpp"

#include <dlfcn.h>

namespace jitprim {
namespace {

[[noreturn]] void throw_too_old(std::string_view shortcoming) {
    // CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER, which has no name before CUDA 13.
    constexpr auto requires_newer_driver = static_cast<CUresult>(36);
    throw Error(requires_newer_driver,
                fmt::format("the NVIDIA driver {}: update it to one for CUDA {}", shortcoming, CUDA_VERSION / 1000));
}

[[noreturn]] void throw_driver_error(const Driver& api, CUresult result, std::string_view action) {
    const char* reason = nullptr;
    api.cuGetErrorString_(result, &reason);
    throw Error(result, fmt::format("{}: {} (CUresult {})", action, reason == nullptr ? "unknown error" : reason,
                                    static_cast<int>(result)));
}

Driver open_driver() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr)
        throw Error(
            CUDA_ERROR_NO_DEVICE,
            fmt::format(
                "loading and running need the NVIDIA driver: install it, or put libcuda.so.1 on the library path ({})",
                dlerror()));

    Driver api{};
    const auto get_version = reinterpret_cast<PFN_cuDriverGetVersion_v2020>(dlsym(library, "cuDriverGetVersion"));
    if (get_version != nullptr && get_version(&api.version) == CUDA_ERROR_STUB_LIBRARY)
        throw Error(
            CUDA_ERROR_STUB_LIBRARY,
            "libcuda.so.1 is the toolkit's stub: install the NVIDIA driver, and take the stub off the library path");
    // A cubin needs a driver of its toolkit's major version, or a later one.
    if (api.version / 1000 < CUDA_VERSION / 1000)
        throw_too_old(fmt::format("is for CUDA {}.{}", api.version / 1000, api.version % 1000 / 10));
    const auto get_address = reinterpret_cast<PFN_cuGetProcAddress_v12000>(dlsym(library, "cuGetProcAddress_v2"));
    if (get_address == nullptr)
        throw_too_old("lacks cuGetProcAddress_v2");

    const auto find = [&](const char* name, int version) {
        void* function = nullptr;
        get_address(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
        if (function == nullptr)
            throw_too_old(fmt::format("lacks {}", name));
        return function;
    };
#define JITPRIM_FIND(name, version) api.name##_ = reinterpret_cast<PFN_##name##_v##version>(find(#name, version));
    JITPRIM_DRIVER_FUNCTIONS(JITPRIM_FIND)
#undef JITPRIM_FIND

    if (const CUresult result = api.cuInit_(0); result != CUDA_SUCCESS)
        throw_driver_error(
            api, result,
            result == CUDA_ERROR_NOT_INITIALIZED
                ? "cannot start the CUDA driver; after a fork, it works only if the parent had not started it"
                : "cannot start the CUDA driver; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    return api;
}

} // namespace

const Driver& driver() {
    static const Driver api = open_driver();
    return api;
}

void throw_failure(CUresult result, std::string_view action) {
    throw_driver_error(driver(), result, action);
}

} // namespace jitprim
