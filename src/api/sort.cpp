#include "algorithms/merge_sort.hpp"
#include "algorithms/radix_sort.hpp"
#include "algorithms/segmented_sort.hpp"
#include "api/entry.hpp"
#include "api/members.hpp"

#include <jitprim/sort.h>

using namespace jitprim;

namespace {

template <class Args>
SortCall read_sort(const Args& args, bool may_overwrite_input) {
    require_unreserved(args, "args");
    return {required(args.keys, "keys"),
            if_given(args.values),
            required(args.keys_out, "keys_out"),
            if_given(args.values_out),
            args.count,
            args.descending,
            may_overwrite_input};
}

RadixSortCall read_radix_sort(const jitprim_radix_sort_args& args) {
    const int end_bit = args.end_bit != 0 ? args.end_bit : static_cast<int>(8 * args.keys.value_type.size);
    return {read_sort(args, args.selector != nullptr), args.begin_bit, end_bit, args.selector};
}

MergeSortCall read_merge_sort(const jitprim_merge_sort_args& args) {
    return {read_sort(args, false), or_builtin<CCCL_LESS>(args.op)};
}

SegmentedSortCall read_segmented_sort(const jitprim_segmented_sort_args& args) {
    return {read_sort(args, args.may_overwrite_input), read_segments(args.segments)};
}

} // namespace

CUresult jitprim_radix_sort(const jitprim_plan* plan, const jitprim_radix_sort_args* args, const jitprim_env* env) {
    return Entry<radix_sort_algorithm, read_radix_sort>::enqueue(plan, args, env);
}

CUresult jitprim_radix_sort_compile(jitprim_plan** plan, const jitprim_radix_sort_args* args, const jitprim_env* env) {
    return Entry<radix_sort_algorithm, read_radix_sort>::compile(plan, args, env);
}

CUresult jitprim_merge_sort(const jitprim_plan* plan, const jitprim_merge_sort_args* args, const jitprim_env* env) {
    return Entry<merge_sort_algorithm, read_merge_sort>::enqueue(plan, args, env);
}

CUresult jitprim_merge_sort_compile(jitprim_plan** plan, const jitprim_merge_sort_args* args, const jitprim_env* env) {
    return Entry<merge_sort_algorithm, read_merge_sort>::compile(plan, args, env);
}

CUresult jitprim_segmented_sort(const jitprim_plan* plan, const jitprim_segmented_sort_args* args,
                                const jitprim_env* env) {
    return Entry<segmented_sort_algorithm, read_segmented_sort>::enqueue(plan, args, env);
}

CUresult jitprim_segmented_sort_compile(jitprim_plan** plan, const jitprim_segmented_sort_args* args,
                                        const jitprim_env* env) {
    return Entry<segmented_sort_algorithm, read_segmented_sort>::compile(plan, args, env);
}
