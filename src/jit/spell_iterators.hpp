// A request's iterators as kernel parameters. Each function checks that the iterator can be read, or written, as
// needed.
#pragma once

#include "jit/source.hpp"

namespace jitprim {

struct SpelledIterator {
    Parameter parameter;
    Type value;
};

SpelledIterator spell_input(SourceWriter& source, IteratorRole role);
SpelledIterator spell_output(SourceWriter& source, IteratorRole role);

// Throws unless the output has rows, or drops what it gets.
void require_room_for_rows(std::string_view label, const Iterator& output);

void require_integers(std::string_view label, const Type& type);

// An input of offsets or indices.
Parameter spell_integers(SourceWriter& source, IteratorRole role);

// A constant iterator, whose every item is the host value of `role`.
SpelledIterator spell_value(const Request& request, TypeRole role);

Parameter spell_discard(const Type& type);

// These two wrap an iterator in a transform. The members `transform` and `convert` become such iterators, and so does
// the unary transform algorithm. `op` is the member that holds the operator.
SpelledIterator transform_input(SourceWriter& source, const SpelledIterator& base, OperatorRole op, const Type& result);
SpelledIterator transform_output(SourceWriter& source, const SpelledIterator& base, OperatorRole op,
                                 const Type& operand);

// Reads an iterator's items as values of `type`.
Parameter spell_source(const Parameter& iterator, const Type& type);

} // namespace jitprim
