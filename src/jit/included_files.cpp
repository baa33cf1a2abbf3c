#include "jit/included_files.hpp"

#include "jit/compile_options.hpp"
#include "jit/disk_cache.hpp"
#include "jit/embedded.hpp"
#include "jit/include_scanner.hpp"
#include "jit/wire.hpp"
#include "runtime/file.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <set>
#include <utility>

namespace jitprim {
namespace {

namespace fs = std::filesystem;

// An #include in a dead branch may name a file of any size, so reading needs a limit.
constexpr u64 most_bytes_read = 64 << 20;

// Checking more paths than this takes about as long as compiling.
constexpr std::size_t most_paths_listed = 20'000;

// The coarsest resolution of time stamps in any file system.
constexpr time_t settling_seconds = 2;

struct stat status_of(const std::string& path) {
    struct stat status {};
    stat(path.c_str(), &status);
    return status;
}

// A file's stamp stays the same as long as the file does. It is all zeros if there is no file. A folder's stamp only
// identifies the folder.
std::string stamp_of(const struct stat& status) {
    std::array<i64, 5> stamp{static_cast<i64>(status.st_dev), static_cast<i64>(status.st_ino)};
    if (!S_ISDIR(status.st_mode))
        stamp = {stamp[0], stamp[1], status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return {reinterpret_cast<const char*>(stamp.data()), sizeof stamp};
}

// Most paths that are tried lead through a folder that does not exist. Watching that one folder covers all of them.
fs::path first_missing_part(fs::path path) {
    while (path.has_relative_path() && path.has_parent_path() && status_of(path.parent_path()).st_mode == 0)
        path = path.parent_path();
    return path;
}

bool is_toolkit_folder(const fs::path& folder) {
    return status_of(folder / "cuda_fp16.h").st_mode != 0 || status_of(folder / "cuda/std/version").st_mode != 0;
}

// Judges by the file's extension. Files that are not headers, such as a program's output, may change all the time, so
// they must not be watched.
bool looks_like_header(const fs::path& path) {
    constexpr std::array extensions{"",     ".h",   ".hh",  ".hpp", ".hxx", ".cuh", ".inc",
                                    ".inl", ".ipp", ".def", ".c",   ".cc",  ".cpp", ".cu"};
    return std::ranges::count(extensions, path.extension().string()) != 0;
}

enum class Extent { all_headers, own_headers };

class Search {
public:
    Search(const Request& request, Extent extent) : extent_(extent), options_(read_compile_options(request.options)) {
        if (std::ranges::none_of(request.modules, &Module::is_source))
            return;
        hides_names_ = options_.uses_precompiled_header;
        scan(options_.macros, {});
        for (const std::string& header : options_.forced_headers)
            want(header, {});
        for (const Module& module : request.modules) {
            if (module.is_source)
                scan(module.code, {});
        }
    }

    // Reading a tree of headers takes many times longer than the rest of a cache hit, so surveys are cached on disk
    // too.
    std::optional<std::string> digest_by_way_of_disk() && {
        if (hides_names_ || waiting_.empty())
            return hides_names_ ? std::nullopt : std::optional<std::string>("");
        WireWriter key;
        key(std::string(kernel_interface_fingerprint()), std::string("headers"), options_.include_folders, waiting_);
        if (HeaderSurvey earlier = load_survey(key.bytes()); earlier.is_surely_current())
            return std::move(earlier.digest);

        while (!hides_names_ && !is_too_large_ && !waiting_.empty())
            visit_next();
        if (hides_names_ || is_too_large_)
            return std::nullopt;
        if (survey_.has_settled) {
            WireWriter bytes;
            bytes(survey_.digest, survey_.paths, survey_.stamps);
            store_on_disk(key.bytes(), std::string(bytes.bytes()));
        }
        return std::move(survey_.digest);
    }

    HeaderSurvey survey() && {
        while (!is_too_large_ && !waiting_.empty())
            visit_next();
        if (hides_names_)
            cover_hidden_names();
        if (is_too_large_) {
            // Give a digest that never repeats. The source is then compiled at every call, which is slow but right.
            static std::atomic<u64> surveys;
            return {.digest = std::to_string(++surveys), .has_settled = false};
        }
        return std::move(survey_);
    }

private:
    static HeaderSurvey load_survey(std::string_view key) try {
        HeaderSurvey survey;
        if (const std::optional<std::string> bytes = load_from_disk(key)) {
            WireReader{*bytes}(survey.digest, survey.paths, survey.stamps);
            return survey;
        }
        return {.has_settled = false};
    } catch (const Error&) {
        return {.has_settled = false};
    }

    // Covers the headers whose names macros hide. Most such names are a literal in some macro. A name that macros put
    // together from pieces may be any header below an include folder.
    void cover_hidden_names() {
        while (!is_too_large_ && !(waiting_.empty() && guesses_.empty())) {
            if (!waiting_.empty()) {
                visit_next();
                continue;
            }
            for (const std::string& name : std::exchange(guesses_, {})) {
                want(name, {});
                for (const fs::path& folder : hiding_folders_)
                    want(name, folder);
            }
        }
        if (std::ranges::includes(literal_macros_, included_macros_))
            return;
        std::set<fs::path> folders = hiding_folders_;
        folders.insert(options_.include_folders.begin(), options_.include_folders.end());
        for (const fs::path& folder : folders) {
            if (!folder.empty() && !is_toolkit_folder(folder))
                list(folder);
        }
        // No stamp shows that a folder has gained a file, so each check has to list them again.
        survey_.has_settled = false;
    }

    void list(const fs::path& folder) {
        constexpr auto options =
            fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
        std::error_code error;
        for (fs::recursive_directory_iterator entry(folder, options, error); !is_too_large_ && entry != end(entry);
             entry.increment(error)) {
            if (looks_like_header(entry->path()))
                survey_.digest += entry->path().string() + stamp_of(status_of(entry->path()));
            is_too_large_ |= ++paths_listed_ > most_paths_listed;
        }
    }

    void watch(const std::string& path, const struct stat& status) {
        if (!watched_.insert(path).second)
            return;
        survey_.paths.push_back(path);
        survey_.stamps.push_back(stamp_of(status));
        survey_.has_settled &= !S_ISREG(status.st_mode) || status.st_ctime + settling_seconds <= time(nullptr);
    }

    void visit_next() {
        const std::string path = std::move(waiting_.back());
        waiting_.pop_back();
        const struct stat status = status_of(path);
        watch(first_missing_part(path), status);
        if (!S_ISREG(status.st_mode))
            return;
        if (extent_ == Extent::own_headers && toolkit_paths_.contains(path)) {
            survey_.digest += path + stamp_of(status);
            return;
        }
        bytes_read_ += static_cast<u64>(status.st_size);
        is_too_large_ |= bytes_read_ > most_bytes_read;
        // If the file cannot be read here, the compiler cannot read it either.
        const std::string text = is_too_large_ ? "" : File(path, O_RDONLY).read().value_or("");
        survey_.digest += fmt::format("{}\n{} {}\n", path, text.size(), name_of_key(text));

        // The search goes on from the real folder, so that a cycle of includes through ".." or a link comes to an end.
        // The folder as it was named is watched too, since a link on the way to it may be pointed elsewhere.
        const fs::path folder = fs::path(path).parent_path() / ".";
        watch(folder, status_of(folder));
        std::error_code ignored;
        scan(text, fs::canonical(folder, ignored));
    }

    void scan(std::string_view text, const fs::path& own_folder) {
        const IncludedNames names = names_included_by(text);
        for (const std::string& name : names.named)
            want(name, own_folder);
        guesses_.insert(names.in_macros.begin(), names.in_macros.end());
        included_macros_.insert(names.included_macros.begin(), names.included_macros.end());
        literal_macros_.insert(names.literal_macros.begin(), names.literal_macros.end());
        if (names.hides_some) {
            hides_names_ = true;
            hiding_folders_.insert(own_folder);
        }
    }

    void want(const std::string& name, const fs::path& own_folder) {
        const auto try_in = [&](const fs::path& folder) {
            std::string path = folder / name;
            if (!tried_.insert(path).second)
                return;
            if (extent_ == Extent::own_headers && is_toolkit_name(name) && is_toolkit_folder(folder))
                toolkit_paths_.insert(path);
            waiting_.push_back(std::move(path));
        };
        try_in(own_folder);
        for (const std::string& folder : options_.include_folders)
            try_in(folder);
    }

    Extent extent_;
    CompileOptions options_;
    HeaderSurvey survey_;

    std::vector<std::string> waiting_;
    std::set<std::string> tried_;
    std::set<std::string> watched_;
    std::set<std::string> toolkit_paths_;

    bool hides_names_ = false;
    std::set<fs::path> hiding_folders_; // the folders of the files in which a macro hides a name
    std::set<std::string> guesses_;
    std::set<std::string> included_macros_;
    std::set<std::string> literal_macros_;

    bool is_too_large_ = false;
    u64 bytes_read_ = 0;
    std::size_t paths_listed_ = 0;
};

} // namespace

bool HeaderSurvey::is_surely_current() const {
    return has_settled &&
           std::ranges::equal(paths, stamps, {}, [](const std::string& path) { return stamp_of(status_of(path)); });
}

std::optional<std::string> digest_included_files(const Request& request) {
    return Search(request, Extent::all_headers).digest_by_way_of_disk();
}

HeaderSurvey survey_own_headers(const Request& request) {
    return Search(request, Extent::own_headers).survey();
}

} // namespace jitprim
