#include "jit/helper_descriptor.hpp"

#include <jitprim/helpers.h>

using namespace jitprim;

namespace {

// A null base is reported by the call that gets the descriptor.
cccl_type_info type_of(const cccl_iterator_t* base) {
    return base == nullptr ? cccl_type_info{} : base->value_type;
}

cccl_iterator_t transformed(IteratorKind kind, const cccl_iterator_t* base, const cccl_op_t& op,
                            const cccl_type_info& type) {
    return descriptor_of({.kind = kind, .base = base},
                         type.size == 0 && number_in(type.type) == 0 ? type_of(base) : type, op);
}

// A null name becomes "". Otherwise the operator would count as left out, and the mistake would go unreported.
cccl_op_t function(const char* name, const void* code, size_t size, cccl_op_code_type code_type) {
    return {.type = CCCL_STATELESS,
            .name = name == nullptr ? "" : name,
            .code = static_cast<const char*>(code),
            .code_size = size,
            .code_type = code_type};
}

} // namespace

cccl_type_info jitprim_type(cccl_type_enum primitive) {
    const PrimitiveType* known = find_primitive(number_in(primitive));
    cccl_type_info type{};
    std::memcpy(&type.type, &primitive, sizeof primitive);
    type.size = type.alignment = known == nullptr ? 0 : known->size;
    return type;
}

cccl_type_info jitprim_struct(size_t size, size_t alignment) {
    return {size, alignment, CCCL_STORAGE};
}

cccl_value_t jitprim_value(const void* value, cccl_type_enum primitive) {
    return jitprim_value_of(value, jitprim_type(primitive));
}

cccl_value_t jitprim_value_of(const void* value, cccl_type_info type) {
    return {type, const_cast<void*>(value)};
}

cccl_op_t jitprim_builtin(cccl_op_kind_t kind) {
    return {.type = kind, .name = ""};
}

cccl_op_t jitprim_source(const char* name, const char* source) {
    return function(name, source, source == nullptr ? 0 : std::strlen(source), CCCL_OP_CPP_SOURCE);
}

cccl_op_t jitprim_ltoir(const char* name, const void* ltoir, size_t size) {
    return function(name, ltoir, size, CCCL_OP_LTOIR);
}

cccl_op_t jitprim_with_state(cccl_op_t op, const void* state, cccl_type_info type) {
    op.type = CCCL_STATEFUL;
    op.size = type.size;
    op.alignment = type.alignment;
    op.state = const_cast<void*>(state);
    return op;
}

cccl_iterator_t jitprim_array(const void* data, cccl_type_enum primitive) {
    return jitprim_array_of(data, jitprim_type(primitive));
}

cccl_iterator_t jitprim_array_of(const void* data, cccl_type_info type) {
    return {.size = type.size,
            .alignment = type.alignment,
            .type = CCCL_POINTER,
            .value_type = type,
            .state = const_cast<void*>(data)};
}

cccl_iterator_t jitprim_bounded(const cccl_iterator_t* base, uint64_t length) {
    return descriptor_of({.kind = bounded_helper, .base = base, .count = length}, type_of(base));
}

cccl_iterator_t jitprim_first(const cccl_iterator_t* base, const void* count, cccl_type_enum integer) {
    return jitprim_first_rows(base, count, integer, 1);
}

cccl_iterator_t jitprim_first_rows(const cccl_iterator_t* base, const void* count, cccl_type_enum integer,
                                   uint64_t row_items) {
    return descriptor_of(
        {.kind = first_helper, .base = base, .second = count, .first = number_in(integer), .step = row_items},
        type_of(base));
}

cccl_iterator_t jitprim_view(const cccl_iterator_t* base, const jitprim_axis* axes, size_t count) {
    return descriptor_of({.kind = IteratorKind::view, .base = base, .second = axes, .count = count}, type_of(base));
}

cccl_iterator_t jitprim_strided(const cccl_iterator_t* base, int64_t first, int64_t stride) {
    return descriptor_of({.kind = IteratorKind::strided,
                          .base = base,
                          .first = static_cast<u64>(first),
                          .step = static_cast<u64>(stride)},
                         type_of(base));
}

cccl_iterator_t jitprim_gather(const cccl_iterator_t* base, const cccl_iterator_t* indices) {
    return descriptor_of({.kind = IteratorKind::gather, .base = base, .second = indices}, type_of(base));
}

cccl_iterator_t jitprim_zip(const cccl_iterator_t* parts, size_t count) {
    StructLayout layout;
    for (size_t index = 0; parts != nullptr && count <= limits::iterator_parts && index < count; ++index)
        layout.add(read_type(parts[index].value_type));
    return descriptor_of({.kind = IteratorKind::zip, .base = parts, .count = count},
                         jitprim_struct(layout.type().size, layout.type().alignment));
}

cccl_iterator_t jitprim_rows(const cccl_iterator_t* base, uint64_t count, uint64_t width, int64_t pitch) {
    return descriptor_of(
        {.kind = IteratorKind::rows, .base = base, .count = count, .first = width, .step = static_cast<u64>(pitch)},
        type_of(base));
}

uint32_t jitprim_rows_class(uint64_t width_bytes, int64_t pitch_bytes) {
    return RowsClass::of(width_bytes, static_cast<u64>(pitch_bytes)).number();
}

cccl_iterator_t jitprim_flattened(const cccl_iterator_t* rows) {
    return descriptor_of({.kind = IteratorKind::flattened, .base = rows}, type_of(rows));
}

cccl_iterator_t jitprim_counting(int64_t first, int64_t step, cccl_type_enum primitive) {
    return descriptor_of(
        {.kind = IteratorKind::counting, .first = static_cast<u64>(first), .step = static_cast<u64>(step)},
        jitprim_type(primitive));
}

cccl_iterator_t jitprim_constant(cccl_value_t value) {
    return descriptor_of({.kind = IteratorKind::constant, .base = value.state}, value.type);
}

cccl_iterator_t jitprim_transform_input(const cccl_iterator_t* base, cccl_op_t op, cccl_type_info result) {
    return transformed(IteratorKind::transform_input, base, op, result);
}

cccl_iterator_t jitprim_transform_output(const cccl_iterator_t* base, cccl_op_t op, cccl_type_info argument) {
    return transformed(IteratorKind::transform_output, base, op, argument);
}

cccl_iterator_t jitprim_discard(cccl_type_info type) {
    return descriptor_of({.kind = IteratorKind::discard}, type);
}

jitprim_segments jitprim_ranges(const void* begins, const void* ends, cccl_type_enum integer, uint64_t count) {
    return {.begins = jitprim_array(begins, integer), .ends = jitprim_array(ends, integer), .count = count};
}

jitprim_segments jitprim_offsets(const void* offsets, cccl_type_enum integer, uint64_t count) {
    return {.begins = jitprim_array(offsets, integer), .count = count};
}

jitprim_segments jitprim_fixed_size(uint64_t size, uint64_t count) {
    return {.count = count, .size = size};
}
