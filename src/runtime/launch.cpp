#include "runtime/launch.hpp"

#include "runtime/driver.hpp"
#include "runtime/error.hpp"

#include <cstring>

namespace jitprim {

std::byte* KernelParameters::claim(std::size_t size) {
    const std::size_t padded = round_up(larger<u64>(size, 1), sizeof(u64));
    if (padded > bytes_.size() - size_)
        throw_invalid("the arguments pass the {} bytes that a kernel can take", bytes_.size());
    std::byte* member = bytes_.data() + size_;
    std::memset(member, 0, padded);
    size_ += padded;
    return member;
}

void KernelParameters::append(const void* bytes, std::size_t size, std::size_t device_size) {
    std::byte* member = claim(device_size);
    if (size != 0)
        std::memcpy(member, bytes, size);
}

void enqueue(const Launch& launch, KernelParameters& parameters) {
    CUlaunchAttribute overlap{};
    overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    overlap.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{.gridDimX = launch.blocks,
                                .gridDimY = 1,
                                .gridDimZ = 1,
                                .blockDimX = launch.threads_per_block,
                                .blockDimY = 1,
                                .blockDimZ = 1,
                                .sharedMemBytes = 0,
                                .hStream = launch.stream,
                                .attrs = &overlap,
                                .numAttrs = launch.overlaps_previous ? 1U : 0U};
    void* parameter = parameters.data();
    check(driver().cuLaunchKernelEx_(&config, reinterpret_cast<CUfunction>(launch.kernel), &parameter, nullptr),
          "cannot launch a kernel");
}

void enqueue_zeroing(u64* words, std::size_t count, CUstream stream) {
    if (count != 0)
        check(driver().cuMemsetD32Async_(reinterpret_cast<CUdeviceptr>(words), 0, 2 * count, stream),
              "cannot clear scratch");
}

} // namespace jitprim
