// The life cycle of the compatible ABI, once for all its algorithms.
#pragma once

#include "compat/live_plans.hpp"
#include "compat/serialization.hpp"
#include "jit/blob.hpp"
#include "jit/request_builder.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"
#include "runtime/scratch.hpp"

#include <array>

namespace jitprim {

// The arguments with which every `compile` and `build` ends.
struct Toolchain {
    int cc_major;
    int cc_minor;
    std::array<const char*, 4> include_options;
    const cccl_build_config* config;
};

enum class Stage { compiled, loaded };

// Fills a pair of members that names one of the plan's kernels. Only their presence matters to clients.
inline void show_kernel(CUkernel& kernel, char*& name, const Plan& plan, std::size_t index) {
    kernel = plan.library() == nullptr ? nullptr : plan.library()->kernel(index);
    name = const_cast<char*>(plan.image().recipe.kernel_names.at(index).c_str());
}

inline cccl_type_info type_info_of(const Type& type) {
    return {type.size, type.alignment, static_cast<cccl_type_enum>(type.kind)};
}

// The members that all build results have. A binary search keeps them in the result of a transform.
template <class Result>
auto& head_of(Result& result) {
    if constexpr (requires { result.transform; })
        return result.transform;
    else
        return result;
}

// A build result is a view of a plan. `show_members` fills the members that are particular to the algorithm.
template <class Result, const Algorithm& algorithm, void (*show_members)(Result&, const Plan&)>
class LifeCycle {
public:
    // `describe_arguments` adds the algorithm's own arguments to a RequestBuilder.
    template <class Describe>
    static CUresult build(Result* result, Stage stage, const Toolchain& toolchain, Describe describe_arguments) {
        return guarded(algorithm.name, [&] {
            require(result, "build");
            RequestBuilder builder(Interface::compatible);
            describe_arguments(builder);
            builder.add_options(toolchain.include_options, toolchain.config);
            Request request = std::move(builder).finish(read_target(toolchain.cc_major, toolchain.cc_minor));
            adopt(*result, compile_image(algorithm, {std::move(request), {}, {}}), stage);
        });
    }

    static CUresult load(Result* result) {
        return guarded(algorithm.name, [&] {
            const auto plan = plan_of(require(result, "build"));
            plan->load();
            *result = view_of(*plan, id_of(*result));
        });
    }

    static CUresult link(Result* result, const void* const* modules, const std::size_t* sizes, std::size_t count) {
        return guarded(algorithm.name, [&] {
            const auto unlinked = plan_of(require(result, "build"));
            const PlanId unlinked_id = id_of(*result);
            adopt(*result, link_image(unlinked->image(), read_ltoir_modules(modules, sizes, count)), Stage::compiled);
            release_live_plan(unlinked_id);
        });
    }

    static CUresult serialize(const Result* result, void** blob, std::size_t* size) {
        return note_serialization(guarded(algorithm.name, [&] {
            require(result, "build");
            require(blob, "blob");
            require(size, "size") = 0;
            *blob = nullptr;
            const std::string bytes = write_blob(plan_of(*result)->image());
            *blob = copy_for_caller(bytes);
            *size = bytes.size();
        }));
    }

    static CUresult deserialize(Result* result, const void* blob, std::size_t size) {
        return note_serialization(guarded(algorithm.name, [&] {
            require(result, "build");
            adopt(*result, read_blob(algorithm, blob_bytes(blob, size)), Stage::compiled);
        }));
    }

    static CUresult cleanup(Result* result) {
        return guarded(algorithm.name, [&] {
            if (head_of(require(result, "build")).payload != nullptr && !release_live_plan(id_of(*result)))
                throw_invalid("build was already cleaned up, through another copy of it");
            *result = {};
        });
    }

    template <class Call>
    static void enqueue(const Result& result, void* temp, std::size_t* temp_bytes, const Call& call, CUstream stream) {
        const auto plan = plan_of(result);
        if (head_of(result).library == nullptr)
            throw_invalid("build is not loaded");
        require(temp_bytes, "temp_bytes");
        const std::size_t buffer_bytes = temp == nullptr ? 0 : *temp_bytes;
        const ContextScope context(stream);
        Scratch scratch({.buffer = temp, .buffer_bytes = buffer_bytes, .query = temp == nullptr ? temp_bytes : nullptr},
                        stream);
        run(*plan, call, scratch, stream);
    }

    template <class Call>
    static CUresult run_call(const Result& result, void* temp, std::size_t* temp_bytes, const Call& call,
                             CUstream stream) {
        return guarded(algorithm.name, [&] { enqueue(result, temp, temp_bytes, call, stream); });
    }

    // For an algorithm that takes no scratch.
    template <class Call>
    static CUresult run_call(const Result& result, const Call& call, CUstream stream) {
        std::size_t one_byte = 1;
        return run_call(result, &one_byte, &one_byte, call, stream);
    }

private:
    // The result of `for` has no member for a stamp.
    static constexpr bool has_stamp = requires(Result result) { head_of(result).runtime_policy; };

    static PlanId id_of(const Result& result) {
        if constexpr (has_stamp)
            return {head_of(result).payload, head_of(result).runtime_policy};
        else
            return {result.payload, nullptr};
    }

    static std::shared_ptr<const Plan> plan_of(const Result& result) {
        auto plan = find_live_plan(id_of(result));
        if (plan == nullptr || plan->image().algorithm != &algorithm)
            throw_invalid("build is empty, or was cleaned up");
        return plan;
    }

    static Result view_of(const Plan& plan, const PlanId& id) {
        const Image& image = plan.image();
        Result result{};
        auto& view = head_of(result);
        view.cc = static_cast<int>(plan.request().target);
        view.payload = const_cast<char*>(image.payload.data());
        view.payload_size = image.payload.size();
        view.payload_kind = image.is_cubin() ? CCCL_PAYLOAD_CUBIN : CCCL_PAYLOAD_LTOIR;
        view.library = plan.library() == nullptr ? nullptr : plan.library()->handle();
        if constexpr (has_stamp) {
            view.runtime_policy = id.stamp;
            view.runtime_policy_size = 1;
        }
        show_members(result, plan);
        return result;
    }

    // Touches `result` last, so that a failure leaves it as it was.
    static void adopt(Result& result, Image image, Stage stage) {
        const auto plan = std::make_shared<const Plan>(std::move(image));
        if (stage == Stage::loaded)
            plan->load();
        result = view_of(*plan, keep_alive(plan, has_stamp));
    }
};

} // namespace jitprim
