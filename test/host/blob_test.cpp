#include "support/blobs.hpp"
#include "support/builds.hpp"
#include "support/ltoir.hpp"
#include "support/operators.hpp"

#include <cccl/c/serialization_diagnostics.h>

#include <filesystem>
#include <fstream>

using namespace support;
using Catch::Matchers::ContainsSubstring;

namespace {

CUresult deserialize(ReduceBuild& build, const std::string& blob) {
    return cccl_device_reduce_deserialize(&build, blob.data(), blob.size());
}

std::string blob_of(const ReduceRequest& request) {
    ReduceBuild build;
    REQUIRE_OK(request.compile(&build));
    return build.serialize();
}

} // namespace

TEST_CASE("a blob has the compatible header, and survives a round trip byte for byte", "[blob]") {
    using namespace std::literals;
    ReduceBuild original;
    REQUIRE_OK(ReduceRequest{.op = function("add", add_ints), .determinism = CCCL_NOT_GUARANTEED, .target = 86}.compile(
        &original));
    const std::string blob = original.serialize();
    CHECK(blob.substr(0, 32) == "CCCLSER1\1\0\0\0\1\0\0\0\x56\0\0\0JITPRIM\n\1\0\0\0"sv);

    ReduceBuild copy;
    const std::string misaligned = "x" + blob;
    REQUIRE_OK(cccl_device_reduce_deserialize(&copy, misaligned.data() + 1, blob.size()));
    CHECK(cccl_serialization_last_error() == ""sv);
    CHECK((copy.cc == 86 && copy.determinism == CCCL_NOT_GUARANTEED && copy.library == nullptr));
    CHECK((copy.runtime_policy != nullptr && copy.runtime_policy_size > 0));
    CHECK((copy.payload_bytes() == original.payload_bytes()));
    CHECK((copy.serialize() == blob));
    cccl_serialization_buffer_free(nullptr);
}

TEST_CASE("a blob with this library's fingerprint is used as it is", "[blob]") {
    std::string blob = blob_of({});
    blob.replace(blob.size() - 8, 4, "mark");
    ReduceBuild build;
    REQUIRE_OK(deserialize(build, with_checksum(blob)));
    CHECK(build.payload_bytes().ends_with("mark"));
}

TEST_CASE("a blob from another release is built again, though its headers are gone", "[blob]") {
    std::string folder = std::filesystem::temp_directory_path() / "jitprim-XXXXXX";
    const std::string option = std::string("-I") + mkdtemp(folder.data());
    std::ofstream(folder + "/add.h") << add_ints;
    const std::string blob = blob_of({.op = function("add", "#include \"add.h\""), .include_option = option.c_str()});
    std::filesystem::remove_all(folder);

    ReduceBuild rebuilt;
    REQUIRE_OK(deserialize(rebuilt, with_stale_fingerprint(blob)));
    CHECK((rebuilt.serialize() == blob));
}

TEST_CASE("a blob from another release keeps the modules that were linked later", "[blob]") {
    const std::string unlinked = blob_of({.op = function("add", "")});
    ReduceBuild build;
    REQUIRE_OK(deserialize(build, with_stale_fingerprint(unlinked)));
    CHECK(build.payload_kind == CCCL_PAYLOAD_LTOIR);

    const std::string ltoir = make_ltoir(std::string(add_ints));
    const void* module = ltoir.data();
    const size_t size = ltoir.size();
    REQUIRE_OK(cccl_device_reduce_link_ltoir(&build, &module, &size, 1));
    ReduceBuild rebuilt;
    REQUIRE_OK(deserialize(rebuilt, with_stale_fingerprint(build.serialize())));
    CHECK((rebuilt.payload_bytes() == build.payload_bytes()));
}

TEST_CASE("damaged and foreign blobs are refused", "[blob]") {
    const std::string blob = blob_of({});
    ReduceBuild build;
    CHECK_INVALID(cccl_device_reduce_deserialize(&build, nullptr, 0), "null or empty");
    CHECK_UNBUILDABLE(deserialize(build, std::string(64, '\0')), "bad magic");
    CHECK_THAT(cccl_serialization_last_error(), ContainsSubstring("bad magic"));
    CHECK_UNBUILDABLE(deserialize(build, blob.substr(0, 20) + std::string(100, 'p')), "not written by jitprim");
    CHECK_UNBUILDABLE(deserialize(build, blob + "x"), "checksum");
    CHECK_UNBUILDABLE(deserialize(build, with_checksum(std::string(blob).replace(28, 1, "\x63"))), "format version 99");
    CHECK_UNBUILDABLE(deserialize(build, with_checksum(blob.substr(0, 100))), "ends inside");
    SegmentedReduceBuild other;
    CHECK_UNBUILDABLE(cccl_device_segmented_reduce_deserialize(&other, blob.data(), blob.size()), "holds algorithm 1");

    for (size_t at = 1; at < blob.size(); at += 1 + at / 50) {
        CAPTURE(at);
        std::string flipped = blob;
        flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
        CHECK(deserialize(build, flipped) == CUDA_ERROR_UNKNOWN);
        CHECK(deserialize(build, blob.substr(0, at)) == CUDA_ERROR_UNKNOWN);
    }
    CHECK(build.payload == nullptr);
}

TEST_CASE("validate_blob reads only the header", "[blob]") {
    std::string header("CCCLSER1\7\0\0\0\0\0\0\0\x5A\0\0\0", 20);
    CHECK_INVALID(cccl_serialization_validate_blob(nullptr, 20), "null");
    CHECK_INVALID(cccl_serialization_validate_blob(header.data(), 19), "19 bytes");
    CHECK(cccl_serialization_validate_blob(header.data(), 20) == CUDA_SUCCESS);
    CHECK(*cccl_serialization_last_error() == '\0');
    header[12] = 2;
    CHECK_INVALID(cccl_serialization_validate_blob(header.data(), 20), "payload kind 2");
    header[0] = 'X';
    CHECK_INVALID(cccl_serialization_validate_blob(header.data(), 20), "bad magic");
}
