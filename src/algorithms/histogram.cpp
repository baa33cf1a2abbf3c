#include "algorithms/histogram.hpp"

#include "algorithms/even_bins.hpp"
#include "algorithms/parts.hpp"
#include "algorithms/tuning.hpp"
#include "jit/adapters.hpp"
#include "jit/spell_iterators.hpp"
#include "kernels/histogram_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <cccl/c/serialization.h>

namespace jitprim {
namespace {

constexpr u64 most_bins = (u64{1} << 31) - 1;

// A block's counters have 32 bits.
constexpr u64 most_samples_per_block = u64{1} << 31;

const Type& require_number(std::string_view role, const Type& type) {
    if (!type.is_integer() && !type.is_float())
        throw_unbuildable("{} has {}, and must have numbers", role, describe(type));
    return type;
}

std::string spell_bins(SourceWriter& source, const Request& request, const Type& sample) {
    const Iterator* edges = request.iterators.find("edges");
    const Type* lower = request.types.find("lower");
    const Type* upper = request.types.find("upper");
    if ((edges == nullptr) != (lower != nullptr) || (lower == nullptr) != (upper == nullptr))
        throw_invalid("either lower and upper, or edges, must be given");
    if (edges == nullptr) {
        if (!lower->is_same_as(*upper))
            throw_invalid("lower has {}, and upper has {}", describe(*lower), describe(*upper));
        return spell_even_bins(sample, require_number("lower", *lower), request.is_compatible);
    }
    const Type& edge = require_number("edges", edges->value);
    const bool has_floats = sample.is_float() || edge.is_float();
    if (!has_floats && (sample.kind == CCCL_UINT64 || edge.kind == CCCL_UINT64) &&
        sample.is_unsigned() != edge.is_unsigned())
        throw_unbuildable("no integer type holds both in, {}, and edges, {}", describe(sample), describe(edge));
    const auto fits_float = [](const Type& type) { return type.size <= (type.is_float() ? 4 : 2); };
    const char* common = !has_floats ? (sample.is_unsigned() && edge.is_unsigned() ? "u64" : "i64")
                         : fits_float(sample) && fits_float(edge) ? "float"
                                                                  : "double";
    return fmt::format("BinsWithEdges<{}, {}>", spell_input(source, "edges", *edges).iterator, common);
}

const Type& counter_of(const Request& request) {
    const Iterator& out = request.iterators["out"];
    if (out.kind != IteratorKind::pointer || require_number("out", out.value).size < sizeof(u32))
        throw_unbuildable("out must be an array of numbers of 32 or 64 bits");
    if (out.value.is_float() && request.determinism() != CCCL_NOT_GUARANTEED)
        throw_invalid("out has {}, whose sums depend on the order of the samples: count in integers, or give "
                      "env.determinism as JITPRIM_NOT_GUARANTEED",
                      describe(out.value));
    return out.value;
}

Recipe design_histogram(const Request& request) {
    SourceWriter source;
    PartWriter parts(source, request);
    const Type& counter = counter_of(request);
    const Iterator* weights = request.iterators.find("weights");
    if (weights != nullptr && require_number("weights", weights->value).is_float() && !counter.is_float())
        throw_unbuildable("weights has {}, which would lose its fractions in out, {}", describe(weights->value),
                          describe(counter));
    source.include("kernels/histogram.cuh");
    source.alias("Bins", spell_bins(source, request, require_number("in", parts.type("in"))));
    source.alias("Input", parts.input("in"));
    source.alias("Weights", weights == nullptr ? "Discard<u8>" : spell_input(source, "weights", *weights).iterator);
    source.alias("Samples", fmt::format("Histogram<Input, Weights, {}, Bins, Policy>", spell(counter)));
    source.kernel("jitprim_histogram", "Samples");

    // One large block a multiprocessor has room for the most bins, and the fewest copies to add up.
    Settings policy;
    choose_block(policy, request, 32, 1);
    const Iterator& array = fetcher_of(request.iterators["in"]);
    const bool loads_vectors = weights == nullptr && array.kind == IteratorKind::pointer && !array.value.is_storage();
    const auto vector_items = static_cast<u32>(loads_vectors ? vector_bytes / array.value.size : 1);
    const u32 items = choose_items_per_thread(request, smaller(4 * vector_items, 16U), 32);
    policy.add("has_weights", weights != nullptr);
    policy.add("vector_items", vector_items);
    policy.add("rows", larger(items / vector_items, 1U));
    return std::move(source).finish(std::move(policy));
}

void check_bound(const Arguments& arguments, std::string_view role, const cccl_value_t* bound) {
    arguments.check(role, bound == nullptr ? nullptr : &bound->type);
    if (bound != nullptr && bound->state == nullptr)
        throw_invalid("{}.state is null", role);
}

HistogramLaunch lay_out_samples(const Plan& plan, const HistogramCall& call) {
    if (call.rows > 1 && call.row_stride != call.row_items)
        return {call.row_items, call.rows, call.row_stride};
    HistogramLaunch launch{call.row_items * call.rows, 1};
    if (const u32 vector_items = plan.policy()["vector_items"]; vector_items > 1) {
        const u64 before_boundary = (0 - fetch_address(*call.in)) % vector_bytes / (vector_bytes / vector_items);
        launch.head_items = static_cast<u32>(smaller(before_boundary, launch.row_items));
        launch.first_single = launch.row_items - (launch.row_items - launch.head_items) % vector_items;
    }
    return launch;
}

} // namespace

const Algorithm histogram_algorithm{"histogram", CCCL_SERIALIZATION_ALGO_HISTOGRAM, design_histogram};

void describe(RequestBuilder& builder, const HistogramCall& call) {
    builder.add("in", call.in);
    builder.add("out", call.out);
    builder.add("lower", call.lower);
    builder.add("upper", call.upper);
    builder.add("edges", call.edges);
    builder.add("weights", call.weights);
}

void run(const Plan& plan, const HistogramCall& call, Scratch& scratch, CUstream stream) {
    if (call.bins > most_bins)
        throw_invalid("bins is {}, past the limit of {}", call.bins, most_bins);
    if (call.rows != 0 && larger(call.row_items, call.rows > 1 ? call.row_stride : 0) > (u64{1} << 61) / call.rows)
        throw_invalid("the count, rows and row_stride pass 2^61 samples");
    if (scratch.answer_query({}))
        return;

    const Request& request = plan.request();
    const auto bins = static_cast<u32>(call.bins);
    const u64 samples = bins == 0 ? 0 : call.row_items * call.rows;
    Arguments arguments(request);
    arguments.add("in", call.in, samples != 0);
    arguments.add_or_discard("weights", call.weights, samples != 0);
    arguments.add("out", call.out, bins != 0);
    arguments.add("edges", call.edges, samples != 0);
    check_bound(arguments, "lower", call.lower);
    check_bound(arguments, "upper", call.upper);
    if (bins == 0)
        return;
    const bool may_count =
        call.edges != nullptr || add_even_bins(arguments, request.iterators["in"].value, request.types["lower"],
                                               call.lower->state, call.upper->state, bins);
    const Library& library = plan.load();
    enqueue_zeroing(call.out->state, bins * call.out->value_type.size, stream);
    if (samples == 0 || !may_count)
        return;

    const CUdevice device = current_device();
    const u64 part_bytes = bins * (call.weights != nullptr ? call.out->value_type.size : sizeof(u32));
    HistogramLaunch& launch = arguments.append(lay_out_samples(plan, call));
    launch.bins = bins;
    launch.counts_in_shared = part_bytes <= most_shared_bytes_per_block(device);
    const u32 threads = threads_per_block(plan.policy());
    // A block should count at least as many samples as it has counters to add up.
    const u64 worthwhile = divide_up(samples, larger<u64>(u64{16} * threads, launch.counts_in_shared != 0 ? bins : 0));
    const u64 resident = u64{multiprocessor_count(device)} * plan.policy()["blocks_per_sm"];
    enqueue(
        {.kernel = library.kernel(0),
         .blocks = static_cast<u32>(larger(smaller(worthwhile, resident), divide_up(samples, most_samples_per_block))),
         .threads_per_block = threads,
         .stream = stream,
         .shared_bytes = static_cast<u32>(launch.counts_in_shared != 0 ? part_bytes : 0)},
        arguments);
}

} // namespace jitprim
