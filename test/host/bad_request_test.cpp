// Each bad request gets a code and a message, leaves the caller's struct alone, and prints nothing.
#include "support/builds.hpp"
#include "support/ltoir.hpp"
#include "support/operators.hpp"
#include "support/process.hpp"

#include <dlfcn.h>
#include <sys/resource.h>

#include <cstdio>
#include <cstring>
#include <thread>

using namespace support;

namespace {

CUresult compile(const ReduceRequest& request) {
    cccl_device_reduce_build_result_t build;
    std::array<unsigned char, sizeof build> before{};
    before.fill(0xA7);
    std::memcpy(&build, before.data(), sizeof build);
    CUresult result = CUDA_SUCCESS;
    CHECK(printed_by([&] { result = request.compile(&build); }).empty());
    if (result == CUDA_SUCCESS)
        cccl_device_reduce_cleanup(&build);
    else
        CHECK(std::memcmp(static_cast<void*>(&build), before.data(), sizeof build) == 0);
    return result;
}

ReduceRequest of_type(const cccl_type_info& type) {
    ReduceRequest request{.op = function("add", add_ints)};
    request.in.value_type = request.out.value_type = request.init.type = type;
    return request;
}

template <class Enum>
void store_number(Enum& member, int number) {
    std::memcpy(&member, &number, sizeof member);
}

} // namespace

TEST_CASE("bad types", "[bad_request]") {
    CHECK_INVALID(compile(of_type({0, 1, CCCL_STORAGE})), "in: the type's size is 0");
    CHECK_INVALID(compile(of_type({12, 3, CCCL_STORAGE})), "alignment 3 is not a power of two");
    CHECK_INVALID(compile(of_type({4, 0, CCCL_INT32})), "alignment 0");
    CHECK_INVALID(compile(of_type({12, 8, CCCL_STORAGE})), "not a multiple");
    CHECK_INVALID(compile(of_type({1028, 4, CCCL_STORAGE})), "limit of 1024");
    CHECK_INVALID(compile(of_type({(1ULL << 32) + 4, 4, CCCL_STORAGE})), "limit of 1024");
    CHECK_INVALID(compile(of_type({256, 256, CCCL_STORAGE})), "limit of 128");
    CHECK_INVALID(compile(of_type({8, 4, CCCL_INT32})), "INT32 has size 4, not 8");
    CHECK_UNBUILDABLE(compile({.in = pointer<Affine>()}), "in has a struct of 8 bytes, which does not convert");
    CHECK_UNBUILDABLE(compile({.out = pointer<AffineWords<uint32_t, 1>>()}), "does not convert to the type of out");
    ReduceRequest two_structs = of_type({16, 8, CCCL_STORAGE});
    two_structs.init.type.size = 8;
    CHECK_UNBUILDABLE(compile(two_structs), "a struct of 16 bytes");

    SegmentedReduceBuild build;
    CHECK_UNBUILDABLE(SegmentedReduceRequest{.ends = pointer<float>()}.compile(&build), "ends has FLOAT32");
}

TEST_CASE("numbers outside their enums, and targets that do not exist", "[bad_request]") {
    std::array<ReduceRequest, 5> requests{};
    store_number(requests[0].in.value_type.type, 99);
    store_number(requests[1].out.type, -1);
    store_number(requests[2].op.type, 24);
    store_number(requests[3].determinism, 3);
    requests[4].op = function("add", add_ints);
    store_number(requests[4].op.code_type, 2);
    CHECK_INVALID(compile(requests[0]), "in: type 99");
    CHECK_INVALID(compile(requests[1]), "out: type");
    CHECK_INVALID(compile(requests[2]), "op: type 24");
    CHECK_INVALID(compile(requests[3]), "determinism 3");
    CHECK_INVALID(compile(requests[4]), "op: code type 2");
    CHECK_INVALID(compile({.target = 52}), "oldest supported");
    CHECK_INVALID(compile({.target = -90}), "no compute capability");
    CHECK_UNBUILDABLE(compile({.target = 990}), "sm_990");
}

TEST_CASE("built-in operators that do not fit", "[bad_request]") {
    CHECK_UNBUILDABLE(compile({.op = builtin(CCCL_NEGATE)}), "takes one operand");
    CHECK_UNBUILDABLE(compile({.op = builtin(CCCL_LESS)}), "gives BOOLEAN");
    CHECK_UNBUILDABLE(compile({.op = builtin(CCCL_BIT_OR), .init = {type_of<float>(), nullptr}}),
                      "does not apply to FLOAT32");
    ReduceRequest on_struct = of_type(type_of<Affine>());
    on_struct.op = builtin(CCCL_PLUS);
    CHECK_UNBUILDABLE(compile(on_struct), "not built in for a struct");
}

