#include "launch.hpp"

#include "device.hpp"
#include "error.hpp"

#include <fmt/format.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <future>
#include <utility>

namespace binding {

namespace nb = nanobind;

namespace {

// `entry_at` gives the entries of one of the library's tables, and null after the last.
const auto* find_named(std::string_view name, const auto& entry_at) {
    for (std::size_t index = 0; const auto* entry = entry_at(index); ++index) {
        if (entry->name == name)
            return entry;
    }
    throw nb::key_error(fmt::format("the library has no {}", name).c_str());
}

Launch::Content content_for(const jitprim_member& member, nb::handle given) {
    switch (member.kind) {
    case JITPRIM_MEMBER_INPUT:
    case JITPRIM_MEMBER_OUTPUT:
        return nb::cast<Iterator>(given);
    case JITPRIM_MEMBER_OPERATOR:
        return nb::cast<Operator>(given);
    case JITPRIM_MEMBER_VALUE:
        return nb::cast<Value>(given);
    case JITPRIM_MEMBER_TYPE:
        return nb::cast<cccl_type_info>(given);
    case JITPRIM_MEMBER_SWITCH:
        return nb::cast<bool>(given);
    case JITPRIM_MEMBER_ADDRESS:
        throw nb::type_error(fmt::format("{} cannot be given from Python", member.name).c_str());
    default:
        return nb::cast<std::size_t>(given);
    }
}

template <class T>
void store(std::byte* place, const T& content) {
    std::memcpy(place, &content, sizeof content);
}

template <class Integer>
void store_number(std::byte* place, const jitprim_member& member, int64_t number) {
    if (!std::in_range<Integer>(number))
        throw Error(CUDA_ERROR_INVALID_VALUE, fmt::format("{} cannot be {}", member.name, number));
    store(place, static_cast<Integer>(number));
}

nb::bytes serialize(const Plan& plan) {
    void* blob = nullptr;
    std::size_t size = 0;
    require_success(jitprim_plan_serialize(plan.handle, &blob, &size));
    const std::unique_ptr<void, decltype(&jitprim_blob_free)> owner(blob, jitprim_blob_free);
    return nb::bytes(blob, size);
}

std::shared_ptr<Plan> deserialize(const nb::bytes& blob) {
    const std::string_view bytes(blob.c_str(), blob.size());
    jitprim_plan* plan = nullptr;
    // Deserializing compiles again if the blob is from another release, so let other threads run.
    const nb::gil_scoped_release released;
    require_success(jitprim_plan_deserialize(&plan, bytes.data(), bytes.size()));
    return std::make_shared<Plan>(plan);
}

// This thread compiles the first launch, and each other launch gets a thread. An error is that of the first to fail in
// their order.
std::vector<std::shared_ptr<Plan>> compile_side_by_side(const std::vector<const Launch*>& launches, const Sizes& sizes,
                                                        const std::vector<std::string>& options, int target) {
    std::vector<std::future<std::shared_ptr<Plan>>> compiling;
    for (const Launch* launch : launches) {
        const auto policy = compiling.empty() ? std::launch::deferred : std::launch::async | std::launch::deferred;
        compiling.push_back(std::async(policy, [&, launch] { return launch->compile(sizes, options, target); }));
    }
    std::vector<std::shared_ptr<Plan>> plans;
    plans.reserve(compiling.size());
    for (auto& plan : compiling)
        plans.push_back(plan.get());
    return plans;
}

} // namespace

Launch::Launch(std::string_view algorithm, const nb::dict& members, int determinism)
    : algorithm_(find_named(algorithm, jitprim_algorithm_at)),
      determinism_(static_cast<jitprim_determinism>(determinism)) {
    const auto member_at = [&](std::size_t index) { return jitprim_member_at(algorithm_, index); };
    for (const auto [name, given] : members) {
        const jitprim_member* member = find_named(nb::cast<std::string_view>(name), member_at);
        members_.emplace_back(member, content_for(*member, given));
    }
}

const void* Launch::fill(const Bindings& bindings, Arena& arena) const {
    auto* const arguments = arena.make<std::max_align_t>(algorithm_->args_size / sizeof(std::max_align_t) + 1);
    std::memset(arguments, 0, algorithm_->args_size);
    for (const auto& [member, content] : members_) {
        std::byte* const place = reinterpret_cast<std::byte*>(arguments) + member->offset;
        if (const auto* iterator = std::get_if<Iterator>(&content))
            store(place, iterator->fill(bindings, arena));
        else if (const auto* op = std::get_if<Operator>(&content))
            store(place, op->fill(bindings));
        else if (const auto* value = std::get_if<Value>(&content))
            store(place, value->fill(bindings));
        else if (const auto* type = std::get_if<cccl_type_info>(&content))
            store(place, *type);
        else if (const auto* is_set = std::get_if<bool>(&content))
            store(place, *is_set);
        else if (const int64_t number = bindings.sizes.at(std::get<std::size_t>(content));
                 member->kind == JITPRIM_MEMBER_UINT64)
            store_number<uint64_t>(place, *member, number);
        else if (member->kind == JITPRIM_MEMBER_UINT32)
            store_number<uint32_t>(place, *member, number);
        else
            store_number<int>(place, *member, number);
    }
    return arguments;
}

std::shared_ptr<Plan> Launch::compile(const Sizes& sizes, const std::vector<std::string>& options, int target) const {
    std::vector<const char*> flags;
    flags.reserve(options.size());
    for (const std::string& option : options)
        flags.push_back(option.c_str());
    const cccl_build_config config{.extra_compile_flags = flags.data(), .num_extra_compile_flags = flags.size()};
    const jitprim_env env{.determinism = determinism_, .target = target, .build_config = &config};

    Arena arena;
    jitprim_plan* made = nullptr;
    require_success(algorithm_->compile(&made, fill({.sizes = sizes}, arena), &env));
    return std::make_shared<Plan>(made);
}

void Launch::run(const Bindings& bindings, jitprim_env env) const {
    if (is_capturing(env.stream))
        plan->is_captured = true;
    Arena arena;
    env.determinism = determinism_;
    require_success(algorithm_->run(plan->handle, fill(bindings, arena), &env));
}

void bind_launches(nb::module_& module) {
    nb::class_<Plan>(module, "Plan").def("serialize", serialize).def_prop_ro("source", [](const Plan& plan) {
        return jitprim_plan_source(plan.handle);
    });
    module.def("deserialize", deserialize);
    nb::class_<Launch>(module, "Launch")
        .def(nb::init<std::string_view, const nb::dict&, int>())
        .def_rw("plan", &Launch::plan);
    module.def("compile", compile_side_by_side, nb::call_guard<nb::gil_scoped_release>());
}

} // namespace binding
