// jitprim._core: the C API for the package's own use. jitprim/_core.pyi describes it.
#include "algorithms.hpp"
#include "array.hpp"
#include "device.hpp"
#include "error.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <optional>

namespace binding {
namespace {

using namespace nb::literals;

struct Plan {
    std::shared_ptr<jitprim_plan> handle;
};

Plan own(jitprim_plan* plan) {
    return {{plan, jitprim_plan_destroy}};
}

nb::bytes serialize(const Plan& plan) {
    void* blob = nullptr;
    std::size_t size = 0;
    require_success(jitprim_plan_serialize(plan.handle.get(), &blob, &size));
    const std::unique_ptr<void, decltype(&jitprim_blob_free)> owner(blob, jitprim_blob_free);
    return nb::bytes(blob, size);
}

Plan deserialize(const nb::bytes& blob) {
    const void* bytes = blob.data();
    const std::size_t size = blob.size();
    jitprim_plan* plan = nullptr;
    // A blob from another release is compiled again.
    const nb::gil_scoped_release released;
    require_success(jitprim_plan_deserialize(&plan, bytes, size));
    return own(plan);
}

void bind_error(nb::module_& module) {
    nb::object type = nb::steal(PyErr_NewException("jitprim.Error", PyExc_RuntimeError, nullptr));
    type.attr("code") = int{CUDA_ERROR_UNKNOWN};
    module.attr("Error") = type;
    nb::register_exception_translator(
        [](const std::exception_ptr& thrown, void* error_type) {
            try {
                std::rethrow_exception(thrown);
            } catch (const Error& error) {
                const nb::handle raised_type(static_cast<PyObject*>(error_type));
                // A compiler's log may cut a character of the source in two.
                const nb::object raised = raised_type(nb::bytes(error.what()).attr("decode")("utf-8", "replace"));
                raised.attr("code") = static_cast<int>(error.code);
                PyErr_SetObject(raised_type.ptr(), raised.ptr());
            }
        },
        type.release().ptr());
}

// It points into itself and into `options`.
struct Environment {
    Environment(const std::vector<std::string>& options, int determinism) {
        flags.reserve(options.size());
        for (const std::string& option : options)
            flags.push_back(option.c_str());
        config = {.extra_compile_flags = flags.data(), .num_extra_compile_flags = flags.size()};
        env = {.determinism = static_cast<jitprim_determinism>(determinism), .build_config = &config};
    }

    std::vector<const char*> flags;
    cccl_build_config config;
    jitprim_env env;
};

void run_on_device(std::string_view algorithm, const nb::dict& members, const std::vector<std::string>& options,
                   int determinism, const std::vector<const Array*>& arrays, std::uintptr_t stream, const Plan* plan) {
    require_compatible(arrays);
    Environment environment(options, determinism);
    environment.env.stream = reinterpret_cast<CUstream>(stream);
    const DeviceScope scope(arrays.at(0)->tensor.device_id());
    run(algorithm, members, plan == nullptr ? nullptr : plan->handle.get(), environment.env);
}

Plan compile_for(std::string_view algorithm, const nb::dict& members, const std::vector<std::string>& options,
                 int determinism, const std::vector<const Array*>& arrays, int target) {
    Environment environment(options, determinism);
    environment.env.target = target;
    std::optional<DeviceScope> scope;
    if (target == 0 && !arrays.empty())
        scope.emplace(arrays.front()->tensor.device_id());
    return own(compile(algorithm, members, environment.env));
}

} // namespace
} // namespace binding

NB_MODULE(_core, module) { // NOLINT(performance-unnecessary-value-param)
    using namespace binding;
    // The package's caches hold descriptors until the interpreter ends.
    nb::set_leak_warnings(false);

    bind_error(module);
    module.attr("VERSION") = jitprim_version();
    bind_descriptors(module);
    bind_array(module);
    nb::class_<Plan>(module, "Plan").def("serialize", serialize).def_prop_ro("source", [](const Plan& plan) {
        return jitprim_plan_source(plan.handle.get());
    });
    module.def("deserialize", deserialize);
    module.def("run", run_on_device, "algorithm"_a, "members"_a, "options"_a, "determinism"_a, "arrays"_a, "stream"_a,
               "plan"_a.none());
    module.def("compile", compile_for);
    module.def("synchronize", synchronize);
}
