// Operators as the types of kernel parameters. Each function checks that the operator fits its operands.
#pragma once

#include "jit/source.hpp"

namespace jitprim {

// The built-in's name in device code, such as "Builtin::plus".
std::string spell_builtin(u32 kind);

// Whether the library's own code runs, and not a function of the caller's.
bool is_built_in(const Operator& op, const Type& operand);

// Whether it is built in, and has an identity that the library knows.
bool has_identity(const Operator& op, const Type& operand);

// Whether a built-in that gives BOOLEAN may serve for another type.
enum class BuiltinResult { exact, converted };

std::string spell_binary(SourceWriter& source, std::string_view role, const Operator& op, const Type& type,
                         BuiltinResult result);

// A built-in gives the type of its operands, which the kernel converts.
std::string spell_binary(SourceWriter& source, std::string_view role, const Operator& op, const Type& left,
                         const Type& right, const Type& result);

// A function of an item's address.
std::string spell_procedure(SourceWriter& source, std::string_view role, const Operator& op);

std::string spell_unary(SourceWriter& source, std::string_view role, const Operator& op, const Type& operand,
                        const Type& result);

} // namespace jitprim
