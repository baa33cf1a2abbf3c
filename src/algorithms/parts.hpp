// The parts of a request as the types of kernel parameters, for algorithms that move or compare items.
#pragma once

#include "jit/arguments.hpp"
#include "jit/source.hpp"

namespace jitprim {

class PartWriter {
public:
    PartWriter(SourceWriter& source, const Request& request) : source_(source), request_(request) {}

    [[nodiscard]] bool has(std::string_view role) const { return request_.iterators.find(role) != nullptr; }
    [[nodiscard]] const Type& type(std::string_view role) const { return request_.iterators[role].value; }

    // The same, for items that an operator compares, whose size has a lower limit.
    [[nodiscard]] const Type& key_type(std::string_view role) const;

    // The size of what a kernel fetches for an item, or 0 if the input is left out.
    [[nodiscard]] u64 fetched_bytes(std::string_view role) const;

    // A Source, of the input's own type or of that of `as_role`. One that is left out gives nothing of use.
    std::string input(std::string_view role) { return input(role, role); }
    std::string input(std::string_view role, std::string_view as_role);

    // An output for the items of `from_role`. One that is left out drops them.
    std::string output(std::string_view role, std::string_view from_role);

    // An output for counts or indices.
    std::string numbers(std::string_view role);

    // Operators whose result converts to bool.
    std::string predicate(std::string_view role, const Type& operand);
    std::string comparison(std::string_view role, const Type& operand);

private:
    void require_convertible(std::string_view from_role, std::string_view to_role) const;

    SourceWriter& source_;
    const Request& request_;
};

void require_values_paired(const Request& request);

// Adds an output for numbers of up to `largest`. The compatible ABI lets them wrap, and our own API refuses that.
void add_numbers(Arguments& arguments, const Request& request, std::string_view role, const cccl_iterator_t* iterator,
                 u64 largest, bool is_touched = true);

} // namespace jitprim
