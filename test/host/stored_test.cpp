// The emulator runs the stored blobs, but only the real compilers can link the LTO-IR in them.
#include "support/plans.hpp"
#include "support/stored.hpp"

using namespace support;

TEST_CASE("the real compilers open every stored blob") {
    int opened = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(JITPRIM_STORED_DIR)) {
        if (entry.path().extension() != ".gz")
            continue;
        CAPTURE(entry.path());
        // These hold a caller's LTO-IR from CUDA 13 with no source, which no other major version can link.
        const bool needs_cuda_13 = entry.path().stem() == "reduce-linked" || entry.path().stem() == "reduce-ltoir";
        if (needs_cuda_13 && CUDA_VERSION / 1000 != 13) {
            const std::string blob = read_gzip(entry.path());
            jitprim_plan* plan = nullptr;
            CHECK_UNBUILDABLE(jitprim_plan_deserialize(&plan, blob.data(), blob.size()), "linker's major version");
            continue;
        }
        const std::string current = serialize(deserialize(read_gzip(entry.path())));
        CHECK((serialize(deserialize(current)) == current));
        ++opened;
    }
    CHECK(opened > 0);
}
