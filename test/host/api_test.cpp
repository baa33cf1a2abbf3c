// Our own API with no GPU: compiling for a named target, blobs, and messages that name the member.
#include "support/blobs.hpp"
#include "support/builds.hpp"
#include "support/operators.hpp"
#include "support/plans.hpp"
#include "support/process.hpp"

using namespace support;
using Catch::Matchers::ContainsSubstring;

namespace {

const cccl_iterator_t ints = pointer<int32_t>();
const cccl_op_t plus = builtin(CCCL_PLUS);

template <class Args>
CUresult try_compile(CUresult (*entry)(jitprim_plan**, const Args*, const jitprim_env*),
                     const std::type_identity_t<Args>& args, jitprim_env env = {}) {
    env.target = env.target == 0 ? 90 : env.target;
    jitprim_plan* plan = nullptr;
    const CUresult result = entry(&plan, &args, &env);
    CHECK((plan != nullptr) == (result == CUDA_SUCCESS));
    jitprim_plan_destroy(plan);
    return result;
}

CUresult reduce(const jitprim_reduce_args& args, const jitprim_env& env = {}) {
    return try_compile(jitprim_reduce_compile, args, env);
}

CUresult sum(const cccl_iterator_t& in, const cccl_iterator_t& out = ints) {
    return reduce({.in = in, .out = out, .op = plus});
}

CUresult segmented_sum(const jitprim_env& env, const cccl_iterator_t& in = ints,
                       const jitprim_segments& segments = {}) {
    return try_compile(jitprim_segmented_reduce_compile, {.in = in, .segments = segments, .out = in, .op = plus}, env);
}

} // namespace

TEST_CASE("the public structs keep their sizes", "[api]") {
    CHECK(sizeof(jitprim_env) == 216);
    CHECK(sizeof(jitprim_segments) == 568);
    CHECK(sizeof(jitprim_reduce_args) == 1432);
    CHECK(sizeof(jitprim_segmented_reduce_args) == 1992);
    CHECK(sizeof(jitprim_warp_reduce_args) == 1232);
    CHECK(sizeof(jitprim_scan_args) == 1440);
    CHECK(sizeof(jitprim_segmented_scan_args) == 2256);
    CHECK(sizeof(jitprim_transform_args) == 936);
    CHECK(sizeof(jitprim_binary_search_args) == 952);
    CHECK(sizeof(jitprim_histogram_args) == 1184);
    CHECK(sizeof(jitprim_select_args) == 1192);
    CHECK(sizeof(jitprim_three_way_partition_args) == 1544);
    CHECK(sizeof(jitprim_unique_by_key_args) == 1448);
    CHECK(sizeof(jitprim_reduce_by_key_args) == 2008);
    CHECK(sizeof(jitprim_for_each_args) == 424);
    CHECK(sizeof(jitprim_radix_sort_args) == 1120);
    CHECK(sizeof(jitprim_merge_sort_args) == 1200);
    CHECK(sizeof(jitprim_segmented_sort_args) == 1672);
}

TEST_CASE("the library has the version of its headers", "[api]") {
    CHECK(jitprim_version() == JITPRIM_VERSION);
}

TEST_CASE("requests that could only go wrong silently are refused", "[api]") {
    CHECK_INVALID(
        try_compile(jitprim_segmented_reduce_compile,
                    {.in = ints, .out = ints, .op = builtin(CCCL_MINUS), .init = jitprim_value(nullptr, CCCL_INT32)},
                    {.determinism = JITPRIM_GPU_TO_GPU}),
        "associative built-ins");
    int newer_member = 0;
    CHECK_INVALID(reduce({.in = ints, .out = ints, .op = plus, .convert = {.reserved = {&newer_member}}}),
                  "convert.reserved");
    const cccl_op_t sizeless = jitprim_with_state(function("add", add_ints), nullptr, jitprim_type(CCCL_STORAGE));
    CHECK_INVALID(reduce({.in = ints, .out = ints, .op = sizeless}), "op: the state's size is 0");
}

