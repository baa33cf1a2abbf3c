#include "jit/included_files.hpp"

#include "jit/wire.hpp"
#include "runtime/file.hpp"

#include <filesystem>
#include <set>

namespace jitprim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view blanks = " \t";

std::string_view without_leading(std::string_view text, std::string_view letters) {
    return text.substr(smaller(text.find_first_not_of(letters), text.size()));
}

// Whether what follows `before` is the word of a directive.
bool ends_with_directive_mark(std::string_view before) {
    const std::string_view line = before.substr(before.find_last_of("\r\n") + 1);
    const std::string_view rest = without_leading(line, blanks);
    return rest.starts_with('#') && without_leading(rest.substr(1), blanks).empty();
}

// The value of an option such as -Ifolder, "-I folder" or --include-path=folder.
std::optional<std::string_view> value_of(std::string_view option, std::string_view long_name,
                                         std::string_view short_name) {
    for (const std::string_view name : {long_name, short_name}) {
        if (option.starts_with(name))
            return without_leading(option.substr(name.size()), " =");
    }
    return std::nullopt;
}

class Search {
public:
    explicit Search(const Request& request) {
        std::vector<std::string_view> forced;
        for (const std::string& option : request.options) {
            const std::string_view bare = without_leading(without_leading(option, blanks), "-");
            const auto folder = value_of(bare, "include-path", "I");
            const auto header = folder ? std::nullopt : value_of(bare, "pre-include", "include");
            if (folder)
                folders_.emplace_back(*folder);
            if (header)
                forced.push_back(*header);
            // A value that stands apart from its option, or is quoted, is beyond this reading; so are precompiled
            // headers.
            const std::string_view value = folder.value_or(header.value_or("none"));
            is_complete_ &= !value.empty() && !value.starts_with('"') && !bare.starts_with("use-pch");
        }
        for (const Module& module : request.modules) {
            if (!module.is_source)
                continue;
            scan(module.code, {});
            for (const std::string_view header : forced)
                want(header, {});
        }
    }

    std::optional<std::string> digest() {
        WireWriter digest;
        while (is_complete_ && !waiting_.empty()) {
            const fs::path path = std::move(waiting_.back());
            waiting_.pop_back();
            const std::optional<std::string> text = File(path, O_RDONLY).read();
            if (!text)
                continue;
            digest(path.string(), u64{text->size()}, checksum(*text), u64{std::hash<std::string>{}(*text)});
            std::error_code ignored;
            // The real folder, so that a cycle of includes through ".." or a link comes to an end.
            scan(*text, fs::canonical(fs::absolute(path, ignored).parent_path(), ignored));
        }
        return is_complete_ ? std::optional<std::string>(digest.bytes()) : std::nullopt;
    }

private:
    // Finds #include, #include_next and __has_include alike, also in comments.
    void scan(std::string_view text, const fs::path& own_folder) {
        constexpr std::string_view word = "include";
        for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
            std::string_view rest = text.substr(at + word.size());
            rest = without_leading(rest.substr(rest.starts_with("_next") ? 5 : 0), " \t(");
            if (rest.starts_with('"') || rest.starts_with('<'))
                want(rest.substr(1, rest.substr(0, longest_name).find_first_of("\">\n", 1) - 1).substr(0, longest_name),
                     own_folder);
            else if (ends_with_directive_mark(text.substr(0, at).substr(at - smaller(at, longest_name))))
                is_complete_ = false;
        }
    }

    void want(std::string_view name, const fs::path& own_folder) {
        const auto try_in = [&](const fs::path& folder) {
            if (fs::path path = folder / name; tried_.insert(path.string()).second)
                waiting_.push_back(std::move(path));
        };
        try_in(own_folder);
        for (const fs::path& folder : folders_)
            try_in(folder);
    }

    static constexpr std::size_t longest_name = 4096;

    std::vector<fs::path> folders_;
    std::set<std::string> tried_;
    std::vector<fs::path> waiting_;
    bool is_complete_ = true;
};

} // namespace

std::optional<std::string> digest_included_files(const Request& request) {
    return Search(request).digest();
}

} // namespace jitprim
