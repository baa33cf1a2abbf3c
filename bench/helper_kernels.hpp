// The benchmark's own kernels, which make and check data. They share no code with the libraries that it measures.
#pragma once

#include "support/device.hpp"

#include <string_view>

namespace bench {

// Each kernel takes its count first, begins with FOR_INDEX, and gets a thread for each index.
class HelperKernels {
public:
    explicit HelperKernels(std::string_view source);

    template <class... Arguments>
    void for_each_index(const char* name, uint64_t count, Arguments... arguments) const {
        std::array<void*, 1 + sizeof...(arguments)> addresses{&count, &arguments...};
        launch(name, count, addresses.data());
    }

    // For a kernel that adds to its last parameter.
    template <class... Arguments>
    uint64_t total(const char* name, uint64_t count, Arguments... arguments) const {
        const support::DeviceArray<uint64_t> sum(std::vector<uint64_t>{0});
        for_each_index(name, count, arguments..., sum.data());
        return sum.read()[0];
    }

private:
    void launch(const char* name, uint64_t count, void** arguments) const;

    CUmodule module_ = nullptr;
};

} // namespace bench
