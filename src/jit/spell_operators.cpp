#include "jit/spell_operators.hpp"

#include "runtime/error.hpp"

#include <array>

namespace jitprim {
namespace {

enum class Types { any, not_float, boolean };

struct WellKnown {
    const char* name;
    const char* spelling;
    u32 operands;
    Types types; // that it maps to themselves
    bool has_identity = false;
};

const WellKnown& well_known(u32 kind) {
    static constexpr std::array<WellKnown, CCCL_MAXIMUM - CCCL_PLUS + 1> by_kind{{
        {"PLUS", "plus", 2, Types::any, true},
        {"MINUS", "minus", 2, Types::any},
        {"MULTIPLIES", "multiplies", 2, Types::any, true},
        {"DIVIDES", "divides", 2, Types::any},
        {"MODULUS", "modulus", 2, Types::not_float},
        {"EQUAL_TO", "equal_to", 2, Types::boolean},
        {"NOT_EQUAL_TO", "not_equal_to", 2, Types::boolean},
        {"GREATER", "greater", 2, Types::boolean},
        {"LESS", "less", 2, Types::boolean},
        {"GREATER_EQUAL", "greater_equal", 2, Types::boolean},
        {"LESS_EQUAL", "less_equal", 2, Types::boolean},
        {"LOGICAL_AND", "logical_and", 2, Types::boolean, true},
        {"LOGICAL_OR", "logical_or", 2, Types::boolean, true},
        {"LOGICAL_NOT", "logical_not", 1, Types::any},
        {"BIT_AND", "bit_and", 2, Types::not_float, true},
        {"BIT_OR", "bit_or", 2, Types::not_float, true},
        {"BIT_XOR", "bit_xor", 2, Types::not_float, true},
        {"BIT_NOT", "bit_not", 1, Types::not_float},
        {"IDENTITY", "identity", 1, Types::any},
        {"NEGATE", "negate", 1, Types::any},
        {"MINIMUM", "minimum", 2, Types::any, true},
        {"MAXIMUM", "maximum", 2, Types::any, true},
    }};
    return by_kind.at(kind - CCCL_PLUS);
}

std::string spell_built_in_operator(std::string_view role, const Operator& op, u32 operands, const Type& type,
                                    BuiltinResult result = BuiltinResult::exact) {
    const WellKnown& builtin = well_known(op.kind);
    if (builtin.operands != operands) {
        throw_unbuildable("{}: CCCL_{} takes {}", role, builtin.name,
                          operands == 2 ? "one operand, and two are needed" : "two operands, and one is needed");
    }
    if (builtin.types == Types::not_float && type.is_float())
        throw_unbuildable("{}: CCCL_{} does not apply to {}", role, builtin.name, describe(type));
    if (builtin.types == Types::boolean && type.kind != CCCL_BOOLEAN && result == BuiltinResult::exact)
        throw_unbuildable("{}: CCCL_{} gives BOOLEAN, and {} is needed", role, builtin.name, describe(type));
    return fmt::format("BuiltinOperator<{}, {}>", spell_builtin(op.kind), spell(as_variable(type)));
}

// As in C++, except that a negative integer never turns unsigned.
Type common_type(std::string_view role, const Type& left, const Type& right) {
    if (left.is_same_as(right))
        return left;
    if (left.kind == CCCL_FLOAT64 || right.kind == CCCL_FLOAT64)
        return {CCCL_FLOAT64, 8, 8};
    if (left.is_float() || right.is_float())
        return {CCCL_FLOAT32, 4, 4};
    const bool is_left_wider = left.size > right.size || (left.size == right.size && left.is_unsigned());
    const Type& wide = is_left_wider ? left : right;
    const Type& narrow = is_left_wider ? right : left;
    if (wide.size < 4)
        return {CCCL_INT32, 4, 4};
    if (!wide.is_unsigned() || narrow.is_unsigned() || !narrow.is_integer())
        return wide;
    if (wide.size == 8)
        throw_unbuildable("{}: no integer holds both {} and {}", role, describe(left), describe(right));
    return {CCCL_INT64, 8, 8};
}

std::string spell_user_operator(SourceWriter& source, std::string_view role, const Operator& op, u32 operands,
                                const Type& result) {
    if (op.name.empty())
        throw_unbuildable("{}: CCCL_{} is not built in for a struct; give the operator a name and code", role,
                          well_known(op.kind).name);
    const std::string result_type = spell(as_variable(result));
    if (op.kind != CCCL_STATEFUL)
        return fmt::format("StatelessOperator<{}, {}>", source.declare(op.name, operands + 1), result_type);
    return fmt::format("StatefulOperator<{}, {}, {}>", source.declare(op.name, operands + 2), result_type,
                       spell(op.state));
}

} // namespace

std::string spell_builtin(u32 kind) {
    return fmt::format("Builtin::{}", well_known(kind).spelling);
}

bool is_built_in(const Operator& op, const Type& operand) {
    return op.is_well_known() && !operand.is_storage();
}

bool has_identity(const Operator& op, const Type& operand) {
    return is_built_in(op, operand) && well_known(op.kind).has_identity;
}

std::string spell_binary(SourceWriter& source, std::string_view role, const Operator& op, const Type& type,
                         BuiltinResult result) {
    return is_built_in(op, type) ? spell_built_in_operator(role, op, 2, type, result)
                                 : spell_user_operator(source, role, op, 2, type);
}

std::string spell_binary(SourceWriter& source, std::string_view role, const Operator& op, const Type& left,
                         const Type& right, const Type& result) {
    if (!is_built_in(op, left) || right.is_storage() || result.is_storage())
        return spell_user_operator(source, role, op, 2, result);
    return spell_built_in_operator(role, op, 2, common_type(role, left, right), BuiltinResult::converted);
}

std::string spell_procedure(SourceWriter& source, std::string_view role, const Operator& op) {
    if (op.name.empty())
        throw_unbuildable("{}: no built-in serves here; give the operator a name and code", role);
    return op.kind == CCCL_STATEFUL
               ? fmt::format("StatefulProcedure<{}, {}>", source.declare(op.name, 2), spell(op.state))
               : fmt::format("StatelessProcedure<{}>", source.declare(op.name, 1));
}

std::string spell_unary(SourceWriter& source, std::string_view role, const Operator& op, const Type& operand,
                        const Type& result) {
    const bool is_copy = op.kind == CCCL_IDENTITY && op.name.empty() && operand.is_same_as(result);
    if (is_copy || (is_built_in(op, operand) && !result.is_storage()))
        return spell_built_in_operator(role, op, 1, operand);
    if (op.kind == CCCL_IDENTITY && op.name.empty())
        throw_unbuildable("{}: CCCL_IDENTITY cannot turn {} into {}", role, describe(operand), describe(result));
    return spell_user_operator(source, role, op, 1, result);
}

} // namespace jitprim
