// The two entry points of an algorithm in our own API, once for all of them.
#pragma once

#include "api/environment.hpp"
#include "jit/plan_cache.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

// Linking replaces the plan behind the caller's handle.
struct jitprim_plan {
    std::unique_ptr<const jitprim::Plan> plan;
};

namespace jitprim {

jitprim_plan* new_handle(Image image);

// `read` turns the caller's struct into the algorithm's call.
template <const Algorithm& algorithm, auto read>
struct Entry {
    template <class Args>
    static CUresult compile(jitprim_plan** plan, const Args* args, const jitprim_env* env) {
        return guarded(algorithm.name, [&] {
            require(plan, "plan");
            *plan =
                new_handle(compile_image(algorithm, {request_for(read(require(args, "args")), read_env(env)), {}, {}}));
        });
    }

    template <class Args>
    static CUresult enqueue(const jitprim_plan* handle, const Args* args, const jitprim_env* given_env) {
        return guarded(algorithm.name, [&] {
            const auto call = read(require(args, "args"));
            const jitprim_env& env = read_env(given_env);
            if (handle != nullptr)
                require_agreement(*handle->plan, algorithm, env);
            const ContextScope context(env.stream);
            const auto cached =
                handle != nullptr ? nullptr : cached_plan(algorithm, request_for(call, env), is_capturing(env.stream));
            const Plan& plan = handle != nullptr ? *handle->plan : *cached;
            Scratch scratch(scratch_source(env), env.stream);
            run(plan, call, scratch, env.stream);
        });
    }

private:
    template <class Call>
    static Request request_for(const Call& call, const jitprim_env& env) {
        RequestBuilder builder(Interface::own);
        describe(builder, call);
        return finish_request(std::move(builder), env);
    }
};

} // namespace jitprim
