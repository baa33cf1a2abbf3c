// An open file or folder. No function throws: the library's files are all optional.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>

namespace jitprim {

class File {
public:
    // A relative `path` is below `folder`. Opening never waits, even for a pipe.
    File(const std::string& path, int flags, int folder = AT_FDCWD);
    ~File();
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
    [[nodiscard]] int descriptor() const { return descriptor_; }
    [[nodiscard]] const struct stat& status() const { return status_; }

    // Nothing unless it is a regular file that can be read whole.
    [[nodiscard]] std::optional<std::string> read() const;

    [[nodiscard]] bool write(std::string_view bytes) const;

private:
    int descriptor_;
    struct stat status_ {};
};

} // namespace jitprim
