// What holds between a build and its cleanup: loading, streams, graphs, threads, and refused runs.
#include "support/blobs.hpp"
#include "support/ltoir.hpp"
#include "support/operators.hpp"
#include "support/runs.hpp"

#include <cccl/c/serialization_diagnostics.h>

#include <atomic>
#include <thread>

using namespace support;
using std::vector;

namespace {

const int32_t zero = 0;

template <class Runner>
DeviceArray<uint8_t> scratch_for(const Runner& runner, uint64_t count) {
    size_t bytes = 0;
    REQUIRE_OK(runner.enqueue(nullptr, &bytes, count));
    return DeviceArray<uint8_t>(bytes);
}

} // namespace

TEST_CASE("build fills every member that clients look at", "[life_cycle]") {
    const int target = device_target();
    const ReduceRequest request;
    ReduceBuild reduce;
    REQUIRE_OK(cccl_device_reduce_build(&reduce, request.in, request.out, request.op, request.init, CCCL_RUN_TO_RUN,
                                        target / 10, target % 10, nullptr, nullptr, nullptr, nullptr));
    CHECK(reduce.cc == target);
    CHECK(reduce.payload_kind == CCCL_PAYLOAD_CUBIN);
    CHECK((reduce.payload && reduce.payload_size && reduce.library && reduce.runtime_policy &&
           reduce.runtime_policy_size));
    CHECK((reduce.single_tile_kernel && reduce.single_tile_second_kernel && reduce.reduction_kernel));
    CHECK((*reduce.single_tile_kernel_lowered_name && *reduce.single_tile_second_kernel_lowered_name &&
           *reduce.reduction_kernel_lowered_name));
    CUlibrary library = reduce.library;
    REQUIRE_OK(cccl_device_reduce_load(&reduce));
    CHECK(reduce.library == library);

    SegmentedReduceBuild segmented;
    REQUIRE_OK(cccl_device_segmented_reduce_build_ex(&segmented, request.in, request.out, request.in, request.in,
                                                     request.op, request.init, target / 10, target % 10, nullptr,
                                                     nullptr, nullptr, nullptr, nullptr));
    CHECK((segmented.library && segmented.segmented_reduce_kernel && *segmented.segmented_reduce_kernel_lowered_name));
    CHECK(segmented.accumulator_size == 4);
}

TEST_CASE("deserialized, rebuilt and late-linked builds run", "[life_cycle][sanitize]") {
    const DeviceArray<int32_t> in(vector{1, 2, 3});
    Reducer reducer({.op = function("add", add_ints), .init = value(zero)});
    const std::string blob = reducer.build.serialize();
    CHECK(reducer.result<int32_t>(in.begin(), 3) == 6);
    CHECK(reducer.build.serialize() == blob);

    ReduceBuild unlinked;
    REQUIRE_OK(ReduceRequest{.op = function("add", ""), .target = device_target()}.compile(&unlinked));
    for (const std::string& stored : {blob, with_stale_fingerprint(blob), unlinked.serialize()}) {
        REQUIRE_OK(cccl_device_reduce_cleanup(&reducer.build));
        REQUIRE_OK(cccl_serialization_validate_blob(stored.data(), stored.size()));
        REQUIRE_OK(cccl_device_reduce_deserialize(&reducer.build, stored.data(), stored.size()));
        if (reducer.build.payload_kind == CCCL_PAYLOAD_LTOIR) {
            const std::string ltoir = make_ltoir(std::string(add_ints));
            const void* module = ltoir.data();
            const size_t size = ltoir.size();
            REQUIRE_OK(cccl_device_reduce_link_ltoir(&reducer.build, &module, &size, 1));
        }
        size_t bytes = 0;
        CHECK_INVALID(reducer.enqueue(nullptr, &bytes, 3), "not loaded");
        REQUIRE_OK(cccl_device_reduce_load(&reducer.build));
        CHECK(reducer.result<int32_t>(in.begin(), 3) == 6);
    }
}

TEST_CASE("a cubin for another GPU is named as such", "[life_cycle]") {
    const int device = device_target();
    ReduceBuild build;
    REQUIRE_OK(ReduceRequest{.target = device / 10 == 8 ? 90 : 80}.compile(&build));
    CHECK_FAILS(cccl_device_reduce_load(&build), CUDA_ERROR_NO_BINARY_FOR_GPU,
                "compile for sm_" + std::to_string(device));
    CHECK(build.library == nullptr);

    std::string blob = build.serialize();
    CHECK_FAILS(cccl_serialization_validate_blob(blob.data(), blob.size()), CUDA_ERROR_NO_BINARY_FOR_GPU,
                "compute-capability major");
    blob[16] = static_cast<char>(device + 1);
    CHECK(cccl_serialization_validate_blob(blob.data(), blob.size()) == CUDA_ERROR_NO_BINARY_FOR_GPU);
    CHECK_THAT(cccl_serialization_last_error(), Catch::Matchers::ContainsSubstring("device minor"));
    blob[12] = CCCL_PAYLOAD_LTOIR;
    CHECK(cccl_serialization_validate_blob(blob.data(), blob.size()) == CUDA_SUCCESS);
}

