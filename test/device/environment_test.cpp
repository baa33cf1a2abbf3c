// Each member of jitprim_env takes effect, and plans behave as the one-call runs do.
#include "support/blobs.hpp"
#include "support/calls.hpp"
#include "support/ltoir.hpp"
#include "support/plans.hpp"
#include "support/segments.hpp"

#include <map>
#include <numeric>
#include <thread>

using namespace support;

namespace {

// Enough ones to need scratch.
struct Sum {
    static constexpr int32_t count = 100'000;
    DeviceArray<int32_t> in{std::vector<int32_t>(count, 1)};
    DeviceArray<int32_t> out{1};
    jitprim_reduce_args args{.in = in.begin(), .count = count, .out = out.begin(), .op = jitprim_builtin(CCCL_PLUS)};

    // Spoils the result, so that the next run must write it again.
    [[nodiscard]] int32_t take() const {
        const int32_t total = out.read()[0];
        out.write({-1});
        return total;
    }
};

// Gives dirty memory at an odd address, with nothing to spare behind it.
struct CountingAllocator {
    std::map<void*, DeviceArray<uint8_t>> live;
    size_t given = 0;
    size_t returned = 0;
    CUstream stream = nullptr;
    CUresult outcome = CUDA_SUCCESS;

    jitprim_allocator descriptor() {
        const auto allocate = [](void* state, void** memory, size_t bytes, CUstream on) {
            auto& self = *static_cast<CountingAllocator*>(state);
            if (self.outcome != CUDA_SUCCESS)
                return self.outcome;
            DeviceArray<uint8_t> array(bytes, 3);
            *memory = array.data();
            self.live.emplace(*memory, std::move(array));
            self.given += bytes;
            self.stream = on;
            return CUDA_SUCCESS;
        };
        const auto deallocate = [](void* state, void* memory, size_t bytes, CUstream on) {
            auto& self = *static_cast<CountingAllocator*>(state);
            cuStreamSynchronize(on);
            self.returned += bytes * self.live.erase(memory);
        };
        return {allocate, deallocate, this};
    }
};

constexpr const char* launch_probe = R"(
extern "C" __device__ void threads(const int*, int* result) { *result = blockDim.x; }
extern "C" __device__ void blocks(const int*, int* result) { *result = gridDim.x; })";

} // namespace

TEST_CASE("work lands on the environment's stream, with scratch from the default pool", "[environment]") {
    const Sum sum;
    // The first call compiles, loads and creates the pool, all during the capture.
    const Graph graph([&](CUstream stream) {
        const jitprim_env env{.stream = stream};
        return jitprim_reduce(nullptr, &sum.args, &env);
    });
    CHECK(sum.take() == -1);
    graph.replay();
    CHECK(sum.take() == Sum::count);
    sum.in.write(std::vector<int32_t>(Sum::count, 3));
    graph.replay();
    CHECK(sum.take() == 3 * Sum::count);
}

TEST_CASE("scratch for a count of segments serves every smaller count", "[environment]") {
    size_t bytes = 0;
    const jitprim_env query{.scratch_query = &bytes};
    jitprim_segmented_reduce_args args{.in = pointer<int32_t>(),
                                       .segments = jitprim_offsets(nullptr, CCCL_INT64, 0),
                                       .out = pointer<int32_t>(),
                                       .op = jitprim_builtin(CCCL_PLUS)};
    for (uint64_t& count = args.segments.count; count < 1U << 30; count += 1 + count / 50) {
        const size_t fewer = bytes;
        REQUIRE_OK(jitprim_segmented_reduce(nullptr, &args, &query));
        REQUIRE(bytes >= fewer);
    }
}

TEST_CASE("the allocator sees every byte and gets it back", "[environment][sanitize]") {
    const Sum sum;
    const Stream stream;
    CountingAllocator allocator;
    size_t needed = 0;
    call(jitprim_reduce, sum.args, {.allocator = allocator.descriptor(), .scratch_query = &needed});
    CHECK(allocator.given == 0);
    CHECK(sum.take() == -1);

    const jitprim_env env{.stream = stream.handle, .allocator = allocator.descriptor()};
    call(jitprim_reduce, sum.args, env);
    CHECK(sum.take() == Sum::count);
    CHECK(needed > 1);
    CHECK(allocator.given == needed);
    CHECK(allocator.returned == needed);
    CHECK(allocator.stream == stream.handle);

    allocator.outcome = CUDA_ERROR_OUT_OF_MEMORY;
    CHECK_FAILS(jitprim_reduce(nullptr, &sum.args, &env), CUDA_ERROR_OUT_OF_MEMORY, "env.allocator could not give");
    CHECK(sum.take() == -1);
}

