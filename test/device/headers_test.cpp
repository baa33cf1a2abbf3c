// A call with no plan uses the caller's headers as they are now.
#include "support/calls.hpp"
#include "support/process.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <thread>

using namespace support;
namespace fs = std::filesystem;

namespace {

// Sets an item to TOLL, which `head` must define by way of the folders `front` and `back`.
struct Toll {
    explicit Toll(const std::string& head)
        : source(head + "\nextern \"C\" __device__ void set(int* item) { *item = TOLL; }") {}

    CUresult enqueue(CUstream stream) {
        std::array folders{front.path.c_str(), back.path.c_str()};
        const cccl_build_config config{nullptr, 0, folders.data(), folders.size()};
        const jitprim_for_each_args args{.items = item.begin(), .count = 1, .op = function("set", source)};
        const jitprim_env env{.stream = stream, .build_config = &config};
        return jitprim_for_each(nullptr, &args, &env);
    }

    int32_t operator()() {
        REQUIRE_OK(enqueue(nullptr));
        return item.read()[0];
    }

    [[nodiscard]] bool builds_nothing() {
        CUresult result = CUDA_ERROR_UNKNOWN;
        const std::string log = logged_by([&] { result = enqueue(nullptr); });
        check(cuStreamSynchronize(nullptr));
        return log.empty() && result == CUDA_SUCCESS;
    }

    TemporaryFolder front;
    TemporaryFolder back;
    std::string source;
    DeviceArray<int32_t> item{1};
};

} // namespace

TEST_CASE("a call with no plan notices a changed header, however it is named", "[headers]") {
    Toll toll(GENERATE("#include <toll.h>", "#include <outer.h>", "#define NAME <toll.h>\n#include NAME",
                       "#define QUOTED(stem) TEXT(stem.h)\n#define TEXT(name) #name\n#include QUOTED(toll)"));
    CAPTURE(toll.source);
    write_file(toll.back.path / "outer.h", "#include <toll.h>\n");
    write_file(toll.back.path / "toll.h", "#define TOLL 1\n");
    CHECK(toll() == 1);
    write_file(toll.back.path / "notes.txt", "no header");
    CHECK(toll.builds_nothing());
    write_file(toll.back.path / "toll.h", "#define TOLL 2\n");
    CHECK(toll() == 2);
    write_file(toll.front.path / "toll.h", "#define TOLL 3\n");
    CHECK(toll() == 3);
    CHECK(toll.builds_nothing());
}

TEST_CASE("a header that has settled is still watched, and a graph keeps the old code", "[headers]") {
    const ScopedVariable one_plan("JITPRIM_PLAN_CACHE_SIZE", "1");
    Toll toll("#include <toll.h>");
    write_file(toll.back.path / "toll.h", "#define TOLL 1\n");
    const Graph graph([&](CUstream stream) { return toll.enqueue(stream); });
    std::this_thread::sleep_for(std::chrono::milliseconds(2100));
    CHECK(toll.builds_nothing());

    write_file(toll.back.path / "toll.h", "#define TOLL 2\n");
    CHECK(toll() == 2);
    write_file(toll.back.path / "toll.h", "#define TOLL 2\n");
    CHECK(toll.builds_nothing());
    graph.replay();
    CHECK(toll.item.read()[0] == 1);

    fs::remove(toll.back.path / "toll.h");
    CHECK_UNBUILDABLE(toll.enqueue(nullptr), "toll.h");
}
