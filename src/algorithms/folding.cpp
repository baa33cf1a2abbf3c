#include "algorithms/folding.hpp"

#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

Type transformed_type(const Request& request) {
    return request.has(role::transformed) ? request[role::transformed] : request[role::in].value;
}

// The member that decides the accumulator type, and that type.
std::pair<std::string_view, Type> declaration_of(const Request& request) {
    if (request.has(role::accumulator))
        return {role::accumulator.name, request[role::accumulator]};
    if (request.has(role::init))
        return {role::init.name, request[role::init]};
    if (request.has(role::device_init))
        return {role::device_init.name, request[role::device_init].value};
    return {request.has(role::transform) ? role::transformed.name : role::in.name, transformed_type(request)};
}

// A type for the sums or products of `item` that can hold all that `out` can.
Type with_room_of(const Type& out, const Type& item, u32 op_kind) {
    if (item.is_float())
        return out.is_float() && out.size > item.size ? out : item;
    if (out.is_integer())
        return out.size > item.size || item.kind == CCCL_BOOLEAN ? out : item;
    if (!out.is_float())
        return item;
    // A sum of narrower integers stays exact in 64 bits, and is rounded once. Anything else could wrap there.
    return op_kind == CCCL_PLUS && item.size < int64_type.size ? int64_type : float64_type;
}

Type working_accumulator(const Request& request, const Type& declared, bool has_init) {
    const Operator& op = request[role::op];
    const bool is_named = request.has(role::accumulator);
    if (!is_built_in(op, declared) || (op.kind != CCCL_PLUS && op.kind != CCCL_MULTIPLIES) ||
        (is_named && !request.conventions.widens_named_accumulator))
        return declared;
    const bool follows_output =
        !is_named && !has_init && request.has(role::out) && !request.has(role::convert.to_output);
    const Type type = follows_output ? with_room_of(request[role::out].value, declared, op.kind) : declared;
    return type.is_short_float() ? float32_type : type;
}

// The floats that a mean or a logsumexp is made of.
Type number_for_statistic(const Request& request, std::string_view declared_by, const Type& declared) {
    const bool is_named = request.has(role::accumulator);
    if (declared.is_storage() || (is_named && !declared.is_float()))
        throw_invalid("{} has {}, which a mean or a logsumexp cannot work in", declared_by, name_of(declared));
    const bool follows_output = !is_named && request.has(role::out) && request[role::out].value.kind == CCCL_FLOAT64;
    return declared.is_float() && declared.size <= float32_type.size && !follows_output ? float32_type : float64_type;
}

} // namespace

Type declared_accumulator(const Request& request) {
    return declaration_of(request).second;
}

Folding::Folding(SourceWriter& source, Counted counted) : source_(source), request_(source.request()) {
    const auto require_beside = [&](auto role, bool has_partner, std::string_view partner) {
        if (request_.has(role) && !has_partner)
            throw_invalid("{} is given without {}", role.name, partner);
    };
    if (request_.has(role::init) && request_.has(role::device_init))
        throw_invalid("init and device_init are both given");
    require_beside(role::transformed, request_.has(role::transform), role::transform.name);
    require_beside(role::convert.from_init, has_init() || request_.has(role::empty), role::init.name);
    require_beside(role::convert.to_output, request_.has(role::out), role::out.name);
    std::tie(declared_by_, declared_) = declaration_of(request_);
    accumulator_ = working_accumulator(request_, declared_, has_init());
    if (!is_statistic(request_[role::op]))
        return;
    const bool is_mean = request_[role::op].kind == JITPRIM_MEAN;
    if (is_mean && has_init())
        throw_invalid("a mean takes no init");
    source.include("core/statistics.cuh");
    declared_ = number_for_statistic(request_, declared_by_, declared_);
    sums_for_mean_ = is_mean && counted == Counted::by_kernel;
    folds_pairs_ = !sums_for_mean_;
    const u64 pair_bytes = is_mean ? 2 * sizeof(u64) : 2 * declared_.size;
    accumulator_ = folds_pairs_ ? Type{CCCL_STORAGE, pair_bytes, pair_bytes} : declared_;
}

