#include "jit/arguments.hpp"

#include "jit/adapters.hpp"
#include "jit/request_builder.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

void require_type(std::string_view role, const Type& built, const cccl_type_info& given) {
    if (!built.is_same_as(read_type(given)))
        throw_invalid("{} has {}, and the plan was compiled for {}", role, describe(read_type(given)), describe(built));
}

// Null if both the call and the plan leave the part out.
template <class T>
const T* find_built(const ByRole<T>& parts, std::string_view role, const void* given) {
    const T* built = parts.find(role);
    if ((built == nullptr) != (given == nullptr))
        throw_invalid("{} is {}, and the plan was compiled {} it", role, given == nullptr ? "left out" : "given",
                      given == nullptr ? "with" : "without");
    return built;
}

} // namespace

void Arguments::add(std::string_view role, const cccl_iterator_t* iterator, bool is_touched) {
    if (const Iterator* built = find_built(request_.iterators, role, iterator))
        add_iterator(role, *built, *iterator, is_touched);
}

void Arguments::add(std::string_view role, const cccl_op_t* op) {
    if (const Operator* built = find_built(request_.operators, role, op))
        add_operator(role, *built, *op);
}

void Arguments::add(std::string_view role, const cccl_value_t* value) {
    if (const Type* built = find_built(request_.types, role, value)) {
        require_type(role, *built, value->type);
        add_state(role, {built->size, 1}, built->size, value->state);
    }
}

void Arguments::check(std::string_view role, const cccl_type_info* type) const {
    if (const Type* built = find_built(request_.types, role, type))
        require_type(role, *built, *type);
}

void Arguments::add_iterator(std::string_view role, const Iterator& built, const cccl_iterator_t& iterator,
                             bool is_touched) {
    const Adapter adapter = unpack(iterator, role);
    const auto& parts = built.parts.entries;
    if (adapter.kind != built.kind)
        throw_invalid("{} must be {}, as in the plan", role, describe(built.kind));
    if (adapter.parts() != parts.size())
        throw_invalid("{} has {} parts, and the plan was compiled for {}", role, adapter.parts(), parts.size());
    require_type(role, built.value, iterator.value_type);
    for (u64 index = 0; index < parts.size(); ++index)
        add_iterator(parts[index].role, parts[index].value, require(adapter.part(index), parts[index].role),
                     is_touched);

    switch (built.kind) {
    case IteratorKind::pointer:
        return add_pointer(role, built.value, iterator.state, is_touched);
    case IteratorKind::user:
        check_name(role, built.advance, iterator.advance.name);
        check_name(role, built.dereference, iterator.dereference.name);
        return add_state(role, built.state, iterator.size, iterator.state);
    case IteratorKind::constant:
        return add_state(role, {built.value.size, 1}, built.value.size, adapter.state);
    case IteratorKind::counting:
    case IteratorKind::strided:
        append(adapter.first);
        append(adapter.step);
        return;
    case IteratorKind::transform_input:
    case IteratorKind::transform_output:
        return add_operator(role, built.op, iterator.dereference);
    case IteratorKind::zip:
    case IteratorKind::discard:
        return add_discard();
    case IteratorKind::gather:
        return;
    }
}

void Arguments::add_pointer(std::string_view role, const Type& built, void* address, bool is_touched) {
    if (is_touched && address == nullptr)
        throw_invalid("{} is a null pointer", role);
    if (reinterpret_cast<u64>(address) % built.element_alignment() != 0)
        throw_invalid("{}: address {} lacks its elements' alignment of {}", role, address, built.element_alignment());
    append(address);
}

void Arguments::add_operator(std::string_view role, const Operator& built, const cccl_op_t& op) {
    const u32 kind = number_in(op.type);
    const bool is_stateful = built.kind == CCCL_STATEFUL;
    // A named function is what runs, whichever stateless kind labels it.
    const bool is_label = request_.is_compatible && !built.name.empty() && !is_stateful && kind != CCCL_STATEFUL;
    if (kind != built.kind && !is_label)
        throw_invalid("{} has cccl_op_kind_t {}, and the plan was compiled for {}", role, kind, built.kind);
    check_name(role, built.name, op.name);
    add_state(role, built.state, is_stateful ? op.size : 0, op.state);
}

// Clients of the compatible ABI may name a function differently at run time.
void Arguments::check_name(std::string_view role, const std::string& built, const char* name) const {
    if (!request_.is_compatible && name != nullptr && *name != '\0' && built != name)
        throw_invalid("{} names the function {:.80}, and the plan was compiled for {}", role, name, built);
}

void Arguments::add_state(std::string_view role, const State& built, u64 size, const void* bytes) {
    if (size != built.size)
        throw_invalid("{} has {} bytes of state, and the plan was compiled for {}", role, size, built.size);
    if (size != 0 && bytes == nullptr)
        throw_invalid("{}.state is null", role);
    append(bytes, size, built.padded_size());
}

} // namespace jitprim
