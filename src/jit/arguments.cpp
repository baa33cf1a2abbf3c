#include "jit/arguments.hpp"

#include "core/view_axis.cuh"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

namespace jitprim {
namespace {

void require_type(std::string_view label, const Type& built, const Type& given) {
    if (!built.is_same_as(given))
        throw_invalid("{} has {}, and the plan was compiled for {}", label, name_of(given), name_of(built));
}

void require_view_within_base(std::string_view label, const Items& view, std::span<const jitprim_axis> axes) {
    const u64 length = view.parts[0].length;
    u64 room = length - smaller<u64>(length, 1);
    for (const jitprim_axis& axis : axes) {
        u64 span = 0;
        if (length == 0 || __builtin_mul_overflow(axis.length - 1, axis.stride, &span) || span > room)
            throw_invalid("{} is a view that leaves the {} items of its base", label, length);
        room -= span;
    }
}

// Packs one member into the kernels' arguments. Its parts are laid out in the order of its struct in device code.
class Packer {
public:
    Packer(const Conventions& conventions, std::byte* first) : conventions_(conventions), next_(first) {}

    [[nodiscard]] const std::byte* end() const { return next_; }

    void add_iterator(std::string_view label, const Iterator& built, const Items& items, bool is_touched) {
        if (items.kind != built.kind)
            throw_invalid("{} must be {}, as in the plan", label, name_of(built.kind));
        if (items.parts.size() != built.parts.entries.size() || items.axes.size() != built.axes())
            throw_invalid("{} has {} parts or axes, and the plan was compiled for {}", label,
                          larger(items.parts.size(), items.axes.size()),
                          larger<u64>(built.parts.entries.size(), built.axes()));
        require_type(label, built.value, items.value);
        for (std::size_t index = 0; index < items.parts.size(); ++index) {
            const auto& [part_label, built_part] = built.parts.entries[index];
            const Items& part = items.parts[index];
            add_iterator(part_label, built_part, part, is_touched && part.length != 0 && items.width != 0);
            if (items.kind == IteratorKind::bounded_gather && index == 0)
                add(bound_of(part.length, RangeFault::index));
        }
        add_own_fields(label, built, items, is_touched);
    }

    void add_operator(std::string_view label, const Operator& built, const cccl_op_t& op) {
        const u32 kind = number_in(op.type);
        const bool is_stateful = built.kind == CCCL_STATEFUL;
        // If the operator has a name, that function runs. The compatible ABI then accepts any stateless kind for it.
        const bool is_label =
            conventions_.ignores_names && !built.name.empty() && !is_stateful && kind != CCCL_STATEFUL;
        if (kind != built.kind && !is_label)
            throw_invalid("{} has cccl_op_kind_t {}, and the plan was compiled for {}", label, kind, built.kind);
        check_name(label, built.name, op.name);
        add_state(label, built.state, is_stateful ? op.size : 0, op.state);
    }

    void add_value(std::string_view label, const Type& built, const cccl_value_t& value) {
        require_type(label, built, read_type(value.type));
        add_state(label, {built.size, 1}, built.size, value.state);
    }

private:
    void add_own_fields(std::string_view label, const Iterator& built, const Items& items, bool is_touched) {
        switch (built.kind) {
        case IteratorKind::pointer:
            if (is_touched && items.data == nullptr)
                throw_invalid("{} is a null pointer", label);
            if (items.address() % built.value.element_alignment() != 0)
                throw_invalid("{}: address {} lacks its elements' alignment of {}", label, items.data,
                              built.value.element_alignment());
            return add(items.data);
        case IteratorKind::user:
            check_name(label, built.advance, items.user->advance.name);
            check_name(label, built.dereference, items.user->dereference.name);
            return add_state(label, built.state, items.user->size, items.data);
        case IteratorKind::constant:
            return add_state(label, {built.value.size, 1}, built.value.size, items.data);
        case IteratorKind::counting:
        case IteratorKind::strided:
            add(items.first);
            return add(items.step);
        case IteratorKind::view:
            if (items.parts[0].is_bounded() && items.length != 0)
                require_view_within_base(label, items, items.axes);
            for (const jitprim_axis& axis : items.axes)
                add(device_axis(axis));
            return;
        case IteratorKind::rows:
            if (items.parts[0].is_bounded() && items.length != 0 && items.width != 0)
                require_view_within_base(
                    label, items,
                    std::array{jitprim_axis{items.length, static_cast<i64>(items.step)}, jitprim_axis{items.width, 1}});
            add(items.step);
            return add(items.step * items.value.size);
        case IteratorKind::flattened:
            return add(device_axis({items.parts[0].width, 1}));
        case IteratorKind::transform_input:
        case IteratorKind::transform_output:
            return add_operator(label, built.op, *items.op);
        case IteratorKind::zip:
        case IteratorKind::discard:
            return add(u64{0});
        case IteratorKind::gather:
        case IteratorKind::bounded_gather:
            return;
        }
    }