TEST_CASE("the caller's buffer is the scratch", "[environment]") {
    const Sum sum;
    size_t needed = 0;
    call(jitprim_reduce, sum.args, {.scratch_query = &needed});
    const DeviceArray<uint8_t> buffer(needed, 8);
    call(jitprim_reduce, sum.args, {.scratch = buffer.data(), .scratch_bytes = needed});
    CHECK(sum.take() == Sum::count);
    CHECK(buffer.read() != std::vector<uint8_t>(needed, 0xFF));

    const jitprim_env short_buffer{.scratch = buffer.data(), .scratch_bytes = needed - 1};
    CHECK_INVALID(jitprim_reduce(nullptr, &sum.args, &short_buffer), "the scratch buffer has");
    const jitprim_env no_buffer{.scratch_bytes = needed};
    CHECK_INVALID(jitprim_reduce(nullptr, &sum.args, &no_buffer), "env.scratch is null");
}

TEST_CASE("overrides change the launch", "[environment]") {
    const Sum sum;
    // The largest that any item's thread sees.
    const auto probe = [&](const char* name, uint64_t count, const jitprim_tuning& tuning) {
        call(jitprim_reduce,
             {.in = jitprim_counting(0, 1, CCCL_INT32),
              .count = count,
              .out = sum.out.begin(),
              .op = jitprim_builtin(CCCL_MAXIMUM),
              .transform = jitprim_source(name, launch_probe)},
             {.tuning = tuning});
        return sum.take();
    };
    CHECK(probe("threads", 1000, {}) == 512);
    CHECK(probe("threads", 1000, {.threads_per_block = 96}) == 96);
    CHECK(probe("blocks", 2000, {.items_per_thread = 1}) > probe("blocks", 2000, {}));
    // More blocks than one block a multiprocessor allows, whatever JITPRIM_TEST_SCALE says.
    const uint64_t many = 20'000 * static_cast<uint64_t>(device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    CHECK(probe("blocks", many, {.items_per_thread = 1, .blocks_per_multiprocessor = 1}) <
          probe("blocks", many, {.items_per_thread = 1}));
}

