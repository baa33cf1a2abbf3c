// Plans that release 0.1.0 wrote through jitprim's own API must serve the calls that they were made for.
// Where a rule for values has changed since, they follow the new one.
#include "device/stored.hpp"
#include "support/ltoir.hpp"

#include <numeric>

using namespace support;
using std::vector;

namespace {

template <class Args>
void run_stored(const std::string& name, CUresult (*compile_entry)(jitprim_plan**, const Args*, const jitprim_env*),
                CUresult (*entry)(const jitprim_plan*, const Args*, const jitprim_env*),
                const std::type_identity_t<Args>& args, jitprim_env env = {}) {
    env.target = stored_target;
    const OwnedPlan plan = stored_plan("0.1.0/" + name, [&] { return compile(compile_entry, args, env); });
    REQUIRE_OK(entry(plan.get(), &args, &env));
    check(cuStreamSynchronize(nullptr));
}

#define RUN_STORED(name, algorithm, ...)                                                                               \
    run_stored(name, jitprim_##algorithm##_compile, jitprim_##algorithm, __VA_ARGS__)

const cccl_op_t plus = jitprim_builtin(CCCL_PLUS);
const cccl_op_t negate = jitprim_builtin(CCCL_NEGATE);

constexpr const char* functions = R"(
struct Mean { int sum, count; };
extern "C" __device__ void square(const short* item, int* result) { *result = *item * *item; }
extern "C" __device__ void from_item(const int* item, Mean* mean) { *mean = {*item, 1}; }
extern "C" __device__ void from_init(const int* init, Mean* mean) { *mean = {*init, 0}; }
extern "C" __device__ void merge(const Mean* a, const Mean* b, Mean* c) { *c = {a->sum + b->sum, a->count + b->count}; }
extern "C" __device__ void to_output(const Mean* mean, float* result) { *result = float(mean->sum) / mean->count; }
extern "C" __device__ void below(const int* limit, const int* item, bool* result) { *result = *item < *limit; }
extern "C" __device__ void is_odd(const int* item, bool* result) { *result = *item & 1; }
extern "C" __device__ void same_tens(const int* a, const int* b, bool* result) { *result = *a / 10 == *b / 10; }
extern "C" __device__ void by_ones(const int* a, const int* b, bool* result) { *result = *a % 10 < *b % 10; }
extern "C" __device__ void add_up(const int* three, int* sum) { *sum = three[0] + three[1] + three[2]; })";

cccl_op_t source(const char* name) {
    return jitprim_source(name, functions);
}

cccl_op_t below(const int32_t& limit) {
    return jitprim_with_state(source("below"), &limit, type_of<int32_t>());
}

// The mean of the squares, by way of every member that converts.
template <class Args>
Args mean_of_squares(Args args) {
    args.op = source("merge");
    args.transform = source("square");
    args.transformed = type_of<int32_t>();
    args.accumulator = jitprim_struct(8, 4);
    args.convert = {.from_item = source("from_item"), .to_output = source("to_output")};
    if constexpr (requires { args.init; }) {
        static const int32_t init = 6;
        args.init = value(init);
        args.convert.from_init = source("from_init");
    }
    return args;
}

} // namespace

TEST_CASE("a stored reduce with a built-in and an init", "[stored]") {
    const DeviceArray<int32_t> in(scrambled<int32_t>()), out(1);
    RUN_STORED("reduce", reduce, {.in = in.begin(), .count = 101, .out = out.begin(), .op = plus, .init = value(7)});
    CHECK(out.read()[0] == 5057);
}

TEST_CASE("a stored sum of INT8 into INT64 does not wrap", "[stored]") {
    const DeviceArray<int8_t> in(vector<int8_t>{100, 100, 100});
    const DeviceArray<int64_t> out(1);
    RUN_STORED("reduce-int8", reduce, {.in = in.begin(), .count = 3, .out = out.begin(), .op = plus});
    CHECK(out.read()[0] == 300);
}

TEST_CASE("a stored sum whose accumulator is named", "[stored]") {
    const DeviceArray<int8_t> in(vector<int8_t>{100, 100, 100});
    const DeviceArray<int64_t> out(1);
    RUN_STORED("reduce-accumulator", reduce,
               {.in = in.begin(), .count = 3, .out = out.begin(), .op = plus, .accumulator = type_of<int8_t>()});
    CHECK(out.read()[0] == 44);
}

