// The three sorts, of random keys without values.
#include "compatible.hpp"
#include "helper_kernels.hpp"
#include "suites.hpp"
#include "workload.hpp"

#include <cccl/c/merge_sort.h>
#include <cccl/c/radix_sort.h>
#include <cccl/c/segmented_sort.h>
#include <fmt/format.h>

namespace bench {

using namespace support;

namespace {

const HelperKernels& kernels() {
    static const HelperKernels made(R"(
__device__ u64 mix(u64 value) {
    value = (value + 1) * 0x9E3779B97F4A7C15;
    value = (value ^ value >> 31) * 0xD6E8FEB86659FD93;
    return (value ^ value >> 29) * 0xBF58476D1CE4E5B9;
}

KERNEL fill_keys(u64 count, unsigned* words) {
    FOR_INDEX words[index] = mix(index) >> 32;
}

// Sums to 0 if each segment of `out` is sorted and has the keys of that segment of `in`.
template <class Key>
__device__ u64 fault(u64 index, const Key* in, const Key* out, const u64* offsets, u64 segments) {
    u64 low = 0;
    for (u64 high = segments; high - low > 1;)
        (offsets[(low + high) / 2] <= index ? low : high) = (low + high) / 2;
    const bool falls = index != offsets[low] && out[index] < out[index - 1];
    return mix(in[index] + mix(low)) - mix(out[index] + mix(low)) + falls;
}

KERNEL add_faults(u64 count, u64 key_size, const void* in, const void* out, const u64* offsets, u64 segments, u64* sum) {
    const u64 index = blockIdx.x * u64{blockDim.x} + threadIdx.x;
    u64 term = index >= count ? 0
               : key_size == 4 ? fault(index, (const unsigned*)in, (const unsigned*)out, offsets, segments)
                               : fault(index, (const u64*)in, (const u64*)out, offsets, segments);
    for (int distance = 1; distance < 32; distance *= 2)
        term += __shfl_xor_sync(~0U, term, distance);
    if (index % 32 == 0)
        atomicAdd(sum, term);
})");
    return made;
}

template <class Key>
struct Keys {
    DeviceArray<Key> in;
    DeviceArray<Key> out;

    explicit Keys(uint64_t count) : in(count), out(count) {
        kernels().for_each_index("fill_keys", count * sizeof(Key) / 4, in.data());
    }

    [[nodiscard]] double bytes() const { return static_cast<double>(in.size() * sizeof(Key)); }

    // Throws unless each segment is sorted, and then spoils the results.
    void verify(const Shape& shape) const {
        if (kernels().total("add_faults", in.size(), sizeof(Key), in.data(), out.data(), shape.offsets.data(),
                            shape.segments()) != 0)
            throw std::runtime_error(fmt::format("sort of {}: the results are wrong", shape.name));
        check(cuMemsetD8(reinterpret_cast<CUdeviceptr>(out.data()), 0, out.size() * sizeof(Key)));
    }
};

const cccl_iterator_t no_values = pointer<uint8_t>();

template <class Key>
void add_radix_sort(Table& table, const Contenders& contenders) {
    constexpr uint64_t count = uint64_t{1} << 27;
    constexpr int bits = 8 * sizeof(Key);
    const Keys<Key> keys(count);
    const Shape whole = uniform_shape(count, count);
    const cccl_op_t no_decomposer{.type = CCCL_STATELESS, .name = ""};
    const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
        int selector = 0;
        return run(build, temp, bytes, keys.in.begin(), keys.out.begin(), no_values, no_values, no_decomposer, count, 0,
                   bits, false, &selector, nullptr);
    };
    table.add_row(fmt::format("radix sort, 2^27 uint{}", bits), keys.bytes() * (1 + 2 * sizeof(Key)),
                  FUNCTIONS(radix_sort, radix_sort, radix_sort)
                      .measure(
                          contenders, call, [&] { keys.verify(whole); }, CCCL_ASCENDING, keys.in.begin(), no_values,
                          no_decomposer, ""));
}

void add_merge_sort(Table& table, const Contenders& contenders, const Keys<uint32_t>& keys) {
    const Shape whole = uniform_shape(keys.in.size(), keys.in.size());
    const cccl_op_t less = function("less", R"(
extern "C" __device__ void less(const unsigned* left, const unsigned* right, bool* result) { *result = *left < *right; })");
    const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
        return run(build, temp, bytes, keys.in.begin(), no_values, keys.out.begin(), no_values, whole.items, less,
                   nullptr);
    };
    table.add_row("merge sort, 2^26 uint32, user comparator", 2 * keys.bytes(),
                  FUNCTIONS(merge_sort, merge_sort, merge_sort)
                      .measure(
                          contenders, call, [&] { keys.verify(whole); }, keys.in.begin(), no_values, keys.out.begin(),
                          no_values, less));
}

void add_segmented_sort(Table& table, const Contenders& contenders, const Keys<uint32_t>& keys, const Shape& shape) {
    const cccl_iterator_t begins = shape.offsets.begin();
    const cccl_iterator_t ends = pointer(shape.offsets.data() + 1);
    const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
        int selector = 0;
        return run(build, temp, bytes, keys.in.begin(), keys.out.begin(), no_values, no_values, shape.items,
                   shape.segments(), begins, ends, false, &selector, nullptr);
    };
    table.add_row("segmented sort, 2^26 uint32, " + shape.name,
                  2 * keys.bytes() + 8.0 * static_cast<double>(shape.offsets.size()),
                  FUNCTIONS(segmented_sort, segmented_sort, segmented_sort)
                      .sharing("uint32")
                      .measure(
                          contenders, call, [&] { keys.verify(shape); }, CCCL_ASCENDING, keys.in.begin(), no_values,
                          begins, ends));
}

} // namespace

void sorts(const Contenders& contenders) {
    Table table("sorts", names_of(contenders));
    add_radix_sort<uint32_t>(table, contenders);
    add_radix_sort<uint64_t>(table, contenders);

    constexpr uint64_t count = uint64_t{1} << 26;
    const Keys<uint32_t> keys(count);
    add_merge_sort(table, contenders, keys);
    for (const int log_length : {4, 10, 22})
        add_segmented_sort(table, contenders, keys, uniform_shape(uint64_t{1} << log_length, count));
    add_segmented_sort(table, contenders, keys, power_law_shape(count));
}

} // namespace bench
