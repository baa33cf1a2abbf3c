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
        const std::string current = serialize(deserialize(read_gzip(entry.path())));
        CHECK((serialize(deserialize(current)) == current));
        ++opened;
    }
    CHECK(opened > 0);
}
