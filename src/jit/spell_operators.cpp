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
    Types types; // the types for which the result has the type of the operands
    bool has_identity = false;
};

const WellKnown& well_known(u32 kind) {
    static constexpr std::array<WellKnown, CCCL_MAXIMUM - CCCL_PLUS + 5> by_kind{{
        {"CCCL_PLUS", "plus", 2, Types::any, true},
        {"CCCL_MINUS", "minus", 2, Types::any},
        {"CCCL_MULTIPLIES", "multiplies", 2, Types::any, true},
        {"CCCL_DIVIDES", "divides", 2, Types::any},
        {"CCCL_MODULUS", "modulus", 2, Types::not_float},
        {"CCCL_EQUAL_TO", "equal_to", 2, Types::boolean},
        {"CCCL_NOT_EQUAL_TO", "not_equal_to", 2, Types::boolean},
        {"CCCL_GREATER", "greater", 2, Types::boolean},
        {"CCCL_LESS", "less", 2, Types::boolean},
        {"CCCL_GREATER_EQUAL", "greater_equal", 2, Types::boolean},
        {"CCCL_LESS_EQUAL", "less_equal", 2, Types::boolean},
        {"CCCL_LOGICAL_AND", "logical_and", 2, Types::boolean, true},
        {"CCCL_LOGICAL_OR", "logical_or", 2, Types::boolean, true},
        {"CCCL_LOGICAL_NOT", "logical_not", 1, Types::any},
        {"CCCL_BIT_AND", "bit_and", 2, Types::not_float, true},
        {"CCCL_BIT_OR", "bit_or", 2, Types::not_float, true},
        {"CCCL_BIT_XOR", "bit_xor", 2, Types::not_float, true},
        {"CCCL_BIT_NOT", "bit_not", 1, Types::not_float},
        {"CCCL_IDENTITY", "identity", 1, Types::any},
        {"CCCL_NEGATE", "negate", 1, Types::any},
        {"CCCL_MINIMUM", "minimum", 2, Types::any, true},
        {"CCCL_MAXIMUM", "maximum", 2, Types::any, true},
        {"JITPRIM_MEAN", "mean", 2, Types::any},
        {"JITPRIM_LOGSUMEXP", "logsumexp", 2, Types::any},
        {"JITPRIM_MINIMUM_OR_NAN", "minimum_or_nan", 2, Types::any, true},
        {"JITPRIM_MAXIMUM_OR_NAN", "maximum_or_nan", 2, Types::any, true},
    }};
    return by_kind.at((kind <= CCCL_MAXIMUM ? kind : kind - JITPRIM_MEAN + CCCL_MAXIMUM + 1) - CCCL_PLUS);
}

Parameter spell_built_in_operator(std::string_view label, const Operator& op, u32 operands, const Type& type,
                                  bool converts_truths) {
    const WellKnown& builtin = well_known(op.kind);
    if (is_statistic(op))
        throw_unbuildable("{}: {} serves only as the op of a reduction or a scan", label, builtin.name);
    if (builtin.operands != operands) {
        throw_unbuildable("{}: {} takes {}", label, builtin.name,
                          operands == 2 ? "one operand, and two are needed" : "two operands, and one is needed");
    }
    if (builtin.types == Types::not_float && type.is_float())
        throw_unbuildable("{}: {} does not apply to {}", label, builtin.name, name_of(type));
    if (builtin.types == Types::boolean && type.kind != CCCL_BOOLEAN && !converts_truths)
        throw_unbuildable("{}: {} gives BOOLEAN, and {} is needed", label, builtin.name, name_of(type));
    return nest("BuiltinOperator<{}, {}>", spell_builtin(op.kind), spell(as_variable(type)));
}

// The type in which a built-in works. It is wide enough that nothing which fits the result is wrapped or rounded.
Type working_type(const SourceWriter& source, const Operator& op, const Type& operand, const Pointee& result) {
    const bool only_grows = op.kind == CCCL_PLUS || op.kind == CCCL_MULTIPLIES;
    // Whoever negates an unsigned number expects it to wrap, so that case is not widened.
    const bool negates = op.kind == CCCL_NEGATE && !operand.is_unsigned();
    const bool is_arithmetic = only_grows || op.kind == CCCL_MINUS || negates || op.kind == CCCL_DIVIDES;
    const Type& out = result.type;
    if (!is_arithmetic || result.kind != Pointee::value || out.kind == CCCL_BOOLEAN || out.is_same_as(operand) ||
        source.request().conventions.keeps_operand_type)
        return operand;
    if (operand.is_float())
        return out.kind == CCCL_FLOAT64 ? out : operand.is_short_float() ? float32_type : operand;
    if (operand.size == sizeof(u64) || (out.is_integer() && out.size <= operand.size && operand.is_integer()))
        return operand;
    return operand.is_unsigned() && only_grows ? uint64_type : int64_type;
}

