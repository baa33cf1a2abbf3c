// Real requests through the real NVRTC and nvJitLink, with no GPU.
#include "support/builds.hpp"
#include "support/ltoir.hpp"
#include "support/operators.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <cstring>
#include <vector>

using namespace support;

namespace {

// Of a cubin's one kernel. From sm_90 on, this counts the KiB that the driver takes in each block.
uint64_t shared_bytes_of(std::string_view cubin) {
    Elf64_Ehdr header{};
    std::memcpy(&header, cubin.data(), sizeof header);
    std::vector<Elf64_Shdr> sections(header.e_shnum);
    std::memcpy(sections.data(), &cubin[header.e_shoff], sections.size() * sizeof(Elf64_Shdr));
    const std::string_view names = cubin.substr(sections[header.e_shstrndx].sh_offset);
    const auto shared = std::ranges::find_if(sections, [&](const Elf64_Shdr& section) {
        return names.substr(section.sh_name).starts_with(".nv.shared.jitprim");
    });
    REQUIRE(shared != sections.end());
    return shared->sh_size;
}

} // namespace

TEST_CASE("both algorithms compile for every generation", "[compile]") {
    const int target = GENERATE(75, 86, 90, 100, 120);
    CAPTURE(target);
    StepIterator steps{};
    ReduceBuild reduce;
    std::memset(static_cast<cccl_device_reduce_build_result_t*>(&reduce), 0xA7, sizeof reduce);
    REQUIRE_OK(ReduceRequest{.in = pointer<Half>(),
                             .out = pointer<double>(),
                             .init = {type_of<BFloat16>(), nullptr},
                             .determinism = CCCL_GPU_TO_GPU,
                             .target = target}
                   .compile(&reduce));
    CHECK(reduce.cc == target);
    CHECK(reduce.payload_kind == CCCL_PAYLOAD_CUBIN);
    CHECK(reduce.payload_bytes().starts_with("\177ELF"));
    CHECK(reduce.accumulator_size == 2);
    CHECK(reduce.determinism == CCCL_GPU_TO_GPU);
    CHECK((!reduce.library && !reduce.single_tile_kernel && !reduce.single_tile_second_kernel &&
           !reduce.reduction_kernel));
    CHECK(reduce.payload_bytes().find(reduce.reduction_kernel_lowered_name) != std::string::npos);

    SegmentedReduceBuild segmented;
    REQUIRE_OK(
        SegmentedReduceRequest{.begins = steps.descriptor(), .op = function("add", add_ints), .target = target}.compile(
            &segmented));
    CHECK(segmented.payload_bytes().starts_with("\177ELF"));
    CHECK((!segmented.library && !segmented.segmented_reduce_kernel && segmented.segmented_reduce_kernel_lowered_name));
}

TEST_CASE("eight blocks of a segmented reduce leave room for the L1 cache", "[compile]") {
    StepIterator steps{};
    SegmentedReduceBuild build;
    REQUIRE_OK(SegmentedReduceRequest{.begins = steps.descriptor(), .target = 90}.compile(&build));
    CHECK(8 * shared_bytes_of(build.payload_bytes()) <= 164U << 10);
}

TEST_CASE("compiling does not start the driver", "[compile]") {
    if (dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) != nullptr)
        SKIP("an earlier test in this process opened the driver");
    ReduceBuild build;
    REQUIRE_OK(ReduceRequest{.op = function("add", add_ints)}.compile(&build));
    if (void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD)) {
        int devices = 0;
        CHECK(reinterpret_cast<CUresult (*)(int*)>(dlsym(driver, "cuDeviceGetCount"))(&devices) != CUDA_SUCCESS);
    }
}

TEST_CASE("the largest values compile", "[compile]") {
    using Large = AffineWords<uint64_t, 128, 128>;
    SegmentedReduceBuild build;
    REQUIRE_OK(SegmentedReduceRequest{.in = pointer<Large>(),
                                      .out = pointer<Large>(),
                                      .op = Large::op(),
                                      .init = {type_of<Large>(), nullptr},
                                      .target = 75}
                   .compile(&build));
    CHECK(build.accumulator_size == 1024);
}

