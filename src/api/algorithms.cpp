// The two entry points of each algorithm in our own API, and the tables of <jitprim/reflection.h>.
#include "algorithms/list.hpp"
#include "api/environment.hpp"
#include "api/plan.hpp"
#include "jit/plan_cache.hpp"
#include "jit/run.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

using namespace jitprim;

namespace {

template <const Algorithm& algorithm>
CUresult compile(jitprim_plan** plan, const void* args, const jitprim_env* env) {
    return guarded(algorithm.name, [&] {
        require(plan, "plan");
        const Call call(algorithm, args);
        *plan = new_handle(compile_image(algorithm, {request_for(call, read_env(env)), {}, {}}));
    });
}

void run_call(const jitprim_plan* handle, const Call& call, const jitprim_env& env) {
    const Algorithm& algorithm = call.algorithm();
    if (handle != nullptr)
        require_agreement(*handle->plan, algorithm, env);
    const ContextScope context(env.stream);
    if (env.scratch_query == nullptr)
        report_range_faults();
    const auto cached =
        handle != nullptr ? nullptr : cached_plan(algorithm, request_for(call, env), is_capturing(env.stream));
    Run run(handle != nullptr ? *handle->plan : *cached, call, scratch_source(env), env.stream);
    algorithm.enqueue(run);
}

template <const Algorithm& algorithm>
CUresult run(const jitprim_plan* plan, const void* args, const jitprim_env* env) {
    return guarded(algorithm.name, [&] {
        const Call call(algorithm, args);
        run_call(plan, call, read_env(env));
    });
}

// In the order of all_algorithms.
constexpr std::array reflections{
#define JITPRIM_REFLECT(name, tag)                                                                                     \
    jitprim_algorithm{#name, sizeof(jitprim_##name##_args), run<name##_algorithm>, compile<name##_algorithm>},
    JITPRIM_ALGORITHMS(JITPRIM_REFLECT)
#undef JITPRIM_REFLECT
};

bool lacks_transform(const jitprim_transform_reduce_args* args) {
    return args != nullptr && !is_given(args->transform);
}

CUresult refuse_missing_transform() {
    return guarded("transform_reduce", [] { throw_invalid("transform is not set"); });
}

} // namespace

#define JITPRIM_DEFINE_ENTRY_POINTS(name, tag)                                                                         \
    CUresult jitprim_##name(const jitprim_plan* plan, const jitprim_##name##_args* args, const jitprim_env* env) {     \
        return run<name##_algorithm>(plan, args, env);                                                                 \
    }                                                                                                                  \
    CUresult jitprim_##name##_compile(jitprim_plan** plan, const jitprim_##name##_args* args,                          \
                                      const jitprim_env* env) {                                                        \
        return compile<name##_algorithm>(plan, args, env);                                                             \
    }
JITPRIM_ALGORITHMS(JITPRIM_DEFINE_ENTRY_POINTS)
#undef JITPRIM_DEFINE_ENTRY_POINTS

CUresult jitprim_transform_reduce(const jitprim_plan* plan, const jitprim_transform_reduce_args* args,
                                  const jitprim_env* env) {
    return lacks_transform(args) ? refuse_missing_transform() : jitprim_reduce(plan, args, env);
}

CUresult jitprim_transform_reduce_compile(jitprim_plan** plan, const jitprim_transform_reduce_args* args,
                                          const jitprim_env* env) {
    return lacks_transform(args) ? refuse_missing_transform() : jitprim_reduce_compile(plan, args, env);
}

const jitprim_algorithm* jitprim_algorithm_at(size_t index) {
    return index < reflections.size() ? &reflections[index] : nullptr;
}

const jitprim_member* jitprim_member_at(const jitprim_algorithm* algorithm, size_t index) {
    for (std::size_t number = 0; number < reflections.size(); ++number) {
        if (algorithm != &reflections[number])
            continue;
        for (const Member& member : all_algorithms[number]->members) {
            if (member.reserved_words == 0 && index-- == 0)
                return &member.info;
        }
    }
    return nullptr;
}
