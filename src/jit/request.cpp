#include "jit/request.hpp"

#include "runtime/error.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace jitprim {
namespace {

void validate_alignment(u64 alignment, std::string_view role, std::string_view what) {
    if (!std::has_single_bit(alignment))
        throw_invalid("{}: {} alignment {} is not a power of two", role, what, alignment);
    if (alignment > limits::alignment)
        throw_invalid("{}: {} alignment {} passes the limit of {}", role, what, alignment, limits::alignment);
}

void validate_name(std::string_view name, std::string_view role, std::string_view member) {
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    const auto is_allowed = [&](char letter) {
        return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
               (letter >= 'A' && letter <= 'Z');
    };
    if (name.empty())
        throw_invalid("{}.{} is null or empty", role, member);
    if (name.size() > limits::name_length)
        throw_invalid("{}.{} passes the limit of {} characters", role, member, limits::name_length);
    if (is_digit(name.front()) || !std::ranges::all_of(name, is_allowed))
        throw_invalid("{}.{} \"{:.80}\" is not an identifier", role, member, name);
}

u64 count_parts(const ByRole<Iterator>& iterators) {
    u64 parts = 0;
    for (const auto& [role, iterator] : iterators.entries)
        parts += iterator.parts.entries.size() + count_parts(iterator.parts);
    return parts;
}

// RequestBuilder checks the same limits earlier, but a request from a blob has not been through it.
void validate_totals(const Request& request) {
    u64 code_bytes = 0;
    for (const Module& module : request.modules)
        code_bytes += module.code.size();
    if (code_bytes > limits::code_bytes || request.modules.size() > limits::modules ||
        count_parts(request.iterators) > limits::iterator_parts)
        throw_invalid("the request passes the limit of {} MiB of code, {} modules or {} nested iterators",
                      limits::code_bytes >> 20, limits::modules, limits::iterator_parts);
}

void count_state(const State& state, std::string_view role, u64& total) {
    validate_alignment(state.alignment, role, "state");
    if (state.size > limits::state_bytes - total)
        throw_invalid("{}: a state of {} bytes takes the call past the limit of {} bytes of state", role, state.size,
                      limits::state_bytes);
    total += state.size;
}

void validate_operator(const Operator& op, std::string_view role, u64& state_bytes) {
    if (op.kind > CCCL_MAXIMUM && (op.kind < JITPRIM_MEAN || op.kind > JITPRIM_MAXIMUM_OR_NAN))
        throw_invalid("{}: type {} is not a cccl_op_kind_t", role, op.kind);
    count_state(op.state, role, state_bytes);
    if (!op.is_well_known() || !op.name.empty())
        validate_name(op.name, role, "name");
}

void validate_rows(const Iterator& iterator, std::string_view role) {
    const auto& parts = iterator.parts.entries;
    if (iterator.kind == IteratorKind::flattened && !parts[0].value.has_rows())
        throw_invalid("{} has no rows to flatten: see jitprim_rows()", parts[0].role);
    const bool needs_items = iterator.kind == IteratorKind::rows || parts_of(iterator.kind) == 2;
    if (needs_items && parts.back().value.has_rows())
        throw_invalid("{} has rows, and must have single items: see jitprim_flattened()", parts.back().role);
    const u32 alignment = iterator.rows_class().alignment;
    if (iterator.kind == IteratorKind::rows && (!std::has_single_bit(alignment) || alignment > vector_bytes))
        throw_invalid("{} has rows of an unknown class", role);
}

void validate_iterator(const Iterator& iterator, std::string_view role, u64& state_bytes) {
    const u64 parts = iterator.parts.entries.size();
    if (iterator.kind == IteratorKind::zip ? parts == 0 : parts != parts_of(iterator.kind))
        throw_invalid("{} is {} of {} parts", role, name_of(iterator.kind), parts);
    if (iterator.kind > IteratorKind::flattened)
        throw_invalid("{} is {}", role, name_of(iterator.kind));
    for (const auto& [label, part] : iterator.parts.entries)
        validate_iterator(part, label, state_bytes);
    validate(iterator.value, role);
    validate_rows(iterator, role);
    if (iterator.kind == IteratorKind::view) {
        if (iterator.axes() == 0 || iterator.axes() > limits::axes)
            throw_invalid("{} is a view of {} axes", role, iterator.axes());
    } else if (is_transform(iterator.kind)) {
        validate_operator(iterator.op, fmt::format("{}.op", role), state_bytes);
    } else if (iterator.kind == IteratorKind::constant) {
        count_state({iterator.value.size, 1}, role, state_bytes);
    } else if (iterator.kind == IteratorKind::user) {
        count_state(iterator.state, role, state_bytes);
        validate_name(iterator.advance, role, "advance.name");
        validate_name(iterator.dereference, role, "dereference.name");
    }
}

} // namespace

void throw_missing_role(std::string_view role) {
    throw_unbuildable("the request has no {}", role);
}

