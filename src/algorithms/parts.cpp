#include "algorithms/parts.hpp"

#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

constexpr Pointee truth{"result", truth_type, Pointee::truth};

} // namespace

const Type& Parts::key_type(IteratorRole role) const {
    if (type(role).size > limits::key_bytes)
        throw_unbuildable("{}: type size {} passes the limit of {} bytes for keys", role.name, type(role).size,
                          limits::key_bytes);
    return type(role);
}

u64 Parts::fetched_bytes(IteratorRole role) const {
    return request_.has(role) ? request_[role].fetcher().value.size : 0;
}

Parameter Parts::input(IteratorRole role) {
    if (!request_.has(role))
        return spell_source(spell_discard(uint8_type), uint8_type);
    return spell_source(spell_input(source_, role).parameter, type(role));
}

Parameter Parts::output(IteratorRole role, IteratorRole from) {
    if (!request_.has(role))
        return spell_discard(uint8_type);
    require_convertible(from, role);
    return spell_output(source_, role).parameter;
}

Parameter Parts::numbers(IteratorRole role) {
    if (!request_.has(role))
        return spell_discard(uint8_type);
    if (!request_.conventions.converts_any_result || type(role).is_storage())
        require_integers(role.name, type(role));
    return spell_output(source_, role).parameter;
}

Parameter Parts::predicate(OperatorRole role, const Type& operand) {
    return spell_unary(source_, role.name, request_[role], operand, truth).filled_by(role);
}

Parameter Parts::comparison(OperatorRole role, const Type& operand) {
    return spell_binary(source_, role.name, request_[role], operand, operand, truth).filled_by(role);
}

bool Parts::is_built_in_order(OperatorRole role, const Type& key) const {
    const Operator& op = request_[role];
    return is_built_in(op, key) && (op.kind == CCCL_LESS || op.kind == CCCL_GREATER || op.kind == CCCL_LESS_EQUAL ||
                                    op.kind == CCCL_GREATER_EQUAL);
}

Parameter Parts::order(OperatorRole role, const Type& key, OrEqual or_equal) {
    if (!is_built_in_order(role, key))
        return comparison(role, key);
    source_.include("core/orders.cuh");
    const u32 kind = request_[role].kind;
    const Parameter strict = nest("ValueOrder<{}>", kind == CCCL_GREATER || kind == CCCL_GREATER_EQUAL);
    const bool takes_ties = or_equal == OrEqual::kept && (kind == CCCL_LESS_EQUAL || kind == CCCL_GREATER_EQUAL);
    return (takes_ties ? nest("OrTied<{}>", strict) : Parameter(strict)).filled_by(role);
}

void Parts::require_convertible(IteratorRole from, IteratorRole to) const {
    if ((type(from).is_storage() || type(to).is_storage()) && !type(from).is_same_as(type(to)))
        throw_unbuildable("{} has {}, which does not convert to the type of {}, {}", from.name, name_of(type(from)),
                          to.name, name_of(type(to)));
}

void require_values_paired(const Request& request) {
    if (request.has(role::values) != request.has(role::values_out))
        throw_invalid("values and values_out must be given together");
}

void require_room_for(const Run& run, IteratorRole role, u64 largest) {
    const Type& type = run.call[role].value;
    if (!run.request.conventions.converts_any_result && largest > type.largest_integer())
        throw_invalid("{} has {}, which cannot hold {}", role.name, name_of(type), largest);
}

} // namespace jitprim