TEST_CASE("a bad transform, histogram or compaction gets a message that names the member", "[api]") {
    const cccl_iterator_t floats = pointer<float>();
    const cccl_iterator_t structs = pointer<Affine>();
    CHECK_UNBUILDABLE(
        try_compile(jitprim_transform_compile, {.in = ints, .out = ints, .op = plus, .in2 = pointer<uint64_t>()}),
        "op: no integer holds both INT32 and UINT64");
    CHECK_UNBUILDABLE(try_compile(jitprim_for_each_compile, {.items = ints, .op = plus}), "op: no built-in");
    CHECK_INVALID(try_compile(jitprim_histogram_compile, {.in = ints, .out = ints}), "lower and upper, or edges");
    CHECK_INVALID(try_compile(jitprim_histogram_compile, {.in = ints, .out = floats, .edges = ints, .weights = floats},
                              {.determinism = JITPRIM_GPU_TO_GPU}),
                  "does not hold for weights that add in floats");
    CHECK_UNBUILDABLE(
        try_compile(jitprim_histogram_compile, {.in = ints, .out = ints, .edges = ints, .weights = floats}),
        "weights has FLOAT32");
    CHECK_INVALID(try_compile(jitprim_select_compile, {.in = ints, .out = ints, .count_out = ints}),
                  "predicate and flags");
    CHECK_UNBUILDABLE(
        try_compile(jitprim_select_compile, {.in = structs, .out = ints, .count_out = ints, .flags = ints}),
        "does not convert to the type of out");
    CHECK_INVALID(try_compile(jitprim_unique_by_key_compile, {ints, 0, ints, ints, ints}), "values and values_out");
    CHECK_UNBUILDABLE(try_compile(jitprim_unique_by_key_compile, {structs, 0, structs, ints}),
                      "equal: CCCL_EQUAL_TO is not built in");
}

TEST_CASE("a bad sort gets a message that names the member", "[api]") {
    const cccl_iterator_t structs = pointer<Affine>();
    const cccl_iterator_t counted = jitprim_counting(0, 1, CCCL_INT32);
    CHECK_UNBUILDABLE(try_compile(jitprim_radix_sort_compile, {structs, 0, structs}), "use merge sort");
    CHECK_INVALID(try_compile(jitprim_radix_sort_compile, {counted}), "keys_out or values_out must be given");
    CHECK_UNBUILDABLE(try_compile(jitprim_radix_sort_compile, {ints, 0, structs}), "the type of keys_out");
    CHECK_INVALID(try_compile(jitprim_merge_sort_compile, {ints, 0, ints, ints}), "values and values_out");
    CHECK_UNBUILDABLE(try_compile(jitprim_merge_sort_compile, {structs, 0, structs}), "op: CCCL_LESS is not built in");
    CHECK_UNBUILDABLE(try_compile(jitprim_segmented_sort_compile, {ints, 0, {.size = 1}, ints, structs, ints}),
                      "the type of values_out, INT32");
}

TEST_CASE("a bad scan gets a message that names the member", "[api]") {
    const auto scan = [](const jitprim_scan_args& args, const jitprim_env& env = {}) {
        return try_compile(jitprim_scan_compile, args, env);
    };
    const cccl_iterator_t floats = pointer<float>();
    CHECK_INVALID(scan({.in = ints, .op = plus}), "out is not set");
    CHECK_INVALID(scan({.in = ints, .out = ints, .op = function("add", add_ints), .exclusive = true}),
                  "needs init or device_init");
    CHECK_INVALID(
        scan({.in = ints, .out = ints, .op = plus, .init = jitprim_value(nullptr, CCCL_INT32), .device_init = ints}),
        "init and device_init are both given");
    CHECK_INVALID(scan({.in = pointer<int64_t>(), .out = ints, .op = plus},
                       {.tuning = {.threads_per_block = 1024, .items_per_thread = 32}}),
                  "shared memory");
    CHECK_INVALID(scan({.in = ints, .out = ints, .op = plus},
                       {.determinism = JITPRIM_GPU_TO_GPU, .tuning = {.items_per_thread = 4}}),
                  "env.tuning.items_per_thread would change the bits");
    CHECK_INVALID(try_compile(jitprim_segmented_scan_compile, {.in = floats, .out = floats, .op = plus},
                              {.determinism = JITPRIM_GPU_TO_GPU}),
                  "env.determinism");
    CHECK(try_compile(jitprim_segmented_scan_compile, {.in = ints, .out = ints, .op = plus, .out_begins = floats}) !=
          CUDA_SUCCESS);
    CHECK_THAT(jitprim_last_error(), ContainsSubstring("out_begins"));
}

TEST_CASE("the largest struct of single bytes compiles in seconds", "[api]") {
    using Bytes = AffineWords<uint8_t, 1023>;
    const cccl_iterator_t items = pointer<Bytes>();
    const double start = processor_seconds();
    REQUIRE_OK(try_compile(jitprim_scan_compile, {.in = items, .out = items, .op = Bytes::op()}));
    REQUIRE_OK(try_compile(
        jitprim_segmented_reduce_compile,
        {.in = items, .segments = {.begins = ints}, .out = items, .op = Bytes::op(), .init = {type_of<Bytes>()}}));
    CHECK(processor_seconds() - start < 40);
}