TEST_CASE("a stored sum of FLOAT16 adds in float", "[stored]") {
    const DeviceArray<Half> in(halves::cancelling), out(1);
    RUN_STORED("reduce-float16", reduce, {.in = in.begin(), .count = 3, .out = out.begin(), .op = plus});
    CHECK(out.read()[0] == halves::big);
}

TEST_CASE("a stored reduce keeps its determinism and its tuning", "[stored]") {
    const DeviceArray<float> in(scrambled<float>()), out(1);
    const jitprim_reduce_args args{.in = in.begin(), .count = 101, .out = out.begin(), .op = plus};
    SECTION("determinism") {
        RUN_STORED("reduce-gpu_to_gpu", reduce, args, {.determinism = JITPRIM_GPU_TO_GPU});
        CHECK(out.read()[0] == 5050);
    }
    SECTION("tuning") {
        RUN_STORED("reduce-tuned", reduce, args, {.tuning = {.threads_per_block = 128, .items_per_thread = 8}});
        CHECK(out.read()[0] == 5050);
    }
}

TEST_CASE("a stored reduce with a source operator and a source iterator", "[stored]") {
    SpanIterator spans{3, 5003};
    const DeviceArray<Span> out(1);
    const Span init = Span::init();
    RUN_STORED("reduce-source", reduce,
               {.in = spans.descriptor(), .count = 5000, .out = out.begin(), .op = Span::op(), .init = value(init)});
    CHECK(out.read()[0] == Span{3, 5003});
}

TEST_CASE("a stored reduce with an operator of LTO-IR", "[stored]") {
    skip_if_ltoir_cannot_link();
    const std::string ltoir = make_ltoir(std::string(add_ints));
    const cccl_op_t add = jitprim_ltoir("add", ltoir.data(), ltoir.size());
    const DeviceArray<int32_t> in(scrambled<int32_t>()), out(1);
    RUN_STORED("reduce-ltoir", reduce,
               {.in = in.begin(), .count = 101, .out = out.begin(), .op = add, .init = value(7)});
    CHECK(out.read()[0] == 5057);
}

TEST_CASE("a stored reduce whose operator is linked later", "[stored]") {
    const DeviceArray<int32_t> in(scrambled<int32_t>()), out(1);
    const int32_t init = 7;
    const jitprim_reduce_args args{
        .in = in.begin(), .count = 101, .out = out.begin(), .op = jitprim_source("add", nullptr), .init = value(init)};
    const auto unlinked = [&] { return compile(jitprim_reduce_compile, args, {.target = stored_target}); };
    const auto link = [](OwnedPlan plan) {
        const std::string ltoir = make_ltoir(std::string(add_ints));
        const void* const module = ltoir.data();
        const size_t size = ltoir.size();
        REQUIRE_OK(jitprim_plan_link(plan.get(), &module, &size, 1));
        return plan;
    };
    const auto run = [&](const OwnedPlan& plan) {
        REQUIRE_OK(jitprim_reduce(plan.get(), &args, nullptr));
        CHECK(out.read()[0] == 5057);
    };
    SECTION("after it was stored") {
        run(link(stored_plan("0.1.0/reduce-unlinked", unlinked)));
    }
    SECTION("before it was stored") {
        skip_if_ltoir_cannot_link();
        run(stored_plan("0.1.0/reduce-linked", [&] { return link(unlinked()); }));
    }
}

TEST_CASE("a stored argmin passes over NaNs", "[stored]") {
    const DeviceArray<float> in(vector<float>{3, NAN, 1, 1}), out(1);
    const DeviceArray<int64_t> index(1);
    RUN_STORED("argmin", reduce,
               {.in = in.begin(),
                .count = 4,
                .out = out.begin(),
                .op = jitprim_builtin(CCCL_MINIMUM),
                .index_out = index.begin()});
    CHECK(out.read()[0] == 1);
    CHECK(index.read()[0] == 2);
}

TEST_CASE("a stored transform-reduce with conversions", "[stored]") {
    const DeviceArray<int16_t> in(vector<int16_t>{1, -2, 300, 3});
    const DeviceArray<float> out(1);
    RUN_STORED("transform_reduce", transform_reduce,
               mean_of_squares(jitprim_reduce_args{.in = in.begin(), .count = 4, .out = out.begin()}));
    CHECK(out.read()[0] == 22505);
}

