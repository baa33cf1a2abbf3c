#include "jit/compile_options.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace jitprim {
namespace {

struct Option {
    std::string_view name; // with no dashes
    std::string_view value;
};

std::string_view trimmed(std::string_view text, std::string_view letters = " \t") {
    text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
    return text.substr(0, text.find_last_not_of(letters) + 1);
}

// NVRTC takes a value after "=", or as the next word, or for -I, -D and -U straight after the letter.
std::vector<Option> split_into_options(const std::vector<std::string>& words) {
    // The value of one of these options may itself begin with a dash.
    constexpr std::array<std::string_view, 2> forwarding{"Xptxas", "ptxas-options"};
    std::vector<Option> options;
    bool must_be_value = false;
    for (const std::string& untrimmed : words) {
        std::string_view word = trimmed(untrimmed);
        if (!options.empty() && (must_be_value || !word.starts_with('-'))) {
            options.back().value = word;
            must_be_value = false;
            continue;
        }
        const bool is_letter = word.starts_with("-I") || word.starts_with("-D") || word.starts_with("-U");
        word.remove_prefix(std::min(word.find_first_not_of('-'), word.size()));
        const std::string_view name = word.substr(0, is_letter ? 1 : word.find('='));
        const std::string_view rest = word.substr(name.size());
        options.push_back({name, rest.starts_with('=') ? rest.substr(1) : trimmed(rest)});
        must_be_value = rest.empty() && (is_letter || std::ranges::count(forwarding, name) != 0);
    }
    return options;
}

std::string define_line(std::string_view definition) {
    std::string line = "#define " + std::string(definition) + "\n";
    if (const std::size_t equals = line.find('='); equals != std::string::npos)
        line[equals] = ' ';
    return line;
}

} // namespace

CompileOptions read_compile_options(const std::vector<std::string>& words) {
    CompileOptions options;
    for (const auto& [name, value] : split_into_options(words)) {
        if (name == "I" || name == "include-path") {
            options.include_folders.emplace_back(value);
        } else if (name == "include" || name == "pre-include") {
            options.forced_headers.emplace_back(value);
        } else if (name == "D" || name == "define-macro") {
            options.macros += define_line(value);
        } else if (name == "fmad" || name == "ftz" || name == "prec-div" || name == "prec-sqrt") {
            options.float_modes[name == "fmad" ? "fma" : std::string(name)] = value == "true";
        } else if (name == "use_fast_math") {
            // Fast math only changes the defaults. A mode that is given explicitly wins, wherever it stands in the
            // list.
            options.float_modes.insert({{"fma", true}, {"ftz", true}, {"prec-div", false}, {"prec-sqrt", false}});
        }
        options.names_dialect |= name == "std";
        options.uses_precompiled_header |= name == "use-pch";
    }
    return options;
}

} // namespace jitprim