// `pointees` are the parameters after the state. `kind` is "Operator" or "Procedure".
Parameter spell_function(SourceWriter& source, std::string_view label, const Operator& op, Signature signature,
                         std::string_view kind, const std::string& result) {
    signature.label = label;
    signature.name = op.name;
    if (op.kind != CCCL_STATEFUL)
        return nest("Stateless{}<{}{}>", kind, source.declare(std::move(signature)), result);
    signature.pointees.insert(signature.pointees.begin(), state_pointee(op.state));
    return {fmt::format("Stateful{}<{}{}, {}>", kind, source.declare(std::move(signature)), result, spell(op.state)),
            in_whole_words(op.state.padded_size())};
}

Parameter spell_user_operator(SourceWriter& source, std::string_view label, const Operator& op, Signature signature) {
    if (op.name.empty())
        throw_unbuildable("{}: {} is not built in for a struct; give the operator a name and code", label,
                          well_known(op.kind).name);
    const std::string result = ", " + spell(as_variable(signature.pointees.back().type));
    return spell_function(source, label, op, std::move(signature), "Operator", result);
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

bool is_extreme(const Operator& op, const Type& operand) {
    return is_built_in(op, operand) && op.kind >= CCCL_MINIMUM && !is_statistic(op);
}

bool is_statistic(const Operator& op) {
    return op.kind == JITPRIM_MEAN || op.kind == JITPRIM_LOGSUMEXP;
}

std::optional<Type> common_type(const Type& left, const Type& right) {
    if (left.is_same_as(right))
        return left;
    if (left.kind == CCCL_FLOAT64 || right.kind == CCCL_FLOAT64)
        return float64_type;
    if (left.is_float() || right.is_float())
        return float32_type;
    const bool is_left_wider = left.size > right.size || (left.size == right.size && left.is_unsigned());
    const Type& wide = is_left_wider ? left : right;
    const Type& narrow = is_left_wider ? right : left;
    if (wide.size < sizeof(i32))
        return int32_type;
    if (!wide.is_unsigned() || narrow.is_unsigned() || !narrow.is_integer())
        return wide;
    return wide.size == sizeof(u64) ? std::nullopt : std::optional(int64_type);
}

Parameter spell_fold(SourceWriter& source, std::string_view label, const Operator& op, const Type& accumulator,
                     bool converts_truths) {
    if (is_built_in(op, accumulator))
        return spell_built_in_operator(label, op, 2, accumulator, converts_truths);
    return spell_user_operator(
        source, label, op,
        {.pointees = {{"left", accumulator}, {"right", accumulator}, {"result", accumulator}}, .has_one_type = true});
}

Parameter spell_unary(SourceWriter& source, std::string_view label, const Operator& op, const Type& operand,
                      const Pointee& result) {
    const bool is_copy = op.kind == CCCL_IDENTITY && op.name.empty() && operand.is_same_as(result.type);
    if (is_copy || (is_built_in(op, operand) && !result.type.is_storage()))
        return spell_built_in_operator(label, op, 1, working_type(source, op, operand, result), false);
    if (op.kind == CCCL_IDENTITY && op.name.empty())
        throw_unbuildable("{}: CCCL_IDENTITY cannot turn {} into {}", label, name_of(operand), name_of(result.type));
    return spell_user_operator(source, label, op, {.pointees = {{"operand", operand}, result}});
}

Parameter spell_binary(SourceWriter& source, std::string_view label, const Operator& op, const Type& left,
                       const Type& right, const Pointee& result) {
    if (!is_built_in(op, left) || right.is_storage() || result.type.is_storage())
        return spell_user_operator(source, label, op, {.pointees = {{"left", left}, {"right", right}, result}});
    const std::optional<Type> common = common_type(left, right);
    if (!common)
        throw_unbuildable("{}: no integer holds both {} and {}", label, name_of(left), name_of(right));
    return spell_built_in_operator(label, op, 2, working_type(source, op, *common, result), true);
}

Parameter spell_procedure(SourceWriter& source, std::string_view label, const Operator& op, const Type& item) {
    if (op.name.empty())
        throw_unbuildable("{}: no built-in serves here; give the operator a name and code", label);
    return spell_function(source, label, op, {.pointees = {{"item", item}}}, "Procedure", "");
}

} // namespace jitprim