TEST_CASE("a stored segmented sum of FLOAT16, by offsets", "[stored]") {
    const DeviceArray<Half> in(vector{halves::big, halves::big, halves::minus_big, halves::minus_big}), out(3);
    const DeviceArray<int32_t> offsets(vector{0, 3, 3, 4});
    RUN_STORED(
        "segmented_reduce-float16", segmented_reduce,
        {.in = in.begin(), .segments = jitprim_offsets(offsets.data(), CCCL_INT32, 3), .out = out.begin(), .op = plus});
    CHECK(out.read() == vector{halves::big, Half{}, halves::minus_big});
}

TEST_CASE("a stored segmented reduce with conversions, by one size", "[stored]") {
    const DeviceArray<int16_t> in(vector<int16_t>{1, -2, 300, 3});
    const DeviceArray<float> out(2);
    RUN_STORED("segmented_reduce-convert", segmented_reduce,
               mean_of_squares(jitprim_segmented_reduce_args{
                   .in = in.begin(), .segments = jitprim_fixed_size(2, 2), .out = out.begin()}));
    CHECK(out.read() == vector{5.5F, 45007.5F});
}

TEST_CASE("a stored segmented argmax of transformed items, by ranges", "[stored]") {
    const DeviceArray<int32_t> in(vector{5, 2, 9, 1, 4}), indices(3);
    const DeviceArray<int64_t> begins(vector<int64_t>{2, 0, 4}), ends(vector<int64_t>{5, 1, 4});
    RUN_STORED("segmented_argmax", segmented_reduce,
               {.in = in.begin(),
                .segments = jitprim_ranges(begins.data(), ends.data(), CCCL_INT64, 3),
                .op = jitprim_builtin(CCCL_MAXIMUM),
                .index_out = indices.begin(),
                .transform = negate});
    CHECK(indices.read() == vector{1, 0, -1});
}

TEST_CASE("a stored warp reduce with head flags", "[stored]") {
    const DeviceArray<int16_t> in(vector<int16_t>{1, 2, 3, 4, 5, 6});
    const DeviceArray<uint8_t> heads(vector<uint8_t>{0, 0, 1, 0, 0, 0});
    const DeviceArray<int32_t> out(6);
    RUN_STORED("warp_reduce", warp_reduce,
               {.in = in.begin(),
                .count = 6,
                .width = 4,
                .out = out.begin(),
                .op = plus,
                .head_flags = heads.begin(),
                .accumulator = type_of<int32_t>()});
    CHECK(out.read() == vector{3, -1, 7, -1, 11, -1});
}

TEST_CASE("a stored exclusive scan from an init on the device", "[stored]") {
    vector<int32_t> items = scrambled<int32_t>(5003);
    const DeviceArray<int32_t> in(items), out(items.size()), init(vector{7});
    RUN_STORED("scan", scan,
               {.in = in.begin(),
                .count = items.size(),
                .out = out.begin(),
                .op = plus,
                .exclusive = true,
                .device_init = init.begin()});
    std::exclusive_scan(items.begin(), items.end(), items.begin(), 7);
    require_equal(out.read(), items);
}

TEST_CASE("a stored scan of INT8 into INT64 does not wrap", "[stored]") {
    const DeviceArray<int8_t> in(vector<int8_t>{100, 100, 100});
    const DeviceArray<int64_t> out(3);
    RUN_STORED("scan-int8", scan, {.in = in.begin(), .count = 3, .out = out.begin(), .op = plus});
    CHECK(out.read() == vector<int64_t>{100, 200, 300});
}

TEST_CASE("a stored scan with conversions", "[stored]") {
    const DeviceArray<int16_t> in(vector<int16_t>{1, -2, 2});
    const DeviceArray<float> out(3);
    RUN_STORED("scan-convert", scan,
               mean_of_squares(jitprim_scan_args{.in = in.begin(), .count = 3, .out = out.begin()}));
    CHECK(out.read() == vector{7.0F, 5.5F, 5.0F});
}