TEST_CASE("our own API compiles for every target, and its blobs are stable", "[api]") {
    const cccl_iterator_t halves = pointer<Half>();
    const cccl_iterator_t places = jitprim_strided(&ints, 0, 2);
    for (const int target : {75, 90, 120}) {
        const jitprim_env env{.target = target};
        for (const OwnedPlan& plan :
             {compile(jitprim_reduce_compile, {.in = halves, .op = builtin(CCCL_MAXIMUM), .index_out = ints}, env),
              compile(jitprim_segmented_reduce_compile,
                      {.in = jitprim_gather(&halves, &places), .op = builtin(CCCL_MINIMUM), .index_out = ints}, env),
              compile(jitprim_scan_compile,
                      {.in = ints, .out = ints, .op = function("add", add_ints), .device_init = ints}, env),
              compile(jitprim_transform_compile, {.in = halves, .out = ints, .op = plus, .in2 = halves}, env),
              compile(jitprim_for_each_compile, {.items = ints, .op = jitprim_source("later", nullptr)}, env),
              compile(jitprim_binary_search_compile, {.sorted = halves, .values = ints, .out = ints}, env),
              compile(jitprim_histogram_compile,
                      {.in = halves, .out = pointer<int64_t>(), .edges = ints, .weights = ints}, env),
              compile(jitprim_select_compile, {.in = ints, .out = ints, .count_out = ints, .flags = halves}, env),
              compile(jitprim_three_way_partition_compile,
                      {ints, 0, ints, ints, halves, ints, builtin(CCCL_IDENTITY), builtin(CCCL_LOGICAL_NOT)}, env),
              compile(jitprim_unique_by_key_compile, {.keys = halves, .keys_out = halves, .count_out = ints}, env),
              compile(jitprim_reduce_by_key_compile, {ints, halves, 0, ints, halves, ints, plus}, env),
              compile(jitprim_radix_sort_compile, {halves, 0, halves, ints, ints, true}, env),
              compile(jitprim_merge_sort_compile, {halves, 0, ints, ints, ints, true}, env),
              compile(jitprim_segmented_sort_compile, {ints, 0, {.begins = ints}, ints, halves, halves}, env),
              compile(jitprim_segmented_scan_compile,
                      {.in = halves,
                      .segments = {.begins = ints},
                      .out = halves,
                      .op = plus,
                      .exclusive = true,
                      .out_begins = ints},
                      env),
              compile(jitprim_warp_reduce_compile,
                      {.in = ints, .out = ints, .op = function("add", add_ints), .tail_flags = ints}, env)}) {
            const std::string blob = serialize(plan);
            CHECK(serialize(deserialize(blob)) == blob);
        }
    }
}

TEST_CASE("a transform keeps a pointer's wide loads", "[api]") {
    const cccl_op_t negate = builtin(CCCL_NEGATE);
    const OwnedPlan plan =
        compile(jitprim_transform_reduce_compile,
                {.in = jitprim_transform_input(&ints, negate, {}), .out = ints, .op = plus, .transform = negate},
                {.target = 90});
    CHECK_THAT(jitprim_plan_source(plan.get()), ContainsSubstring("vector_items = 4;"));
}

TEST_CASE("a blob of the compatible ABI opens as a plan", "[api]") {
    ReduceBuild build;
    REQUIRE_OK(ReduceRequest{}.compile(&build));
    CHECK(serialize(deserialize(build.serialize())) == build.serialize());
}

TEST_CASE("build options reach the caller's source", "[api]") {
    const char* flag = "-DFACTOR=3";
    const cccl_build_config config{&flag, 1};
    const jitprim_reduce_args args{
        .in = ints,
        .out = ints,
        .op = plus,
        .transform =
            jitprim_source("scale", "extern \"C\" __device__ void scale(int* x, int* y) {\n*y = FACTOR * *x; }")};
    CHECK_UNBUILDABLE(reduce(args), "transform(2)");
    REQUIRE_OK(reduce(args, {.build_config = &config}));
}

