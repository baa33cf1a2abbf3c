// Edits to blobs that keep their checksum valid.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>

namespace support {

inline std::string with_checksum(std::string blob) {
    const auto checksum =
        static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(blob.data()), blob.size() - 4));
    std::memcpy(&blob[blob.size() - 4], &checksum, 4);
    return blob;
}

// As if another release had written it. Its payload is spoilt too, so only a rebuild can give a working result.
inline std::string with_stale_fingerprint(std::string blob) {
    const std::string length("\x40\0\0\0\0\0\0\0", 8);
    for (size_t at = blob.find(length); at != std::string::npos; at = blob.find(length, at + 1)) {
        const size_t fingerprint = at + length.size();
        if (blob.find_first_not_of("0123456789abcdef", fingerprint) != fingerprint + 64)
            continue;
        blob.replace(fingerprint, 64, 64, '0');
        blob.replace(blob.size() - 1004, 1000, 1000, 'x');
        return with_checksum(std::move(blob));
    }
    throw std::runtime_error("the blob has no fingerprint");
}

} // namespace support
