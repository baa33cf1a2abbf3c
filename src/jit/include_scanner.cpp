#include "jit/include_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jitprim {
namespace {

std::string_view after(std::string_view text, std::size_t at) {
    return text.substr(std::min(at, text.size()));
}

std::string without_line_splices(std::string_view text) {
    std::string joined;
    for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
        const std::string_view rest = text.substr(at + 1);
        const std::size_t line_break = rest.starts_with("\r\n") ? 2 : rest.starts_with('\n');
        joined += text.substr(0, at + (line_break == 0));
        text = rest.substr(line_break);
    }
    return joined += text;
}

// The length of the literal that begins at `at`, inside which no comment can begin.
std::size_t literal_length(std::string_view text, std::size_t at) {
    const std::string_view literal = text.substr(at);
    if (literal[0] == '\'')
        return literal.starts_with("'\"'") ? 3 : literal.starts_with("'\\\"'") ? 4 : 1;
    if (at != 0 && text[at - 1] == 'R') {
        const std::size_t open = literal.substr(0, 18).find('(');
        const std::string close = fmt::format("){}\"", literal.substr(1, open - 1).substr(0, 16));
        if (const std::size_t end = open == std::string_view::npos ? open : literal.find(close);
            end != std::string_view::npos)
            return end + close.size();
    }
    std::size_t length = 1;
    while (length < literal.size() && literal[length] != '"' && literal[length] != '\n')
        length += literal[length] == '\\' ? 2 : 1;
    return length + 1;
}

// Each comment becomes a blank.
std::string without_comments(std::string_view text) {
    std::string code;
    for (std::size_t at = 0; (at = text.find_first_of("/\"'")) != std::string_view::npos;) {
        const std::string_view rest = text.substr(at);
        if (rest.starts_with("//") || rest.starts_with("/*")) {
            code.append(text.substr(0, at)).push_back(' ');
            text = rest[1] == '/' ? after(rest, rest.find('\n')) : after(after(rest, rest.find("*/", 2)), 2);
        } else {
            const std::size_t end = at + (rest[0] == '/' ? 1 : literal_length(text, at));
            code += text.substr(0, end);
            text = after(text, end);
        }
    }
    return code += text;
}

// Returns false if `operand` does not begin with a name in quotes or angle brackets.
bool add_name(std::vector<std::string>& names, std::string_view operand) {
    operand = trimmed(after(operand, operand.starts_with("_next") ? 5 : 0), " \t\f\v\r(");
    if (!operand.starts_with('"') && !operand.starts_with('<'))
        return false;
    names.emplace_back(operand.substr(1, operand.find_first_of("\">", 1) - 1));
    return true;
}

} // namespace

std::string_view trimmed(std::string_view text, std::string_view letters) {
    return after(text.substr(0, text.find_last_not_of(letters) + 1), text.find_first_not_of(letters));
}

std::optional<std::vector<std::string>> names_included_by(std::string_view text) {
    std::vector<std::string> names;
    if (text.find('#') == std::string_view::npos)
        return names;
    const std::string code =
        without_comments(without_line_splices(after(text, text.starts_with("\xEF\xBB\xBF") ? 3 : 0)));
    for (std::string_view rest = code; !rest.empty(); rest = after(after(rest, rest.find('\n')), 1)) {
        const std::string_view line = trimmed(rest.substr(0, rest.find('\n')));
        if (!line.starts_with('#'))
            continue;
        const std::string_view directive = trimmed(line.substr(1));
        if (directive.starts_with("include") && !add_name(names, directive.substr(7)))
            return std::nullopt;
        // libcu++ asks through a macro with the upper-case name, whose own definition has no header to give.
        for (const std::string_view query : {"__has_include", "HAS_INCLUDE"}) {
            for (std::size_t at = directive.find(query); at != std::string_view::npos;
                 at = directive.find(query, at + 1)) {
                const std::string_view operand = directive.substr(at + query.size());
                const bool is_called = trimmed(after(operand, operand.starts_with("_next") ? 5 : 0)).starts_with('(');
                if (is_called && !add_name(names, operand) && !directive.starts_with("define"))
                    return std::nullopt;
            }
        }
    }
    return names;
}

} // namespace jitprim
