#include "jit/source.hpp"

#include "runtime/error.hpp"

#include <fmt/ranges.h>

#include <array>

namespace jitprim {
namespace {

enum class Operands { any, not_float, boolean, one };

struct WellKnown {
    const char* name;
    const char* spelling;
    Operands operands; // which types it maps two of to one of
};

const WellKnown& well_known(u32 kind) {
    static constexpr std::array<WellKnown, CCCL_MAXIMUM - CCCL_PLUS + 1> by_kind{{
        {"PLUS", "plus", Operands::any},
        {"MINUS", "minus", Operands::any},
        {"MULTIPLIES", "multiplies", Operands::any},
        {"DIVIDES", "divides", Operands::any},
        {"MODULUS", "modulus", Operands::not_float},
        {"EQUAL_TO", "equal_to", Operands::boolean},
        {"NOT_EQUAL_TO", "not_equal_to", Operands::boolean},
        {"GREATER", "greater", Operands::boolean},
        {"LESS", "less", Operands::boolean},
        {"GREATER_EQUAL", "greater_equal", Operands::boolean},
        {"LESS_EQUAL", "less_equal", Operands::boolean},
        {"LOGICAL_AND", "logical_and", Operands::boolean},
        {"LOGICAL_OR", "logical_or", Operands::boolean},
        {"LOGICAL_NOT", "", Operands::one},
        {"BIT_AND", "bit_and", Operands::not_float},
        {"BIT_OR", "bit_or", Operands::not_float},
        {"BIT_XOR", "bit_xor", Operands::not_float},
        {"BIT_NOT", "", Operands::one},
        {"IDENTITY", "", Operands::one},
        {"NEGATE", "", Operands::one},
        {"MINIMUM", "minimum", Operands::any},
        {"MAXIMUM", "maximum", Operands::any},
    }};
    return by_kind.at(kind - CCCL_PLUS);
}

std::string spell(const State& state) {
    return spell(as_variable({CCCL_STORAGE, state.padded_size(), state.alignment}));
}

} // namespace

Type as_variable(const Type& type) {
    const u64 lowest_bit = type.size & (~type.size + 1);
    return {type.kind, type.size, larger(type.alignment, smaller<u64>(lowest_bit, vector_bytes))};
}

std::string spell(const Type& type) {
    return type.is_storage() ? fmt::format("Storage<{}, {}>", type.size, type.alignment)
                             : find_primitive(type.kind)->spelling;
}

std::string SourceWriter::iterator(const Iterator& iterator) {
    if (iterator.is_pointer)
        return fmt::format("Pointer<{}>", spell(iterator.value));
    const std::string advance = declare(iterator.advance, 2);
    const std::string dereference = declare(iterator.dereference, 2);
    return fmt::format("UserIterator<{}, {}, {}, {}>", spell(as_variable(iterator.value)), spell(iterator.state),
                       advance, dereference);
}

std::string SourceWriter::binary_operator(std::string_view role, const Operator& op, const Type& type) {
    if (!op.is_well_known())
        return user_operator(op, 2, type);
    const WellKnown& builtin = well_known(op.kind);
    if (type.is_storage()) {
        if (op.name.empty())
            throw_unbuildable("{}: CCCL_{} is not built in for a struct; give the operator a name and code", role,
                              builtin.name);
        return user_operator(op, 2, type);
    }
    if (builtin.operands == Operands::one)
        throw_unbuildable("{}: CCCL_{} takes one operand, and two are needed", role, builtin.name);
    if (builtin.operands == Operands::not_float && type.is_float())
        throw_unbuildable("{}: CCCL_{} does not apply to {}", role, builtin.name, describe(type));
    if (builtin.operands == Operands::boolean && type.kind != CCCL_BOOLEAN)
        throw_unbuildable("{}: CCCL_{} gives BOOLEAN, and {} is needed", role, builtin.name, describe(type));
    return fmt::format("BuiltinOperator<Builtin::{}, {}>", builtin.spelling, spell(type));
}

void SourceWriter::alias(std::string_view name, std::string_view type) {
    definitions_ += fmt::format("using {} = {};\n", name, type);
}

void SourceWriter::kernel(std::string_view name, std::string_view type) {
    definitions_ += fmt::format("JITPRIM_KERNEL({}, {})\n", name, type);
    kernel_names_.emplace_back(name);
}

Recipe SourceWriter::finish(std::string_view header, Settings policy) && {
    std::string constants;
    for (const auto& [name, value] : policy.entries)
        constants += fmt::format("    static constexpr u32 {} = {};\n", name, value);
    std::string source = fmt::format("#include \"../kernels/{header}\"\n"
                                     "namespace jitprim_user {{\n{declarations}}}\n"
                                     "namespace jitprim {{\nstruct Policy {{\n{constants}}};\n{definitions}}}\n",
                                     fmt::arg("header", header), fmt::arg("declarations", declarations_),
                                     fmt::arg("constants", constants), fmt::arg("definitions", definitions_));
    return {.source = std::move(source), .kernel_names = std::move(kernel_names_), .policy = std::move(policy)};
}

std::string SourceWriter::user_operator(const Operator& op, u32 operands, const Type& result) {
    if (op.kind != CCCL_STATEFUL)
        return fmt::format("StatelessOperator<{}, {}>", declare(op.name, operands + 1), spell(result));
    return fmt::format("StatefulOperator<{}, {}, {}>", declare(op.name, operands + 2), spell(result), spell(op.state));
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