TEST_CASE("a caller's source may include the toolkit's headers", "[compile]") {
    const char* directory = JITPRIM_CCCL_INCLUDE_DIR;
    cccl_build_config config{nullptr, 0, &directory, 1};
    const cccl_op_t op = function("larger", R"(
#include <cuda_fp16.h>
#include <cuda/std/cstdint>
extern "C" __device__ void larger(const __half* left, const __half* right, __half* result) {
    static_assert(sizeof(cuda::std::uint16_t) == sizeof(__half));
    *result = __hmax(*left, *right);
})");
    ReduceBuild build;
    REQUIRE_OK(ReduceRequest{.in = pointer<Half>(),
                             .out = pointer<Half>(),
                             .op = op,
                             .init = {type_of<Half>(), nullptr},
                             .include_option = "-I" JITPRIM_CUDA_INCLUDE_DIR,
                             .config = &config}
                   .compile(&build));
}

TEST_CASE("members without a meaning may hold anything", "[compile]") {
    ReduceRequest request;
    const auto spoil = [](auto& member) {
        std::memset(&member, 0xA7, sizeof member);
    }; // NOLINT(bugprone-sizeof-expression)
    spoil(request.in.host_advance);
    spoil(request.in.size);
    spoil(request.in.alignment);
    spoil(request.in.state);
    spoil(request.op.extra_ltoirs);
    spoil(request.op.extra_ltoir_sizes);
    spoil(request.op.extra_code_types);
    spoil(request.op.state);
    spoil(request.op.size);
    spoil(request.init.state);
    ReduceBuild spoilt;
    ReduceBuild clean;
    REQUIRE_OK(request.compile(&spoilt));
    REQUIRE_OK(ReduceRequest{}.compile(&clean));
    CHECK((spoilt.serialize() == clean.serialize()));
}

TEST_CASE("an operator with a name and no code is linked later", "[compile]") {
    StepIterator steps{};
    SegmentedReduceBuild build;
    REQUIRE_OK(SegmentedReduceRequest{.ends = steps.descriptor(), .op = function("add", "")}.compile(&build));
    CHECK((build.payload_kind == CCCL_PAYLOAD_LTOIR && build.payload_size > 0));
    CHECK_INVALID(cccl_device_segmented_reduce_load(&build), "link its code first");

    const std::string op = make_ltoir(std::string(add_ints));
    const std::string iterator = make_ltoir(std::string(StepIterator::source));
    std::array<const void*, 4> modules{op.data(), iterator.data(), op.data(), nullptr};
    const std::array<size_t, 4> sizes{op.size(), iterator.size(), op.size(), 1};
    const std::string before = build.serialize();
    CHECK_UNBUILDABLE(cccl_device_segmented_reduce_link_ltoir(&build, modules.data(), sizes.data(), 1), "Unresolved");
    CHECK_INVALID(cccl_device_segmented_reduce_link_ltoir(&build, modules.data(), sizes.data(), 4), "modules[3]");
    CHECK_INVALID(cccl_device_segmented_reduce_link_ltoir(&build, nullptr, sizes.data(), 1), "modules is null");
    CHECK((build.serialize() == before));

    REQUIRE_OK(cccl_device_segmented_reduce_link_ltoir(&build, modules.data(), sizes.data(), 3));
    CHECK((build.payload_kind == CCCL_PAYLOAD_CUBIN && build.library == nullptr));
    CHECK_INVALID(cccl_device_segmented_reduce_link_ltoir(&build, modules.data(), sizes.data(), 3), "already a cubin");
}

// The device tests run this kernel, but the emulator compiles it with g++.
TEST_CASE("the warp reduce header needs no option of NVRTC") {
    const std::string source = "#include \"" JITPRIM_INCLUDE_DIR "/../test/device/warp_kernel.cu\"";
    CHECK_FALSE(make_ltoir(source, "-arch=sm_75", "-I" JITPRIM_INCLUDE_DIR).empty());
}