TEST_CASE("a name must be an identifier", "[bad_request]") {
    for (const char* name : {"add(void*); void evil", "1st", "a b", "a\n#error", "ns::add", "caf\xC3\xA9"})
        CHECK_INVALID(compile({.op = function(name, add_ints)}), "is not an identifier");
    CHECK_INVALID(compile({.op = function(nullptr, add_ints)}), "op.name is null or empty");
    CHECK_INVALID(compile({.op = function(std::string(5000, 'a').c_str(), add_ints)}), "limit of 4096");
    int state = 0;
    CHECK_INVALID(compile({.in = iterator<int>(state, "advance", "*it", "")}), "in.dereference.name");
}

TEST_CASE("bad state, and code past the limit", "[bad_request]") {
    StepIterator steps{};
    ReduceRequest request{.in = steps.descriptor(), .op = with_state(function("add", add_ints), steps)};
    request.op.alignment = 3;
    CHECK_INVALID(compile(request), "op: state alignment 3");
    request.op.alignment = 8;
    for (const size_t size : {size_t{16 << 10} - 8, SIZE_MAX}) {
        request.op.size = size;
        CHECK_INVALID(compile(request), "limit of 16384 bytes of state");
    }
    request.in.advance.type = CCCL_PLUS;
    CHECK_UNBUILDABLE(compile(request), "in.advance");

    cccl_op_t op = function("add", add_ints);
    op.code_size = SIZE_MAX / 2;
    CHECK_INVALID(compile({.op = op}), "limit of 64 MiB");
    op.code = nullptr;
    CHECK_INVALID(compile({.op = op}), "op: code is null");
    op = function("add", add_ints);
    op.num_extra_ltoirs = 1;
    CHECK_INVALID(compile({.op = op}), "extra_ltoirs");
    cccl_build_config config{nullptr, 1, nullptr, 0};
    CHECK_INVALID(compile({.config = &config}), "config.extra_compile_flags is null");
}

TEST_CASE("what passes a limit by far is refused at once, in little memory", "[bad_request]") {
    const auto peak_kib = [] {
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        return usage.ru_maxrss;
    };
    const std::string long_text(1 << 20, 'x');
    const long peak_before = peak_kib();
    const double start = processor_seconds();
    constexpr size_t huge = size_t{1} << 40;
    const char* text = long_text.c_str();
    size_t size = 1;

    CHECK_INVALID(compile(of_type({huge, 8, CCCL_STORAGE})), "limit of 1024 bytes");
    CHECK_INVALID(compile({.op = function("add", {text, huge})}), "limit of 64 MiB");
    CHECK_INVALID(compile({.op = function(text, add_ints)}), "limit of 4096 characters");
    cccl_op_t op = with_state(function("add", add_ints), size);
    op.size = huge;
    CHECK_INVALID(compile({.op = op}), "bytes of state");
    op.extra_ltoirs = &text;
    op.extra_ltoir_sizes = &size;
    op.num_extra_ltoirs = huge;
    CHECK_INVALID(compile({.op = op}), "limit of 4096 modules");
    cccl_build_config config{&text, 1};
    CHECK_INVALID(compile({.config = &config}), "limit of 65536 characters");
    config.num_extra_compile_flags = huge;
    CHECK_INVALID(compile({.config = &config}), "limit of 4096");

    CHECK(processor_seconds() - start < 1);
    CHECK(peak_kib() - peak_before < 32 << 10);
}

TEST_CASE("a missing driver gets advice", "[bad_request]") {
    if (dlopen("libcuda.so.1", RTLD_NOW) != nullptr)
        SKIP("this machine has a driver");
    ReduceBuild build;
    REQUIRE_OK(ReduceRequest{}.compile(&build));
    CHECK_FAILS(cccl_device_reduce_load(&build), CUDA_ERROR_NO_DEVICE, "need the NVIDIA driver: install it");
}