void Folding::widen_extremes() {
    if (accumulator_.is_short_float() && transformed_type(request_).is_same_as(accumulator_) &&
        is_extreme(request_[role::op], accumulator_))
        accumulator_ = float32_type;
}

std::string Folding::statistic() const {
    return fmt::format("Statistic<{}, {}>", spell_builtin(request_[role::op].kind), spell(declared_));
}

bool Folding::has_init() const {
    return request_.has(role::init) || request_.has(role::device_init);
}

u64 Folding::widest_value() const {
    return larger(request_[role::in].fetcher().value.size, accumulator_.size);
}

Parameter Folding::items() {
    const SpelledIterator in = spell_input(source_, role::in);
    if (!request_.has(role::transform))
        return lead_to_accumulator(role::in.name, in, role::convert.from_item);
    return lead_to_accumulator(role::transformed.name,
                               transform_input(source_, in, role::transform, transformed_type(request_)),
                               role::convert.from_item);
}

Parameter Folding::results() {
    if (!request_.has(role::out))
        return spell_discard(accumulator_);
    const SpelledIterator out = spell_output(source_, role::out);
    const bool converts = request_.has(role::convert.to_output);
    if (!converts)
        require_convertible(declared_by_, declared_, role::out.name, out.value, role::convert.to_output);
    const Parameter results =
        converts ? transform_output(source_, out, role::convert.to_output, declared_).parameter : out.parameter;
    return folds_pairs_ ? nest("FromPairs<{}, {}>", results, nest("Leave<{}>", statistic())) : results;
}

const Type& Folding::result_type() const {
    if (!request_.has(role::out) || folds_pairs_)
        return accumulator_;
    return request_.has(role::convert.to_output) ? declared_ : request_[role::out].value;
}

Parameter Folding::init() {
    if (request_.has(role::device_init))
        return lead_to_accumulator(role::device_init.name, spell_input(source_, role::device_init),
                                   role::convert.from_init);
    return value(role::init);
}

Parameter Folding::value(TypeRole role) {
    return lead_to_accumulator(role.name, spell_value(request_, role), role::convert.from_init);
}

Parameter Folding::op(bool converts_truths) {
    if (folds_pairs_)
        return nest("Join<{}>", statistic()).filled_by(role::op);
    if (sums_for_mean_)
        return spell_fold(source_, role::op.name, {.kind = CCCL_PLUS}, accumulator_, false).filled_by(role::op);
    return spell_fold(source_, role::op.name, request_[role::op], accumulator_, converts_truths).filled_by(role::op);
}

Parameter Folding::lead_to_accumulator(std::string_view label, const SpelledIterator& input, OperatorRole conversion) {
    const bool converts = request_.has(conversion);
    if (!converts)
        require_convertible(label, input.value, declared_by_, declared_, conversion);
    const Parameter values =
        converts ? transform_input(source_, input, conversion, declared_).parameter : input.parameter;
    return folds_pairs_ ? nest("IntoPairs<{}, {}>", values, nest("Enter<{}>", statistic())) : values;
}

void Folding::require_convertible(std::string_view from_label, const Type& from, std::string_view to_label,
                                  const Type& to, OperatorRole conversion) const {
    if (!from.is_storage() && !to.is_storage())
        return;
    // A struct that is named as the accumulator is a type of its own. Other structs of the same size and alignment
    // count as one type.
    const bool goes_by_size = request_.conventions.matches_structs_by_size;
    if (from.is_same_as(to) && (goes_by_size || (from.alignment == to.alignment && !request_.has(role::accumulator))))
        return;
    const std::string advice = fmt::format(": give {}{}", conversion.name,
                                           from.is_same_as(to) ? ", which is CCCL_IDENTITY if they are one type" : "");
    throw_unbuildable("{} has {}, which does not convert to the type of {}, {}{}", from_label, name_of(from), to_label,
                      name_of(to), goes_by_size ? "" : advice);
}

} // namespace jitprim
