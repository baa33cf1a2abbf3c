// Keeps the helpers of one piece of the caller's source apart from those of the others.
//
// The linker takes inline functions and templates of one name in two pieces for the same, and keeps only one. A
// namespace changes their symbols, and not those of the functions that are extern "C".
#pragma once

#include <string>
#include <string_view>

namespace jitprim {

// A header may hold helpers too. But many headers work only outside any namespace, and the toolkit's always stay there.
enum class OwnHeaders { inside, outside };

// Whether that choice makes a difference to `text`.
bool includes_own_headers(std::string_view text);

// `text` in the namespace of piece `number`. The compiler's messages still give the lines of `text`.
std::string in_own_namespace(std::string_view text, std::size_t number, OwnHeaders own_headers);

} // namespace jitprim
