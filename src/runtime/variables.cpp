#include "runtime/variables.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

namespace jitprim {

std::string text_variable(const char* name) {
    const char* text = secure_getenv(name);
    return text == nullptr ? "" : text;
}

bool switch_variable(const char* name) {
    const std::string text = text_variable(name);
    return !text.empty() && text != "0";
}

u32 number_variable(const char* name, u32 fallback) {
    const std::string text = text_variable(name);
    u32 number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && *end == '\0')
        return number;
    if (!text.empty())
        log_line(fmt::format("{} is \"{}\", which is no whole number below 2^32: using {}", name, text, fallback));
    return fallback;
}

void log_line(std::string_view text) {
    if (switch_variable("JITPRIM_LOG"))
        std::fputs(fmt::format("jitprim: {}\n", text).c_str(), stderr);
}

} // namespace jitprim
