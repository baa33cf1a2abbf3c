// What the three sorts share: their keys and values, and the rules for the arrays that hold them.
#pragma once

#include "algorithms/extent.hpp"
#include "algorithms/parts.hpp"
#include "jit/request_builder.hpp"

namespace jitprim {

struct SortCall {
    const cccl_iterator_t* keys;
    const cccl_iterator_t* values; // null for keys alone, as is `values_out`
    const cccl_iterator_t* keys_out;
    const cccl_iterator_t* values_out;
    u64 count = 0;
    bool is_descending = false;
    bool may_overwrite_input = false;
};

void describe(RequestBuilder& builder, const SortCall& call);

bool is_descending(const Request& request);

// Throws unless the keys and values are arrays, the outputs have their types, and the keys are primitive. Returns the
// spelling of the keys' BitOrder.
std::string spell_bit_order(const Request& request);

// The type of a role's items in the arrays that a sort works in, which may be the caller's. `role` is an input.
Type stored_type(const Request& request, std::string_view role);

// The compatible ABI says "keys alone" with null values, and only when it runs. A query with no addresses at all gets
// the size for pairs.
bool has_values(const Request& request, const SortCall& call);

// Adds the parameters of the two inputs and the two outputs.
void add_sorted(Arguments& arguments, const Request& request, const SortCall& call, bool is_touched);

struct SortExtents {
    SortExtents(const Request& request, const SortCall& call);

    [[nodiscard]] bool outputs_overlap_inputs() const;

    // Throws if the sort would write to one address for two purposes.
    void require_separate_outputs() const;
    void require_all_separate(bool may_overwrite_input) const;

    Extent keys;
    Extent values;
    Extent keys_out;
    Extent values_out;
};

// Throws if the sizes of so many items' arrays would overflow.
void require_sortable_count(u64 count);

} // namespace jitprim
