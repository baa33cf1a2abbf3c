// The arguments of one call, read from the algorithm's C struct by its table of members.
#pragma once

#include "jit/algorithm.hpp"
#include "jit/items.hpp"

namespace jitprim {

// Whether a member of a C struct is set. Zeros leave it out.
bool is_given(const cccl_type_info& type);
bool is_given(const cccl_value_t& value);
bool is_given(const cccl_op_t& op);
bool is_given(const cccl_iterator_t& iterator);

// Throws unless the words that a struct keeps for later members are zero.
void require_unreserved(std::span<const std::byte> words, std::string_view path);

class Call {
public:
    // `args` is the algorithm's struct, and must outlive the call.
    Call(const Algorithm& algorithm, const void* args);

    [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }

    // The member in this row of the table, or null if the call leaves it out. For an iterator, T is Items.
    template <class T>
    [[nodiscard]] const T* at(std::size_t row) const {
        return static_cast<const T*>(given_[row]);
    }

    // Has a bit for each row that holds a given descriptor, or a switch that is on and is part of the plan.
    [[nodiscard]] u32 present_rows() const { return present_rows_; }

    // Whether any iterator has a count on the device.
    [[nodiscard]] bool has_counts() const { return reader_.has_counts(); }

    // Null if the call leaves it out, or the algorithm has no such member.
    [[nodiscard]] const Items* find(IteratorRole role) const { return static_cast<const Items*>(find(role.id)); }

    const Items& operator[](IteratorRole role) const { return *find(role); }
    const cccl_value_t& operator[](TypeRole role) const { return *static_cast<const cccl_value_t*>(find(role.id)); }

    // A number or a switch. It is zero if the algorithm has no such member.
    template <class Scalar>
    requires std::is_scalar_v<Scalar> Scalar operator[](Role<Scalar> role) const {
        const void* const member = find(role.id);
        return member == nullptr ? Scalar{} : *static_cast<const Scalar*>(member);
    }

private:
    [[nodiscard]] const void* find(u64 id) const {
        const auto found = std::ranges::find(algorithm_.members, id, &Member::id);
        return found == algorithm_.members.end() ? nullptr : *(given_.begin() + (found - algorithm_.members.begin()));
    }

    const void* read(const Member& member, const std::byte* bytes);

    const Algorithm& algorithm_;
    ItemsReader reader_;
    std::array<const void*, most_members> given_;
    u32 present_rows_ = 0;
};

} // namespace jitprim
