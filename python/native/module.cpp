// jitprim._core: the C API for the package's own use. jitprim/_core.pyi describes it.
#include "array.hpp"
#include "call.hpp"
#include "device.hpp"
#include "error.hpp"
#include "fingerprint.hpp"

#include <memory>

namespace binding {
namespace {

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
    return Plan(plan);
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
    bind_calls(module);
    bind_fingerprint(module);
    module.def("synchronize", synchronize);
}
