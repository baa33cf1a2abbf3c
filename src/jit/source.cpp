#include "jit/source.hpp"

#include "runtime/error.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace jitprim {

const Placement* Recipe::find_placement(u64 id) const {
    const auto found = std::ranges::find(arguments.placements, id, &Placement::id);
    return found == arguments.placements.end() ? nullptr : &*found;
}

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

// The caller's names have a namespace to themselves, where they cannot collide with ours.
std::string SourceWriter::declare(Signature signature) {
    const std::size_t count = signature.pointees.size();
    const auto earlier = std::ranges::find(recipe_.signatures, signature.name, &Signature::name);
    if (earlier == recipe_.signatures.end())
        declarations_ += fmt::format("extern \"C\" __device__ void {}({});\n", signature.name,
                                     fmt::join(std::vector<std::string_view>(count, "void*"), ", "));
    else if (earlier->pointees.size() != count)
        throw_unbuildable("{} is named as a function of {} parameters and as one of {}", signature.name,
                          earlier->pointees.size(), count);
    return "::jitprim_user::" + recipe_.signatures.emplace_back(std::move(signature)).name;
}

void SourceWriter::parameter(std::string_view name, const Parameter& parameter) {
    members_ += fmt::format("    {} {};\n", parameter.type, name);
    size_checks_ += fmt::format("static_assert(sizeof(Arguments::{}) == {});\n", name, parameter.bytes);
    recipe_.arguments.append(parameter);
}

void SourceWriter::type(std::string_view name, const Type& type) {
    members_ += fmt::format("    using {} = {};\n", name, spell(type));
}

void SourceWriter::add_constants(std::string_view names, std::span<const u32> values) {
    for (const u32 value : values) {
        const std::string_view name = names.substr(0, names.find(','));
        recipe_.constants.add(name, value);
        names.remove_prefix(smaller(names.find_first_not_of(", ", name.size()), names.size()));
    }
}

void SourceWriter::kernel(std::string_view name, std::string_view kernel_template) {
    kernels_ += fmt::format(
        "using Kernel{number} = {kernel}<Arguments, Policy>;\nJITPRIM_KERNEL({name}, Kernel{number})\n",
        fmt::arg("number", recipe_.kernel_names.size()), fmt::arg("kernel", kernel_template), fmt::arg("name", name));
    recipe_.kernel_names.emplace_back(name);
}

Recipe SourceWriter::finish() && {
    if (recipe_.arguments.bytes > most_argument_bytes)
        throw_invalid("the arguments pass the {} bytes that a kernel can take", most_argument_bytes);
    std::string constants;
    for (const auto& [name, value] : recipe_.constants.entries)
        constants += fmt::format("    static constexpr u32 {} = {};\n", name, value);
    // The members' sizes add up to the struct's only if it has no padding. So the sizes fix the offsets too.
    recipe_.source = fmt::format("{includes}"
                                 "namespace jitprim_user {{\n{declarations}}}\n"
                                 "namespace jitprim {{\n"
                                 "struct Policy {{\n{constants}}};\n"
                                 "struct Arguments {{\n{members}}};\n"
                                 "{size_checks}static_assert(sizeof(Arguments) == {bytes});\n"
                                 "{kernels}}}\n",
                                 fmt::arg("includes", includes_), fmt::arg("declarations", declarations_),
                                 fmt::arg("constants", constants), fmt::arg("members", members_),
                                 fmt::arg("size_checks", size_checks_), fmt::arg("bytes", recipe_.arguments.bytes),
                                 fmt::arg("kernels", kernels_));
    return std::move(recipe_);
}

} // namespace jitprim
