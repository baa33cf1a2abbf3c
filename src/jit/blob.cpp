#include "jit/blob.hpp"

#include "jit/embedded.hpp"
#include "jit/wire.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

constexpr std::string_view magic = "CCCLSER1";
constexpr std::size_t header_bytes = 20;
// The blobs of cccl.c.parallel have the same magic, so this marker tells ours from theirs.
constexpr std::string_view marker = "JITPRIM\n";
constexpr u32 format_version = 1;

// Returns what lies between the format version and the checksum.
std::string_view verified_body(std::string_view blob) {
    if (blob.size() < header_bytes || !blob.starts_with(magic))
        throw_unbuildable("bad magic: these {} bytes are not a serialized build", blob.size());
    if (!blob.substr(header_bytes).starts_with(marker))
        throw_unbuildable("the blob is truncated, or was not written by jitprim; build it again with this library");
    const std::size_t version_offset = header_bytes + marker.size();
    if (blob.size() < version_offset + 2 * sizeof(u32))
        throw_unbuildable("the blob is truncated");
    const std::optional<std::string_view> covered = without_checksum(blob);
    if (!covered)
        throw_unbuildable("the blob is damaged or truncated: its checksum does not match");
    if (const auto version = WireReader(blob.substr(version_offset)).next<u32>(); version != format_version)
        throw_unbuildable("the blob has format version {}, and this jitprim reads up to {}: upgrade it", version,
                          format_version);
    return covered->substr(version_offset + sizeof(u32));
}

} // namespace

BlobHeader read_blob_header(std::string_view blob) {
    if (blob.size() < header_bytes)
        throw_invalid("the blob has {} bytes, fewer than its {}-byte header", blob.size(), header_bytes);
    if (!blob.starts_with(magic))
        throw_invalid("bad magic: the blob does not begin with {}", magic);
    WireReader reader(blob.substr(magic.size()));
    const auto tag = reader.next<u32>();
    const auto payload_kind = reader.next<u32>();
    if (payload_kind > CCCL_PAYLOAD_CUBIN)
        throw_invalid("the blob's payload kind {} is neither LTO-IR nor cubin", payload_kind);
    return {tag, payload_kind == CCCL_PAYLOAD_CUBIN, reader.next<u32>()};
}

std::string write_blob(const Image& image) {
    WireWriter writer;
    writer.append(magic);
    writer(image.algorithm->tag, u32{image.is_cubin() ? CCCL_PAYLOAD_CUBIN : CCCL_PAYLOAD_LTOIR},
           image.inputs.request.target);
    writer.append(marker);
    writer(format_version, image.inputs, std::string(kernel_interface_fingerprint()), image.recipe.kernel_names,
           image.recipe.constants, image.payload);
    writer.append_checksum();
    return std::string(writer.bytes());
}

Image read_blob(const Algorithm& algorithm, std::string_view blob) {
    WireReader reader(verified_body(blob));
    const BlobHeader header = read_blob_header(blob);
    if (header.algorithm_tag != algorithm.tag)
        throw_unbuildable("the blob holds algorithm {}, and {} is {}", header.algorithm_tag, algorithm.name,
                          algorithm.tag);

    auto inputs = reader.next<Inputs>();
    if (header.target != inputs.request.target || header.is_cubin == inputs.request.links_later)
        throw_unbuildable("the blob's header contradicts its body");
    if (reader.next<std::string>() != kernel_interface_fingerprint())
        return compile_image(algorithm, std::move(inputs));

    Recipe recipe = design(algorithm, inputs.request);
    if (reader.next<std::vector<std::string>>() != recipe.kernel_names || reader.next<Settings>() != recipe.constants)
        throw_unbuildable("the blob's kernels do not belong to its request");
    return {&algorithm, std::move(inputs), std::move(recipe), reader.next<std::string>()};
}

std::string_view blob_bytes(const void* blob, std::size_t size) {
    if (blob == nullptr || size == 0)
        throw_invalid("blob is null or empty");
    return {static_cast<const char*>(blob), size};
}

void* copy_for_caller(std::string_view bytes) {
    return std::memcpy(::operator new(bytes.size()), bytes.data(), bytes.size());
}

void free_for_caller(void* blob) {
    ::operator delete(blob);
}

} // namespace jitprim
