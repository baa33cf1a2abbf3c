#include "algorithms/scanning.hpp"

#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

namespace jitprim {

void write_scanning(SourceWriter& source, Folding& folding) {
    const Request& request = source.request();
    const Operator& op = request[role::op];
    const Type& accumulator = folding.accumulator();
    const std::string value = spell(as_variable(accumulator));
    if (op.kind == JITPRIM_MEAN && request.is_on(role::exclusive))
        throw_invalid("a running mean must be inclusive, since nothing can come before its first item");
    const ScanPolicy policy =
        source.add_policy(ScanPolicy{.is_exclusive = request.is_on(role::exclusive),
                                     .has_start = folding.has_init() || has_identity(op, accumulator)});
    if (!request.conventions.compiles_scan_without_start)
        require_start(policy);
    source.add_policy(AccumulatorPolicy{static_cast<u32>(accumulator.size)});

    source.parameter("source", spell_source(folding.items(), accumulator));
    source.parameter("start", folding.has_init()      ? nest("StartWithInit<{}, {}>", folding.init(), value)
                              : policy.has_start != 0 ? nest("StartWithIdentity<{}, {}>", spell_builtin(op.kind), value)
                                                      : nest("StartWithFirstItem<{}>", value));
    source.parameter("op", folding.op(request.conventions.converts_any_result));
}

OnePassTypes scan_step_types(const Folding& folding) {
    const Type& value = folding.accumulator();
    return {.inputs = {{role::in, value}},
            .each_result = role::out,
            .total_bytes = value.size,
            .tile_total_bytes = value.size,
            .note_bytes = value.size,
            .result_bytes = folding.result_type().size};
}

void require_start(const ScanPolicy& policy) {
    if (policy.is_exclusive != 0 && policy.has_start == 0)
        throw_invalid("an exclusive scan needs init or device_init, since only the caller knows this op's identity");
}

} // namespace jitprim
