#include "descriptors.hpp"

#include <nanobind/stl/vector.h>

#include <vector>

namespace binding {
namespace {

using KeepsFirst = nb::keep_alive<0, 1>;
using KeepsSecond = nb::keep_alive<0, 2>;

// The C API wants the parts of a zip side by side.
struct Zip : Iterator {
    std::vector<cccl_iterator_t> parts;

    explicit Zip(const std::vector<Iterator>& iterators) {
        parts.reserve(iterators.size());
        for (const Iterator& iterator : iterators)
            parts.push_back(iterator.descriptor);
        descriptor = jitprim_zip(parts.data(), parts.size());
    }
};

void bind_types(nb::module_& module) {
    nb::class_<cccl_type_info>(module, "Type").def_ro("size", &cccl_type_info::size);
    module.def("primitive", [](int kind) { return jitprim_type(static_cast<cccl_type_enum>(kind)); });
    module.def("struct", jitprim_struct);

    nb::class_<cccl_value_t> value(module, "Value");
    module.def(
        "value", [](const nb::bytes& bytes, cccl_type_info type) { return jitprim_value_of(bytes.data(), type); },
        KeepsFirst());
}

void bind_operators(nb::module_& module) {
    nb::class_<cccl_op_t> op(module, "Operator");
    module.def("builtin", [](int kind) { return jitprim_builtin(static_cast<cccl_op_kind_t>(kind)); });
    module.def(
        "function",
        [](const nb::bytes& name, const nb::bytes& code, bool is_source) {
            cccl_op_t function = jitprim_ltoir(name.c_str(), code.data(), code.size());
            function.code_type = is_source ? CCCL_OP_CPP_SOURCE : CCCL_OP_LTOIR;
            return function;
        },
        KeepsFirst(), KeepsSecond());
    module.def(
        "with_state",
        [](const cccl_op_t& function, const cccl_value_t& state) {
            return jitprim_with_state(function, state.state, state.type);
        },
        KeepsFirst(), KeepsSecond());
}

void bind_iterators(nb::module_& module) {
    nb::class_<Iterator>(module, "Iterator").def_prop_ro("is_array", [](const Iterator& iterator) {
        return iterator.descriptor.type == CCCL_POINTER;
    });
    nb::class_<Zip, Iterator>(module, "Zip").def(nb::init<const std::vector<Iterator>&>(), nb::keep_alive<1, 2>());
    module.def("null_array", [](cccl_type_info type) { return Iterator{jitprim_array_of(nullptr, type)}; });
    module.def("counting", [](int64_t first, int64_t step, cccl_type_info type) {
        return Iterator{jitprim_counting(first, step, type.type)};
    });
    module.def(
        "constant", [](const cccl_value_t& value) { return Iterator{jitprim_constant(value)}; }, KeepsFirst());
    module.def("discard", [](cccl_type_info type) { return Iterator{jitprim_discard(type)}; });
    module.def(
        "gather",
        [](const Iterator& base, const Iterator& indices) {
            return Iterator{jitprim_gather(&base.descriptor, &indices.descriptor)};
        },
        KeepsFirst(), KeepsSecond());
    module.def(
        "map",
        [](const Iterator& base, const cccl_op_t& op, cccl_type_info type, bool is_output) {
            const auto helper = is_output ? jitprim_transform_output : jitprim_transform_input;
            return Iterator{helper(&base.descriptor, op, type)};
        },
        KeepsFirst(), KeepsSecond());
}

} // namespace

void bind_descriptors(nb::module_& module) {
    bind_types(module);
    bind_operators(module);
    bind_iterators(module);
}

} // namespace binding
