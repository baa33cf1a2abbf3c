#include "descriptors.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace binding {

namespace nb = nanobind;

cccl_value_t Value::fill(const Bindings& bindings) const {
    return jitprim_value_of(bindings.values.empty() ? nullptr : bindings.values.at(place).data(), type);
}

cccl_op_t Operator::fill(const Bindings& bindings) const {
    if (kind != CCCL_STATELESS)
        return jitprim_builtin(kind);
    cccl_op_t function = jitprim_ltoir(name.c_str(), code.data(), code.size());
    function.code_type = is_source ? CCCL_OP_CPP_SOURCE : CCCL_OP_LTOIR;
    return state ? jitprim_with_state(function, state->fill(bindings).state, state->type) : function;
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): value() throws.
cccl_iterator_t Iterator::fill(const Bindings& bindings, Arena& arena) const {
    auto* const filled = arena.make<cccl_iterator_t>(parts.size());
    for (std::size_t part = 0; part < parts.size(); ++part)
        filled[part] = parts[part].fill(bindings, arena);
    const auto size = [&](std::size_t index) { return bindings.sizes.at(places.at(index)); };

    switch (kind) {
    case IteratorKind::array:
        return jitprim_array_of(bindings.addresses.empty() ? nullptr : bindings.addresses.at(places.at(0)), type);
    case IteratorKind::bounded:
        return jitprim_bounded(filled, size(0));
    case IteratorKind::first:
        return jitprim_first_rows(filled, filled[1].state, filled[1].value_type.type, size(0));
    case IteratorKind::strided:
        return jitprim_strided(filled, places.size() == 2 ? size(1) : 0, size(0));
    case IteratorKind::view: {
        const std::size_t count = places.size() / 2;
        auto* const axes = arena.make<jitprim_axis>(count);
        for (std::size_t axis = 0; axis < count; ++axis)
            axes[axis] = {static_cast<uint64_t>(size(2 * axis)), size(2 * axis + 1)};
        return jitprim_view(filled, axes, count);
    }
    case IteratorKind::rows:
        return jitprim_rows(filled, size(0), size(1), size(2));
    case IteratorKind::flattened:
        return jitprim_flattened(filled);
    case IteratorKind::gather:
        return jitprim_gather(filled, filled + 1);
    case IteratorKind::zip:
        return jitprim_zip(filled, parts.size());
    case IteratorKind::counting:
        return jitprim_counting(size(0), size(1), type.type);
    case IteratorKind::constant:
        return jitprim_constant(value.value().fill(bindings));
    case IteratorKind::map_input:
        return jitprim_transform_input(filled, op.value().fill(bindings), type);
    case IteratorKind::map_output:
        return jitprim_transform_output(filled, op.value().fill(bindings), type);
    default:
        return jitprim_discard(type);
    }
}
// NOLINTEND(bugprone-unchecked-optional-access)

namespace {

// Python knows the C API's enumerators by name alone.
nb::dict enumerators() {
    nb::dict numbers;
#define NAMED(enumerator)                                                                                              \
    std::pair<const char*, int> {                                                                                      \
#enumerator, enumerator                                                                                        \
    }
    // clang-format off
    for (const auto& [name, number] : {
        NAMED(CCCL_INT8), NAMED(CCCL_INT16), NAMED(CCCL_INT32), NAMED(CCCL_INT64), NAMED(CCCL_UINT8),
        NAMED(CCCL_UINT16), NAMED(CCCL_UINT32), NAMED(CCCL_UINT64), NAMED(CCCL_FLOAT16), NAMED(CCCL_FLOAT32),
        NAMED(CCCL_FLOAT64), NAMED(CCCL_STORAGE), NAMED(CCCL_BOOLEAN), NAMED(CCCL_BFLOAT16),

        NAMED(CCCL_STATELESS), NAMED(CCCL_PLUS), NAMED(CCCL_MINUS), NAMED(CCCL_MULTIPLIES), NAMED(CCCL_DIVIDES),
        NAMED(CCCL_MODULUS), NAMED(CCCL_EQUAL_TO), NAMED(CCCL_NOT_EQUAL_TO), NAMED(CCCL_GREATER), NAMED(CCCL_LESS),
        NAMED(CCCL_GREATER_EQUAL), NAMED(CCCL_LESS_EQUAL), NAMED(CCCL_LOGICAL_AND), NAMED(CCCL_LOGICAL_OR),
        NAMED(CCCL_LOGICAL_NOT), NAMED(CCCL_BIT_AND), NAMED(CCCL_BIT_OR), NAMED(CCCL_BIT_XOR), NAMED(CCCL_BIT_NOT),
        NAMED(CCCL_IDENTITY), NAMED(CCCL_NEGATE), NAMED(CCCL_MINIMUM), NAMED(CCCL_MAXIMUM),
        NAMED(JITPRIM_MINIMUM_OR_NAN), NAMED(JITPRIM_MAXIMUM_OR_NAN), NAMED(JITPRIM_MEAN), NAMED(JITPRIM_LOGSUMEXP),

        NAMED(JITPRIM_RUN_TO_RUN), NAMED(JITPRIM_NOT_GUARANTEED), NAMED(JITPRIM_GPU_TO_GPU),
        NAMED(CUDA_ERROR_INVALID_VALUE)})
        numbers[name] = number;
        // clang-format on
#undef NAMED
    return numbers;
}

} // namespace

void bind_descriptors(nb::module_& module) {
    using namespace nb::literals;
    module.attr("ENUMERATORS") = enumerators();

    nb::class_<cccl_type_info>(module, "Type")
        .def("__init__", [](cccl_type_info* type, std::size_t size, std::size_t alignment, int kind) {
            new (type) cccl_type_info{size, alignment, static_cast<cccl_type_enum>(kind)};
        });
    nb::class_<Value>(module, "Value").def(nb::init<cccl_type_info, std::size_t>());
    nb::class_<Operator>(module, "Operator")
        .def(
            "__init__",
            [](Operator* op, int kind, std::string name, const nb::bytes& code, bool is_source,
               std::optional<Value> state) {
                new (op) Operator{static_cast<cccl_op_kind_t>(kind), std::move(name),
                                  std::string(code.c_str(), code.size()), is_source, state};
            },
            "kind"_a, "name"_a, "code"_a, "is_source"_a, "state"_a.none());

    nb::enum_<IteratorKind>(module, "IteratorKind")
        .value("array", IteratorKind::array)
        .value("bounded", IteratorKind::bounded)
        .value("first", IteratorKind::first)
        .value("strided", IteratorKind::strided)
        .value("view", IteratorKind::view)
        .value("rows", IteratorKind::rows)
        .value("flattened", IteratorKind::flattened)
        .value("gather", IteratorKind::gather)
        .value("zip", IteratorKind::zip)
        .value("counting", IteratorKind::counting)
        .value("constant", IteratorKind::constant)
        .value("map_input", IteratorKind::map_input)
        .value("map_output", IteratorKind::map_output)
        .value("discard", IteratorKind::discard);
    nb::class_<Iterator>(module, "Iterator")
        .def(nb::init<IteratorKind, cccl_type_info, std::vector<Iterator>, std::vector<std::size_t>,
                      std::optional<Value>, std::optional<Operator>>(),
             "kind"_a, "type"_a, "parts"_a, "places"_a, "value"_a.none(), "op"_a.none());
}

} // namespace binding