TEST_CASE("code that does not compile or link", "[bad_request]") {
    using namespace std::literals;
    CHECK_UNBUILDABLE(compile({.op = function("add", "\n\nextern \"C\" __device__ void add(int* a) { missing(a); }")}),
                      "op(3): error: identifier \"missing\" is undefined");
    CHECK_UNBUILDABLE(compile({.op = function("subtract", add_ints)}), "subtract");
    CHECK_INVALID(compile({.op = function("add", "int a;\0int b;"sv)}), "byte 6 of the source is 0");
    CHECK_UNBUILDABLE(compile({.op = function("add", add_ints, CCCL_OP_LTOIR)}), "op is not LTO-IR");
    const std::string too_new = make_ltoir(std::string(add_ints), "-arch=sm_120");
    CHECK_UNBUILDABLE(compile({.op = function("add", too_new, CCCL_OP_LTOIR)}), "no newer GPU");
    CHECK_UNBUILDABLE(compile({.op = function("add", add_ints), .include_option = "--no-such-option"}),
                      "--no-such-option");

    StepIterator steps{};
    CHECK_UNBUILDABLE(compile({.in = steps.descriptor(), .op = function("add", "\nnonsense;")}), "op(2): error");
    CHECK_UNBUILDABLE(compile({.in = steps.descriptor(), .op = function("advance", add_ints)}),
                      "2 parameters and as one of 3");
    // A warning is no failure, and is not printed.
    CHECK(compile({.op = function("add", std::string(add_ints) +
                                             "\n__device__ int f() { int unused; return 1 / 0; }")}) == CUDA_SUCCESS);
}

TEST_CASE("null and dead build results", "[bad_request]") {
    void* blob = &blob;
    size_t size = 1;
    CHECK_INVALID(ReduceRequest{}.compile(nullptr), "build is null");
    CHECK_INVALID(cccl_device_reduce_load(nullptr), "build is null");
    CHECK_INVALID(cccl_device_reduce_link_ltoir(nullptr, nullptr, nullptr, 0), "build is null");
    CHECK_INVALID(cccl_device_reduce_serialize(nullptr, &blob, &size), "build is null");
    CHECK_INVALID(cccl_device_reduce_deserialize(nullptr, &size, size), "build is null");
    CHECK_INVALID(cccl_device_reduce_cleanup(nullptr), "build is null");

    ReduceBuild build;
    CHECK_INVALID(cccl_device_reduce_load(&build), "build is empty");
    CHECK_INVALID(cccl_device_reduce(build, nullptr, &size, {}, {}, 0, {}, {}, nullptr), "build is empty");
    CHECK_INVALID(cccl_device_reduce_serialize(&build, nullptr, &size), "blob is null");
    CHECK_INVALID(cccl_device_reduce_serialize(&build, &blob, &size), "build is empty");
    CHECK((blob == nullptr && size == 0));

    REQUIRE_OK(ReduceRequest{}.compile(&build));
    cccl_device_reduce_build_result_t copy = build;
    CHECK(printed_by([&] {
              REQUIRE_OK(cccl_device_reduce_cleanup(&build));
              REQUIRE_OK(cccl_device_reduce_cleanup(&build));
              CHECK_INVALID(cccl_device_reduce_cleanup(&copy), "already cleaned up");
          }).empty());
    CHECK((build.payload == nullptr && build.runtime_policy == nullptr &&
           build.reduction_kernel_lowered_name == nullptr));
}

TEST_CASE("a stale copy does not clean up a later build at its address", "[bad_request]") {
    ReduceBuild first;
    REQUIRE_OK(ReduceRequest{}.compile(&first));
    void* blob = nullptr;
    size_t size = 0;
    REQUIRE_OK(cccl_device_reduce_serialize(&first, &blob, &size));
    for (int round = 0; round < 20; ++round) {
        cccl_device_reduce_build_result_t build{};
        REQUIRE_OK(cccl_device_reduce_deserialize(&build, blob, size));
        cccl_device_reduce_build_result_t stale = build;
        REQUIRE_OK(cccl_device_reduce_cleanup(&build));
        REQUIRE_OK(cccl_device_reduce_deserialize(&build, blob, size));
        CHECK_INVALID(cccl_device_reduce_cleanup(&stale), "already cleaned up");
        REQUIRE_OK(cccl_device_reduce_cleanup(&build));
    }
    cccl_serialization_buffer_free(blob);
}

TEST_CASE("each thread has its own last error", "[bad_request]") {
    CHECK_INVALID(cccl_device_reduce_load(nullptr), "reduce: build is null");
    std::string elsewhere = "unset";
    std::thread([&] { elsewhere = jitprim_last_error(); }).join();
    CHECK(elsewhere.empty());
}
