// The process's use of time, and its surroundings, which a test may change while it runs.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace support {

// The time that this process has computed for. Unlike the time of day, it does not depend on how busy the machine is.
inline double processor_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

class ScopedVariable {
public:
    // Null unsets it.
    ScopedVariable(const char* name, const char* text) : name_(name) {
        if (const char* old = std::getenv(name))
            old_ = old;
        set(text);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { set(old_ ? old_->c_str() : nullptr); }

private:
    void set(const char* text) const { text == nullptr ? unsetenv(name_) : setenv(name_, text, 1); }

    const char* name_;
    std::optional<std::string> old_;
};

struct TemporaryFolder {
    std::filesystem::path path;

    TemporaryFolder() {
        std::string pattern = std::filesystem::temp_directory_path() / "jitprim test XXXXXX";
        path = mkdtemp(pattern.data());
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }
};

inline std::string read_file(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

inline void write_file(const std::filesystem::path& path, const std::string& text) {
    std::ofstream(path, std::ios::binary) << text;
}

// All that `call` writes to standard output and standard error. It must not throw.
inline std::string printed_by(const std::function<void()>& call) {
    std::fflush(nullptr);
    std::FILE* capture = std::tmpfile();
    const int out = dup(STDOUT_FILENO);
    const int error = dup(STDERR_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    call();
    std::fflush(nullptr);
    dup2(out, STDOUT_FILENO);
    dup2(error, STDERR_FILENO);
    close(out);
    close(error);
    std::string text(static_cast<std::size_t>(lseek(fileno(capture), 0, SEEK_END)), '\0');
    std::rewind(capture);
    text.resize(std::fread(text.data(), 1, text.size(), capture));
    std::fclose(capture);
    return text;
}

// A disk cache of the test's own.
struct PrivateCache {
    TemporaryFolder folder;
    ScopedVariable place{"JITPRIM_CACHE_DIR", folder.path.c_str()};
    ScopedVariable enabled{"JITPRIM_CACHE_DISABLE", nullptr};

    [[nodiscard]] std::vector<std::filesystem::path> files() const {
        return {std::filesystem::directory_iterator(folder.path), {}};
    }
};

inline std::string logged_by(const std::function<void()>& call) {
    const ScopedVariable log("JITPRIM_LOG", "1");
    return printed_by(call);
}

inline std::size_t count_of(std::string_view words, std::string_view text) {
    std::size_t count = 0;
    for (std::size_t at = text.find(words); at != std::string_view::npos; at = text.find(words, at + 1))
        ++count;
    return count;
}

} // namespace support
