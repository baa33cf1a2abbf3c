// Counts on the device: how those of jitprim_first() get from a call to its kernels.
//
// An algorithm's design makes a parameter with spell_count(), and its kernels call `of(bound)` on that. A run fills the
// parameter in by itself. A request is refused if it has a count that no parameter takes.
#pragma once

#include "jit/call.hpp"
#include "jit/plan.hpp"

#include <initializer_list>

namespace jitprim {

using Roles = std::initializer_list<IteratorRole>;

// A parameter for the count on the device that the iterators among `roles` share. If none of them has one, the
// parameter is a HostCount, whose `of` returns the bound.
Parameter spell_count(SourceWriter& source, Roles roles);

// Whether one of the iterators has a count on the device.
bool has_count(const Request& request, Roles roles);

// count_mode() names the mode that holds the cccl_type_enum of an iterator's count. count_id() gives the id of that
// count's Placement.
std::string count_mode(std::string_view role);
constexpr u64 count_id(u64 role_id) {
    return ~role_id;
}

// Throws if the request has a count that the recipe's kernels would ignore.
void require_counts_taken(const Algorithm& algorithm, const Request& request, const Recipe& recipe);

// Checks the call's counts against the plan, and writes them into the kernels' zeroed arguments.
void pack_counts(const Plan& plan, const Call& call, std::byte* arguments);

} // namespace jitprim
