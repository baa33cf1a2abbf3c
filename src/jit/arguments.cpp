#include "jit/arguments.hpp"

#include "jit/request_builder.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

void require_type(std::string_view role, const Type& built, const cccl_type_info& given) {
    if (!built.is_same_as(read_type(given)))
        throw_invalid("{} has {}, and the build was for {}", role, describe(read_type(given)), describe(built));
}

} // namespace

void Arguments::add(std::string_view role, const cccl_iterator_t& iterator, bool is_touched) {
    const Iterator& built = request_.iterators[role];
    if (number_in(iterator.type) != (built.is_pointer ? CCCL_POINTER : CCCL_ITERATOR))
        throw_invalid("{} must be {}, as in the build", role, built.is_pointer ? "a pointer" : "an iterator");
    require_type(role, built.value, iterator.value_type);
    if (!built.is_pointer) {
        add_state(role, built.state, iterator.size, iterator.state);
        return;
    }
    if (is_touched && iterator.state == nullptr)
        throw_invalid("{} is a null pointer", role);
    const u64 alignment = built.value.is_storage() ? built.value.alignment : built.value.size;
    if (reinterpret_cast<u64>(iterator.state) % alignment != 0)
        throw_invalid("{}: address {} lacks its elements' alignment of {}", role, iterator.state, alignment);
    append(iterator.state);
}

void Arguments::add(std::string_view role, const cccl_op_t& op) {
    const Operator& built = request_.operators[role];
    const u32 kind = number_in(op.type);
    const bool is_stateful = built.kind == CCCL_STATEFUL;
    // A named function is what runs, whichever stateless kind labels it.
    const bool is_label = !built.name.empty() && !is_stateful && kind != CCCL_STATEFUL;
    if (kind != built.kind && !is_label)
        throw_invalid("{} has cccl_op_kind_t {}, and the build was for {}", role, kind, built.kind);
    add_state(role, built.state, is_stateful ? op.size : 0, op.state);
}

void Arguments::add(std::string_view role, const cccl_value_t& value) {
    const Type& built = request_.types[role];
    require_type(role, built, value.type);
    add_state(role, {built.size, 1}, built.size, value.state);
}

void Arguments::add_state(std::string_view role, const State& built, u64 size, const void* bytes) {
    if (size != built.size)
        throw_invalid("{} has {} bytes of state, and the build was for {}", role, size, built.size);
    if (size != 0 && bytes == nullptr)
        throw_invalid("{}.state is null", role);
    append(bytes, size, built.padded_size());
}

} // namespace jitprim
