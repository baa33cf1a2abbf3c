#include "runtime/pool.hpp"

#include "runtime/context.hpp"
#include "runtime/driver.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <limits>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace jitprim {
namespace {

using Clock = std::chrono::steady_clock;

// At each synchronisation, the driver takes back what a pool holds beyond this.
constexpr cuuint64_t kept_bytes = 64 << 20;

// An allocation above this size counts as large. A few smaller allocations fit into the kept memory together.
constexpr std::size_t large_bytes = kept_bytes / 4;

// Getting memory from the driver again takes longer than sorting that much data. So while large calls follow one
// another this closely, the pool keeps everything.
constexpr auto loop_pause = std::chrono::milliseconds(500);

class Pool {
public:
    explicit Pool(CUdevice device) {
        CUmemPoolProps properties{};
        properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
        properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
        properties.location.id = device;
        const RelaxedCapture relaxed;
        check(driver().cuMemPoolCreate_(&handle_, &properties),
              "cannot create the default pool, so give env.scratch or env.allocator");
        keep(kept_bytes);
    }

    CUresult allocate(void** memory, std::size_t bytes, CUstream stream) {
        const RelaxedCapture relaxed;
        CUdeviceptr address = 0;
        const CUresult result = driver().cuMemAllocFromPoolAsync_(&address, bytes, handle_, stream);
        *memory = reinterpret_cast<void*>(address);
        if (result != CUDA_SUCCESS) {
            // The pool may have taken all the free memory before it gave up.
            const std::lock_guard lock(mutex_);
            shrink();
        } else if (bytes > large_bytes) {
            note_large_call();
        }
        return result;
    }

    // The driver shuts down at exit, and no thread may be inside it then.
    void stop_watching() {
        const std::lock_guard lock(mutex_);
        is_exiting_ = true;
    }

private:
    void keep(cuuint64_t bytes) const {
        driver().cuMemPoolSetAttribute_(handle_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &bytes);
    }

    // Memory that enqueued work still uses goes back later, at the program's next synchronisation.
    void shrink() const {
        const RelaxedCapture relaxed;
        keep(kept_bytes);
        driver().cuMemPoolTrimTo_(handle_, kept_bytes);
    }

    void note_large_call() {
        const std::lock_guard lock(mutex_);
        const Clock::time_point now = Clock::now();
        const bool is_in_loop = now < std::exchange(idle_from_, now + loop_pause);
        if (!is_in_loop || keeps_everything_)
            return;
        try {
            std::thread([this] { shrink_once_idle(); }).detach();
        } catch (const std::exception&) {
            // Without a thread to shrink the pool later, it must stay small.
            return;
        }
        keep(std::numeric_limits<cuuint64_t>::max());
        keeps_everything_ = true;
    }

    void shrink_once_idle() {
        std::unique_lock lock(mutex_);
        while (Clock::now() < idle_from_) {
            const Clock::time_point wake = idle_from_;
            lock.unlock();
            std::this_thread::sleep_until(wake);
            lock.lock();
        }
        if (!is_exiting_)
            shrink();
        keeps_everything_ = false;
    }

    CUmemoryPool handle_ = nullptr;
    std::mutex mutex_;
    Clock::time_point idle_from_;   // when the pool counts as idle, unless another large call comes first
    bool keeps_everything_ = false; // true until the thread in shrink_once_idle() shrinks the pool
    bool is_exiting_ = false;
};

CUresult allocate(void* pool, void** memory, std::size_t bytes, CUstream stream) {
    return static_cast<Pool*>(pool)->allocate(memory, bytes, stream);
}

// It can fail only in a broken context, which the caller's next synchronisation reports.
void deallocate(void* /*pool*/, void* memory, std::size_t /*bytes*/, CUstream stream) {
    const RelaxedCapture relaxed;
    driver().cuMemFreeAsync_(reinterpret_cast<CUdeviceptr>(memory), stream);
}

struct Pools {
    std::mutex mutex;
    std::map<CUdevice, Pool> by_device;
    pid_t owner = getpid();
};

// Never destroyed, since a static destructor may still run an algorithm.
Pools& pools() {
    static auto* const all = [] {
        std::atexit([] {
            // A child of fork has none of the threads, and may have inherited their locks.
            if (pools().owner != getpid())
                return;
            const std::lock_guard lock(pools().mutex);
            for (auto& [device, pool] : pools().by_device)
                pool.stop_watching();
        });
        return new Pools;
    }();
    return *all;
}

} // namespace

jitprim_allocator default_pool() {
    const CUdevice device = current_device();
    const std::lock_guard lock(pools().mutex);
    Pool& pool = pools().by_device.try_emplace(device, device).first->second;
    return {.allocate = allocate, .deallocate = deallocate, .state = &pool};
}

} // namespace jitprim
