#include "api/environment.hpp"

#include "algorithms/tuning.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <array>

namespace jitprim {
namespace {

// Converts to the compatible ABI's enum, in which a higher number is a stronger promise.
u32 determinism_of(const jitprim_env& env) {
    constexpr std::array<u32, 3> levels{CCCL_RUN_TO_RUN, CCCL_NOT_GUARANTEED, CCCL_GPU_TO_GPU};
    const u32 level = number_in(env.determinism);
    if (level >= levels.size())
        throw_invalid("env.determinism {} is not a jitprim_determinism", level);
    return levels[level];
}

std::array<std::pair<Mode, u32>, 3> overrides_of(const jitprim_tuning& tuning) {
    return {{{overrides::threads, tuning.threads_per_block},
             {overrides::items, tuning.items_per_thread},
             {overrides::blocks, tuning.blocks_per_multiprocessor}}};
}

u32 target_of(const jitprim_env& env) {
    if (env.target != 0 && (env.target < int{limits::oldest_target} || env.target > 999))
        throw_invalid("env.target {} is no compute capability from 7.5 on; 9.0 is written 90", env.target);
    if (env.target != 0)
        return static_cast<u32>(env.target);
    try {
        return compute_capability(current_device());
    } catch (const Error& error) {
        throw Error(error.code(), fmt::format("env.target must be set where there is no GPU ({})", error.what()));
    }
}

} // namespace

const jitprim_env& read_env(const jitprim_env* env) {
    static constexpr jitprim_env defaults{};
    if (env == nullptr)
        return defaults;
    require_unreserved(std::as_bytes(std::span(env->reserved)), "env.reserved");
    require_unreserved(std::as_bytes(std::span(env->allocator.reserved)), "env.allocator.reserved");
    require_unreserved(std::as_bytes(std::span(env->tuning.reserved)), "env.tuning.reserved");
    if ((env->allocator.allocate == nullptr) != (env->allocator.deallocate == nullptr))
        throw_invalid("env.allocator needs both allocate and deallocate");
    if (env->scratch != nullptr && env->allocator.allocate != nullptr)
        throw_invalid("env.scratch and env.allocator are both given");
    return *env;
}

Request request_for(const Call& call, const jitprim_env& env) {
    RequestBuilder builder(call, {});
    if (const u32 determinism = determinism_of(env); determinism != CCCL_RUN_TO_RUN)
        builder.set(determinism_mode, determinism);
    for (const auto& [mode, value] : overrides_of(env.tuning)) {
        if (value != 0)
            builder.set(mode, value);
    }
    builder.add_config(env.build_config, "env.build_config");
    return std::move(builder).finish(target_of(env));
}

void require_agreement(const Plan& plan, const Algorithm& algorithm, const jitprim_env& env) {
    if (plan.image().algorithm != &algorithm)
        throw_invalid("plan was compiled for {}", plan.image().algorithm->name);
    if (determinism_of(env) > plan.request().determinism())
        throw_invalid("env.determinism asks for more than plan was compiled with");
    for (const auto& [mode, value] : overrides_of(env.tuning)) {
        if (value != 0 && value != plan.request().value_or(mode, 0))
            throw_invalid("env.tuning.{} is {}, and plan was not compiled with that override", mode.name, value);
    }
}

ScratchSource scratch_source(const jitprim_env& env) {
    if (env.scratch == nullptr && env.scratch_bytes != 0 && env.scratch_query == nullptr)
        throw_invalid("env.scratch is null, but env.scratch_bytes is {}", env.scratch_bytes);
    return {env.scratch, env.scratch_bytes, env.allocator, env.scratch_query};
}

} // namespace jitprim
