// Keeps the helpers of one piece of the caller's source apart from those of the others.
//
// If two pieces have inline functions or templates of the same name, the linker keeps only one of them. A namespace for
// each piece makes their symbols differ. It does not change the symbols of extern "C" functions.
#pragma once

#include <string>
#include <string_view>

namespace jitprim {

// Whether the caller's own headers go inside that namespace. A header may hold helpers too, but many headers work only
// outside any namespace. The toolkit's headers always stay outside.
enum class OwnHeaders { inside, outside };

// Whether that choice makes a difference to `text`.
bool includes_own_headers(std::string_view text);

// `text` in the namespace of piece `number`. The compiler's messages still give the lines of `text`.
std::string in_own_namespace(std::string_view text, std::size_t number, OwnHeaders own_headers);

} // namespace jitprim
