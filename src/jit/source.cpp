#include "jit/source.hpp"

#include "runtime/error.hpp"

#include <fmt/ranges.h>

namespace jitprim {

Type as_variable(const Type& type) {
    const u64 lowest_bit = type.size & (~type.size + 1);
    return {type.kind, type.size, larger(type.alignment, smaller<u64>(lowest_bit, vector_bytes))};
}

std::string spell(const Type& type) {
    return type.is_storage() ? fmt::format("Storage<{}, {}>", type.size, type.alignment)
                             : find_primitive(type.kind)->spelling;
}

std::string spell(const State& state) {
    return spell(as_variable({CCCL_STORAGE, state.padded_size(), state.alignment}));
}

void SourceWriter::include(std::string_view path) {
    includes_ += fmt::format("#include \"../{}\"\n", path);
}

void SourceWriter::alias(std::string_view name, std::string_view type) {
    definitions_ += fmt::format("using {} = {};\n", name, type);
}

void SourceWriter::kernel(std::string_view name, std::string_view type) {
    definitions_ += fmt::format("JITPRIM_KERNEL({}, {})\n", name, type);
    kernel_names_.emplace_back(name);
}

Recipe SourceWriter::finish(Settings policy) && {
    std::string constants;
    for (const auto& [name, value] : policy.entries)
        constants += fmt::format("    static constexpr u32 {} = {};\n", name, value);
    std::string source = fmt::format("{includes}"
                                     "namespace jitprim_user {{\n{declarations}}}\n"
                                     "namespace jitprim {{\nstruct Policy {{\n{constants}}};\n{definitions}}}\n",
                                     fmt::arg("includes", includes_), fmt::arg("declarations", declarations_),
                                     fmt::arg("constants", constants), fmt::arg("definitions", definitions_));
    return {.source = std::move(source), .kernel_names = std::move(kernel_names_), .policy = std::move(policy)};
}

// The caller's names have a namespace to themselves, where they cannot collide with ours.
std::string SourceWriter::declare(const std::string& symbol, u32 parameters) {
    std::string function = "::jitprim_user::" + symbol;
    if (const u32* earlier = parameters_by_symbol_.find(symbol)) {
        if (*earlier != parameters)
            throw_unbuildable("{} is named as a function of {} parameters and as one of {}", symbol, *earlier,
                              parameters);
        return function;
    }
    parameters_by_symbol_.add(symbol, parameters);
    declarations_ += fmt::format("extern \"C\" __device__ void {}({});\n", symbol,
                                 fmt::join(std::vector<std::string_view>(parameters, "void*"), ", "));
    return function;
}

} // namespace jitprim
