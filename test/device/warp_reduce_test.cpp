// Warp reduce, over arrays and as a header in a kernel of the test's own.
#include "../../src/jit/nvjitlink.hpp"
#include "support/calls.hpp"
#include "support/ltoir.hpp"
#include "support/segments.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <fstream>
#include <sstream>

using namespace support;

namespace {

enum class Flags { none, heads, tails };

// What an unwritten item of a DeviceArray holds.
constexpr Affine unwritten{0xFFFFFFFF, 0xFFFFFFFF};

// Each segment's total, at its first item.
std::vector<Affine> totals_on_host(const std::vector<Affine>& items, const std::vector<uint8_t>& flags, Flags kind,
                                   size_t width, size_t valid) {
    std::vector<Affine> totals(items.size(), unwritten);
    size_t head = 0;
    for (size_t item = 0; item < items.size(); ++item) {
        if (item % width >= valid)
            continue;
        if (item % width == 0 || (kind == Flags::heads && flags[item] != 0) ||
            (kind == Flags::tails && flags[item - 1] != 0))
            totals[head = item] = items[item];
        else
            totals[head] = Affine::combine(totals[head], items[item]);
    }
    return totals;
}

std::vector<uint8_t> random_flags(size_t count, uint64_t one_in, std::mt19937_64& engine) {
    std::vector<uint8_t> flags(count);
    std::ranges::generate(flags, [&] { return engine() % one_in == 0 ? 1 + engine() % 255 : 0; });
    return flags;
}

std::string read_file(const char* path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

std::string cubin_by_nvrtc() {
    const std::string architecture = "-arch=sm_" + std::to_string(device_target());
    const std::string ltoir =
        make_ltoir(read_file(JITPRIM_WARP_KERNEL_SOURCE), "-arch=sm_75", "-I" JITPRIM_INCLUDE_DIR);
    std::array options{"-lto", architecture.c_str()};
    nvJitLinkHandle linker = nullptr;
    size_t size = 0;
    REQUIRE(nvJitLinkCreate(&linker, options.size(), options.data()) == NVJITLINK_SUCCESS);
    REQUIRE(nvJitLinkAddData(linker, NVJITLINK_INPUT_LTOIR, ltoir.data(), ltoir.size(), "kernel") == NVJITLINK_SUCCESS);
    REQUIRE(nvJitLinkComplete(linker) == NVJITLINK_SUCCESS);
    nvJitLinkGetLinkedCubinSize(linker, &size);
    std::string cubin(size, '\0');
    nvJitLinkGetLinkedCubin(linker, cubin.data());
    nvJitLinkDestroy(&linker);
    return cubin;
}

// Runs warp_kernel.cu, which takes one width after another on the same two warps of items.
void check_header(const std::string& image) {
    constexpr size_t threads = 64;
    constexpr size_t forms = 4;
    std::mt19937_64 engine(9);
    const auto items = random_items<Affine>(threads, engine);
    const auto flags = random_flags(threads, 5, engine);
    const DeviceArray in(items);
    const DeviceArray device_flags(flags);
    const DeviceArray<Affine> out(32 * forms * threads);

    CUlibrary library = nullptr;
    CUkernel kernel = nullptr;
    check(cuLibraryLoadData(&library, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    check(cuLibraryGetKernel(&kernel, library, "reduce_every_width"));
    std::array parameters{in.address(), device_flags.address(), out.address()};
    void* parameter = parameters.data();
    // In a block of two dimensions, which the emulator lacks, threadIdx.x is not the lane.
    const unsigned rows = is_emulated() ? 1 : 8;
    const CUlaunchConfig config{1, 1, 1, static_cast<unsigned>(threads) / rows, rows, 1};
    check(cuLaunchKernelEx(&config, reinterpret_cast<CUfunction>(kernel), &parameter, nullptr));
    const std::vector<Affine> results = out.read();
    check(cuLibraryUnload(library));

    for (size_t width = 1; width <= 32; ++width) {
        const size_t used = 32 / width * width;
        for (size_t form = 0; form < forms; ++form) {
            for (size_t first = 0; first < threads; first += 32) {
                CAPTURE(width, form, first);
                const auto expected = totals_on_host(
                    {&items[first], &items[first] + used}, {&flags[first], &flags[first] + used},
                    form < 2 ? Flags::none : static_cast<Flags>(form - 1), width, form == 1 ? (width + 1) / 2 : width);
                std::vector<Affine> found(&results[((width - 1) * forms + form) * threads + first],
                                          &results[((width - 1) * forms + form) * threads + first] + used);
                for (size_t lane = 0; lane < used; ++lane)
                    found[lane] = expected[lane] == unwritten ? unwritten : found[lane];
                require_equal(found, expected);
            }
        }
    }
}

} // namespace

TEST_CASE("seven logical warps of width 7", "[warp_reduce]") {
    const DeviceArray ones(std::vector<int32_t>(49, 1));
    const DeviceArray<int32_t> out(7);
    call(jitprim_warp_reduce,
         {.in = ones.begin(), .count = 49, .width = 7, .out = out.begin(), .op = jitprim_builtin(CCCL_PLUS)});
    CHECK(out.read() == std::vector<int32_t>(7, 7));
}

TEST_CASE("warp reduce over arrays, at every width", "[warp_reduce][sanitize]") {
    const Flags kind = GENERATE(Flags::none, Flags::heads, Flags::tails);
    std::mt19937_64 engine(10);
    for (uint32_t width = 1; width <= 64; ++width) {
        for (const uint32_t valid : {0U, 1 + static_cast<uint32_t>(engine() % width)}) {
            CAPTURE(kind, width, valid);
            const auto items = random_items<Affine>(engine() % 700, engine);
            const auto flags = random_flags(items.size(), 2 + engine() % 40, engine);
            auto expected = totals_on_host(items, flags, kind, width, valid == 0 ? width : valid);
            if (kind == Flags::none)
                std::erase(expected, unwritten);
            const DeviceArray in(items);
            const DeviceArray device_flags(flags);
            const DeviceArray<Affine> out(expected.size());
            call(jitprim_warp_reduce, {.in = in.begin(),
                                       .count = items.size(),
                                       .width = width,
                                       .out = out.begin(),
                                       .op = Affine::op(),
                                       .valid_lanes = valid,
                                       .head_flags = kind == Flags::heads ? device_flags.begin() : cccl_iterator_t{},
                                       .tail_flags = kind == Flags::tails ? device_flags.begin() : cccl_iterator_t{}});
            require_equal(out.read(), expected);
        }
    }
}

TEST_CASE("warp reduce reads only valid lanes, and refuses bad widths", "[warp_reduce]") {
    SpanIterator spans{0, 40 + 35};
    const DeviceArray<Span> out(2);
    jitprim_warp_reduce_args args{
        .in = spans.descriptor(), .count = 80, .width = 40, .out = out.begin(), .op = Span::op(), .valid_lanes = 35};
    call(jitprim_warp_reduce, args);
    CHECK(out.read() == std::vector<Span>{{0, 35}, {40, 75}});
    args.width = 34;
    CHECK_INVALID(jitprim_warp_reduce(nullptr, &args, nullptr), "valid_lanes is 35");
    args.width = 65;
    CHECK_INVALID(jitprim_warp_reduce(nullptr, &args, nullptr), "width is 65");
}

TEST_CASE("warp reduce of more groups than the grid has warps", "[warp_reduce][big]") {
    SKIP_IF_EMULATED();
    const int8_t one = 1;
    const DeviceArray<int32_t> out(3'000'000);
    call(jitprim_warp_reduce, {.in = jitprim_constant(value(one)),
                               .count = 15 * out.size(),
                               .width = 15,
                               .out = out.begin(),
                               .op = jitprim_builtin(CCCL_PLUS)});
    require_equal(out.read(), std::vector<int32_t>(out.size(), 15));
}

TEST_CASE("the warp reduce header under NVRTC", "[warp_reduce]") {
    check_header(cubin_by_nvrtc());
}

TEST_CASE("the warp reduce header under nvcc", "[warp_reduce][sanitize]") {
    if (is_emulated())
        SKIP("the emulator cannot run what nvcc compiled");
    check_header(read_file(JITPRIM_WARP_KERNEL_FATBIN));
}
