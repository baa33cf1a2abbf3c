// The life cycle of the compatible ABI, written once for all its algorithms. Each entry point fills in the struct of
// our own API, and the request carries the conventions in which the two APIs differ.
#pragma once

#include "algorithms/list.hpp"
#include "compat/live_plans.hpp"
#include "compat/serialization.hpp"
#include "jit/blob.hpp"
#include "jit/request_builder.hpp"
#include "jit/run.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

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

Request compatible_request(const Call& call, const Toolchain& toolchain, std::optional<u32> determinism);

// A client may pass a stateless operator to a run as all zeros. Our own structs take that to mean "left out", so give
// it an empty name.
inline cccl_op_t given_op(cccl_op_t op) {
    op.name = op.name == nullptr ? "" : op.name;
    return op;
}

// These members are optional in our own structs, but the compatible ABI requires them.
inline const cccl_value_t& required(const cccl_value_t& value, std::string_view name) {
    if (!is_given(value))
        throw_invalid("{}: the type's size is 0", name);
    return value;
}

inline const jitprim_segments& required(const jitprim_segments& segments) {
    if (!is_given(segments.begins) || !is_given(segments.ends))
        throw_invalid("begins or ends is not set");
    return segments;
}

inline bool lacks_code(const cccl_op_t& op) {
    return op.name != nullptr && *op.name != '\0' && op.code_size == 0;
}

// Fills the handle and the name of one kernel in a build result. Clients only check that the two are set.
inline void show_kernel(CUkernel& kernel, char*& name, const Plan& plan, std::size_t index) {
    kernel = plan.library() == nullptr ? nullptr : plan.library()->kernel(index);
    name = const_cast<char*>(plan.image().recipe.kernel_names.at(index).c_str());
}

inline cccl_type_info type_info_of(const Type& type) {
    return {type.size, type.alignment, static_cast<cccl_type_enum>(type.kind)};
}

// Returns the struct with the members that all build results share. For a binary search, that is its `transform`.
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
    // `make_args` gives the algorithm's struct, and may throw.
    template <class MakeArgs>
    static CUresult build(Result* result, Stage stage, const Toolchain& toolchain, MakeArgs make_args,
                          std::optional<u32> determinism = {}) {
        return guarded(algorithm.name, [&] {
            require(result, "build");
            const auto args = make_args();
            Request request = compatible_request(Call(algorithm, &args), toolchain, determinism);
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

    // `make_args` gives the algorithm's struct from the plan's request, and may throw.
    template <class MakeArgs>
    static CUresult run(const Result& result, void* temp, std::size_t* temp_bytes, CUstream stream,
                        MakeArgs make_args) {
        return guarded(algorithm.name, [&] {
            const auto plan = plan_of(result);
            const auto& args = make_args(plan->request());
            if (head_of(result).library == nullptr)
                throw_invalid("build is not loaded");
            require(temp_bytes, "temp_bytes");
            const ScratchSource scratch{.buffer = temp,
                                        .buffer_bytes = temp == nullptr ? 0 : *temp_bytes,
                                        .query = temp == nullptr ? temp_bytes : nullptr};
            const Call call(algorithm, &args);
            const ContextScope context(stream);
            Run run(*plan, call, scratch, stream);
            algorithm.enqueue(run);
        });
    }

    // For an algorithm that takes no scratch.
    template <class MakeArgs>
    static CUresult run(const Result& result, CUstream stream, MakeArgs make_args) {
        std::size_t one_byte = 1;
        return run(result, &one_byte, &one_byte, stream, make_args);
    }

private:
    // The build result of `for` has no member that could hold the stamp of a PlanId.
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
