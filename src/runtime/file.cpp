#include "runtime/file.hpp"

#include <sys/resource.h>
#include <unistd.h>

namespace jitprim {

File::File(const std::string& path, int flags, int folder)
    : descriptor_(openat(folder, path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR)) {
    if (is_open())
        fstat(descriptor_, &status_);
}

File::~File() {
    if (is_open())
        close(descriptor_);
}

std::optional<std::string> File::read() const {
    if (!S_ISREG(status_.st_mode))
        return std::nullopt;
    std::string bytes(static_cast<std::size_t>(status_.st_size), '\0');
    if (::read(descriptor_, bytes.data(), bytes.size()) != status_.st_size)
        return std::nullopt;
    return bytes;
}

bool File::write(std::string_view bytes) const {
    // Writing past this limit would end the process with a signal.
    rlimit largest_file{};
    getrlimit(RLIMIT_FSIZE, &largest_file);
    return bytes.size() <= largest_file.rlim_cur &&
           ::write(descriptor_, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
}

} // namespace jitprim