TEST_CASE("a stored segmented scan that moves its results", "[stored]") {
    const DeviceArray<int32_t> in(vector{1, 2, 3, 4, 5}), out(6), offsets(vector{0, 2, 5}), out_begins(vector{4, 0});
    RUN_STORED("segmented_scan", segmented_scan,
               {.in = in.begin(),
                .segments = jitprim_offsets(offsets.data(), CCCL_INT32, 2),
                .out = out.begin(),
                .op = plus,
                .init = value(100),
                .out_begins = out_begins.begin(),
                .transform = negate});
    CHECK(out.read() == vector{97, 93, 88, -1, 99, 97});
}

TEST_CASE("a stored select", "[stored]") {
    const DeviceArray<int32_t> in(vector{5, 2, 9, 1, 4}), out(3), count(1);
    jitprim_select_args args{.in = in.begin(), .count = 5, .out = out.begin(), .count_out = count.begin()};
    const DeviceArray<uint8_t> flags(vector<uint8_t>{0, 1, 0, 2, 1});
    const int32_t limit = 5;
    SECTION("by a predicate with state") {
        args.predicate = below(limit);
        RUN_STORED("select", select, args);
        CHECK(out.read() == vector{2, 1, 4});
        CHECK(count.read()[0] == 3);
    }
    SECTION("by flags") {
        args.flags = flags.begin();
        RUN_STORED("select-flags", select, args);
        CHECK(out.read() == vector{2, 1, 4});
        CHECK(count.read()[0] == 3);
    }
}

TEST_CASE("a stored partition that discards its rest", "[stored]") {
    const DeviceArray<int32_t> in(vector{5, 2, 9, 1, 8, 7}), first(2), second(3), counts(2);
    RUN_STORED("three_way_partition", three_way_partition,
               {.in = in.begin(),
                .count = 6,
                .first_out = first.begin(),
                .second_out = second.begin(),
                .rest_out = jitprim_discard(type_of<int32_t>()),
                .counts_out = counts.begin(),
                .first_op = below(5),
                .second_op = source("is_odd")});
    CHECK(first.read() == vector{2, 1});
    CHECK(second.read() == vector{5, 9, 7});
    CHECK(counts.read() == vector{2, 3});
}

TEST_CASE("a stored unique by key", "[stored]") {
    const DeviceArray<int32_t> keys(vector{11, 15, 23, 12, 19}), keys_out(3), count(1);
    const DeviceArray<int64_t> values_out(3);
    RUN_STORED("unique_by_key", unique_by_key,
               {.keys = keys.begin(),
                .count = 5,
                .keys_out = keys_out.begin(),
                .count_out = count.begin(),
                .values = jitprim_counting(0, 1, CCCL_INT64),
                .values_out = values_out.begin(),
                .equal = source("same_tens")});
    CHECK(keys_out.read() == vector{11, 23, 12});
    CHECK(values_out.read() == vector<int64_t>{0, 2, 3});
    CHECK(count.read()[0] == 3);
}

TEST_CASE("a stored reduce by key with conversions", "[stored]") {
    const DeviceArray<int32_t> keys(vector{4, 4, 1}), keys_out(2), count(1);
    const DeviceArray<int16_t> in(vector<int16_t>{1, -2, 3});
    const DeviceArray<float> out(2);
    RUN_STORED("reduce_by_key", reduce_by_key,
               mean_of_squares(jitprim_reduce_by_key_args{.keys = keys.begin(),
                                                          .in = in.begin(),
                                                          .count = 3,
                                                          .keys_out = keys_out.begin(),
                                                          .out = out.begin(),
                                                          .count_out = count.begin()}));
    CHECK(keys_out.read() == vector{4, 1});
    CHECK(out.read() == vector{2.5F, 9.0F});
    CHECK(count.read()[0] == 2);
}

TEST_CASE("a stored histogram of floats in even bins", "[stored]") {
    const DeviceArray<float> in(vector<float>{0, 0.5, 1, 0.75, -1, NAN});
    const DeviceArray<int32_t> out(2);
    RUN_STORED(
        "histogram", histogram,
        {.in = in.begin(), .count = 6, .out = out.begin(), .bins = 2, .lower = value(0.0F), .upper = value(1.0F)});
    CHECK(out.read() == vector{1, 2});
}

TEST_CASE("a stored histogram with edges and float weights", "[stored]") {
    const DeviceArray<float> in(vector<float>{0, 3, 1, 9, 10}), edges(vector<float>{0, 2, 10}), out(2);
    RUN_STORED("histogram-weights", histogram,
               {.in = in.begin(),
                .count = 5,
                .out = out.begin(),
                .bins = 2,
                .edges = edges.begin(),
                .weights = jitprim_constant(value(0.25F))},
               {.determinism = JITPRIM_NOT_GUARANTEED});
    CHECK(out.read() == vector{0.5F, 0.5F});
}

