// A library of the compatible ABI. Ours and the peer's export the same names, so each is opened privately.
#pragma once

#include <cccl/c/reduce.h>
#include <cccl/c/scan.h>
#include <cccl/c/segmented_reduce.h>

#include <dlfcn.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

struct Contender {
    std::string name;
    void* library;
    std::string header_option; // The peer compiles CUB, and must be told where it is.

    Contender(std::string label, const std::string& path, std::string headers = {})
        : name(std::move(label)), library(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)),
          header_option(std::move(headers)) {
        if (library == nullptr)
            throw std::runtime_error(dlerror());
    }

    template <class Function>
    Function* find(const char* symbol) const {
        return reinterpret_cast<Function*>(dlsym(library, symbol));
    }

    // Calls a `compile` function with `arguments`, followed by the target and the include options.
    template <class Function, class... Arguments>
    CUresult compile(Function* function, int target, Arguments... arguments) const {
        const char* headers = header_option.empty() ? nullptr : header_option.c_str();
        return function(arguments..., target / 10, target % 10, headers, headers, headers,
                        headers == nullptr ? nullptr : "-I" JITPRIM_CUDA_INCLUDE_DIR, nullptr);
    }
};

using Contenders = std::vector<Contender>;

} // namespace bench

#define FUNCTION_OF(contender, symbol) (contender).find<decltype(symbol)>(#symbol)