TEST_CASE("members that are missing, or do not go together", "[api]") {
    int32_t zero = 0;
    CHECK_INVALID(reduce({.out = ints, .op = plus}), "in is not set");
    CHECK_INVALID(reduce({.in = ints, .op = plus}), "out is not set");
    CHECK_INVALID(reduce({.in = ints, .out = ints}), "op is not set");
    CHECK_INVALID(reduce({.in = ints, .out = ints, .op = plus, .transform = jitprim_source(nullptr, nullptr)}),
                  "transform.name is null or empty");
    CHECK_UNBUILDABLE(reduce({.in = ints, .out = ints, .op = plus, .transform = plus}),
                      "transform: CCCL_PLUS takes two operands");
    CHECK_INVALID(reduce({.in = ints, .out = ints, .op = plus, .transformed = type_of<float>()}),
                  "transformed is given without transform");
    CHECK_INVALID(try_compile(jitprim_transform_reduce_compile, {.in = ints, .out = ints, .op = plus}),
                  "transform is not set");
    CHECK_INVALID(reduce({.in = ints, .op = plus, .index_out = ints}), "index_out needs op to be CCCL_MINIMUM");
    CHECK_INVALID(reduce({.in = ints, .op = builtin(CCCL_MINIMUM), .init = value(zero), .index_out = ints}),
                  "init has no index");
    CHECK_UNBUILDABLE(reduce({.in = ints, .op = builtin(CCCL_MINIMUM), .index_out = pointer<float>()}),
                      "index_out has FLOAT32");
    CHECK_INVALID(segmented_sum({}, ints, {.ends = ints}), "segments.ends is given without segments.begins");
    CHECK_INVALID(try_compile(jitprim_warp_reduce_compile,
                              {.in = ints, .out = ints, .op = plus, .head_flags = ints, .tail_flags = ints}),
                  "both given");
    CHECK_INVALID(reduce({.in = ints, .out = ints, .op = plus, .reserved = {nullptr, &zero}}), "args.reserved");
}

TEST_CASE("a missing conversion is a message, even between structs of one size", "[api]") {
    const cccl_iterator_t maps = pointer<Affine>();
    const cccl_op_t same = builtin(CCCL_IDENTITY);
    jitprim_reduce_args args{
        .in = maps, .out = maps, .op = Affine::op(), .init = {maps.value_type}, .accumulator = maps.value_type};
    CHECK_UNBUILDABLE(reduce(args), "give convert.from_item");
    args.convert.from_item = same;
    CHECK_UNBUILDABLE(reduce(args), "give convert.to_output");
    args.convert.to_output = same;
    CHECK_UNBUILDABLE(reduce(args), "give convert.from_init");
    args.convert.from_init = same;
    REQUIRE_OK(reduce(args));
    args.in = pointer<double>();
    CHECK_UNBUILDABLE(reduce(args), "convert.from_item: CCCL_IDENTITY cannot turn FLOAT64 into a struct");
    CHECK_UNBUILDABLE(reduce({.in = jitprim_array_of(nullptr, jitprim_struct(8, 8)),
                              .out = maps,
                              .op = Affine::op(),
                              .init = args.init}),
                      "give convert.from_item");
}

TEST_CASE("mistakes in helpers are reported by the call", "[api]") {
    const cccl_iterator_t floats = pointer<float>();
    CHECK_INVALID(sum(jitprim_array(nullptr, CCCL_STORAGE)), "in: the type's size is 0; a struct needs");
    CHECK_INVALID(sum(jitprim_strided(nullptr, 0, 1)), "in.base is null");
    CHECK_INVALID(sum(jitprim_gather(&ints, nullptr)), "in.indices is null");
    CHECK_UNBUILDABLE(sum(jitprim_gather(&ints, &floats)), "in.indices has FLOAT32");
    CHECK_INVALID(sum(jitprim_zip(nullptr, 2)), "in.parts[0] is null");
    CHECK_INVALID(sum(jitprim_zip(&ints, 0)), "in is a zip of 0 parts");
    CHECK_INVALID(sum(jitprim_zip(&ints, SIZE_MAX)), "limit of 64");
    CHECK_INVALID(sum(jitprim_discard(ints.value_type)), "in is a discarding iterator, which cannot be read");
    CHECK_INVALID(sum(ints, jitprim_counting(0, 1, CCCL_INT32)), "out is a counting iterator, which cannot be written");
    CHECK_INVALID(sum(jitprim_transform_input(&ints, jitprim_source("a b", ""), {})),
                  "in.op.name \"a b\" is not an identifier");

    cccl_iterator_t changing = ints;
    const cccl_iterator_t stale = jitprim_strided(&changing, 0, 1);
    changing = floats;
    CHECK_INVALID(sum(stale), "in was made for INT32");
    changing = jitprim_strided(&changing, 0, 1);
    CHECK_INVALID(sum(changing), "is its own base");
}