TEST_CASE("a run that does not fit its build is refused, and writes nothing", "[life_cycle]") {
    const DeviceArray<int32_t> in(100'000);
    const DeviceArray<int32_t> out(vector{42});
    Reducer reducer({.in = in.begin(), .out = out.begin(), .init = value(zero)});
    ReduceRequest& request = reducer.request;
    const auto scratch = scratch_for(reducer, in.size());
    size_t bytes = scratch.size();
    const auto run_with = [&](auto& member, const auto& wrong) {
        const auto right = std::exchange(member, wrong);
        const CUresult result = reducer.enqueue(scratch.data(), &bytes, in.size());
        member = right;
        return result;
    };
    CHECK_INVALID(run_with(bytes, bytes - 1), "this call needs");
    CHECK_INVALID(run_with(request.in.state, nullptr), "in is a null pointer");
    CHECK_INVALID(run_with(request.out.state, nullptr), "out is a null pointer");
    CHECK_INVALID(run_with(request.in.state, reinterpret_cast<char*>(in.data()) + 2), "alignment of 4");
    CHECK_INVALID(run_with(request.in.type, CCCL_ITERATOR), "in must be a pointer");
    CHECK_INVALID(run_with(request.in.value_type, type_of<float>()),
                  "in has FLOAT32, and the plan was compiled for INT32");
    CHECK_INVALID(run_with(request.init.state, nullptr), "init.state is null");
    CHECK_INVALID(run_with(request.op.type, CCCL_MAXIMUM), "op has cccl_op_kind_t 23");
    CHECK_INVALID(reducer.enqueue(nullptr, nullptr, 1), "temp_bytes is null");
    CHECK_INVALID(cccl_device_reduce_nondeterministic(reducer.build, nullptr, &bytes, request.in, request.out, 1,
                                                      request.op, request.init, nullptr),
                  "needs cccl_device_reduce");
    CHECK(out.read() == vector{42});
}

TEST_CASE("runs can be captured, and replayed on new data", "[life_cycle][sanitize]") {
    const size_t count = 60'000;
    const DeviceArray<int32_t> in(count);
    const DeviceArray<int64_t> offsets(4);
    const DeviceArray<int32_t> out(4);
    int32_t init = 1;
    const Reducer whole({.in = in.begin(), .out = out.begin(3), .init = value(init)});
    const SegmentedReducer segmented({.in = in.begin(),
                                      .out = out.begin(),
                                      .begins = offsets.begin(),
                                      .ends = offsets.begin(1),
                                      .init = value(init)});
    const auto whole_scratch = scratch_for(whole, count);
    const auto segmented_scratch = scratch_for(segmented, 3);
    const Graph graph([&](CUstream stream) {
        size_t bytes = whole_scratch.size();
        REQUIRE_OK(whole.enqueue(whole_scratch.data(), &bytes, count, stream));
        bytes = segmented_scratch.size();
        return segmented.enqueue(segmented_scratch.data(), &bytes, 3, 0, stream);
    });
    init = -1; // The graph has its own copy.
    CHECK(out.read() == vector(4, -1));

    for (const int32_t cut : {10, 50'000, 30'000}) {
        in.write(vector<int32_t>(count, cut % 7));
        offsets.write({0, cut, cut, count});
        graph.replay();
        CHECK(out.read() == vector{1 + cut % 7 * cut, 1, 1 + cut % 7 * (60'000 - cut), 1 + cut % 7 * 60'000});
    }
}

TEST_CASE("threads with no context share one build while another serializes it", "[life_cycle]") {
    constexpr size_t thread_count = 8;
    const DeviceArray<int32_t> in(vector<int32_t>(20'000, 1));
    const DeviceArray<int32_t> out(thread_count);
    const Reducer reducer({.in = in.begin(), .init = value(zero)});
    const std::string blob = reducer.build.serialize();
    const size_t scratch_bytes = scratch_for(reducer, in.size()).size();
    const DeviceArray<uint8_t> scratch(thread_count * scratch_bytes);
    const std::array<Stream, thread_count> streams;
    std::atomic<int> failures = 0;
    {
        vector<std::jthread> threads;
        for (size_t thread = 0; thread < thread_count; ++thread) {
            threads.emplace_back([&, thread] {
                for (int run = 0; run < 5; ++run) {
                    size_t bytes = scratch_bytes;
                    CUcontext context = nullptr;
                    failures +=
                        cccl_device_reduce(reducer.build, scratch.data() + thread * bytes, &bytes, in.begin(),
                                           out.begin(thread), in.size() - thread, reducer.request.op, value(zero),
                                           thread == 0 ? nullptr : streams[thread].handle) != CUDA_SUCCESS;
                    failures += cuCtxGetCurrent(&context) != CUDA_SUCCESS || context != nullptr;
                }
            });
        }
        CHECK(reducer.build.serialize() == blob);
    }
    for (const Stream& stream : streams)
        check(cuStreamSynchronize(stream.handle));
    CHECK(failures == 0);
    CHECK(out.read() == vector{20'000, 19'999, 19'998, 19'997, 19'996, 19'995, 19'994, 19'993});
}

TEST_CASE("cleanup may follow an unsynchronised run", "[life_cycle]") {
    const size_t count = device_scale() * 100'000;
    const DeviceArray<int32_t> in(count); // all -1
    const DeviceArray<int32_t> out(1);
    Reducer reducer({.in = in.begin(), .out = out.begin(), .init = value(zero)});
    const auto scratch = scratch_for(reducer, count);
    size_t bytes = scratch.size();
    const cccl_device_reduce_build_result_t copy = reducer.build;
    REQUIRE_OK(reducer.enqueue(scratch.data(), &bytes, count));
    REQUIRE_OK(cccl_device_reduce_cleanup(&reducer.build));
    CHECK(out.read()[0] == -static_cast<int32_t>(count));
    CHECK_INVALID(
        cccl_device_reduce(copy, nullptr, &bytes, in.begin(), out.begin(), 1, reducer.request.op, value(zero), nullptr),
        "was cleaned up");
}
