// The blobs that releases wrote, which are kept in test/stored.
#pragma once

#include <zlib.h>

#include <array>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

namespace support {

using GzipFile = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

inline GzipFile open_gzip(const std::filesystem::path& path, const char* mode) {
    GzipFile file(gzopen(path.c_str(), mode), gzclose);
    if (file == nullptr)
        throw std::runtime_error("cannot open " + path.string());
    return file;
}

inline std::string read_gzip(const std::filesystem::path& path) {
    const GzipFile file = open_gzip(path, "rb");
    std::string bytes;
    std::array<char, 1 << 16> piece{};
    while (const size_t size = gzfread(piece.data(), 1, piece.size(), file.get()))
        bytes.append(piece.data(), size);
    return bytes;
}

inline void write_gzip(const std::filesystem::path& path, const std::string& bytes) {
    if (gzfwrite(bytes.data(), 1, bytes.size(), open_gzip(path, "wb9").get()) != bytes.size())
        throw std::runtime_error("cannot write " + path.string());
}

} // namespace support
