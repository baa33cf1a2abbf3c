#include "algorithms/transform.hpp"
#include "algorithms/for_each.hpp"
#include "api/entry.hpp"
#include "api/members.hpp"

#include <jitprim/transform.h>

using namespace jitprim;

namespace {

TransformCall read_transform(const jitprim_transform_args& args) {
    require_unreserved(args, "args");
    return {required(args.in, "in"), if_given(args.in2), required(args.out, "out"), required(args.op, "op"),
            args.count};
}

ForCall read_for(const jitprim_for_each_args& args) {
    require_unreserved(args, "args");
    return {required(args.items, "items"), required(args.op, "op"), args.count};
}

} // namespace

CUresult jitprim_transform(const jitprim_plan* plan, const jitprim_transform_args* args, const jitprim_env* env) {
    return Entry<transform_algorithm, read_transform>::enqueue(plan, args, env);
}

CUresult jitprim_transform_compile(jitprim_plan** plan, const jitprim_transform_args* args, const jitprim_env* env) {
    return Entry<transform_algorithm, read_transform>::compile(plan, args, env);
}

CUresult jitprim_for_each(const jitprim_plan* plan, const jitprim_for_each_args* args, const jitprim_env* env) {
    return Entry<for_algorithm, read_for>::enqueue(plan, args, env);
}

CUresult jitprim_for_each_compile(jitprim_plan** plan, const jitprim_for_each_args* args, const jitprim_env* env) {
    return Entry<for_algorithm, read_for>::compile(plan, args, env);
}
