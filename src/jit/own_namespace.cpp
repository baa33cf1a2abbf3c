#include "jit/own_namespace.hpp"

#include "jit/directives.hpp"
#include "jit/include_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jitprim {
namespace {

// An #include between braces is part of the code there, so it cannot be moved out of the namespace.
bool stays_outside(const Directive& directive, OwnHeaders own_headers) {
    if (!directive.is_include() || directive.open_braces != 0 || directive.tokens.empty())
        return false;
    return own_headers == OwnHeaders::outside || is_toolkit_name(header_named_by(directive.tokens[0]));
}

} // namespace

bool includes_own_headers(std::string_view text) {
    return std::ranges::any_of(directives_in(text), [](const Directive& directive) {
        return stays_outside(directive, OwnHeaders::outside) != stays_outside(directive, OwnHeaders::inside);
    });
}

std::string in_own_namespace(std::string_view text, std::size_t number, OwnHeaders own_headers) {
    const std::string opening = fmt::format("inline namespace piece_{} {{\n", number);
    std::string wrapped = opening + "#line 1\n";
    std::size_t copied = 0;
    std::ptrdiff_t line = 1;
    bool numbers_its_own_lines = false;

    const auto copy_up_to = [&](std::size_t end) {
        const std::string_view part = text.substr(copied, end - copied);
        wrapped += part;
        line += std::ranges::count(part, '\n');
        copied = end;
    };
    const auto insert = [&](std::string_view lines) {
        wrapped += fmt::format("{}{}", wrapped.ends_with('\n') ? "" : "\n", lines);
        if (!numbers_its_own_lines)
            wrapped += fmt::format("#line {}\n", line);
    };

    for (const Directive& directive : directives_in(text)) {
        numbers_its_own_lines |= directive.name == "line";
        if (stays_outside(directive, own_headers)) {
            copy_up_to(directive.begin);
            insert("}\n");
            copy_up_to(directive.end);
            insert(opening);
        } else if (directive.name == "elif" || directive.name == "else" || directive.name == "endif") {
            // Reset the line number after a branch. The compiler counts lines that we added in a dead branch, but skips
            // the #line that follows them.
            copy_up_to(directive.end);
            insert("");
        }
    }
    copy_up_to(text.size());
    // If the text ends with a backslash, the empty line keeps it from swallowing the brace.
    return wrapped + "\n\n}";
}

} // namespace jitprim
