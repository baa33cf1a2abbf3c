#include "algorithms/reduction.hpp"

#include "algorithms/tuning.hpp"
#include "core/located_value.cuh"
#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace jitprim {
namespace {

void write_locating(SourceWriter& source, Folding& folding) {
    const Request& request = source.request();
    const Operator& op = request[role::op];
    if (!is_extreme(op, folding.accumulator()))
        throw_invalid("index_out needs op to be CCCL_MINIMUM, CCCL_MAXIMUM or one of their kinds that keep NaN, on a "
                      "primitive type");
    if (request.has(role::init))
        throw_invalid("init has no index, so it cannot be given with index_out");
    if (request.has(role::empty))
        throw_invalid("empty cannot be given with index_out");
    require_integers(role::index_out.name, request[role::index_out].value);
    const std::string value = spell(folding.accumulator());
    const std::string kind = spell_builtin(op.kind);
    source.include("warp/tile_locate.cuh");
    source.parameter("source", nest("LocatingSource<{}, {}>", folding.items(), value));
    source.parameter("sink", nest("LocatingSink<{}, {}, {}, {}>", folding.results(),
                                  spell_output(source, role::index_out).parameter, kind, value));
    source.parameter("op", nest("LocatingOperator<{}, {}>", kind, value));
    // Padding makes a Located of any primitive type as large as that of the widest.
    source.add_policy(AccumulatorPolicy{sizeof(Located<u64>)});
}

Parameter spell_sink_without_empty(const Request& request, Folding& folding) {
    const std::string value = spell(as_variable(folding.accumulator()));
    const Parameter results = folding.results();
    if (folding.has_init())
        return nest("SinkWithInit<{}, {}, {}>", results, folding.init(), value);
    if (folding.sums_for_mean())
        return nest("SinkOfMeans<{}>", results);
    if (is_statistic(request[role::op]))
        return nest("SinkOfPairs<{}, {}>", results, folding.statistic());
    if (has_identity(request[role::op], folding.accumulator()))
        return nest("SinkWithIdentity<{}, {}, {}>", results, spell_builtin(request[role::op].kind), value);
    return nest("SinkOfItemsAlone<{}>", results);
}

// Whole vectors where those fit, so that a lane reads its run with the widest loads.
u32 staged_run_length(u64 item_bytes) {
    const u64 run_bytes = item_bytes < 32 ? 144 : 256;
    const u64 period = vector_bytes / dividing_power(static_cast<u32>(item_bytes), vector_bytes);
    const u64 items = larger<u64>(run_bytes / item_bytes, 1);
    return static_cast<u32>(items < period ? items : items / period * period);
}

} // namespace

Folding folding_for_rows(SourceWriter& source) {
    Folding folding(source, Folding::Counted::by_kernel);
    if (!source.request().has(role::index_out))
        folding.widen_extremes();
    return folding;
}

Parameter spell_sink(const Request& request, Folding& folding) {
    Parameter sink = spell_sink_without_empty(request, folding);
    if (!request.has(role::empty))
        return sink;
    return nest("SinkWithEmpty<{}, {}, {}>", sink, folding.value(role::empty),
                spell(as_variable(folding.accumulator())));
}

void write_reduction(SourceWriter& source, Folding& folding) {
    const Request& request = source.request();
    if (request.has(role::index_out))
        return write_locating(source, folding);
    if (!request.has(role::out))
        throw_invalid("out is not set");
    source.parameter("source", spell_source(folding.items(), folding.accumulator()));
    source.parameter("sink", spell_sink(request, folding));
    source.parameter("op", folding.op());
    source.add_policy(AccumulatorPolicy{static_cast<u32>(folding.accumulator().size)});
}

// Structs whose size divides 8 bytes are loaded as numbers are. A staged tile's bracketing depends on its address, so
// CCCL_GPU_TO_GPU cannot use it.
bool stages_structs(const Request& request, const Folding& folding) {
    const Iterator& in = request[role::in].fetcher();
    return in.is_array() && in.value.is_storage() && sizeof(u64) % in.value.size != 0 &&
           folding.widest_value() <= 256 && request.determinism() != CCCL_GPU_TO_GPU && !has_overrides(request);
}

StreamingPolicy choose_streaming_tile(SourceWriter& source, const Folding& folding, bool takes_override,
                                      u64 bytes_in_flight) {
    if (stages_structs(source.request(), folding)) {
        return source.add_policy(
            StreamingPolicy{.vectors_per_lane = staged_run_length(source.request()[role::in].fetcher().value.size),
                            .vector_items = 1,
                            .stages_structs = true});
    }
    constexpr u32 most_vectors = 16;
    const Iterator& in = source.request()[role::in].fetcher();
    const bool loads_vectors = in.is_array() && vector_bytes % in.value.size == 0 && folding.widest_value() <= 32;
    auto vector_items = static_cast<u32>(loads_vectors ? vector_bytes / in.value.size : 1);
    const u64 bytes_per_vector = larger(vector_items * in.value.size, folding.accumulator().size);
    auto vectors =
        static_cast<u32>(std::bit_floor(std::clamp<u64>(bytes_in_flight / bytes_per_vector, 1, most_vectors)));
    if (takes_override) {
        const u32 items = choose_items_per_lane(source.request(), vectors * vector_items, most_vectors * vector_items);
        vector_items = items < vector_items ? 1 : vector_items;
        vectors = items / vector_items;
    }
    return source.add_policy(StreamingPolicy{.vectors_per_lane = vectors, .vector_items = vector_items});
}

void require_honoured_determinism(const Request& request, const Type& accumulator) {
    const bool is_exact =
        request.has(role::index_out) || (has_identity(request[role::op], accumulator) && !accumulator.is_float());
    if (request.determinism() == CCCL_GPU_TO_GPU && !is_exact)
        throw_invalid("env.determinism: JITPRIM_GPU_TO_GPU holds here only for associative built-ins on integers, "
                      "and for a reduction with index_out");
}

void require_index_fits(const Run& run, u64 longest) {
    const Items* const indices = run.call.find(role::index_out);
    // An unsigned type keeps its largest value for "no items".
    if (indices != nullptr && longest > indices->value.largest_integer() + !indices->value.is_unsigned())
        throw_invalid("index_out has {}, which cannot number {} items", name_of(indices->value), longest);
}

ArrivalMarks arrival_marks_at(std::byte* scratch) {
    // The marks are spread over all 64-bit words, so that a program is unlikely to have left one in memory. The step
    // is odd, so none repeats.
    constexpr u64 step = 0xa3b1'95c7'42d9'e86f;
    static std::atomic<u64> latest{0};
    return {reinterpret_cast<u64*>(scratch), latest += step};
}

} // namespace jitprim
