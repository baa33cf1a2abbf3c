// Finds the preprocessor's directives in C++ text, as the compiler would: not in comments, and not in literals.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jitprim {

struct Directive {
    // The directive is text[begin, end), with the comments before its "#" and with its line break.
    std::size_t begin = 0;
    std::size_t end = 0;
    int open_braces = 0; // how many braces are open around the directive
    std::string name;    // such as "include"
    // What follows the name. A literal is one token, and so is a header's name with its angle brackets.
    std::vector<std::string> tokens;

    [[nodiscard]] bool is_include() const { return name == "include" || name == "include_next"; }
};

// Conditions are ignored, so those in dead branches are given too.
std::vector<Directive> directives_in(std::string_view text);

// The name inside a token such as <k.h> or "k.h". Empty for any other token.
std::string_view header_named_by(std::string_view token);

} // namespace jitprim
