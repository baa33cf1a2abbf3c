#include "jit/counts.hpp"

#include "core/count_place.cuh"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

namespace jitprim {
namespace {

Type integer_type(std::string_view role, u32 kind) {
    if (kind > CCCL_UINT64)
        throw_invalid("{}: the count on the device must have an integer type", role);
    const u64 size = find_primitive(kind)->size;
    return {kind, size, size};
}

} // namespace

std::string count_mode(std::string_view role) {
    return fmt::format("count of {}", role);
}

bool has_count(const Request& request, Roles roles) {
    return std::ranges::any_of(roles,
                               [&](IteratorRole role) { return request.modes.find(count_mode(role.name)) != nullptr; });
}

Parameter spell_count(SourceWriter& source, Roles roles) {
    Parameter count{"HostCount"};
    for (const IteratorRole role : roles) {
        const u32* const kind = source.request().modes.find(count_mode(role.name));
        if (kind == nullptr)
            continue;
        if (count.placements.empty()) {
            source.include("core/counts.cuh");
            count = {fmt::format("DeviceCount<{}>", spell(integer_type(role.name, *kind))), sizeof(CountPlace)};
        }
        count.placements.push_back({count_id(role.id), 0, sizeof(CountPlace)});
    }
    return count;
}

void require_counts_taken(const Algorithm& algorithm, const Request& request, const Recipe& recipe) {
    for (const Member& member : algorithm.members) {
        if (request.modes.find(count_mode(member.role)) != nullptr &&
            recipe.find_placement(count_id(member.id)) == nullptr)
            throw_invalid("{} cannot have a count on the device", member.info.name);
    }
}

void pack_counts(const Plan& plan, const Call& call, std::byte* arguments) {
    std::array<const Items*, most_members> counts{}; // by row
    for_each_row(plan.iterator_rows(), [&](std::size_t row) {
        const char* const name = call.algorithm().members[row].info.name;
        const BuiltMember& built = plan.member(row);
        const Items* const count = counts[row] = call.at<Items>(row)->count;
        if ((count == nullptr) != (built.count == nullptr))
            throw_invalid("{} has {} count on the device, and the plan was compiled {} one", name,
                          count == nullptr ? "no" : "a", count == nullptr ? "with" : "without");
        if (count == nullptr)
            return;
        const Type type = integer_type(name, built.count_kind);
        if (count->value.kind != type.kind)
            throw_invalid("{} has a count of {}, and the plan was compiled for {}", name, name_of(count->value),
                          name_of(type));
        if (count->data == nullptr || count->address() % type.size != 0)
            throw_invalid("{}: the address of the count is null, or lacks the alignment of {}", name, name_of(type));
        for (std::size_t earlier = 0; earlier < row; ++earlier) {
            if (counts[earlier] != nullptr && plan.member(earlier).count->offset == built.count->offset)
                require_same_count(call.algorithm().members[earlier].info.name, *counts[earlier], name, *count);
        }
        const CountPlace place{count->data, count->step, bound_of(0, RangeFault::count).fault};
        for (const Placement& placement : plan.image().recipe.arguments.placements) {
            if (placement.id == built.count->id)
                new (arguments + placement.offset) CountPlace(place);
        }
    });
}

} // namespace jitprim
