#include "algorithms/sorting.hpp"

#include "runtime/error.hpp"

namespace jitprim {
namespace {

std::string output_of(std::string_view role) {
    return fmt::format("{}_out", role);
}

} // namespace

void describe(RequestBuilder& builder, const SortCall& call) {
    builder.add("keys", call.keys);
    builder.add("values", call.values);
    builder.add("keys_out", call.keys_out);
    builder.add("values_out", call.values_out);
    if (call.is_descending)
        builder.set_mode("descending", 1);
}

bool is_descending(const Request& request) {
    return request.modes.value_or("descending", 0) != 0;
}

std::string spell_bit_order(const Request& request) {
    require_values_paired(request);
    const Type& key = request.iterators["keys"].value;
    if (key.is_storage())
        throw_unbuildable("keys has {}, which has no order of its own: use merge sort, with a comparison",
                          describe(key));
    for (const std::string_view input : {"keys", "values"}) {
        if (request.iterators.find(input) == nullptr)
            continue;
        const Type& type = request.iterators[input].value;
        for (const std::string& role : {std::string(input), output_of(input)}) {
            if (!is_array(request, role))
                throw_unbuildable("{} must be a pointer: only merge sort takes other iterators", role);
            if (const Type& given = request.iterators[role].value; !given.is_same_as(type))
                throw_unbuildable("{} has {}, and {} has {}", role, describe(given), input, describe(type));
        }
    }
    return fmt::format("BitOrder<{}, {}>", spell(key), is_descending(request));
}

Type stored_type(const Request& request, std::string_view role) {
    if (request.iterators.find(role) == nullptr)
        return {CCCL_UINT8, 1, 1};
    Type type = request.iterators[role].value;
    if (const std::string output = output_of(role); is_array(request, output))
        type.alignment = smaller(type.alignment, request.iterators[output].value.alignment);
    return type;
}

bool has_values(const Request& request, const SortCall& call) {
    const auto is_null = [](const cccl_iterator_t& iterator) {
        return number_in(iterator.type) == CCCL_POINTER && iterator.state == nullptr;
    };
    return call.values != nullptr && !(request.is_compatible && is_null(*call.values) && !is_null(*call.keys));
}

void add_sorted(Arguments& arguments, const Request& request, const SortCall& call, bool is_touched) {
    if (!request.is_compatible && call.is_descending != is_descending(request))
        throw_invalid("descending is {}, and the plan was compiled for the other order", call.is_descending);
    const bool moves_values = has_values(request, call);
    const auto add_values = [&](std::string_view role, const cccl_iterator_t* values) {
        // Absent values of the compatible ABI carry any type.
        const bool is_absent = request.is_compatible && (!moves_values || call.count == 0);
        if (is_absent && (is_array(request, role) || request.iterators.find(role) == nullptr))
            arguments.add_discard();
        else
            arguments.add_or_discard(role, values, is_touched && moves_values);
    };
    arguments.add("keys", call.keys, is_touched);
    add_values("values", call.values);
    arguments.add("keys_out", call.keys_out, is_touched);
    add_values("values_out", call.values_out);
}

SortExtents::SortExtents(const Request& request, const SortCall& call) {
    keys = extent_of(request, "keys", call.keys, call.count);
    keys_out = extent_of(request, "keys_out", call.keys_out, call.count);
    if (has_values(request, call)) {
        values = extent_of(request, "values", call.values, call.count);
        values_out = extent_of(request, "values_out", call.values_out, call.count);
    }
}

bool SortExtents::outputs_overlap_inputs() const {
    return keys_out.overlaps(keys) || keys_out.overlaps(values) || values_out.overlaps(keys) ||
           values_out.overlaps(values);
}

void SortExtents::require_separate_outputs() const {
    if (keys_out.overlaps(values_out))
        throw_invalid("keys_out overlaps values_out");
}

void SortExtents::require_all_separate(bool may_overwrite_input) const {
    require_separate_outputs();
    if (outputs_overlap_inputs())
        throw_invalid("an output overlaps an input: only merge sort works in place");
    if (may_overwrite_input && keys.overlaps(values))
        throw_invalid("keys overlaps values, so the sort cannot overwrite them");
}

void require_sortable_count(u64 count) {
    if (constexpr u64 most = u64{1} << 38; count > most)
        throw_invalid("the count passes the {} items that one sort can take", most);
}

} // namespace jitprim
