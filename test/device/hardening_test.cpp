// What a long-running program with many threads and contexts may do to the library.
#include "support/calls.hpp"
#include "support/plans.hpp"
#include "support/process.hpp"

#include <malloc.h>

#include <atomic>
#include <thread>

using namespace support;
using std::vector;

namespace {

const cccl_op_t plus = jitprim_builtin(CCCL_PLUS);

// A sum that no other `number` shares its plan with.
struct NumberedSum {
    std::string source;
    DeviceArray<int32_t> out{1};
    jitprim_reduce_args args;

    explicit NumberedSum(int number, uint64_t count = 100)
        : source(std::string(add_ints) + "// " + std::to_string(number)), args{.in = jitprim_counting(1, 0, CCCL_INT32),
                                                                               .count = count,
                                                                               .out = out.begin(),
                                                                               .op = function("add", source),
                                                                               .init = value(zero)} {}

    // Whether the plan had to be compiled.
    [[nodiscard]] bool misses() const {
        return !logged_by([&] { jitprim_reduce(nullptr, &args, nullptr); }).empty();
    }

    static constexpr int32_t zero = 0;
};

// Current while it lives, and not the primary one.
struct OwnContext {
    CUcontext handle = nullptr;

    OwnContext() {
        check(cuCtxSetCurrent(nullptr));
        check(cuCtxCreate_v4(&handle, nullptr, 0, 0));
    }
    OwnContext(const OwnContext&) = delete;
    OwnContext& operator=(const OwnContext&) = delete;
    ~OwnContext() { cuCtxDestroy(handle); }
};

CUcontext current_context() {
    CUcontext context = nullptr;
    check(cuCtxGetCurrent(&context));
    return context;
}

size_t host_bytes_in_use() {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

} // namespace

TEST_CASE("32 threads build, load, run and clean up at once", "[hardening][threads]") {
    const PrivateCache cache;
    // Fewer plans fit than are in use, so that threads evict beside those that run.
    const ScopedVariable few_plans("JITPRIM_PLAN_CACHE_SIZE", "1");
    const int target = device_target();
    const DeviceArray in(vector<int32_t>(20'000, 1));
    std::atomic<int> right_sums = 0;
    const auto work = [&](int thread) {
        const Stream stream;
        const NumberedSum sum(thread % 3, 20'000);
        const DeviceArray<int32_t> out(1);
        const DeviceArray<uint8_t> scratch(1 << 16);
        const ReduceRequest request{
            .in = in.begin(), .out = out.begin(), .op = sum.args.op, .init = value(thread), .target = target};
        const jitprim_env env{.stream = stream.handle};
        for (int round = 0; round < 3; ++round) {
            ReduceBuild build;
            size_t bytes = scratch.size();
            const bool ran = request.compile(&build) == CUDA_SUCCESS &&
                             cccl_device_reduce_load(&build) == CUDA_SUCCESS &&
                             cccl_device_reduce(build, scratch.data(), &bytes, request.in, request.out, in.size(),
                                                request.op, request.init, stream.handle) == CUDA_SUCCESS &&
                             jitprim_reduce(nullptr, &sum.args, &env) == CUDA_SUCCESS &&
                             cuStreamSynchronize(stream.handle) == CUDA_SUCCESS;
            right_sums += ran && out.read()[0] == 20'000 + thread && sum.out.read()[0] == 20'000;
        }
    };
    {
        vector<std::jthread> threads(32);
        for (int number = 0; std::jthread & thread : threads)
            thread = std::jthread(work, number++);
    }
    CHECK(right_sums == 32 * 3);
}

TEST_CASE("the process's cache drops the oldest plan on a miss, and never a captured one", "[hardening]") {
    const ScopedVariable two_plans("JITPRIM_PLAN_CACHE_SIZE", "2");
    const NumberedSum captured(100);
    const Graph graph([&](CUstream stream) {
        const jitprim_env env{.stream = stream};
        return jitprim_reduce(nullptr, &captured.args, &env);
    });
    const NumberedSum first(101);
    const NumberedSum second(102);
    const NumberedSum third(103);
    CHECK((first.misses() && second.misses() && !first.misses() && third.misses()));
    CHECK((!first.misses() && !third.misses() && second.misses()));
    graph.replay();
    CHECK(captured.out.read()[0] == 100);
    CHECK(!captured.misses());
}

TEST_CASE("another thread may build, run and evict during a capture", "[hardening][threads]") {
    const ScopedVariable one_plan("JITPRIM_PLAN_CACHE_SIZE", "1");
    const NumberedSum captured(200);
    const std::array<NumberedSum, 2> others{NumberedSum(201, 50'000), NumberedSum(202, 50'000)};
    const Stream other_stream;
    const Graph graph([&](CUstream stream) {
        CUresult result = CUDA_SUCCESS;
        std::jthread([&] {
            const jitprim_env env{.stream = other_stream.handle};
            for (const NumberedSum& other : others)
                result = result != CUDA_SUCCESS ? result : jitprim_reduce(nullptr, &other.args, &env);
        }).join();
        const jitprim_env env{.stream = stream};
        return result != CUDA_SUCCESS ? result : jitprim_reduce(nullptr, &captured.args, &env);
    });
    graph.replay();
    check(cuStreamSynchronize(other_stream.handle));
    CHECK((captured.out.read()[0] == 100 && others[0].out.read()[0] == 50'000 && others[1].out.read()[0] == 50'000));
}

TEST_CASE("one plan runs in two contexts, and in that of its stream", "[hardening]") {
    const NumberedSum sum(0, 100'000);
    const OwnedPlan plan = compile(jitprim_reduce_compile, sum.args);
    REQUIRE_OK(jitprim_reduce(plan.get(), &sum.args, nullptr));
    CHECK(sum.out.read()[0] == 100'000);
    CUcontext primary = current_context();
    {
        const OwnContext own;
        CUdeviceptr out = 0;
        CUstream stream = nullptr;
        check(cuMemAlloc(&out, sizeof(int32_t)));
        check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
        jitprim_reduce_args args = sum.args;
        args.out = pointer(reinterpret_cast<int32_t*>(out));
        // The thread's context: the stream's own, another, or none.
        for (CUcontext current : {own.handle, primary, CUcontext{}}) {
            ++args.count;
            const jitprim_env env{.stream = current == own.handle ? nullptr : stream};
            check(cuCtxSetCurrent(current));
            REQUIRE_OK(jitprim_reduce(plan.get(), &args, &env));
            CHECK(current_context() == current);
            check(cuCtxSetCurrent(own.handle));
            check(cuStreamSynchronize(env.stream));
            uint32_t total = 0;
            check(cuMemcpyDtoH(&total, out, sizeof total));
            CHECK(total == args.count);
        }
        check(cuStreamDestroy(stream));
        check(cuMemFree(out));
    }
    use_device();
    sum.out.write({0});
    REQUIRE_OK(jitprim_reduce(plan.get(), &sum.args, nullptr));
    CHECK(sum.out.read()[0] == 100'000);
}

TEST_CASE("the reductions and scans replay in one graph", "[hardening][sanitize]") {
    const size_t rows = 40;
    const size_t columns = 9000;
    const DeviceArray<int32_t> in(rows * columns);
    const DeviceArray<int32_t> running(in.size());
    const DeviceArray<int32_t> running_in_rows(in.size());
    const DeviceArray<int32_t> row_sums(rows);
    const DeviceArray<int32_t> totals(3);
    const jitprim_segments segments{.begins = jitprim_counting(0, columns, CCCL_INT64), .count = rows};
    const Graph graph([&](CUstream stream) {
        const jitprim_env env{.stream = stream};
        const auto enqueue = [&]<class Args>(CUresult (*entry)(const jitprim_plan*, const Args*, const jitprim_env*),
                                             const Args& args) { REQUIRE_OK(entry(nullptr, &args, &env)); };
        enqueue(jitprim_scan, jitprim_scan_args{in.begin(), in.size(), running.begin(), plus});
        enqueue(jitprim_segmented_scan,
                jitprim_segmented_scan_args{in.begin(), segments, running_in_rows.begin(), plus});
        enqueue(jitprim_segmented_reduce, jitprim_segmented_reduce_args{in.begin(), segments, row_sums.begin(), plus});
        enqueue(jitprim_warp_reduce, jitprim_warp_reduce_args{row_sums.begin(), rows, rows, totals.begin(0), plus});
        enqueue(jitprim_reduce, jitprim_reduce_args{in.begin(), in.size(), totals.begin(1), plus});
        enqueue(jitprim_transform_reduce, jitprim_reduce_args{.in = in.begin(),
                                                              .count = in.size(),
                                                              .out = totals.begin(2),
                                                              .op = plus,
                                                              .transform = jitprim_builtin(CCCL_NEGATE)});
        return CUDA_SUCCESS;
    });
    for (const int32_t item : {1, 3}) {
        in.write(vector(in.size(), item));
        graph.replay();
        const auto total = static_cast<int32_t>(in.size()) * item;
        CHECK(totals.read() == vector{total, total, -total});
        CHECK(running.read().back() == total);
        CHECK(running_in_rows.read().back() == static_cast<int32_t>(columns) * item);
    }
}

TEST_CASE("running out of device memory is an error that passes", "[hardening]") {
    // Tiles this small would need a terabyte of scratch.
    using Large = AffineWords<uint64_t, 128>;
    const Large item{};
    const jitprim_scan_args huge{.in = jitprim_constant(value(item)),
                                 .count = uint64_t{1} << 34,
                                 .out = jitprim_discard(type_of<Large>()),
                                 .op = Large::op()};
    use_device();
    CHECK_FAILS(jitprim_scan(nullptr, &huge, nullptr), CUDA_ERROR_OUT_OF_MEMORY, "the default pool could not give");
    const NumberedSum sum(0, 100'000);
    call(jitprim_reduce, sum.args);
    CHECK(sum.out.read()[0] == 100'000);
}

TEST_CASE("10,000 builds and cleanups leave memory flat", "[hardening][cycles]") {
    const PrivateCache cache;
    const ReduceRequest request{.target = device_target()};
    const auto cycle = [&](int times) {
        int failures = 0;
        for (int time = 0; time < times; ++time) {
            ReduceBuild build;
            failures += request.compile(&build) != CUDA_SUCCESS || cccl_device_reduce_load(&build) != CUDA_SUCCESS;
        }
        REQUIRE(failures == 0);
    };
    const auto open_files = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); };
    cycle(500);
    const size_t bytes = host_bytes_in_use();
    const auto files = open_files();
    cycle(10'000);
    // Under 16 bytes a cycle, the least that an allocation takes.
    CHECK(host_bytes_in_use() < bytes + 160'000);
    CHECK(open_files() == files);
}
