// An algorithm lists the members of its C struct in a table. That table drives reading the struct, making the request,
// checking a run, packing the kernels' arguments, and <jitprim/reflection.h>.
#pragma once

#include "jit/role.hpp"

#include <jitprim/reflection.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <type_traits>

namespace jitprim {

class Run;

// The length of an iterator that has no known end.
constexpr u64 unbounded = ~u64{0};

// How many items of an iterator a run touches, counted from item 0.
struct Reach {
    u64 least;
    u64 most; // `unbounded` if only the device knows
};

constexpr Reach exactly(u64 count) {
    return {count, count};
}

// An output may be the same array as an input if both are marked `items`, or both are marked `keys`. An input marked
// `any_overlap` is read before any output is written, so outputs may overlap it in any way.
enum class InPlace : u8 { never, items, keys, any_overlap };

struct Member {
    jitprim_member info;
    std::string_view role;
    u64 id = 0;
    u64 reserved_words = 0; // If not 0, this row is the struct's `reserved` array.
    bool is_mode = false;

    Reach (*reach)(const Run&) = nullptr;
    bool has_reach = false; // Under UBSan, GCC cannot compare `reach` with null at compile time.
    InPlace in_place = InPlace::never;
    Mode if_bounded; // The request gets this mode if the iterator has a length.
    bool takes_rows = false;
    const cccl_op_t* default_op = nullptr;

    [[nodiscard]] constexpr bool is_iterator() const {
        return reserved_words == 0 && (info.kind == JITPRIM_MEMBER_INPUT || info.kind == JITPRIM_MEMBER_OUTPUT);
    }

    [[nodiscard]] constexpr bool is_descriptor() const { return info.kind <= JITPRIM_MEMBER_TYPE; }

    // A table builds its rows with these.
    [[nodiscard]] constexpr Member required() const {
        Member member = *this;
        member.info.is_required = true;
        return member;
    }

    [[nodiscard]] constexpr Member reads(Reach (*items)(const Run&), InPlace group = InPlace::never) const {
        Member member = *this;
        member.reach = items;
        member.has_reach = true;
        member.in_place = group;
        return member;
    }

    [[nodiscard]] constexpr Member writes(Reach (*items)(const Run&), InPlace group = InPlace::never) const {
        Member member = reads(items, group);
        member.info.kind = JITPRIM_MEMBER_OUTPUT;
        return member;
    }

    [[nodiscard]] constexpr Member notes_bound(Mode mode) const {
        Member member = *this;
        member.if_bounded = mode;
        return member;
    }

    // The iterator may have the rows of jitprim_rows(). Its reach then counts rows.
    [[nodiscard]] constexpr Member or_rows() const {
        Member member = *this;
        member.takes_rows = true;
        return member;
    }

    template <cccl_op_kind_t kind>
    [[nodiscard]] constexpr Member defaults_to() const {
        Member member = *this;
        member.default_op = &builtin<kind>;
        return member;
    }

private:
    template <cccl_op_kind_t kind>
    static constexpr cccl_op_t builtin{.type = kind};
};

// This is defined only for a role and a C type that belong together, so a mismatch does not compile.
template <class T, class CType>
extern const jitprim_member_kind member_kind;
// clang-format off
template <> inline constexpr jitprim_member_kind member_kind<Iterator, cccl_iterator_t> = JITPRIM_MEMBER_INPUT;
template <> inline constexpr jitprim_member_kind member_kind<Operator, cccl_op_t> = JITPRIM_MEMBER_OPERATOR;
template <> inline constexpr jitprim_member_kind member_kind<Type, cccl_value_t> = JITPRIM_MEMBER_VALUE;
template <> inline constexpr jitprim_member_kind member_kind<Type, cccl_type_info> = JITPRIM_MEMBER_TYPE;
template <> inline constexpr jitprim_member_kind member_kind<Setting, bool> = JITPRIM_MEMBER_SWITCH;
template <> inline constexpr jitprim_member_kind member_kind<bool, bool> = JITPRIM_MEMBER_SWITCH;
template <> inline constexpr jitprim_member_kind member_kind<uint64_t, uint64_t> = JITPRIM_MEMBER_UINT64;
template <> inline constexpr jitprim_member_kind member_kind<uint32_t, uint32_t> = JITPRIM_MEMBER_UINT32;
template <> inline constexpr jitprim_member_kind member_kind<int, int> = JITPRIM_MEMBER_INT;
template <> inline constexpr jitprim_member_kind member_kind<int*, int*> = JITPRIM_MEMBER_ADDRESS;
// clang-format on

template <class CType, class T>
constexpr Member member_at(const char* name, std::size_t offset, Role<T> role) {
    return {.info = {name, offset, member_kind<T, CType>, false},
            .role = role.name,
            .id = role.id,
            .is_mode = std::is_same_v<T, Setting>};
}

// The row for a member of the struct `Args`, which has the role of the same name.
#define JITPRIM_MEMBER(path) member_at<decltype(Args::path)>(#path, offsetof(Args, path), role::path)

#define JITPRIM_RESERVED(path)                                                                                         \
    Member {                                                                                                           \
        .info = {"args." #path, offsetof(Args, path)}, .reserved_words = std::extent_v<decltype(Args::path)>           \
    }

constexpr std::size_t most_members = 32;

// Calls visit(row) for each row that has a bit in `rows`.
template <class Visit>
void for_each_row(u32 rows, Visit visit) {
    for (; rows != 0; rows &= rows - 1)
        visit(static_cast<std::size_t>(std::countr_zero(rows)));
}

// Joins rows, and arrays of rows, into one array.
template <class... Parts>
constexpr auto join_members(const Parts&... parts) {
    std::array<Member, (sizeof(Parts) + ...) / sizeof(Member)> members{};
    auto next = members.begin();
    const auto append = [&](const auto& part) {
        if constexpr (requires { part.size(); })
            next = std::ranges::copy(part, next).out;
        else
            *next++ = part;
    };
    (append(parts), ...);
    return members;
}

// An algorithm's whole table. It does not compile if an iterator lacks its reach, or if a member is listed twice.
template <class Args, class... Parts>
consteval auto table_of(const Parts&... parts) {
    const auto members = join_members(parts..., JITPRIM_RESERVED(reserved));
    static_assert(members.size() <= most_members);
    for (const Member& member : members) {
        if (member.is_iterator() && !member.has_reach)
            throw "an iterator needs reads() or writes()";
        if (member.id != 0 && std::ranges::count(members, member.id, &Member::id) != 1)
            throw "two members have one role";
    }
    return members;
}

} // namespace jitprim
