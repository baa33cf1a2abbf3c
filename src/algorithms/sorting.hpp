// What the three sorts share: their keys and values, and the rules for the arrays that hold them.
#pragma once

#include "algorithms/parts.hpp"
#include "kernels/sort_side.cuh"
#include "runtime/launch.hpp"

namespace jitprim {
namespace role {

constexpr Mode descending{"descending"};
constexpr Mode restarts_values{"restarts_values"};
constexpr Mode wide_positions{"wide_positions"};

} // namespace role

constexpr Type uint32_type{CCCL_UINT32, 4, 4};

// Whether the run moves values. Under the convention null_values_mean_none, only the run's addresses tell. A query with
// no addresses at all then gets the size for pairs.
bool moves_values(const Run& run);

template <Reach (*each_key)(const Run&)>
Reach each_value(const Run& run) {
    return moves_values(run) ? each_key(run) : Reach{};
}

// The table's rows after `keys`. `inputs` says how the outputs may overlap the values.
template <class Args, Reach (*each_key)(const Run&)>
constexpr auto sort_members(InPlace inputs) {
    return std::array{
        JITPRIM_MEMBER(values).reads(each_value<each_key>, inputs), JITPRIM_MEMBER(keys_out).writes(each_key),
        JITPRIM_MEMBER(values_out).writes(each_value<each_key>), JITPRIM_MEMBER(count), JITPRIM_MEMBER(descending)};
}

// Throws unless the keys are primitive.
void require_number_keys(const Request& request);

// The rules of the radix and segmented sorts for their keys, values and outputs.
void require_sortable_numbers(const Request& request);

// Whether the outputs are arrays of the inputs' types, so that the passes can use them as a side.
bool outputs_are_side(const Request& request);

// The count on the device of a sort's keys and values, which is a HostCount if they have none.
Parameter spell_sort_count(SourceWriter& source);

// The types of the keys and of the values in the arrays that a sort works in, which may be the caller's.
Type stored_key(const Request& request);
Type stored_value(const Request& request);

// The caller's arrays.
SortSide input_side(const Run& run);
SortSide output_side(const Run& run);

// Room in scratch for the keys and values of `items` items.
class ScratchSide {
public:
    ScratchSide(const Run& run, ScratchLayout& layout, u64 items);

    [[nodiscard]] SortSide at(std::byte* scratch) const {
        return {scratch + keys_, has_values_ ? scratch + values_ : nullptr};
    }

private:
    bool has_values_;
    std::size_t keys_;
    std::size_t values_;
};

// Checks for a sort that also writes to its inputs, as its member `cause` asks. The first applies to every run, even a
// size query.
void require_inputs_as_side(const Request& request, std::string_view cause);
void require_inputs_apart(const Run& run);

// Throws if the size of an array of `count` items could overflow.
void require_sortable_count(u64 count);

// Whether to sort by counting the keys that go before each. That is one launch, but its time grows with the square of
// their number.
bool are_few_keys(const Request& request, u64 count, u64 key_bytes);
Launch shape_for_few_keys(u64 count, u64 key_bytes);

} // namespace jitprim
