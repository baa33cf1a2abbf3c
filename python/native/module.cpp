// jitprim._core: the C API for the package's own use. jitprim/_core.pyi describes it.
#include "device.hpp"
#include "error.hpp"
#include "program.hpp"
#include "xla.hpp"

namespace binding {
namespace {

void bind_error(nb::module_& module) {
    nb::object type = nb::steal(PyErr_NewException("jitprim.Error", PyExc_RuntimeError, nullptr));
    type.attr("code") = int{CUDA_ERROR_UNKNOWN};
    module.attr("Error") = type;
    nb::register_exception_translator(
        [](const std::exception_ptr& thrown, void* error_type) {
            try {
                std::rethrow_exception(thrown);
            } catch (const Error& error) {
                const bool is_out_of_range = error.code == JITPRIM_ERROR_OUT_OF_RANGE;
                const nb::handle raised_type(is_out_of_range ? PyExc_IndexError : static_cast<PyObject*>(error_type));
                // The compiler's log may cut a UTF-8 character in two, so decode it leniently.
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
    module.attr("EMPTY_SEGMENT_MARK") = empty_segment_mark;
    bind_devices(module);
    bind_arrays(module);
    bind_sizes(module);
    bind_arguments(module);
    bind_descriptors(module);
    bind_launches(module);
    bind_programs(module);
    bind_xla(module);
}
