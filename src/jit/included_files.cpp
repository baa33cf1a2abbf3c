#include "jit/included_files.hpp"

#include "jit/disk_cache.hpp"
#include "jit/embedded.hpp"
#include "jit/include_scanner.hpp"
#include "jit/wire.hpp"
#include "runtime/file.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

namespace jitprim {
namespace {

namespace fs = std::filesystem;

// A dead branch may name a file of any size.
constexpr u64 most_bytes_read = 64 << 20;

// A file that changed this recently could change again and keep its time.
constexpr time_t settling_seconds = 2;

// The value of an option such as -Ifolder, "-I folder" or --include-path=folder.
std::optional<std::string_view> value_of(std::string_view option, std::string_view long_name,
                                         std::string_view short_name) {
    for (const std::string_view name : {long_name, short_name}) {
        if (option.starts_with(name))
            return trimmed(option.substr(name.size()), " \t=");
    }
    return std::nullopt;
}

// The same as long as the file is. All zeros stand for no file.
std::string stamp_of(const struct stat& status) {
    WireWriter stamp;
    stamp(u64{status.st_dev}, u64{status.st_ino}, i64{status.st_size}, i64{status.st_ctim.tv_sec},
          i64{status.st_ctim.tv_nsec});
    return std::string(stamp.bytes());
}

struct stat status_of(const std::string& path) {
    struct stat status {};
    stat(path.c_str(), &status);
    return status;
}

// Most paths that are tried lead through a folder that does not exist, and its absence vouches for all of them.
fs::path first_missing_part(fs::path path) {
    while (path.has_relative_path() && path.has_parent_path() && status_of(path.parent_path()).st_mode == 0)
        path = path.parent_path();
    return path;
}

// Reading a tree of headers takes many times longer than the rest of a cache hit. So the disk cache keeps what a search
// found, with the stamp of every path that it tried.
struct Survey {
    ByRole<std::string> stamps_by_path;
    std::string digest;

    static std::optional<Survey> load_if_current(std::string_view key) try {
        Survey survey;
        const std::string bytes = load_from_disk(key).value_or("");
        if (bytes.empty())
            return std::nullopt;
        WireReader{bytes}(survey.stamps_by_path, survey.digest);
        const auto is_current = [](const auto& entry) { return stamp_of(status_of(entry.role)) == entry.value; };
        return std::ranges::all_of(survey.stamps_by_path.entries, is_current) ? std::optional(std::move(survey))
                                                                              : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }

    void store(std::string_view key) const {
        WireWriter bytes;
        bytes(stamps_by_path, digest);
        store_on_disk(key, std::string(bytes.bytes()));
    }
};

class Search {
public:
    explicit Search(const Request& request) {
        std::vector<std::string_view> forced;
        for (const std::string& option : request.options) {
            const std::string_view given = trimmed(option);
            const std::string_view bare = given.substr(smaller(given.find_first_not_of('-'), given.size()));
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
        if (!is_complete_ || waiting_.empty())
            return is_complete_ ? std::optional<std::string>("") : std::nullopt;
        WireWriter key;
        key(std::string(kernel_interface_fingerprint()), std::string("headers"), folders_, waiting_);
        if (const std::optional<Survey> earlier = Survey::load_if_current(key.bytes()))
            return earlier->digest;

        while (is_complete_ && !waiting_.empty()) {
            const std::string path = std::move(waiting_.back());
            waiting_.pop_back();
            visit(path);
        }
        if (!is_complete_)
            return std::nullopt;
        if (has_settled_)
            survey_.store(key.bytes());
        return survey_.digest;
    }

private:
    void visit(const std::string& path) {
        const struct stat status = status_of(path);
        if (const std::string watched = first_missing_part(path); watched_.insert(watched).second)
            survey_.stamps_by_path.add(watched, stamp_of(status));
        has_settled_ &= status.st_ctime + settling_seconds <= time(nullptr);
        if (!S_ISREG(status.st_mode))
            return;
        bytes_read_ += static_cast<u64>(status.st_size);
        const std::optional<std::string> text =
            bytes_read_ > most_bytes_read ? std::nullopt : File(path, O_RDONLY).read();
        if (!text) {
            is_complete_ = false;
            return;
        }
        survey_.digest += fmt::format("{}\n{} {}\n", path, text->size(), name_of_key(*text));
        std::error_code ignored;
        // The real folder, so that a cycle of includes through ".." or a link comes to an end.
        scan(*text, fs::canonical(fs::absolute(path, ignored).parent_path(), ignored));
    }

    void scan(std::string_view text, const fs::path& own_folder) {
        const auto names = names_included_by(text);
        is_complete_ &= names.has_value();
        for (const std::string& name : names.value_or(std::vector<std::string>()))
            want(name, own_folder);
    }

    void want(std::string_view name, const fs::path& own_folder) {
        const auto try_in = [&](const fs::path& folder) {
            if (std::string path = folder / name; tried_.insert(path).second)
                waiting_.push_back(std::move(path));
        };
        try_in(own_folder);
        for (const std::string& folder : folders_)
            try_in(folder);
    }

    std::vector<std::string> folders_;
    std::set<std::string> tried_;
    std::set<std::string> watched_;
    std::vector<std::string> waiting_;
    Survey survey_;
    u64 bytes_read_ = 0;
    bool is_complete_ = true;
    bool has_settled_ = true;
};

} // namespace

std::optional<std::string> digest_included_files(const Request& request) {
    return Search(request).digest();
}

} // namespace jitprim
