// Reads the names of headers out of C++ text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitprim {

// All that `text` includes or asks about with __has_include, under any condition. Nothing if a macro hides a name.
std::optional<std::vector<std::string>> names_included_by(std::string_view text);

// `text` with none of `letters` at either end.
std::string_view trimmed(std::string_view text, std::string_view letters = " \t\f\v\r");

} // namespace jitprim
