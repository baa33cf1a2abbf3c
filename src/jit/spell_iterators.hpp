// Iterators as the types of kernel parameters. Each function checks that the iterator can go in its direction.
#pragma once

#include "jit/source.hpp"

namespace jitprim {

struct Spelled {
    std::string iterator;
    Type value;
};

Spelled spell_input(SourceWriter& source, std::string_view role, const Iterator& iterator);
Spelled spell_output(SourceWriter& source, std::string_view role, const Iterator& iterator);

void require_integers(std::string_view role, const Type& type);

// An input of offsets or indices.
std::string spell_integers(SourceWriter& source, std::string_view role, const Iterator& iterator);

Spelled spell_constant(const Type& type);
Spelled spell_discard(const Type& type);

// `role` is the operator's. Its parameter follows those of `base`.
Spelled transform_input(SourceWriter& source, const Spelled& base, std::string_view role, const Operator& op,
                        const Type& result);
Spelled transform_output(SourceWriter& source, const Spelled& base, std::string_view role, const Operator& op,
                         const Type& operand);

} // namespace jitprim
