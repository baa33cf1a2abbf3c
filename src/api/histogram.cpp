#include "algorithms/histogram.hpp"
#include "api/entry.hpp"
#include "api/members.hpp"

#include <jitprim/histogram.h>

using namespace jitprim;

namespace {

HistogramCall read_histogram(const jitprim_histogram_args& args) {
    if (args.rows > 1 && args.row_stride < args.count)
        throw_invalid("row_stride {} is below the count {} of a row", args.row_stride, args.count);
    require_unreserved(args, "args");
    return {required(args.in, "in"),
            required(args.out, "out"),
            if_given(args.lower),
            if_given(args.upper),
            if_given(args.edges),
            if_given(args.weights),
            args.bins,
            args.count,
            larger<u64>(args.rows, 1),
            args.row_stride};
}

} // namespace

CUresult jitprim_histogram(const jitprim_plan* plan, const jitprim_histogram_args* args, const jitprim_env* env) {
    return Entry<histogram_algorithm, read_histogram>::enqueue(plan, args, env);
}

CUresult jitprim_histogram_compile(jitprim_plan** plan, const jitprim_histogram_args* args, const jitprim_env* env) {
    return Entry<histogram_algorithm, read_histogram>::compile(plan, args, env);
}
