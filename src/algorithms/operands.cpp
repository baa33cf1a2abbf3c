#include "algorithms/operands.hpp"

#include "jit/adapters.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

Type transformed_type(const Request& request) {
    return request.types.value_or("transformed", request.iterators["in"].value);
}

// Null if there is no init.
const Type* init_type(const Request& request) {
    const Iterator* on_device = request.iterators.find("device_init");
    return on_device != nullptr ? &on_device->value : request.types.find("init");
}

} // namespace

Type accumulator_of(const Request& request) {
    const Type* init = init_type(request);
    return request.types.value_or("accumulator", init != nullptr ? *init : transformed_type(request));
}

void describe(RequestBuilder& builder, const Operands& operands) {
    builder.add("in", operands.in);
    builder.add("out", operands.out);
    builder.add("op", operands.op);
    builder.add("init", operands.init);
    builder.add("device_init", operands.device_init);
    builder.add("transform", operands.transform);
    builder.add("transformed", operands.transformed);
    builder.add("accumulator", operands.accumulator);
    builder.add("convert.from_item", operands.from_item);
    builder.add("convert.from_init", operands.from_init);
    builder.add("convert.to_output", operands.to_output);
}

void add_items(Arguments& arguments, const Operands& operands, bool is_touched) {
    arguments.add("in", operands.in, is_touched);
    arguments.add("transform", operands.transform);
    arguments.add("convert.from_item", operands.from_item);
    arguments.check("transformed", operands.transformed);
    arguments.check("accumulator", operands.accumulator);
}

void add_results(Arguments& arguments, const Operands& operands, bool is_touched) {
    arguments.add_or_discard("out", operands.out, is_touched);
    arguments.add("convert.to_output", operands.to_output);
}

void add_init(Arguments& arguments, const Operands& operands, bool is_touched) {
    arguments.add("init", operands.init);
    arguments.add("device_init", operands.device_init, is_touched);
    arguments.add("convert.from_init", operands.from_init);
}

OperandWriter::OperandWriter(SourceWriter& source, const Request& request) : source_(source), request_(request) {
    const auto require_beside = [&](bool is_given, std::string_view role, bool has_partner, std::string_view partner) {
        if (is_given && !has_partner)
            throw_invalid("{} is given without {}", role, partner);
    };
    const auto has_operator = [&](std::string_view role) { return request.operators.find(role) != nullptr; };
    const bool has_value = request.types.find("init") != nullptr;
    if (has_value && request.iterators.find("device_init") != nullptr)
        throw_invalid("init and device_init are both given");
    require_beside(request.types.find("transformed") != nullptr, "transformed", has_operator("transform"), "transform");
    require_beside(has_operator("convert.from_init"), "convert.from_init", has_init(), "init");
    require_beside(has_operator("convert.to_output"), "convert.to_output", request.iterators.find("out") != nullptr,
                   "out");

    accumulator_role_ = request.types.find("accumulator") != nullptr ? "accumulator"
                        : has_value                                  ? "init"
                        : has_init()                                 ? "device_init"
                        : has_operator("transform")                  ? "transformed"
                                                                     : "in";
    accumulator_ = accumulator_of(request);
}

bool OperandWriter::has_init() const {
    return init_type(request_) != nullptr;
}

u64 OperandWriter::widest_value() const {
    return larger(fetcher_of(request_.iterators["in"]).value.size, accumulator_.size);
}

std::string OperandWriter::items() {
    const Spelled in = spell_input(source_, "in", request_.iterators["in"]);
    if (const Operator* transform = request_.operators.find("transform"))
        return lead_to_accumulator("transformed",
                                   transform_input(source_, in, "transform", *transform, transformed_type(request_)),
                                   "convert.from_item");
    return lead_to_accumulator("in", in, "convert.from_item");
}

std::string OperandWriter::results() {
    const Iterator* given = request_.iterators.find("out");
    if (given == nullptr)
        return spell_discard(accumulator_).iterator;
    const Spelled out = spell_output(source_, "out", *given);
    if (const Operator* conversion = request_.operators.find("convert.to_output"))
        return transform_output(source_, out, "convert.to_output", *conversion, accumulator_).iterator;
    require_convertible(accumulator_role_, accumulator_, "out", out.value, "convert.to_output");
    return out.iterator;
}

std::string OperandWriter::init() {
    if (const Iterator* on_device = request_.iterators.find("device_init"))
        return lead_to_accumulator("device_init", spell_input(source_, "device_init", *on_device), "convert.from_init");
    return lead_to_accumulator("init", spell_constant(request_.types["init"]), "convert.from_init");
}

std::string OperandWriter::op(BuiltinResult result) {
    return spell_binary(source_, "op", request_.operators["op"], accumulator_, result);
}

std::string OperandWriter::lead_to_accumulator(std::string_view role, const Spelled& input,
                                               std::string_view conversion) {
    if (const Operator* function = request_.operators.find(conversion))
        return transform_input(source_, input, conversion, *function, accumulator_).iterator;
    require_convertible(role, input.value, accumulator_role_, accumulator_, conversion);
    return input.iterator;
}

void OperandWriter::require_convertible(std::string_view from_role, const Type& from, std::string_view to_role,
                                        const Type& to, std::string_view conversion) const {
    if (!from.is_storage() && !to.is_storage())
        return;
    // Clients of the compatible ABI describe one struct with different alignments.
    const bool looks_the_same = from.is_same_as(to) && (request_.is_compatible || from.alignment == to.alignment);
    if (looks_the_same && (request_.is_compatible || accumulator_role_ != "accumulator"))
        return;
    const std::string advice = fmt::format(": give {}{}", conversion,
                                           from.is_same_as(to) ? ", which is CCCL_IDENTITY if they are one type" : "");
    throw_unbuildable("{} has {}, which does not convert to the type of {}, {}{}", from_role, describe(from), to_role,
                      describe(to), request_.is_compatible ? "" : advice);
}

} // namespace jitprim
