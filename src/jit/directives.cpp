#include "jit/directives.hpp"

#include <algorithm>

namespace jitprim {
namespace {

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_word_letter(char letter) {
    return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

// Splits text into tokens, a line at a time. A backslash at the end of a line joins it to the next.
class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) { move_to(text.starts_with("\xEF\xBB\xBF") ? 3 : 0); }

    [[nodiscard]] std::size_t position() const { return at_; }
    [[nodiscard]] bool is_done() const { return at_ == text_.size(); }

    // At the end of a line it gives an empty token, and moves on to the next line.
    std::string next(bool may_be_header = false) {
        skip_blanks_and_comments();
        if (is_at_line_end()) {
            move_to(at_ + 1);
            return {};
        }
        if (skip("%:"))
            return "#";
        if (skip("<%"))
            return "{";
        if (skip("%>"))
            return "}";
        if (is_word_letter(peek()))
            return word();
        if (may_be_header && peek() == '<')
            return literal('>');
        if (peek() == '"' || peek() == '\'')
            return literal(peek());
        return {take()};
    }

private:
    [[nodiscard]] char peek() const { return is_done() ? '\n' : text_[at_]; }
    [[nodiscard]] bool is_at_line_end() const { return peek() == '\n'; }

    void move_to(std::size_t at) {
        at_ = std::min(at, text_.size());
        while (peek() == '\\' && (text_.substr(at_, 2) == "\\\n" || text_.substr(at_, 3) == "\\\r\n"))
            at_ = text_.find('\n', at_) + 1;
    }

    char take() {
        const char letter = peek();
        move_to(at_ + 1);
        return letter;
    }

    // Moves past two letters, if they come next.
    bool skip(std::string_view pair) {
        const std::size_t start = at_;
        if (peek() == pair[0] && take() == pair[0] && take() == pair[1])
            return true;
        at_ = start;
        return false;
    }

    void skip_blanks_and_comments() {
        while (!is_at_line_end()) {
            if (static_cast<unsigned char>(peek()) <= ' ') {
                take();
            } else if (skip("//")) {
                while (!is_at_line_end())
                    take();
            } else if (skip("/*")) {
                while (!is_done() && !skip("*/"))
                    take();
            } else {
                return;
            }
        }
    }

    // An identifier, a number such as 1'000, or a raw string.
    std::string word() {
        std::string token{take()};
        while (is_word_letter(peek()) || (peek() == '\'' && is_digit(token[0])))
            token += take();
        if (peek() == '"' && (token == "R" || token == "LR" || token == "uR" || token == "UR" || token == "u8R")) {
            const std::string_view rest = text_.substr(at_ + 1);
            const std::string closing = std::string(")").append(rest.substr(0, rest.find('('))).append("\"");
            move_to(std::min(text_.find(closing, at_), text_.size()) + closing.size());
        }
        return token;
    }

    // A literal that is never closed ends with its line.
    std::string literal(char closing) {
        std::string token{take()};
        while (!is_at_line_end()) {
            token += take();
            if (token.back() == closing)
                break;
            if (token.back() == '\\' && !is_at_line_end())
                token += take();
        }
        return token;
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

void read_operands(Lexer& lexer, Directive& directive) {
    std::vector<std::string>& tokens = directive.tokens;
    for (;;) {
        // A "<" after a parenthesis, or first in a macro's body, cannot be the operator. So it begins a header's name.
        const bool follows_parenthesis = !tokens.empty() && tokens.back() == "(";
        const bool begins_macro = directive.name == "define" && tokens.size() == 1;
        std::string token = lexer.next(directive.is_include() || follows_parenthesis || begins_macro);
        if (token.empty())
            return;
        tokens.push_back(std::move(token));
    }
}

} // namespace

std::vector<Directive> directives_in(std::string_view text) {
    std::vector<Directive> directives;
    int open_braces = 0;
    for (Lexer lexer(text); !lexer.is_done();) {
        const std::size_t begin = lexer.position();
        std::string token = lexer.next();
        if (token != "#") {
            for (; !token.empty(); token = lexer.next())
                open_braces += (token == "{") - (token == "}");
        } else if (Directive directive{begin, 0, open_braces, lexer.next(), {}}; !directive.name.empty()) {
            read_operands(lexer, directive);
            directive.end = lexer.position();
            directives.push_back(std::move(directive));
        }
    }
    return directives;
}

std::string_view header_named_by(std::string_view token) {
    const bool is_name = token.size() > 2 && ((token.starts_with('<') && token.ends_with('>')) ||
                                              (token.starts_with('"') && token.ends_with('"')));
    return is_name ? token.substr(1, token.size() - 2) : std::string_view();
}

} // namespace jitprim
