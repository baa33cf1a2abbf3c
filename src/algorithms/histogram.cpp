#include "algorithms/binning.hpp"
#include "algorithms/even_bins.hpp"
#include "algorithms/list.hpp"
#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

namespace jitprim {
namespace role {

constexpr Role<uint64_t> bins{"bins"};
constexpr Role<uint64_t> rows{"rows"};
constexpr Role<uint64_t> row_stride{"row_stride"};
constexpr IteratorRole edges{"edges"};
constexpr IteratorRole weights{"weights"};

} // namespace role
namespace {

u64 rows_of(const Call& call) {
    return larger<u64>(call[role::rows], 1);
}

u64 samples_of(const Call& call) {
    return call[role::bins] == 0 ? 0 : call[role::count] * rows_of(call);
}

// The padding between rows is not touched, and may hold another array.
Reach each_sample(const Run& run) {
    const Call& call = run.call;
    if (samples_of(call) == 0)
        return {};
    const u64 end = (rows_of(call) - 1) * call[role::row_stride] + call[role::count];
    return {end <= samples_of(call) ? end : call[role::count], end};
}

Reach each_bin(const Run& run) {
    return exactly(run.call[role::bins]);
}

Reach each_edge(const Run& run) {
    return exactly(samples_of(run.call) == 0 ? 0 : run.call[role::bins] + 1);
}

using Args = jitprim_histogram_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_sample), JITPRIM_MEMBER(out).required().writes(each_bin),
                   JITPRIM_MEMBER(edges).reads(each_edge), JITPRIM_MEMBER(weights).reads(each_sample),
                   JITPRIM_MEMBER(count), JITPRIM_MEMBER(bins), JITPRIM_MEMBER(lower), JITPRIM_MEMBER(upper),
                   JITPRIM_MEMBER(rows), JITPRIM_MEMBER(row_stride), JITPRIM_MEMBER(includes_upper));

constexpr Computed<Bound> edges_bound{Role<Bound>{"bound of the edges"}};

const Type& require_number(std::string_view label, const Type& type) {
    if (!type.is_integer() && !type.is_float())
        throw_unbuildable("{} has {}, and must have numbers", label, name_of(type));
    return type;
}

// The type in which samples are compared with edges.
std::string_view spell_comparable(const Type& sample, const Type& edge) {
    const auto fits_float = [](const Type& type) { return type.size <= (type.is_float() ? 4 : 2); };
    if (sample.is_float() || edge.is_float())
        return fits_float(sample) && fits_float(edge) ? "float" : "double";
    if (sample.is_unsigned() && edge.is_unsigned())
        return "u64";
    return sample.kind == CCCL_UINT64 || edge.kind == CCCL_UINT64 ? "AnyInteger" : "i64";
}

Parameter spell_bins(SourceWriter& source, const Request& request) {
    const Type& sample = require_number(role::in.name, request[role::in].value);
    if (request.has(role::edges) == request.has(role::lower) || request.has(role::lower) != request.has(role::upper))
        throw_invalid("either lower and upper, or edges, must be given");
    if (request.has(role::edges)) {
        const Type& edge = require_number(role::edges.name, request[role::edges].value);
        return nest("BinsWithEdges<{}, {}, {}>", spell_input(source, role::edges).parameter,
                    spell_comparable(sample, edge), request.is_on(role::includes_upper), edges_bound.as("Bound"));
    }
    if (!request[role::lower].is_same_as(request[role::upper]))
        throw_invalid("lower has {}, and upper has {}", name_of(request[role::lower]), name_of(request[role::upper]));
    require_number(role::lower.name, request[role::lower]);
    return spell_even_bins(request);
}

// The size of an edge in shared memory, as block/staged_edges.cuh has it.
u32 staged_edge_bytes(const Request& request) {
    const Type& sample = request[role::in].value;
    const std::string_view common = spell_comparable(sample, request[role::edges].value);
    return common == "float" || (sample.is_float() && sample.size <= 4) ? 4 : common == "AnyInteger" ? 16 : 8;
}

void check_counters(const Request& request) {
    const Iterator& out = request[role::out];
    const Type& counter = require_number(role::out.name, out.value);
    if (!out.is_array() || (counter.is_integer() && counter.size < sizeof(u32)))
        throw_unbuildable("out must be an array of floats, or of integers of 32 or 64 bits");
    const Iterator* const weights = request.find(role::weights);
    if (weights != nullptr && require_number(role::weights.name, weights->value).is_float() && !counter.is_float())
        throw_unbuildable("weights has {}, which would lose its fractions in out, {}", name_of(weights->value),
                          name_of(counter));
    if (weights != nullptr && counter.is_float() && request.determinism() == CCCL_GPU_TO_GPU)
        throw_invalid("env.determinism: JITPRIM_GPU_TO_GPU does not hold for weights that add in floats");
}

void design(SourceWriter& source, const Request& request) {
    check_counters(request);
    const bool has_weights = request.has(role::weights);
    // For floating-point counters, counts are kept in integers and weights in doubles. Both are rounded at the end.
    const Type& counter = request[role::out].value;
    const Type total = !counter.is_float() ? counter : has_weights ? float64_type : uint64_type;
    const Parameter bins = spell_bins(source, request);
    const Parameter weights = has_weights ? spell_input(source, role::weights).parameter : spell_discard(uint8_type);
    const std::string sum = spell_builtin(CCCL_PLUS);
    write_binning(source, {.samples = role::in,
                           .bins = bins,
                           .edge_bytes = request.has(role::edges) ? staged_edge_bytes(request) : 0,
                           .values = has_weights ? std::optional(role::weights) : std::nullopt,
                           .value_source = spell_source(weights, total),
                           .total = total,
                           .op = nest("BuiltinOperator<{}, {}>", sum, spell(total)),
                           .op_kind = CCCL_PLUS,
                           .sink = nest("SinkWithIdentity<{}, {}, {}>", spell_output(source, role::out).parameter, sum,
                                        spell(total)),
                           .totals_are_results = counter.is_same_as(total),
                           .may_have_gaps = true});
}

void check_sizes(const Run& run) {
    const Call& call = run.call;
    const u64 stride = rows_of(call) > 1 ? call[role::row_stride] : call[role::count];
    if (call[role::bins] > most_bins)
        throw_invalid("bins is {}, past the limit of {}", call[role::bins], most_bins);
    if (stride < call[role::count] && !run.request.conventions.allows_overlapping_rows)
        throw_invalid("row_stride {} is below the count {} of a row", stride, call[role::count]);
    if (rows_of(call) > 1 && call.has_counts())
        throw_invalid("rows cannot be given with a count on the device");
    if (larger<u64>(call[role::count], stride) > (u64{1} << 61) / rows_of(call))
        throw_invalid("the count, rows and row_stride pass 2^61 samples");
}

void enqueue(Run& run) {
    check_sizes(run);
    const Call& call = run.call;
    const u64 bins = call[role::bins];
    const u64 gap = rows_of(call) > 1 ? call[role::row_stride] - call[role::count] : 0;
    ScratchLayout layout;
    const Binning binning(run, {samples_of(call), bins, {call[role::count], gap}, call[role::in].fetcher().address()},
                          layout);
    if (!run.prepare(layout) || bins == 0)
        return;
    const bool has_edges = call.find(role::edges) != nullptr;
    if (has_edges)
        run.set(edges_bound, bound_of(bins + 1, RangeFault::edge));
    binning.enqueue(run, has_edges || set_even_bins(run, static_cast<u32>(bins)));
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(histogram);

} // namespace jitprim
