// A stand-in for libcuda.so.1 with one device. Work runs when it is enqueued, unless its stream is being captured.
#include "machine.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

struct CUctx_st {};

struct CUgraph_st {
    std::vector<std::function<void()>> nodes;
};

struct CUstream_st {
    CUcontext context;
    CUgraph capture = nullptr;
};

struct CUlib_st {
    int file;
    void* code;
};

namespace {

using namespace emulator;

std::recursive_mutex device_lock;
CUctx_st the_context;
// A plain array, since contexts are still used in destructors that run at exit.
thread_local std::array<CUcontext, 16> contexts;
thread_local std::size_t context_depth = 0;
std::atomic<pid_t> started_by = 0;
// Like a real context, this one stays broken after a fault.
CUresult device_status = CUDA_SUCCESS;

bool is_default(CUstream stream) {
    return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

CUcontext current() {
    return context_depth == 0 ? nullptr : contexts[context_depth - 1];
}

bool is_capturing(CUstream stream) {
    return !is_default(stream) && stream->capture != nullptr;
}

CUresult submit(CUstream stream, std::function<void()> work) {
    const std::lock_guard lock(device_lock);
    if (current() == nullptr || (!is_default(stream) && stream->context != current()))
        return CUDA_ERROR_INVALID_CONTEXT;
    if (is_capturing(stream))
        stream->capture->nodes.push_back(std::move(work));
    else if (device_status == CUDA_SUCCESS)
        work();
    return device_status;
}

void report(const std::string& problem) {
    fmt::print(stderr, "emulator: {}\n", problem);
    device_status = CUDA_ERROR_LAUNCH_FAILED;
}

void* checked(CUdeviceptr address, std::size_t bytes) {
    auto* memory = reinterpret_cast<void*>(address);
    if (bytes == 0 || is_allocated(memory, bytes))
        return memory;
    report(fmt::format("a copy or fill of {} bytes at {} leaves its allocation", bytes, memory));
    return nullptr;
}

CUresult copy_with(CUdeviceptr address, std::size_t bytes, CUstream stream, const std::function<void(void*)>& copy) {
    return submit(stream, [=] {
        if (void* memory = checked(address, bytes))
            copy(memory);
    });
}

// Ends the process with SIGVTALRM once it has computed for this long, or never for 0. The timer counts processor time,
// so that a busy machine does not make a slow kernel look hung.
void limit_processor_time(time_t seconds) {
    const itimerval timer{.it_interval = {}, .it_value = {.tv_sec = seconds, .tv_usec = 0}};
    setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

// A thread that spins never returns to the scheduler, so a hang can only be caught from outside.
void run_kernel(const KernelEntry& kernel, const Grid& grid, const void* parameters) {
    limit_processor_time(setting("JITPRIM_EMULATOR_TIMEOUT", 60));
    const std::string problem = run_grid(kernel, grid, parameters);
    limit_processor_time(0);
    if (!problem.empty())
        report(problem);
}

template <class T, class Value>
CUresult give(T* result, Value value) {
    *result = static_cast<T>(value);
    return CUDA_SUCCESS;
}

} // namespace

// The parameters' names are ours, not the header's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

// As the real one, it does not work in a child of a process that started it.
CUresult cuInit(unsigned /*flags*/) {
    pid_t first = 0;
    return started_by.compare_exchange_strong(first, getpid()) || first == getpid() ? CUDA_SUCCESS
                                                                                    : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDriverGetVersion(int* version) {
    return give(version, setting("JITPRIM_EMULATOR_DRIVER_VERSION", CUDA_VERSION));
}

// Asks for the newest signature, as cuda.h's macros do.
CUresult cuGetProcAddress(const char* name, void** function, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* /*status*/) {
    void* self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    void* newer = dlsym(self, (std::string(name) + "_v2").c_str());
    return give(function, newer != nullptr ? newer : dlsym(self, name));
}

CUresult cuGetErrorString(CUresult result, const char** text) {
    return give(text,
                result == CUDA_ERROR_LAUNCH_FAILED ? "the emulator found a fault" : "the emulator refused the call");
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return ordinal == 0 ? give(device, 0) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
    *fmt::format_to_n(name, static_cast<std::size_t>(size - 1), "CPU emulator").out = '\0';
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return give(value, multiprocessor_count());
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
        return give(value, 228 << 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return give(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return give(value, 0);
    default:
        return CUDA_ERROR_NOT_SUPPORTED;
    }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
    return give(context, &the_context);
}

CUresult cuCtxGetCurrent(CUcontext* context) {
    return give(context, current());
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
    return give(id, reinterpret_cast<std::uintptr_t>(context != nullptr ? context : current()));
}

CUresult cuCtxGetDevice(CUdevice* device) {
    return context_depth == 0 ? CUDA_ERROR_INVALID_CONTEXT : give(device, 0);
}

CUresult cuCtxSetCurrent(CUcontext context) {
    context_depth -= context_depth != 0;
    return context == nullptr ? CUDA_SUCCESS : cuCtxPushCurrent(context);
}

CUresult cuCtxPushCurrent(CUcontext context) {
    return give(&contexts.at(context_depth++), context);
}

CUresult cuCtxPopCurrent(CUcontext* context) {
    return give(context, contexts.at(--context_depth));
}

// All contexts share one memory.
CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams* /*parameters*/, unsigned /*flags*/,
                        CUdevice /*device*/) {
    return cuCtxPushCurrent(*context = new CUctx_st);
}

CUresult cuCtxDestroy(CUcontext context) {
    context_depth -= current() == context;
    delete context;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    const std::lock_guard lock(device_lock);
    *address = reinterpret_cast<CUdeviceptr>(allocate(bytes));
    return *address == 0 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
    const std::lock_guard lock(device_lock);
    return release(checked(address, 0)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned /*flags*/) {
    const std::lock_guard lock(device_lock);
    return give(memory, allocate(bytes));
}

CUresult cuMemHostRegister(void* memory, size_t bytes, unsigned /*flags*/) {
    const std::lock_guard lock(device_lock);
    admit_host_memory(memory, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned /*flags*/) {
    return give(address, reinterpret_cast<CUdeviceptr>(memory));
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* /*mode*/) {
    return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* /*properties*/) {
    return give(pool, reinterpret_cast<CUmemoryPool>(&the_context));
}

CUresult cuMemPoolSetAttribute(CUmemoryPool /*pool*/, CUmemPool_attribute /*attribute*/, void* /*value*/) {
    return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool /*pool*/, size_t /*kept_bytes*/) {
    return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool /*pool*/, CUstream /*stream*/) {
    return cuMemAlloc(address, bytes);
}

// A graph keeps its memory for its replays.
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    return is_capturing(stream) ? CUDA_SUCCESS : cuMemFree(address);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
    return copy_with(to, bytes, nullptr, [=](void* memory) { std::memcpy(memory, from, bytes); });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
    return copy_with(from, bytes, nullptr, [=](void* memory) { std::memcpy(to, memory, bytes); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
    return copy_with(to, bytes, stream, [=](void* memory) { std::memcpy(memory, from, bytes); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy_with(from, bytes, stream, [=](void* memory) { std::memcpy(to, memory, bytes); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy_with(to, bytes, stream, [=](void* memory) {
        if (const void* source = checked(from, bytes))
            std::memcpy(memory, source, bytes);
    });
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
    return copy_with(to, count, nullptr, [=](void* memory) { std::memset(memory, value, count); });
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
    return copy_with(to, 4 * count, stream,
                     [=](void* memory) { std::fill_n(static_cast<unsigned*>(memory), count, value); });
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
    return give(stream, new CUstream_st{current()});
}

CUresult cuStreamDestroy(CUstream stream) {
    delete stream;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
    return give(context, is_default(stream) ? current() : stream->context);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
    return give(status, is_capturing(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult cuCtxSynchronize() {
    return submit(nullptr, [] {});
}

CUresult cuStreamSynchronize(CUstream stream) {
    return is_capturing(stream) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : submit(stream, [] {});
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode /*mode*/) {
    return give(&stream->capture, new CUgraph_st);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
    return give(graph, std::exchange(stream->capture, nullptr));
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* /*nodes*/, size_t* count) {
    return give(count, graph->nodes.size());
}

CUresult cuGraphInstantiate(CUgraphExec* instance, CUgraph graph, unsigned long long /*flags*/) {
    return give(instance, reinterpret_cast<CUgraphExec>(new CUgraph_st(*graph)));
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream) {
    for (const auto& node : reinterpret_cast<CUgraph>(instance)->nodes)
        submit(stream, node);
    return device_status;
}

CUresult cuGraphDestroy(CUgraph graph) {
    delete graph;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec instance) {
    return cuGraphDestroy(reinterpret_cast<CUgraph>(instance));
}

// The stand-in linker's "cubin" is a size followed by a host shared object.
CUresult cuLibraryLoadData(CUlibrary* library, const void* cubin, CUjit_option* /*options*/, void** /*values*/,
                           unsigned /*count*/, CUlibraryOption* /*library_options*/, void** /*library_values*/,
                           unsigned /*library_count*/) {
    std::size_t size = 0;
    std::memcpy(&size, cubin, sizeof size);
    const int file = memfd_create("cubin", MFD_CLOEXEC);
    if (write(file, static_cast<const char*>(cubin) + sizeof size, size) != static_cast<ssize_t>(size))
        return CUDA_ERROR_INVALID_IMAGE;
    const std::lock_guard lock(device_lock);
    void* code = dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW | RTLD_LOCAL);
    return code == nullptr ? CUDA_ERROR_INVALID_IMAGE : give(library, new CUlib_st{file, code});
}

CUresult cuLibraryUnload(CUlibrary library) {
    const std::lock_guard lock(device_lock);
    dlclose(library->code);
    close(library->file);
    delete library;
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
    *kernel = static_cast<CUkernel>(dlsym(library->code, name));
    return *kernel == nullptr ? CUDA_ERROR_NOT_FOUND : CUDA_SUCCESS;
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
    return give(function, reinterpret_cast<CUfunction>(kernel));
}

// The tests that ask this skip the emulator. Their program still needs the function in order to start.
CUresult cuMemGetInfo(size_t* /*available*/, size_t* /*total*/) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

// Only the size of shared memory is asked for, which is not known before a block runs.
CUresult cuKernelGetAttribute(int* value, CUfunction_attribute /*attribute*/, CUkernel /*kernel*/,
                              CUdevice /*device*/) {
    return give(value, 0);
}

CUresult cuKernelSetAttribute(CUfunction_attribute /*attribute*/, int /*value*/, CUkernel /*kernel*/,
                              CUdevice /*device*/) {
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters, void** /*extra*/) {
    const auto* kernel = reinterpret_cast<const KernelEntry*>(function);
    Grid grid{config->gridDimX, config->sharedMemBytes};
    for (unsigned index = 0; index < config->numAttrs; ++index) {
        if (config->attrs[index].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            grid.cluster_blocks = config->attrs[index].value.clusterDim.x;
    }
    if (grid.blocks == 0 || grid.blocks % grid.cluster_blocks != 0 || config->blockDimX == 0 ||
        config->blockDimX > kernel->threads_per_block)
        return CUDA_ERROR_INVALID_VALUE;
    KernelEntry entry = *kernel;
    entry.threads_per_block = config->blockDimX;
    const auto* first = static_cast<const char*>(parameters[0]);
    return submit(config->hStream, [entry, grid, bytes = std::vector<char>(first, first + kernel->parameter_bytes)] {
        run_kernel(entry, grid, bytes.data());
    });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
