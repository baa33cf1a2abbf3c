#include "algorithms/scanning.hpp"

#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

[[noreturn]] void throw_no_start() {
    throw_invalid("an exclusive scan needs init or device_init, since only the caller knows this op's identity");
}

} // namespace

void describe(RequestBuilder& builder, const Scanning& scanning) {
    describe(builder, scanning.operands);
    if (scanning.is_exclusive)
        builder.set_mode("exclusive", 1);
}

void spell_scanning(SourceWriter& source, OperandWriter& operands, const Request& request, Settings& policy) {
    const bool is_exclusive = request.modes.value_or("exclusive", 0) != 0;
    const Operator& op = request.operators["op"];
    const std::string value = spell(as_variable(operands.accumulator()));
    source.alias("Input", fmt::format("Source<{}, {}>", operands.items(), value));
    source.alias("Output", operands.results());
    source.alias("Op", operands.op(request.is_compatible ? BuiltinResult::converted : BuiltinResult::exact));

    const bool has_start = operands.has_init() || has_identity(op, operands.accumulator());
    // The compatible ABI lets this build, though it has no function that runs it.
    if (is_exclusive && !has_start && !request.is_compatible)
        throw_no_start();
    source.alias("Start", operands.has_init() ? fmt::format("StartWithInit<{}, {}>", operands.init(), value)
                          : has_start         ? fmt::format("StartWithIdentity<{}, {}>", spell_builtin(op.kind), value)
                                              : fmt::format("StartWithFirstItem<{}>", value));
    policy.add("is_exclusive", is_exclusive);
    policy.add("has_start", has_start);
    policy.add("accumulator_bytes", static_cast<u32>(operands.accumulator().size));
}

void add_arguments(Arguments& arguments, const Plan& plan, const Scanning& scanning, bool has_items) {
    if (scanning.is_exclusive != (plan.policy()["is_exclusive"] != 0))
        throw_invalid("exclusive is {}, and the plan was compiled for the other kind of scan", scanning.is_exclusive);
    if (scanning.is_exclusive && plan.policy()["has_start"] == 0)
        throw_no_start();
    const Operands& operands = scanning.operands;
    add_items(arguments, operands, has_items);
    add_results(arguments, operands, has_items);
    add_init(arguments, operands, has_items);
    if (operands.init == nullptr && operands.device_init == nullptr)
        arguments.add_discard();
    arguments.add("op", operands.op);
}

} // namespace jitprim
