#include "runtime/launch.hpp"

#include "runtime/context.hpp"
#include "runtime/driver.hpp"

#include <array>

namespace jitprim {
namespace {

constexpr u32 driver_bytes_per_block = 1024;
constexpr int first_with_launch_carveout = 12050;

u32 static_shared_bytes(CUkernel kernel, CUdevice device) {
    int bytes = 0;
    check(driver().cuKernelGetAttribute_(&bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel, device),
          "cannot query a kernel");
    return static_cast<u32>(bytes);
}

// The shared memory that the launch needs, as a percentage of a multiprocessor's. It is 0 for a kernel that uses none.
u32 shared_memory_percent(CUkernel kernel, const Launch& launch) {
    const CUdevice device = current_device();
    const u32 bytes = static_shared_bytes(kernel, device) + launch.shared_bytes;
    const u64 needed = bytes == 0 ? 0 : launch.resident_blocks * (bytes + driver_bytes_per_block);
    return static_cast<u32>(smaller<u64>(divide_up(100 * needed, shared_bytes_per_multiprocessor(device)), 100));
}

void allow_dynamic_shared_memory(CUkernel kernel, const Launch& launch) {
    const CUdevice device = current_device();
    const u32 users_bytes = static_shared_bytes(kernel, device); // an operator may declare some
    if (users_bytes + launch.shared_bytes <= most_static_shared_bytes)
        return;
    // Always ask for the maximum. Threads that asked for their own sizes would undo each other's requests.
    const auto most = static_cast<int>(most_shared_bytes_per_block(device) - users_bytes);
    check(driver().cuKernelSetAttribute_(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most, kernel, device),
          "cannot give a kernel its shared memory");
}

} // namespace

u32 most_shared_bytes_per_block(CUdevice device) {
    return shared_bytes_per_multiprocessor(device) - driver_bytes_per_block;
}

u32 dynamic_shared_room(CUkernel kernel) {
    const CUdevice device = current_device();
    return most_shared_bytes_per_block(device) - static_shared_bytes(kernel, device);
}

void enqueue(CUkernel kernel, const Launch& launch, CUstream stream, void* arguments) {
    if (launch.shared_bytes != 0)
        allow_dynamic_shared_memory(kernel, launch);
    std::array<CUlaunchAttribute, 3> attributes{};
    u32 count = 0;
    if (launch.overlaps_previous) {
        attributes[count].id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        attributes[count++].value.programmaticStreamSerializationAllowed = 1;
    }
    if (launch.cluster_blocks > 1) {
        attributes[count].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        attributes[count++].value.clusterDim = {launch.cluster_blocks, 1, 1};
    }
    const bool limits_blocks = launch.resident_blocks != 0 && driver().version >= first_with_launch_carveout;
    if (const u32 percent = limits_blocks ? shared_memory_percent(kernel, launch) : 0; percent != 0) {
        attributes[count].id = CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
        attributes[count++].value.sharedMemCarveout = percent;
    }
    const CUlaunchConfig config{.gridDimX = launch.blocks,
                                .gridDimY = 1,
                                .gridDimZ = 1,
                                .blockDimX = launch.threads_per_block,
                                .blockDimY = 1,
                                .blockDimZ = 1,
                                .sharedMemBytes = launch.shared_bytes,
                                .hStream = stream,
                                .attrs = attributes.data(),
                                .numAttrs = count};
    check(driver().cuLaunchKernelEx_(&config, reinterpret_cast<CUfunction>(kernel), &arguments, nullptr),
          "cannot launch a kernel");
}

void enqueue_zeroing(void* memory, std::size_t bytes, CUstream stream) {
    if (bytes != 0)
        check(driver().cuMemsetD32Async_(reinterpret_cast<CUdeviceptr>(memory), 0, bytes / sizeof(u32), stream),
              "cannot clear device memory");
}

void enqueue_copy(const void* to, const void* from, std::size_t bytes, CUstream stream) {
    check(driver().cuMemcpyDtoDAsync_(reinterpret_cast<CUdeviceptr>(to), reinterpret_cast<CUdeviceptr>(from), bytes,
                                      stream),
          "cannot copy device memory");
}

} // namespace jitprim
