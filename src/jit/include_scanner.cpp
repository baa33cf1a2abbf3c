#include "jit/include_scanner.hpp"

#include "jit/directives.hpp"

#include <algorithm>
#include <array>

namespace jitprim {
namespace {

// A query asks whether a header exists. libcu++ and many others ask through a macro whose name ends in HAS_INCLUDE.
bool is_query(std::string_view token) {
    return token == "__has_include" || token == "__has_include_next" || token.ends_with("HAS_INCLUDE");
}

// Whether the query at `index` asks about a header that the directive does not spell out.
bool hides_its_operand(const Directive& directive, std::size_t index) {
    const auto token = [&](std::size_t at) -> std::string_view {
        return at < directive.tokens.size() ? directive.tokens[at] : std::string_view();
    };
    // A macro that is itself a query may pass its parameter on. The header is then found where that macro is used.
    if (directive.name == "define" && is_query(token(0)) && token(index + 2) == token(2))
        return false;
    // `#define X __has_include` gives the query a new name, which this scanner would not recognise. The headers that it
    // asks for are then unknown.
    if (token(index + 1) != "(")
        return directive.name == "define";
    return header_named_by(token(index + 2)).empty();
}

void add_names(IncludedNames& names, const Directive& directive) {
    const bool is_condition = directive.name == "if" || directive.name == "elif";
    if (!is_condition && !directive.is_include() && directive.name != "define")
        return;
    const std::vector<std::string>& tokens = directive.tokens;
    if (directive.is_include() && !tokens.empty() && header_named_by(tokens[0]).empty()) {
        names.hides_some = true;
        names.included_macros.push_back(tokens[0]);
    }
    if (directive.name == "define" && tokens.size() == 2 && !header_named_by(tokens[1]).empty())
        names.literal_macros.push_back(tokens[0]);
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        if (const std::string_view name = header_named_by(tokens[index]); !name.empty()) {
            const bool is_used = directive.name != "define" || (index >= 2 && is_query(tokens[index - 2]));
            (is_used ? names.named : names.in_macros).emplace_back(name);
        }
        names.hides_some |= is_query(tokens[index]) && hides_its_operand(directive, index);
    }
}

// Up to C++14, the trigraphs for these three characters can change where a directive begins or ends.
std::string with_trigraphs_replaced(std::string text) {
    for (std::size_t at = text.find("??"); at != std::string::npos; at = text.find("??", at + 1)) {
        if (const std::size_t kind = std::string_view("=/'").find(text[at + 2]); kind != std::string_view::npos)
            text.replace(at, 3, 1, "#\\^"[kind]);
    }
    return text;
}

} // namespace

IncludedNames names_included_by(std::string_view text) {
    IncludedNames names;
    const auto scan = [&](std::string_view spelling) {
        for (const Directive& directive : directives_in(spelling))
            add_names(names, directive);
    };
    scan(text);
    if (text.find("??") != std::string_view::npos)
        scan(with_trigraphs_replaced(std::string(text)));
    return names;
}

bool is_toolkit_name(std::string_view name) {
    constexpr std::array beginnings{"cuda", "cub/", "thrust/", "nv/", "cooperative_groups", "cuComplex.h", "mma.h"};
    return std::ranges::any_of(beginnings, [&](const char* beginning) { return name.starts_with(beginning); });
}

} // namespace jitprim
