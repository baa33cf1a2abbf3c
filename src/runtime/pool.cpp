#include "runtime/pool.hpp"

#include "runtime/context.hpp"
#include "runtime/driver.hpp"

#include <limits>
#include <map>
#include <mutex>

namespace jitprim {
namespace {

CUresult allocate(void* pool, void** memory, std::size_t bytes, CUstream stream) {
    const RelaxedCapture relaxed;
    CUdeviceptr address = 0;
    const CUresult result = driver().cuMemAllocFromPoolAsync_(&address, bytes, static_cast<CUmemoryPool>(pool), stream);
    *memory = reinterpret_cast<void*>(address);
    return result;
}

// It can fail only in a broken context, which the caller's next synchronisation reports.
void deallocate(void* /*pool*/, void* memory, std::size_t /*bytes*/, CUstream stream) {
    const RelaxedCapture relaxed;
    driver().cuMemFreeAsync_(reinterpret_cast<CUdeviceptr>(memory), stream);
}

CUmemoryPool create_pool(CUdevice device) {
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    cuuint64_t kept_bytes = std::numeric_limits<cuuint64_t>::max();

    const RelaxedCapture relaxed;
    CUmemoryPool pool = nullptr;
    CUresult result = driver().cuMemPoolCreate_(&pool, &properties);
    if (result == CUDA_SUCCESS)
        result = driver().cuMemPoolSetAttribute_(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_bytes);
    check(result, "cannot create the default pool, so give env.scratch or env.allocator");
    return pool;
}

struct Pools {
    std::mutex mutex;
    std::map<CUdevice, CUmemoryPool> by_device;
};

} // namespace

jitprim_allocator default_pool() {
    // Never destroyed, since a static destructor may still run an algorithm.
    static auto* const pools = new Pools;
    const CUdevice device = current_device();
    const std::lock_guard lock(pools->mutex);
    CUmemoryPool& pool = pools->by_device[device];
    if (pool == nullptr)
        pool = create_pool(device);
    return {.allocate = allocate, .deallocate = deallocate, .state = pool};
}

} // namespace jitprim
