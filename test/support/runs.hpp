// Running builds of the compatible ABI on the device.
#pragma once

#include "support/builds.hpp"
#include "support/device.hpp"

#include <algorithm>
#include <cstdlib>

namespace support {

inline bool is_emulated() {
    static const bool emulated = device_name() == "CPU emulator";
    return emulated;
}

// How many times larger a problem must be to fill the device as it fills one multiprocessor. JITPRIM_TEST_SCALE
// overrides that, since a sanitizer is too slow for such sizes.
inline std::size_t device_scale() {
    if (const char* given = std::getenv("JITPRIM_TEST_SCALE"))
        return std::stoul(given);
    return static_cast<std::size_t>(device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
}

#define SKIP_IF_EMULATED()                                                                                             \
    if (support::is_emulated())                                                                                        \
    SKIP("too big for the emulator")

// Calls `run(temp, temp_bytes)` as a query, then with exactly that much scratch: 0xFF bytes, at 8 modulo 16.
template <class Run>
void run_with_scratch(Run run) {
    size_t bytes = 0;
    REQUIRE_OK(run(nullptr, &bytes));
    REQUIRE(bytes >= 1);
    const DeviceArray<uint8_t> scratch(bytes, 8);
    REQUIRE_OK(run(scratch.data(), &bytes));
    REQUIRE(cuStreamSynchronize(nullptr) == CUDA_SUCCESS);
}

// Reports the first difference only.
template <class T>
void require_equal(const std::vector<T>& actual, const std::vector<T>& expected) {
    REQUIRE(actual.size() == expected.size());
    const auto first_difference =
        static_cast<std::size_t>(std::ranges::mismatch(actual, expected).in1 - actual.begin());
    if (first_difference != actual.size()) {
        CAPTURE(first_difference, actual.size());
        REQUIRE(actual[first_difference] == expected[first_difference]);
    }
}

struct Reducer {
    ReduceRequest request;
    ReduceBuild build;

    explicit Reducer(const ReduceRequest& wanted) : request(wanted) {
        request.target = device_target();
        REQUIRE_OK(request.compile(&build));
        REQUIRE_OK(cccl_device_reduce_load(&build));
    }

    CUresult enqueue(void* temp, size_t* bytes, uint64_t count, CUstream stream = nullptr) const {
        const auto entry =
            build.determinism == CCCL_NOT_GUARANTEED ? cccl_device_reduce_nondeterministic : cccl_device_reduce;
        return entry(build, temp, bytes, request.in, request.out, count, request.op, request.init, stream);
    }

    void run(uint64_t count) const {
        run_with_scratch([&](void* temp, size_t* bytes) { return enqueue(temp, bytes, count); });
    }

    template <class Out>
    Out result(const cccl_iterator_t& in, uint64_t count) {
        const DeviceArray<Out> out(1, 1);
        request.in = in;
        request.out = out.begin();
        run(count);
        return out.read()[0];
    }
};

template <class Out, class In, class Init>
Out reduce(const std::vector<In>& items, const cccl_op_t& op, const Init& init) {
    const DeviceArray<In> in(items);
    Reducer reducer({.in = in.begin(), .out = pointer<Out>(), .op = op, .init = value(init)});
    return reducer.result<Out>(in.begin(), items.size());
}

struct SegmentedReducer {
    SegmentedReduceRequest request;
    SegmentedReduceBuild build;

    explicit SegmentedReducer(const SegmentedReduceRequest& wanted) : request(wanted) {
        request.target = device_target();
        REQUIRE_OK(request.compile(&build));
        REQUIRE_OK(cccl_device_segmented_reduce_load(&build));
    }

    CUresult enqueue(void* temp, size_t* bytes, uint64_t segments, size_t hint = 0, CUstream stream = nullptr) const {
        return cccl_device_segmented_reduce(build, temp, bytes, request.in, request.out, segments, request.begins,
                                            request.ends, request.op, request.init, hint, stream);
    }

    void run(uint64_t segments, size_t hint = 0) const {
        run_with_scratch([&](void* temp, size_t* bytes) { return enqueue(temp, bytes, segments, hint); });
    }

    template <class Out>
    std::vector<Out> results(uint64_t segments, size_t hint = 0) {
        const DeviceArray<Out> out(segments, 1);
        request.out = out.begin();
        run(segments, hint);
        return out.read();
    }
};

struct Stream {
    CUstream handle = nullptr;

    Stream() {
        use_device();
        check(cuStreamCreate(&handle, CU_STREAM_NON_BLOCKING));
    }
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() { cuStreamDestroy(handle); }
};

// The work that `enqueue(stream)` puts on a stream, captured.
class Graph {
public:
    template <class Enqueue>
    explicit Graph(Enqueue enqueue) {
        CUgraph graph = nullptr;
        check(cuStreamBeginCapture(stream_.handle, CU_STREAM_CAPTURE_MODE_GLOBAL));
        REQUIRE_OK(enqueue(stream_.handle));
        check(cuStreamEndCapture(stream_.handle, &graph));
        check(cuGraphGetNodes(graph, nullptr, &nodes_));
        check(cuGraphInstantiate(&instance_, graph, 0));
        check(cuGraphDestroy(graph));
    }
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph() { cuGraphExecDestroy(instance_); }

    [[nodiscard]] std::size_t nodes() const { return nodes_; }

    void replay() const {
        check(cuGraphLaunch(instance_, stream_.handle));
        check(cuStreamSynchronize(stream_.handle));
    }

private:
    Stream stream_;
    CUgraphExec instance_ = nullptr;
    std::size_t nodes_ = 0;
};

} // namespace support
