// Writes the source of a request's kernels. It only names types: all logic is in jit_templates.
#pragma once

#include "jit/request.hpp"

namespace jitprim {

// What an algorithm makes of a request.
struct Recipe {
    std::string source;
    std::vector<std::string> kernel_names;
    Settings policy;
    bool forbids_contraction = false; // Fused multiply-adds must not replace separate roundings.
};

// The type as a local variable. A struct gets the widest alignment that its size allows, because descriptors of one
// struct disagree about it and the caller's code may assume the strictest.
Type as_variable(const Type& type);

std::string spell(const Type& type);

class SourceWriter {
public:
    // Each of these returns the spelling of a kernel parameter, and declares the caller's functions behind it.
    std::string iterator(const Iterator& iterator);
    std::string binary_operator(std::string_view role, const Operator& op, const Type& type);

    void alias(std::string_view name, std::string_view type);
    void kernel(std::string_view name, std::string_view type);

    // The kernels see `policy` as the struct Policy.
    Recipe finish(std::string_view header, Settings policy) &&;

private:
    std::string user_operator(const Operator& op, u32 operands, const Type& result);
    std::string declare(const std::string& symbol, u32 parameters);

    ByRole<u32> parameters_by_symbol_;
    std::string declarations_;
    std::string definitions_;
    std::vector<std::string> kernel_names_;
};

} // namespace jitprim