    void check_name(std::string_view label, const std::string& built, const char* name) const {
        if (!conventions_.ignores_names && name != nullptr && *name != '\0' && built != name)
            throw_invalid("{} names the function {:.80}, and the plan was compiled for {}", label, name, built);
    }

    void add_state(std::string_view label, const State& built, u64 size, const void* bytes) {
        if (size != built.size)
            throw_invalid("{} has {} bytes of state, and the plan was compiled for {}", label, size, built.size);
        if (size != 0 && bytes == nullptr)
            throw_invalid("{}.state is null", label);
        add_bytes(bytes, size, in_whole_words(built.padded_size()));
    }

    template <class T>
    void add(const T& value) {
        add_bytes(&value, sizeof value, sizeof value);
    }

    void add_bytes(const void* bytes, u64 size, u64 room) {
        if (next_ == nullptr)
            return;
        if (size != 0)
            std::memcpy(next_, bytes, size);
        next_ += room;
    }

    const Conventions& conventions_;
    std::byte* next_; // null for a member that is only checked
};

} // namespace

// A kernel divides by the length with a multiplication and a shift, which is exact for every index below 2^63.
ViewAxis device_axis(const jitprim_axis& axis) {
    __extension__ using u128 = unsigned __int128;
    const u64 length = larger<u64>(axis.length, 1);
    const auto shift = static_cast<u32>(std::bit_width(length - 1));
    return {length, static_cast<u64>(axis.stride), static_cast<u64>((u128{1} << (63 + shift)) / length + 1), shift};
}

void require_same_members(const Plan& plan, const Call& call) {
    const std::span<const Member> members = call.algorithm().members;
    for_each_row(plan.present_rows() ^ call.present_rows(), [&](std::size_t row) {
        const Member& member = members[row];
        const bool is_given = (call.present_rows() >> row & 1) != 0;
        if (member.is_mode)
            throw_invalid("{} is {}, and the plan was compiled for {}", member.info.name, is_given, !is_given);
        throw_invalid("{} is {}, and the plan was compiled {} it", member.role, is_given ? "given" : "left out",
                      is_given ? "without" : "with");
    });
    for_each_row(plan.iterator_rows(), [&](std::size_t row) {
        const bool had_bound = plan.member(row).is_on;
        if (members[row].if_bounded.id != 0 && call.at<Items>(row)->is_bounded() != had_bound)
            throw_invalid("{} has {} length, and the plan was compiled {} one: see jitprim_bounded()",
                          members[row].role, had_bound ? "no" : "a", had_bound ? "with" : "without");
    });
}

void pack_arguments(const Plan& plan, const Call& call, std::span<const Reach> reaches, std::byte* arguments) {
    std::memset(arguments, 0, plan.image().recipe.arguments.bytes);
    const std::span<const Member> members = call.algorithm().members;
    for_each_row(plan.present_rows(), [&](std::size_t row) {
        const std::string_view label = members[row].role;
        const auto& [iterator, op, type, is_on, placement, count, count_kind] = plan.member(row);
        if (members[row].is_mode)
            return;
        Packer packer(plan.request().conventions, placement == nullptr ? nullptr : arguments + placement->offset);
        if (iterator != nullptr) {
            const Items& items = *call.at<Items>(row);
            const u64 needed = reaches[row].most == unbounded ? reaches[row].least : reaches[row].most;
            if (items.length < needed)
                throw_invalid("{} has {} {}, and the call needs {}", label, items.length,
                              items.has_rows() ? "rows" : "items", needed);
            packer.add_iterator(label, *iterator, items, reaches[row].least != 0);
        } else if (op != nullptr) {
            packer.add_operator(label, *op, *call.at<cccl_op_t>(row));
        } else if (members[row].info.kind == JITPRIM_MEMBER_VALUE) {
            packer.add_value(label, *type, *call.at<cccl_value_t>(row));
        } else {
            require_type(label, *type, read_type(*call.at<cccl_type_info>(row)));
        }
        if (placement == nullptr && op != nullptr && op->state.size != 0)
            throw std::logic_error(fmt::format("no parameter of the kernels takes the state of {}", label));
        if (placement != nullptr && packer.end() != arguments + placement->offset + placement->bytes)
            throw std::logic_error(
                fmt::format("{} was packed in another size than its type in device code has", label));
    });
}

} // namespace jitprim
