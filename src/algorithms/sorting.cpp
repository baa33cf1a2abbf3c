#include "algorithms/sorting.hpp"

#include "algorithms/tuning.hpp"
#include "jit/overlap.hpp"
#include "kernels/few_keys_launch.cuh"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <cmath>

namespace jitprim {
namespace {

bool inputs_are_arrays(const Request& request) {
    return request[role::keys].is_array() && (!request.has(role::values) || request[role::values].is_array());
}

Type stored_type(const Request& request, IteratorRole input, IteratorRole output) {
    Type type = request[input].value;
    if (request.has(output) && request[output].is_array() && request[output].value.is_same_as(type))
        type.alignment = smaller(type.alignment, request[output].value.alignment);
    return type;
}

SortSide side_of(const Run& run, IteratorRole keys, IteratorRole values) {
    return {const_cast<void*>(run.call[keys].data),
            moves_values(run) ? const_cast<void*>(run.call[values].data) : nullptr};
}

} // namespace

bool moves_values(const Run& run) {
    const auto is_null = [](const Items& items) {
        return items.kind == IteratorKind::pointer && items.data == nullptr;
    };
    const Items* const values = run.call.find(role::values);
    return values != nullptr &&
           !(run.request.conventions.null_values_mean_none && is_null(*values) && !is_null(run.call[role::keys]));
}

void require_number_keys(const Request& request) {
    if (const Type& key = request[role::keys].value; key.is_storage())
        throw_unbuildable("keys has {}, which has no order of its own: use merge sort, with a comparison",
                          name_of(key));
}

void require_sortable_numbers(const Request& request) {
    require_values_paired(request);
    require_number_keys(request);
    if (!request.has(role::keys_out) && !request.has(role::values_out))
        throw_invalid("keys_out or values_out must be given");
    if (request.conventions.null_values_mean_none && !(inputs_are_arrays(request) && outputs_are_side(request)))
        throw_unbuildable(
            "keys and values must be pointers, with outputs of their types: only merge sort takes other iterators");
}

bool outputs_are_side(const Request& request) {
    const auto is_side = [&](IteratorRole input, IteratorRole output) {
        return request.has(output) && request[output].is_array() &&
               request[output].value.is_same_as(request[input].value);
    };
    return is_side(role::keys, role::keys_out) &&
           (!request.has(role::values) || is_side(role::values, role::values_out));
}

void require_inputs_as_side(const Request& request, std::string_view cause) {
    if (!inputs_are_arrays(request) || !outputs_are_side(request))
        throw_invalid("{} needs inputs and outputs that are arrays, with each output of its input's type", cause);
}

Parameter spell_sort_count(SourceWriter& source) {
    return spell_count(source, {role::keys, role::values, role::keys_out, role::values_out});
}

Type stored_key(const Request& request) {
    return stored_type(request, role::keys, role::keys_out);
}

Type stored_value(const Request& request) {
    return request.has(role::values) ? stored_type(request, role::values, role::values_out) : uint8_type;
}

SortSide input_side(const Run& run) {
    return side_of(run, role::keys, role::values);
}

SortSide output_side(const Run& run) {
    return side_of(run, role::keys_out, role::values_out);
}

ScratchSide::ScratchSide(const Run& run, ScratchLayout& layout, u64 items)
    : has_values_(moves_values(run)), keys_(layout.add(items * run.request[role::keys].value.size)),
      values_(layout.add(has_values_ ? items * run.request[role::values].value.size : 0)) {}

void require_inputs_apart(const Run& run) {
    if (moves_values(run) && arrays_overlap(run.call[role::keys], run.call[role::values], run.call[role::count]))
        throw_invalid("keys overlaps values, so the sort cannot overwrite them");
}

void require_sortable_count(u64 count) {
    if (constexpr u64 most = u64{1} << 38; count > most)
        throw_invalid("the count passes the {} items that one sort can take", most);
}

bool are_few_keys(const Request& request, u64 count, u64 key_bytes) {
    const auto worthwhile = static_cast<u64>(720 * std::sqrt(multiprocessor_count(current_device())));
    return count <= worthwhile &&
           shape_for_few_keys(count, key_bytes).shared_bytes <= most_dynamic_shared_bytes(request);
}

Launch shape_for_few_keys(u64 count, u64 key_bytes) {
    return {.blocks = blocks_for(count, few_keys_per_block),
            .threads_per_block = few_keys_warps * warp_lanes,
            .shared_bytes = static_cast<u32>(few_keys_table_bytes + round_up(count, warp_lanes) * key_bytes)};
}

} // namespace jitprim
