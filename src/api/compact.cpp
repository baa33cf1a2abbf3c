#include "algorithms/compact.hpp"
#include "algorithms/partition.hpp"
#include "algorithms/reduce_by_key.hpp"
#include "api/entry.hpp"
#include "api/members.hpp"

#include <jitprim/compact.h>

using namespace jitprim;

namespace {

SelectCall read_select(const jitprim_select_args& args) {
    require_unreserved(args, "args");
    return {required(args.in, "in"),  required(args.out, "out"), required(args.count_out, "count_out"),
            if_given(args.predicate), if_given(args.flags),      args.count};
}

PartitionCall read_three_way_partition(const jitprim_three_way_partition_args& args) {
    require_unreserved(args, "args");
    return {required(args.in, "in"),
            required(args.first_out, "first_out"),
            required(args.second_out, "second_out"),
            required(args.rest_out, "rest_out"),
            required(args.counts_out, "counts_out"),
            required(args.first_op, "first_op"),
            required(args.second_op, "second_op"),
            args.count};
}

UniqueCall read_unique_by_key(const jitprim_unique_by_key_args& args) {
    require_unreserved(args, "args");
    return {required(args.keys, "keys"),
            if_given(args.values),
            required(args.keys_out, "keys_out"),
            if_given(args.values_out),
            required(args.count_out, "count_out"),
            or_builtin<CCCL_EQUAL_TO>(args.equal),
            args.count};
}

ReduceByKeyCall read_reduce_by_key(const jitprim_reduce_by_key_args& args) {
    required(args.out, "out");
    return {read_operands(args),
            required(args.keys, "keys"),
            required(args.keys_out, "keys_out"),
            required(args.count_out, "count_out"),
            or_builtin<CCCL_EQUAL_TO>(args.equal),
            args.count};
}

} // namespace

CUresult jitprim_select(const jitprim_plan* plan, const jitprim_select_args* args, const jitprim_env* env) {
    return Entry<select_algorithm, read_select>::enqueue(plan, args, env);
}

CUresult jitprim_select_compile(jitprim_plan** plan, const jitprim_select_args* args, const jitprim_env* env) {
    return Entry<select_algorithm, read_select>::compile(plan, args, env);
}

CUresult jitprim_three_way_partition(const jitprim_plan* plan, const jitprim_three_way_partition_args* args,
                                     const jitprim_env* env) {
    return Entry<partition_algorithm, read_three_way_partition>::enqueue(plan, args, env);
}

CUresult jitprim_three_way_partition_compile(jitprim_plan** plan, const jitprim_three_way_partition_args* args,
                                             const jitprim_env* env) {
    return Entry<partition_algorithm, read_three_way_partition>::compile(plan, args, env);
}

CUresult jitprim_unique_by_key(const jitprim_plan* plan, const jitprim_unique_by_key_args* args,
                               const jitprim_env* env) {
    return Entry<unique_by_key_algorithm, read_unique_by_key>::enqueue(plan, args, env);
}

CUresult jitprim_unique_by_key_compile(jitprim_plan** plan, const jitprim_unique_by_key_args* args,
                                       const jitprim_env* env) {
    return Entry<unique_by_key_algorithm, read_unique_by_key>::compile(plan, args, env);
}

CUresult jitprim_reduce_by_key(const jitprim_plan* plan, const jitprim_reduce_by_key_args* args,
                               const jitprim_env* env) {
    return Entry<reduce_by_key_algorithm, read_reduce_by_key>::enqueue(plan, args, env);
}

CUresult jitprim_reduce_by_key_compile(jitprim_plan** plan, const jitprim_reduce_by_key_args* args,
                                       const jitprim_env* env) {
    return Entry<reduce_by_key_algorithm, read_reduce_by_key>::compile(plan, args, env);
}
