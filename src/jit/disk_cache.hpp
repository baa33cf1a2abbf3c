// Values by key, in a folder that processes share without locks. docs/cache.md describes it.
//
// Any problem with the folder or a file counts as a miss, and gives a line in the log.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace jitprim {

// A short name for a key. It is only nearly unique, so an entry holds its whole key.
std::string name_of_key(std::string_view key);

std::optional<std::string> load_from_disk(std::string_view key);

void store_on_disk(std::string_view key, const std::string& value);

} // namespace jitprim