u64 StructLayout::add(const Type& member) {
    // The helpers call this on types that nothing has checked yet, so the alignment may be 0.
    const u64 alignment = larger<u64>(member.element_alignment(), 1);
    const u64 offset = round_up(size_, alignment);
    size_ = offset + member.size;
    alignment_ = larger(alignment_, alignment);
    return offset;
}

RowsClass RowsClass::of(u64 width_bytes, u64 pitch_bytes) {
    return {dividing_power(static_cast<u32>(width_bytes | pitch_bytes | vector_bytes), vector_bytes),
            width_bytes < 64     ? narrow
            : width_bytes <= 256 ? medium
                                 : wide};
}

bool Iterator::has_rows() const {
    const auto part_has_rows = [](const auto& part) { return part.value.has_rows(); };
    return kind == IteratorKind::rows ||
           (kind != IteratorKind::flattened && std::ranges::any_of(parts.entries, part_has_rows));
}

u64 parts_of(IteratorKind kind) {
    if (kind == IteratorKind::gather || kind == IteratorKind::bounded_gather)
        return 2;
    return kind == IteratorKind::strided || kind == IteratorKind::view || kind == IteratorKind::rows ||
                   kind == IteratorKind::flattened || is_transform(kind)
               ? 1
               : 0;
}

std::string_view name_of(IteratorKind kind) {
    static constexpr std::array by_kind{"a pointer",
                                        "an iterator",
                                        "a counting iterator",
                                        "a constant",
                                        "a strided iterator",
                                        "a gather",
                                        "a transformed input",
                                        "a transformed output",
                                        "a zip",
                                        "a discarding iterator",
                                        "a view",
                                        "a gather from a bounded base",
                                        "an iterator of rows",
                                        "an iterator of flattened rows"};
    const auto index = static_cast<std::size_t>(kind);
    return index < by_kind.size() ? by_kind[index] : "an unknown kind of iterator";
}

const PrimitiveType* find_primitive(u32 kind) {
    static constexpr std::array<PrimitiveType, CCCL_BFLOAT16 + 1> by_kind{{
        {"INT8", "i8", 1},
        {"INT16", "i16", 2},
        {"INT32", "i32", 4},
        {"INT64", "i64", 8},
        {"UINT8", "u8", 1},
        {"UINT16", "u16", 2},
        {"UINT32", "u32", 4},
        {"UINT64", "u64", 8},
        {"FLOAT16", "Half", 2},
        {"FLOAT32", "float", 4},
        {"FLOAT64", "double", 8},
        {},
        {"BOOLEAN", "bool", 1},
        {"BFLOAT16", "BFloat16", 2},
    }};
    return kind < by_kind.size() && kind != CCCL_STORAGE ? &by_kind[kind] : nullptr;
}

std::string name_of(const Type& type) {
    if (type.is_storage())
        return fmt::format("a struct of {} bytes", type.size);
    const PrimitiveType* primitive = find_primitive(type.kind);
    if (primitive == nullptr)
        return fmt::format("the unknown type {}", type.kind);
    return primitive->size == type.size ? primitive->name : fmt::format("{} of {} bytes", primitive->name, type.size);
}

void validate(const Type& type, std::string_view role) {
    if (type.size == 0 && (type.is_storage() || type.kind == 0))
        throw_invalid("{}: the type's size is 0{}", role,
                      type.is_storage() ? "; a struct needs its size and alignment"
                                        : ", as in a member that was never set");
    if (!type.is_storage()) {
        const PrimitiveType* primitive = find_primitive(type.kind);
        if (primitive == nullptr)
            throw_invalid("{}: type {} is not a cccl_type_enum", role, type.kind);
        if (type.size != primitive->size)
            throw_invalid("{}: type {} has size {}, not {}", role, primitive->name, primitive->size, type.size);
    }
    if (type.size > limits::value_bytes)
        throw_invalid("{}: type size {} passes the limit of {} bytes", role, type.size, limits::value_bytes);
    validate_alignment(type.alignment, role, "type");
    if (type.size % type.alignment != 0)
        throw_invalid("{}: type size {} is not a multiple of its alignment {}", role, type.size, type.alignment);
}

void validate(const Request& request) {
    if (request.target < limits::oldest_target)
        throw_invalid("compute capability {}.{} is below the oldest supported, 7.5", request.target / 10,
                      request.target % 10);
    if (request.determinism() > CCCL_GPU_TO_GPU)
        throw_invalid("determinism {} is not a cccl_determinism_t", request.determinism());
    validate_totals(request);
    u64 state_bytes = 0;
    for (const auto& [role, iterator] : request.iterators.entries)
        validate_iterator(iterator, role, state_bytes);
    for (const auto& [role, op] : request.operators.entries)
        validate_operator(op, role, state_bytes);
    for (const auto& [role, type] : request.types.entries)
        validate(type, role);
}

} // namespace jitprim
