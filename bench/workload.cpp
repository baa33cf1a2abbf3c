#include "workload.hpp"

#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <random>

namespace bench {

using support::check;
using support::DeviceArray;

namespace {

// Each kernel takes its count first, and gets a thread for each index.
constexpr const char* helper_source = R"(
using u64 = unsigned long long;
#define FOR_INDEX const u64 index = blockIdx.x * u64{blockDim.x} + threadIdx.x; if (index < count)

// Running sums are 128 an item plus noise, so that each thread can compute its own.
__device__ u64 running_sum(u64 index) {
    u64 hash = (index + 1) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 31) * 0xD6E8FEB86659FD93;
    return 128 * index + (hash >> 57);
}

extern "C" __global__ void fill_items(u64 count, unsigned char* bytes, int* ints, float* floats, u64* sums) {
    FOR_INDEX {
        floats[index] = ints[index] = bytes[index] = running_sum(index + 1) - running_sum(index);
        sums[index] = running_sum(index);
        sums[count] = running_sum(count);
    }
}

extern "C" __global__ void fill_offsets(u64 count, u64* offsets, u64 length) {
    FOR_INDEX offsets[index] = index * length;
}

extern "C" __global__ void count_wrong(u64 count, const u64* offsets, const u64* sums, void* results, int type, u64* wrong) {
    FOR_INDEX {
        const u64 sum = sums[offsets[index + 1]] - sums[offsets[index]];
        const bool is_right = type == 4 ? static_cast<unsigned char*>(results)[index] == sum % 256
                            : type == 2 ? static_cast<unsigned*>(results)[index] == sum % (1ULL << 32)
                                        : fabs(static_cast<float*>(results)[index] - double(sum)) <= 1e-3 * sum;
        if (!is_right)
            atomicAdd(wrong, 1);
    }
})";

CUmodule helpers() {
    static CUmodule module = [] {
        nvrtcProgram program = nullptr;
        nvrtcCreateProgram(&program, helper_source, "helpers", 0, nullptr, nullptr);
        const std::string architecture = fmt::format("-arch=sm_{}", support::device_target());
        const char* option = architecture.c_str();
        if (nvrtcCompileProgram(program, 1, &option) != NVRTC_SUCCESS)
            throw std::runtime_error("cannot compile the benchmark's own kernels");
        size_t size = 0;
        nvrtcGetCUBINSize(program, &size);
        std::string cubin(size, '\0');
        nvrtcGetCUBIN(program, cubin.data());
        nvrtcDestroyProgram(&program);
        CUmodule loaded = nullptr;
        check(cuModuleLoadData(&loaded, cubin.data()));
        return loaded;
    }();
    return module;
}

template <class... Arguments>
void for_each_index(const char* name, uint64_t count, Arguments... arguments) {
    CUfunction kernel = nullptr;
    check(cuModuleGetFunction(&kernel, helpers(), name));
    std::array<void*, 1 + sizeof...(arguments)> addresses{&count, &arguments...};
    check(cuLaunchKernel(kernel, static_cast<unsigned>(count / 256 + 1), 1, 1, 256, 1, 1, 0, nullptr, addresses.data(),
                         nullptr));
}

// Draws lengths until the items are used up, on another thread.
template <class Draw>
std::future<Shape> ragged_shape(const char* name, Draw draw) {
    return std::async(std::launch::async, [=] {
        std::mt19937_64 engine(1);
        std::vector<int64_t> offsets{0};
        uint64_t longest = 0;
        for (uint64_t used = 0; used < item_count;) {
            const uint64_t length = std::min<uint64_t>(draw(engine, used), item_count - used);
            longest = std::max(longest, length);
            offsets.push_back(static_cast<int64_t>(used += length));
        }
        return Shape{name, 0, longest, DeviceArray(offsets)};
    });
}

} // namespace

const Items& Items::get() {
    static const Items* const items = [] {
        const auto* made = new Items;
        for_each_index("fill_items", item_count, made->bytes.data(), made->ints.data(), made->floats.data(),
                       made->running_sums.data());
        return made;
    }();
    return *items;
}

Shape uniform_shape(uint64_t length, uint64_t items) {
    const std::string size = length <= 1024 ? std::to_string(length) : fmt::format("2^{}", std::ilogb(length));
    Shape shape{"length " + size, length, length, DeviceArray<int64_t>(items / length + 1)};
    for_each_index("fill_offsets", shape.offsets.size(), shape.offsets.data(), length);
    return shape;
}

const std::vector<Shape>& shapes() {
    using Engine = std::mt19937_64;
    static const std::vector<Shape>* const all = [] {
        std::array ragged{
            ragged_shape("uniform in 0..15", [](Engine& engine, uint64_t) { return engine() % 16; }),
            ragged_shape("90% empty, else 1..199",
                         [](Engine& engine, uint64_t) { return engine() % 10 == 0 ? 1 + engine() % 199 : 0; }),
            ragged_shape("power law",
                         [](Engine& engine, uint64_t) {
                             return static_cast<uint64_t>(
                                 std::min(std::pow(1 - std::generate_canonical<double, 53>(engine), -1 / 1.1), 0x1p24));
                         }),
            ragged_shape("length 32, and one of 2^27",
                         [](Engine&, uint64_t used) { return used == item_count / 4 ? item_count / 2 : 32; }),
        };
        auto* made = new std::vector<Shape>;
        for (const int log_length : {0, 2, 4, 6, 8, 10, 16, 24, 28})
            made->push_back(uniform_shape(uint64_t{1} << log_length));
        for (auto& shape : ragged)
            made->push_back(shape.get());
        return made;
    }();
    return *all;
}

void verify_sums(const Shape& shape, const cccl_iterator_t& sums) {
    const DeviceArray<uint64_t> wrong(std::vector<uint64_t>{0});
    for_each_index("count_wrong", shape.segments(), shape.offsets.data(), Items::get().running_sums.data(), sums.state,
                   sums.value_type.type, wrong.data());
    if (const uint64_t count = wrong.read()[0]; count != 0)
        throw std::runtime_error(fmt::format("{}: {} sums are wrong", shape.name, count));
    check(cuMemsetD8(reinterpret_cast<CUdeviceptr>(sums.state), 0xFF, shape.segments() * sums.value_type.size));
}

} // namespace bench
