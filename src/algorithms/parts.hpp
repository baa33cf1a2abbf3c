// The parts of a request as kernel parameters, for algorithms that move or compare items.
#pragma once

#include "algorithms/roles.hpp"
#include "jit/spell_iterators.hpp"

namespace jitprim {

class Parts {
public:
    explicit Parts(SourceWriter& source) : source_(source), request_(source.request()) {}

    [[nodiscard]] const Type& type(IteratorRole role) const { return request_[role].value; }

    // The same, for items that an operator compares, which have a stricter limit on their size.
    [[nodiscard]] const Type& key_type(IteratorRole role) const;

    // The size of what a kernel fetches for an item, or 0 if the input is left out.
    [[nodiscard]] u64 fetched_bytes(IteratorRole role) const;

    // A Source of the input's items. If the input is left out, its items are garbage.
    Parameter input(IteratorRole role);

    // An output for the items of `from`. One that is left out drops them.
    Parameter output(IteratorRole role, IteratorRole from);

    // An output for counts or indices. One that is left out drops them.
    Parameter numbers(IteratorRole role);

    // Operators whose result converts to bool.
    Parameter predicate(OperatorRole role, const Type& operand);
    Parameter comparison(OperatorRole role, const Type& operand);

    // The same for a comparison that orders keys. The built-in `<`, `>`, `<=` and `>=` follow the one order of all
    // sorts. A sort drops the "or equal" of the last two, which would only reverse its ties.
    enum class OrEqual { kept, dropped };
    Parameter order(OperatorRole role, const Type& key, OrEqual or_equal);
    [[nodiscard]] bool is_built_in_order(OperatorRole role, const Type& key) const;

    void require_convertible(IteratorRole from, IteratorRole to) const;

private:
    SourceWriter& source_;
    const Request& request_;
};

void require_values_paired(const Request& request);

// Throws unless an output from Parts::numbers() can hold `largest`.
void require_room_for(const Run& run, IteratorRole role, u64 largest);

} // namespace jitprim
