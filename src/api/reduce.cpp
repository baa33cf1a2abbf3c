#include "algorithms/reduce.hpp"
#include "algorithms/segmented_reduce.hpp"
#include "algorithms/warp_reduce.hpp"
#include "api/entry.hpp"
#include "api/members.hpp"

#include <jitprim/reduce.h>

using namespace jitprim;

namespace {

template <class Args>
Reduction read_reduction(const Args& args) {
    const Reduction reduction{read_operands(args), if_given(args.index_out)};
    if (reduction.index_out == nullptr)
        required(args.out, "out");
    return reduction;
}

ReduceCall read_reduce(const jitprim_reduce_args& args) {
    return {read_reduction(args), args.count};
}

ReduceCall read_transform_reduce(const jitprim_transform_reduce_args& args) {
    required(args.transform, "transform");
    return read_reduce(args);
}

SegmentedReduceCall read_segmented_reduce(const jitprim_segmented_reduce_args& args) {
    return {read_reduction(args), read_segments(args.segments)};
}

WarpReduceCall read_warp_reduce(const jitprim_warp_reduce_args& args) {
    require_unreserved(args, "args");
    return {.operands = {.in = required(args.in, "in"),
                         .out = required(args.out, "out"),
                         .op = required(args.op, "op"),
                         .accumulator = if_given(args.accumulator)},
            .head_flags = if_given(args.head_flags),
            .tail_flags = if_given(args.tail_flags),
            .count = args.count,
            .width = args.width,
            .valid_lanes = args.valid_lanes};
}

} // namespace

CUresult jitprim_reduce(const jitprim_plan* plan, const jitprim_reduce_args* args, const jitprim_env* env) {
    return Entry<reduce_algorithm, read_reduce>::enqueue(plan, args, env);
}

CUresult jitprim_reduce_compile(jitprim_plan** plan, const jitprim_reduce_args* args, const jitprim_env* env) {
    return Entry<reduce_algorithm, read_reduce>::compile(plan, args, env);
}

CUresult jitprim_transform_reduce(const jitprim_plan* plan, const jitprim_transform_reduce_args* args,
                                  const jitprim_env* env) {
    return Entry<reduce_algorithm, read_transform_reduce>::enqueue(plan, args, env);
}

CUresult jitprim_transform_reduce_compile(jitprim_plan** plan, const jitprim_transform_reduce_args* args,
                                          const jitprim_env* env) {
    return Entry<reduce_algorithm, read_transform_reduce>::compile(plan, args, env);
}

CUresult jitprim_segmented_reduce(const jitprim_plan* plan, const jitprim_segmented_reduce_args* args,
                                  const jitprim_env* env) {
    return Entry<segmented_reduce_algorithm, read_segmented_reduce>::enqueue(plan, args, env);
}

CUresult jitprim_segmented_reduce_compile(jitprim_plan** plan, const jitprim_segmented_reduce_args* args,
                                          const jitprim_env* env) {
    return Entry<segmented_reduce_algorithm, read_segmented_reduce>::compile(plan, args, env);
}

CUresult jitprim_warp_reduce(const jitprim_plan* plan, const jitprim_warp_reduce_args* args, const jitprim_env* env) {
    return Entry<warp_reduce_algorithm, read_warp_reduce>::enqueue(plan, args, env);
}

CUresult jitprim_warp_reduce_compile(jitprim_plan** plan, const jitprim_warp_reduce_args* args,
                                     const jitprim_env* env) {
    return Entry<warp_reduce_algorithm, read_warp_reduce>::compile(plan, args, env);
}