TEST_CASE("overrides leave the results as they are", "[environment]") {
    std::mt19937_64 engine(5);
    const auto segments =
        lay_out<int32_t>(random_lengths(Lengths::power_law, 15'000 * device_scale(), engine), Layout::adjacent, engine);
    const auto items = random_items<Affine>(segments.items, engine);
    const DeviceArray in(items, 1);
    const DeviceArray begins(segments.begins);
    const DeviceArray ends(segments.ends);
    const Affine init{3, 4};
    for (const jitprim_tuning& tuning :
         {jitprim_tuning{.threads_per_block = 32, .items_per_thread = 16},
          {.threads_per_block = 64, .items_per_thread = 4},
          {.threads_per_block = 672, .items_per_thread = 1, .blocks_per_multiprocessor = 1}}) {
        CAPTURE(tuning.threads_per_block);
        const DeviceArray<Affine> out(segments.size());
        call(jitprim_segmented_reduce,
             {.in = in.begin(),
              .segments = jitprim_ranges(begins.data(), ends.data(), CCCL_INT32, segments.size()),
              .out = out.begin(),
              .op = Affine::op(),
              .init = value(init)},
             {.tuning = tuning});
        require_equal(out.read(), reduce_on_host(items, segments, init, Affine::combine));
        for (const size_t count : {size_t{0}, size_t{31}, size_t{513}, items.size()}) {
            call(jitprim_reduce,
                 {.in = in.begin(), .count = count, .out = out.begin(), .op = Affine::op(), .init = value(init)},
                 {.tuning = tuning});
            CHECK(out.read()[0] == std::accumulate(items.data(), items.data() + count, init, Affine::combine));
        }
    }
}

TEST_CASE("JITPRIM_GPU_TO_GPU makes the bits independent of the address", "[environment]") {
    std::mt19937_64 engine(6);
    std::vector<float> items(70'001);
    std::ranges::generate(items, [&] { return std::normal_distribution<float>()(engine); });
    const DeviceArray<float> out(4);
    for (size_t offset = 0; offset < out.size(); ++offset) {
        const DeviceArray in(items, offset);
        call(jitprim_reduce,
             {.in = in.begin(), .count = items.size(), .out = out.begin(offset), .op = jitprim_builtin(CCCL_PLUS)},
             {.determinism = JITPRIM_GPU_TO_GPU});
    }
    const std::vector<float> sums = out.read();
    CHECK(sums == std::vector<float>(sums.size(), sums[0]));
    CHECK(std::abs(sums[0] - std::accumulate(items.begin(), items.end(), 0.0)) < 1e-2);
}

TEST_CASE("a run that contradicts its plan is refused", "[environment]") {
    Sum sum;
    const int32_t zero = 0;
    sum.args.op = function("add", add_ints);
    sum.args.init = value(zero);
    const OwnedPlan plan = compile(jitprim_reduce_compile, sum.args, {.tuning = {.threads_per_block = 128}});
    const auto run = [&](const jitprim_reduce_args& args, const jitprim_env& env) {
        return jitprim_reduce(plan.get(), &args, &env);
    };
    const auto run_with = [&](auto member, const auto& changed) {
        jitprim_reduce_args args = sum.args;
        args.*member = changed;
        return run(args, {});
    };
    CHECK_INVALID(run(sum.args, {.determinism = JITPRIM_GPU_TO_GPU}), "env.determinism");
    CHECK_INVALID(run(sum.args, {.tuning = {.threads_per_block = 256}}), "env.tuning.threads_per_block");
    CHECK_INVALID(run_with(&jitprim_reduce_args::op, function("multiply", add_ints)), "op names the function multiply");
    CHECK_INVALID(run_with(&jitprim_reduce_args::op, jitprim_builtin(CCCL_MAXIMUM)), "op has cccl_op_kind_t");
    CHECK_INVALID(run_with(&jitprim_reduce_args::init, cccl_value_t{}), "init is left out");
    CHECK_INVALID(run_with(&jitprim_reduce_args::transform, jitprim_builtin(CCCL_NEGATE)), "transform is given");
    CHECK_INVALID(run_with(&jitprim_reduce_args::accumulator, jitprim_type(CCCL_INT64)), "accumulator is given");
    CHECK_INVALID(run_with(&jitprim_reduce_args::in, jitprim_counting(0, 1, CCCL_INT32)), "in must be a pointer");
    const jitprim_segmented_reduce_args other{.in = sum.args.in, .out = sum.args.out, .op = sum.args.op};
    CHECK_INVALID(jitprim_segmented_reduce(plan.get(), &other, nullptr), "plan was compiled for reduce");
    CHECK(sum.take() == -1);

    REQUIRE_OK(run(sum.args, {.determinism = JITPRIM_NOT_GUARANTEED, .tuning = {.threads_per_block = 128}}));
    CHECK(sum.take() == Sum::count);
}

TEST_CASE("a plan is linked later, stored, rebuilt and run", "[environment]") {
    Sum sum;
    const int32_t init = 7;
    const cccl_iterator_t array = sum.args.in;
    const cccl_iterator_t even = jitprim_strided(&array, 0, 2);
    sum.args = {.in = jitprim_transform_input(&even, jitprim_builtin(CCCL_NEGATE), {}),
                .count = 1000,
                .out = sum.args.out,
                .op = jitprim_source("add", nullptr),
                .init = value(init)};
    const OwnedPlan plan = deserialize(serialize(compile(jitprim_reduce_compile, sum.args)));
    CHECK_INVALID(jitprim_reduce(plan.get(), &sum.args, nullptr), "link its code first");

    const std::string ltoir = make_ltoir(std::string(add_ints));
    const void* module = ltoir.data();
    const size_t size = ltoir.size();
    REQUIRE_OK(jitprim_plan_link(plan.get(), &module, &size, 1));
    for (const std::string& blob : {serialize(plan), with_stale_fingerprint(serialize(plan))}) {
        const OwnedPlan restored = deserialize(blob);
        REQUIRE_OK(jitprim_plan_load(restored.get()));
        REQUIRE_OK(jitprim_reduce(restored.get(), &sum.args, nullptr));
        CHECK(sum.take() == -993);
    }
}

TEST_CASE("the process's cache tells a new body from an old one of the same name", "[environment]") {
    Sum sum;
    std::string source = R"(extern "C" __device__ void scale(const int* item, int* result) { *result = *item * 2; })";
    sum.args.transform = jitprim_source("scale", source.c_str());
    call(jitprim_transform_reduce, sum.args);
    CHECK(sum.take() == 2 * Sum::count);
    source[source.find('2')] = '5';
    call(jitprim_transform_reduce, sum.args);
    CHECK(sum.take() == 5 * Sum::count);
}

TEST_CASE("threads with no context make their first call at once", "[environment]") {
    std::array<Sum, 6> sums;
    std::array<CUresult, sums.size()> results{};
    {
        std::vector<std::jthread> threads;
        for (size_t index = 0; index < sums.size(); ++index)
            threads.emplace_back([&, index] { results[index] = jitprim_reduce(nullptr, &sums[index].args, nullptr); });
    }
    for (size_t index = 0; index < sums.size(); ++index) {
        CHECK(results[index] == CUDA_SUCCESS);
        CHECK(sums[index].take() == Sum::count);
    }
}
