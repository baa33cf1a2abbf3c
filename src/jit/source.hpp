// Writes the source of a request's kernels. It only names types: all logic is in jit_templates.
#pragma once

#include "jit/request.hpp"

namespace jitprim {

// What an algorithm makes of a request.
struct Recipe {
    std::string source;
    std::vector<std::string> kernel_names;
    Settings policy;
};

// The type as a local variable. A struct gets the widest alignment that its size allows, because descriptors of one
// struct disagree about it and the caller's code may assume the strictest.
Type as_variable(const Type& type);

std::string spell(const Type& type);
std::string spell(const State& state);

class SourceWriter {
public:
    // `path` is below jit_templates.
    void include(std::string_view path);

    // Declares a function of the caller's, and returns its spelling.
    std::string declare(const std::string& symbol, u32 parameters);

    void alias(std::string_view name, std::string_view type);
    void kernel(std::string_view name, std::string_view type);

    // The kernels see `policy` as the struct Policy.
    Recipe finish(Settings policy) &&;

private:
    ByRole<u32> parameters_by_symbol_;
    std::string includes_;
    std::string declarations_;
    std::string definitions_;
    std::vector<std::string> kernel_names_;
};

} // namespace jitprim
