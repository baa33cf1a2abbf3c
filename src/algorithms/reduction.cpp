#include "algorithms/reduction.hpp"

#include "algorithms/tuning.hpp"
#include "jit/adapters.hpp"
#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

#include <algorithm>
#include <bit>

namespace jitprim {
namespace {

// sizeof(Located<T>), for every primitive T.
constexpr u32 located_bytes = 24;

void spell_locating(SourceWriter& source, OperandWriter& operands, const Request& request, const Iterator& indices) {
    const Operator& op = request.operators["op"];
    if (!is_built_in(op, operands.accumulator()) || (op.kind != CCCL_MINIMUM && op.kind != CCCL_MAXIMUM))
        throw_invalid("index_out needs op to be CCCL_MINIMUM or CCCL_MAXIMUM, on a primitive type");
    if (request.types.find("init") != nullptr)
        throw_invalid("init has no index, so it cannot be given with index_out");
    require_integers("index_out", indices.value);
    const std::string value = spell(operands.accumulator());
    const std::string kind = spell_builtin(op.kind);
    const std::string results = operands.results();
    source.include("warp/tile_locate.cuh");
    source.alias("Input", fmt::format("LocatingSource<{}, {}>", operands.items(), value));
    source.alias("Output", fmt::format("LocatingSink<{}, {}, {}, {}>", results,
                                       spell_output(source, "index_out", indices).iterator, kind, value));
    source.alias("Op", fmt::format("LocatingOperator<{}, {}>", kind, value));
}

void require_index_fits(const Type& index, u64 longest) {
    // An unsigned type keeps its largest value for "no items".
    const u64 indices = index.largest_integer() + !index.is_unsigned();
    if (longest > indices)
        throw_invalid("index_out has {}, which cannot number {} items", describe(index), longest);
}

} // namespace

void describe(RequestBuilder& builder, const Reduction& reduction) {
    describe(builder, reduction.operands);
    builder.add("index_out", reduction.index_out);
}

void spell_reduction(SourceWriter& source, OperandWriter& operands, const Request& request, Settings& policy) {
    const Iterator* indices = request.iterators.find("index_out");
    policy.add("accumulator_bytes", indices != nullptr ? located_bytes : static_cast<u32>(operands.accumulator().size));
    if (indices != nullptr)
        return spell_locating(source, operands, request, *indices);

    const std::string value = spell(as_variable(operands.accumulator()));
    source.alias("Input", fmt::format("Source<{}, {}>", operands.items(), value));
    const std::string results = operands.results();
    source.alias("Op", operands.op());
    const Operator& op = request.operators["op"];
    if (request.types.find("init") != nullptr)
        source.alias("Output", fmt::format("Sink<{}, {}, {}>", results, operands.init(), value));
    else if (has_identity(op, operands.accumulator()))
        source.alias("Output", fmt::format("SinkWithoutInit<{}, {}, {}>", results, spell_builtin(op.kind), value));
    else
        throw_invalid("init is needed, since only the caller knows what this op gives for no items");
}

void choose_streaming_tile(Settings& policy, const OperandWriter& operands, const Request& request,
                           u32 items_per_thread) {
    // With 64 bytes a lane in flight, a full multiprocessor has more than the 48 KiB that hide an H200's latency.
    constexpr u64 bytes_in_flight = 64;
    constexpr u32 most_rows = 16;
    const Iterator& in = fetcher_of(request.iterators["in"]);
    const bool loads_vectors =
        in.kind == IteratorKind::pointer && vector_bytes % in.value.size == 0 && operands.widest_value() <= 32;
    auto vector_items = static_cast<u32>(loads_vectors ? vector_bytes / in.value.size : 1);
    const u64 row_bytes = larger(vector_items * in.value.size, operands.accumulator().size);
    auto rows = static_cast<u32>(std::bit_floor(std::clamp<u64>(bytes_in_flight / row_bytes, 1, most_rows)));
    if (items_per_thread != 0) {
        require_items_per_thread(items_per_thread, most_rows * vector_items);
        vector_items = items_per_thread < vector_items ? 1 : vector_items;
        rows = items_per_thread / vector_items;
    }
    policy.add("rows", rows);
    policy.add("vector_items", vector_items);
}

u64 streaming_tile_items(const Settings& policy) {
    return u64{policy["rows"]} * policy["vector_items"] * warp_lanes;
}

void add_arguments(Arguments& arguments, const Reduction& reduction, u64 longest, bool writes) {
    add_items(arguments, reduction.operands, longest != 0 && writes);
    add_results(arguments, reduction.operands, writes);
    arguments.add("index_out", reduction.index_out, writes);
    add_init(arguments, reduction.operands, writes);
    arguments.add("op", reduction.operands.op);
    if (reduction.index_out != nullptr)
        require_index_fits(read_type(reduction.index_out->value_type), longest);
}

} // namespace jitprim
