#include "verify.hpp"

#include "helper_kernels.hpp"

#include <fmt/format.h>

namespace bench {

using support::check;
using support::DeviceArray;

namespace {

const HelperKernels& checks() {
    static const HelperKernels kernels(R"(
// `type` is a cccl_type_enum.
__device__ bool holds(const void* results, int type, u64 index, u64 sum) {
    return type == 4 ? static_cast<const unsigned char*>(results)[index] == sum % 256
         : type == 5 ? static_cast<const unsigned short*>(results)[index] == sum % 65536
         : type == 13 ? fabs(__uint_as_float(static_cast<const unsigned short*>(results)[index] << 16) - double(sum))
                            <= 5e-3 * sum
         : type == 2 ? static_cast<const unsigned*>(results)[index] == sum % (1ULL << 32)
         : type == 3 ? static_cast<const u64*>(results)[index] == sum
                     : fabs(static_cast<const float*>(results)[index] - double(sum)) <= 1e-3 * sum;
}

__device__ u64 segment_of(u64 item, const u64* offsets, u64 segments) {
    u64 low = 0;
    for (u64 high = segments; high - low > 1;) {
        const u64 middle = (low + high) / 2;
        (offsets[middle] <= item ? low : high) = middle;
    }
    return low;
}

KERNEL wrong_sums(u64 count, const u64* offsets, const u64* sums, const void* results, int type, u64* wrong) {
    FOR_INDEX if (!holds(results, type, index, sums[offsets[index + 1]] - sums[offsets[index]]))
        atomicAdd(wrong, 1);
}

KERNEL wrong_running_sums(u64 count, const u64* offsets, u64 segments, const u64* sums, const void* results, int type,
                          u64* wrong) {
    FOR_INDEX if (!holds(results, type, index, sums[index] - sums[offsets[segment_of(index, offsets, segments)]]))
        atomicAdd(wrong, 1);
}

KERNEL wrong_extremes(u64 count, const u64* offsets, u64 segments, const int* items, int sign, const int* values,
                      const int* indices, u64* wrong) {
    FOR_INDEX {
        const u64 segment = segment_of(index, offsets, segments);
        const u64 best = offsets[segment] + unsigned(indices[segment]);
        const int lead = sign * (values[segment] - items[index]);
        if (best >= offsets[segment + 1] || lead < (index < best) || (index == best && lead != 0))
            atomicAdd(wrong, 1);
    }
}

KERNEL add_squares(u64 count, const int* items, u64* sum) {
    FOR_INDEX {
        int square = items[index] * items[index];
        for (int distance = 1; distance < 32; distance *= 2)
            square += __shfl_xor_sync(~0U, square, distance);
        if (index % 32 == 0)
            atomicAdd(sum, square);
    }
})");
    return kernels;
}

void require_none(uint64_t wrong, const std::string& workload) {
    if (wrong != 0)
        throw std::runtime_error(fmt::format("{}: {} results are wrong", workload, wrong));
}

void spoil(const cccl_iterator_t& results, uint64_t count) {
    check(cuMemsetD8(reinterpret_cast<CUdeviceptr>(results.state), 0xFF, count * results.value_type.size));
}

} // namespace

void verify_sums(const Shape& shape, const cccl_iterator_t& sums) {
    require_none(checks().total("wrong_sums", shape.segments(), shape.offsets.data(), Items::get().running_sums.data(),
                                sums.state, sums.value_type.type),
                 shape.name);
    spoil(sums, shape.segments());
}

void verify_sum_of_squares(const DeviceArray<int32_t>& sum) {
    const uint64_t expected = checks().total("add_squares", item_count, Items::get().ints.data());
    require_none(sum.read()[0] == static_cast<int32_t>(expected) ? 0 : 1, "sum of squares");
    spoil(sum.begin(), 1);
}

void verify_extremes(const Shape& shape, cccl_op_kind_t kind, const DeviceArray<int32_t>& values,
                     const DeviceArray<int32_t>& indices) {
    require_none(checks().total("wrong_extremes", shape.items, shape.offsets.data(), shape.segments(),
                                Items::get().ints.data(), kind == CCCL_MAXIMUM ? 1 : -1, values.data(), indices.data()),
                 shape.name);
    spoil(indices.begin(), shape.segments());
}

void verify_running_sums(const Shape& shape, const cccl_iterator_t& sums) {
    require_none(checks().total("wrong_running_sums", shape.items, shape.offsets.data(), shape.segments(),
                                Items::get().running_sums.data(), sums.state, sums.value_type.type),
                 shape.name);
    spoil(sums, shape.items);
}

} // namespace bench
