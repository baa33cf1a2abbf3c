#include "runtime/library.hpp"

#include "runtime/context.hpp"
#include "runtime/driver.hpp"

namespace jitprim {

Library::Library(std::string_view cubin, std::span<const std::string> kernel_names) {
    const RelaxedCapture relaxed;
    CUlibrary library = nullptr;
    check(driver().cuLibraryLoadData_(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          "cannot load the cubin");
    handle_.reset(library);

    const bool has_context = current_context() != nullptr;
    for (const std::string& name : kernel_names) {
        CUkernel& kernel = kernels_.emplace_back();
        check(driver().cuLibraryGetKernel_(&kernel, library, name.c_str()), "cannot find a kernel in the cubin");
        // The driver otherwise loads code at its first launch, which may synchronise the context.
        CUfunction function = nullptr;
        if (has_context)
            check(driver().cuKernelGetFunction_(&function, kernel), "cannot load a kernel into the current context");
    }
}

// The driver waits for kernels in flight. It fails only at exit, when it has already freed everything.
void Library::Unload::operator()(CUlibrary library) const {
    const RelaxedCapture relaxed;
    driver().cuLibraryUnload_(library);
}

} // namespace jitprim
