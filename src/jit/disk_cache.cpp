#include "jit/disk_cache.hpp"

#include "jit/wire.hpp"
#include "runtime/file.hpp"
#include "runtime/variables.hpp"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <random>

namespace jitprim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_suffix = ".jitprim";
constexpr std::string_view unfinished_suffix = ".jitprim-part";

// An unfinished file of this age must be from a process that died.
constexpr time_t abandoned_after_seconds = 600;

u64 capacity() {
    return u64{number_variable("JITPRIM_CACHE_MAX_MB", 256)} << 20;
}

// Empty if there is to be no cache.
fs::path chosen_folder() {
    if (switch_variable("JITPRIM_CACHE_DISABLE"))
        return {};
    if (fs::path given = text_variable("JITPRIM_CACHE_DIR"); !given.empty())
        return given;
    if (const fs::path base = text_variable("XDG_CACHE_HOME"); base.is_absolute())
        return base / "jitprim";
    const fs::path home = text_variable("HOME");
    return home.is_absolute() ? home / ".cache/jitprim" : fs::path();
}

// Entries hold code that will run, so nobody else but root may be able to change them.
bool is_trusted(const File& file) {
    const struct stat& status = file.status();
    return file.is_open() && (status.st_uid == geteuid() || status.st_uid == 0) &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void create_private_folders(const fs::path& path) {
    fs::path partial;
    for (const fs::path& name : path)
        mkdir((partial /= name).c_str(), S_IRWXU);
}

// The file system's own time stamps are too coarse to order uses that come within milliseconds.
void mark_used(const File& file) {
    std::array<timespec, 2> times{};
    clock_gettime(CLOCK_REALTIME, times.data());
    times[1] = times[0];
    futimens(file.descriptor(), times.data());
}

struct CloseListing {
    void operator()(DIR* listing) const { closedir(listing); }
};

// Removes the least recently used entries until the rest fit. The folder may hold other files, which stay.
void trim(const File& folder) {
    struct Entry {
        std::pair<time_t, long> used;
        u64 bytes;
        std::string name;
    };
    const std::unique_ptr<DIR, CloseListing> listing(
        fdopendir(openat(folder.descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
    std::vector<Entry> entries;
    while (const dirent* found = listing == nullptr ? nullptr : readdir(listing.get())) {
        const std::string name = found->d_name;
        struct stat status {};
        if (fstatat(folder.descriptor(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (name.ends_with(entry_suffix))
            entries.push_back(
                {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, static_cast<u64>(status.st_size), name});
        else if (name.ends_with(unfinished_suffix) && status.st_mtime + abandoned_after_seconds < time(nullptr))
            unlinkat(folder.descriptor(), name.c_str(), 0);
    }

    std::ranges::sort(entries, std::greater(), &Entry::used);
    const u64 most = capacity();
    u64 bytes = 0;
    for (const Entry& entry : entries) {
        if ((bytes += entry.bytes) > most)
            unlinkat(folder.descriptor(), entry.name.c_str(), 0);
    }
}

} // namespace

std::string name_of_key(std::string_view key) {
    return fmt::format("{:016x}{:08x}", std::hash<std::string_view>{}(key), checksum(key));
}

// All access goes through the open folder, so that nobody can swap the folder after it was checked.
std::optional<std::string> load_from_disk(std::string_view key) {
    const File folder(chosen_folder(), O_RDONLY | O_DIRECTORY);
    if (!is_trusted(folder))
        return std::nullopt;
    const std::string name = name_of_key(key).append(entry_suffix);
    const File file(name, O_RDONLY | O_NOFOLLOW, folder.descriptor());
    if (file.is_open() && !is_trusted(file))
        log_line(fmt::format("the cache entry {} is not yours, or other users can write to it", name));
    if (!is_trusted(file) || static_cast<u64>(file.status().st_size) > capacity())
        return std::nullopt;

    const std::string bytes = file.read().value_or("");
    WireWriter head;
    head(u64{key.size()});
    head.append(key);
    const std::optional<std::string_view> entry = without_checksum(bytes);
    if (!entry || !entry->starts_with(head.bytes())) {
        log_line(fmt::format("the cache entry {} is damaged, and will be replaced", name));
        return std::nullopt;
    }
    mark_used(file);
    return std::string(entry->substr(head.bytes().size()));
}

void store_on_disk(std::string_view key, const std::string& value) {
    const fs::path path = chosen_folder();
    if (path.empty())
        return;
    create_private_folders(path);
    const File folder(path, O_RDONLY | O_DIRECTORY);
    if (!is_trusted(folder))
        return log_line(
            fmt::format("the cache folder {} is not used: {}", path.string(),
                        folder.is_open() ? "it is not yours, or other users can write to it" : "it cannot be opened"));

    WireWriter entry;
    entry(u64{key.size()});
    entry.append(key);
    entry.append(value);
    entry.append_checksum();
    if (entry.bytes().size() > capacity())
        return log_line("the build is larger than JITPRIM_CACHE_MAX_MB, and is not stored");

    // The file is not synced, to save time. A crash may leave it without its bytes, but the checksum then shows that.
    const std::string name = name_of_key(key);
    const std::string unfinished = fmt::format("{}-{:08x}{}", name, std::random_device{}(), unfinished_suffix);
    const File file(unfinished, O_WRONLY | O_CREAT | O_EXCL, folder.descriptor());
    if (file.write(entry.bytes()) && renameat(folder.descriptor(), unfinished.c_str(), folder.descriptor(),
                                              (name + std::string(entry_suffix)).c_str()) == 0) {
        mark_used(file);
    } else {
        log_line(fmt::format("the build is not stored: {} is full or read-only", path.string()));
        unlinkat(folder.descriptor(), unfinished.c_str(), 0);
    }
    trim(folder);
}

} // namespace jitprim
