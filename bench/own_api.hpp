// Calls of jitprim's own API, which the peer does not have.
#pragma once

#include "measure.hpp"
#include "workload.hpp"

#include <jitprim/jitprim.h>

namespace bench {

inline Contenders with_own_api(Contenders contenders) {
    std::erase_if(contenders,
                  [](const Contender& contender) { return FUNCTION_OF(contender, jitprim_reduce) == nullptr; });
    return contenders;
}

inline jitprim_segments segments_of(const Shape& shape) {
    return {.begins = shape.offsets.begin(), .count = shape.segments()};
}

// `run` is an algorithm's function, such as jitprim_reduce.
template <class Args>
Call call_of(CUresult (*run)(const jitprim_plan*, const Args*, const jitprim_env*), const Args& args,
             const jitprim_plan* plan = nullptr, const jitprim_tuning& tuning = {}) {
    return [=](void* temp, size_t* bytes) {
        jitprim_env env = temp == nullptr ? jitprim_env{.scratch_query = bytes}
                                          : jitprim_env{.scratch = temp, .scratch_bytes = *bytes};
        env.tuning = tuning;
        return run(plan, &args, &env);
    };
}

} // namespace bench
