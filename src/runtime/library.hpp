// A cubin that the driver holds. It belongs to no context, so one serves them all.
#pragma once

#include <cuda.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitprim {

class Library {
public:
    Library(std::string_view cubin, std::span<const std::string> kernel_names);

    [[nodiscard]] CUlibrary handle() const { return handle_.get(); }
    [[nodiscard]] CUkernel kernel(std::size_t index) const { return kernels_.at(index); }

private:
    struct Unload {
        void operator()(CUlibrary library) const;
    };

    std::unique_ptr<CUlib_st, Unload> handle_;
    std::vector<CUkernel> kernels_;
};

} // namespace jitprim
