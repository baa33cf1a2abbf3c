#include "algorithms/search.hpp"
#include "api/entry.hpp"
#include "api/members.hpp"

#include <jitprim/search.h>

using namespace jitprim;

namespace {

SearchCall read_binary_search(const jitprim_binary_search_args& args) {
    require_unreserved(args, "args");
    return {required(args.sorted, "sorted"),
            required(args.values, "values"),
            required(args.out, "out"),
            or_builtin<CCCL_LESS>(args.op),
            args.upper,
            args.count,
            args.value_count};
}

} // namespace

CUresult jitprim_binary_search(const jitprim_plan* plan, const jitprim_binary_search_args* args,
                               const jitprim_env* env) {
    return Entry<binary_search_algorithm, read_binary_search>::enqueue(plan, args, env);
}

CUresult jitprim_binary_search_compile(jitprim_plan** plan, const jitprim_binary_search_args* args,
                                       const jitprim_env* env) {
    return Entry<binary_search_algorithm, read_binary_search>::compile(plan, args, env);
}