TEST_CASE("environments that cannot work", "[api]") {
    const jitprim_reduce_args args{.in = ints, .out = ints, .op = plus};
    CHECK_INVALID(reduce(args, {.tuning = {.threads_per_block = 100}}), "env.tuning.threads_per_block is 100");
    CHECK_INVALID(reduce(args, {.tuning = {.threads_per_block = 2048}}), "up to 1024");
    CHECK_INVALID(reduce(args, {.tuning = {.items_per_thread = 12}}), "env.tuning.items_per_thread is 12");
    CHECK_INVALID(reduce(args, {.tuning = {.blocks_per_multiprocessor = 9}}), "sm_90 holds 4 blocks of 512 threads");
    CHECK_INVALID(reduce(args, {.determinism = JITPRIM_GPU_TO_GPU, .tuning = {.items_per_thread = 8}}),
                  "would change the bits");
    CHECK_INVALID(segmented_sum({.tuning = {.threads_per_block = 1024}}), "shared memory");
    CHECK_INVALID(segmented_sum({.determinism = JITPRIM_GPU_TO_GPU}, pointer<float>()), "env.determinism");
    REQUIRE_OK(segmented_sum({.determinism = JITPRIM_GPU_TO_GPU}));
    CHECK_INVALID(reduce(args, {.determinism = static_cast<jitprim_determinism>(3)}), "env.determinism 3");
    CHECK_INVALID(reduce(args, {.target = -1}), "env.target");
    CHECK_INVALID(reduce(args, {.tuning = {.reserved = {1}}}), "env.tuning.reserved");
    CHECK_INVALID(reduce(args, {.allocator = {.deallocate = [](void*, void*, size_t, CUstream) {}}}),
                  "env.allocator needs both");
}

TEST_CASE("a blob's request cannot name a part that the algorithm lacks", "[api]") {
    std::string blob = serialize(
        compile(jitprim_scan_compile, {.in = ints, .out = ints, .op = plus, .device_init = ints}, {.target = 90}));
    blob.replace(blob.find("device_init"), 11, "device_typo");
    blob = with_checksum(blob);
    jitprim_plan* plan = nullptr;
    CHECK_UNBUILDABLE(jitprim_plan_deserialize(&plan, blob.data(), blob.size()), "a part that scan lacks");
}

TEST_CASE("sm_107 holds 32 warps a multiprocessor", "[api]") {
    CHECK_INVALID(
        reduce({.in = ints, .out = ints, .op = plus}, {.tuning = {.blocks_per_multiprocessor = 3}, .target = 107}),
        "sm_107 holds 2 blocks of 512 threads");
}

TEST_CASE("a larger block takes fewer items a thread until its tile fits", "[api]") {
    const cccl_iterator_t longs = pointer<int64_t>();
    REQUIRE_OK(try_compile(jitprim_reduce_by_key_compile,
                           {.keys = ints, .in = longs, .keys_out = ints, .out = longs, .count_out = longs, .op = plus},
                           {.tuning = {.threads_per_block = 1024}}));
    REQUIRE_OK(try_compile(jitprim_merge_sort_compile, {.keys = longs, .keys_out = longs},
                           {.tuning = {.threads_per_block = 1024}, .target = 75}));
}

TEST_CASE("null plans, arguments and blobs", "[api]") {
    const jitprim_reduce_args args{.in = ints, .out = ints, .op = plus};
    jitprim_plan* plan = nullptr;
    void* blob = nullptr;
    size_t size = 0;
    CHECK_INVALID(jitprim_reduce(nullptr, nullptr, nullptr), "args is null");
    CHECK_INVALID(jitprim_reduce_compile(nullptr, &args, nullptr), "plan is null");
    CHECK_INVALID(jitprim_plan_link(nullptr, nullptr, nullptr, 0), "plan is null");
    CHECK_INVALID(jitprim_plan_load(nullptr), "plan is null");
    CHECK_INVALID(jitprim_plan_serialize(nullptr, &blob, &size), "plan is null");
    CHECK_INVALID(jitprim_plan_deserialize(&plan, nullptr, 0), "blob is null");
    CHECK_INVALID(jitprim_plan_deserialize(&plan, "not a blob, though long enough", 30), "bad magic");
    CHECK(plan == nullptr);
    CHECK(std::string(jitprim_plan_source(nullptr)).empty());
    jitprim_plan_destroy(nullptr);
    jitprim_blob_free(nullptr);
}
