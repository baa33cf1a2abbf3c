// Operators as kernel parameters. Each function checks that the operator fits its operands. `label` is for messages.
#pragma once

#include "jit/source.hpp"

namespace jitprim {

// The built-in's name in device code, such as "Builtin::plus".
std::string spell_builtin(u32 kind);

// Whether the library's own code runs, and not a function of the caller's.
bool is_built_in(const Operator& op, const Type& operand);

// Whether it is built in, and has an identity that the library knows.
bool has_identity(const Operator& op, const Type& operand);

// Whether it is one of the built-in minima and maxima.
bool is_extreme(const Operator& op, const Type& operand);

// Whether it is JITPRIM_MEAN or JITPRIM_LOGSUMEXP, which fold pairs instead of single values.
bool is_statistic(const Operator& op);

// What a predicate or a comparison gives. Any byte but 0 means true.
constexpr Type truth_type = uint8_type;

// The operator of a reduction or a scan. If `converts_truths`, a built-in that gives BOOLEAN serves for any type.
Parameter spell_fold(SourceWriter& source, std::string_view label, const Operator& op, const Type& accumulator,
                     bool converts_truths);

// A built-in may give another type than `result`, which the kernel then converts.
Parameter spell_unary(SourceWriter& source, std::string_view label, const Operator& op, const Type& operand,
                      const Pointee& result);
Parameter spell_binary(SourceWriter& source, std::string_view label, const Operator& op, const Type& left,
                       const Type& right, const Pointee& result);

// A function of an item's address.
Parameter spell_procedure(SourceWriter& source, std::string_view label, const Operator& op, const Type& item);

// The common type as in C++, except that a negative integer never turns unsigned. Gives nothing if no integer type
// holds both.
std::optional<Type> common_type(const Type& left, const Type& right);

} // namespace jitprim