TEST_CASE("a stored search for upper bounds of floats", "[stored]") {
    const DeviceArray<float> sorted(vector<float>{0, 1, 1, 3, 4, NAN}), values(vector<float>{1, 9, NAN});
    const DeviceArray<int64_t> out(3);
    RUN_STORED("binary_search", binary_search,
               {.sorted = sorted.begin(),
                .count = 6,
                .values = values.begin(),
                .value_count = 3,
                .out = out.begin(),
                .upper = true});
    CHECK(out.read() == vector<int64_t>{3, 5, 6});
}

TEST_CASE("a stored radix sort puts NaNs of both signs last", "[stored]") {
    const DeviceArray<float> keys(vector<float>{1, -NAN, -2, NAN}), keys_out(4);
    const DeviceArray<int32_t> values(vector{0, 1, 2, 3}), values_out(4);
    RUN_STORED("radix_sort", radix_sort,
               {.keys = keys.begin(),
                .count = 4,
                .keys_out = keys_out.begin(),
                .values = values.begin(),
                .values_out = values_out.begin()});
    CHECK(values_out.read() == vector{2, 0, 1, 3});
}

TEST_CASE("a stored descending merge sort by a source comparator", "[stored]") {
    vector<int32_t> items = scrambled<int32_t>(5003);
    const DeviceArray<int32_t> keys(items), keys_out(items.size());
    RUN_STORED("merge_sort", merge_sort,
               {.keys = keys.begin(),
                .count = items.size(),
                .keys_out = keys_out.begin(),
                .descending = true,
                .op = source("by_ones")});
    std::ranges::stable_sort(items, std::greater(), [](int32_t item) { return item % 10; });
    require_equal(keys_out.read(), items);
}

TEST_CASE("a stored segmented sort puts NaNs of both signs last", "[stored]") {
    const DeviceArray<float> keys(vector<float>{1, -NAN, -2, NAN, 5}), keys_out(5);
    const DeviceArray<int32_t> values(vector{0, 1, 2, 3, 4}), values_out(5), offsets(vector{0, 3, 5});
    RUN_STORED("segmented_sort", segmented_sort,
               {.keys = keys.begin(),
                .count = 5,
                .segments = jitprim_offsets(offsets.data(), CCCL_INT32, 2),
                .keys_out = keys_out.begin(),
                .values = values.begin(),
                .values_out = values_out.begin()});
    CHECK(values_out.read() == vector{2, 0, 1, 4, 3});
}

TEST_CASE("a stored transform through nested iterators", "[stored]") {
    const DeviceArray<int32_t> items(vector{10, 20, 30, 40, 50}), indices(vector{2, 0, 1}), out(3);
    const cccl_iterator_t base = items.begin(), order = indices.begin(), results = out.begin();
    const std::array parts{jitprim_strided(&base, 4, -2), jitprim_gather(&base, &order),
                           jitprim_counting(1, 2, CCCL_INT32)};
    const cccl_iterator_t zipped = jitprim_zip(parts.data(), parts.size());
    const cccl_iterator_t scattered = jitprim_gather(&results, &order);
    RUN_STORED("transform", transform,
               {.in = jitprim_transform_input(&zipped, source("add_up"), type_of<int32_t>()),
                .count = 3,
                .out = jitprim_transform_output(&scattered, negate, {}),
                .op = jitprim_builtin(CCCL_MULTIPLIES),
                .in2 = jitprim_constant(value(2))});
    CHECK(out.read() == vector{-86, -70, -162});
}

TEST_CASE("a stored for-each with a compiler option", "[stored]") {
    const DeviceArray<int32_t> items(vector{1, 2, 3});
    const char* option = "-DFACTOR=3";
    const cccl_build_config config{.extra_compile_flags = &option, .num_extra_compile_flags = 1};
    const cccl_op_t scale = jitprim_source("scale", R"(extern "C" __device__ void scale(int* x) { *x *= FACTOR; })");
    RUN_STORED("for_each", for_each, {.items = items.begin(), .count = 3, .op = scale}, {.build_config = &config});
    CHECK(items.read() == vector{3, 6, 9});
}
