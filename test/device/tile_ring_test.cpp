// Scan and the compactions on arrays, which from sm_90 on pass through the ring of tiles. Its tiles are no powers of
// two, and its loads are whole vectors whatever the arrays' alignments.
#include "support/calls.hpp"
#include "support/scans.hpp"
#include "support/segments.hpp"

#include <catch2/catch_template_test_macros.hpp>

using namespace support;
using std::vector;

namespace {

using Byte = AffineWords<uint8_t, 1>;
using ThreeBytes = AffineWords<uint8_t, 3>;
using Short = AffineWords<uint16_t, 1>;
using Word = AffineWords<uint32_t, 1>;
using ThreeWords = AffineWords<uint32_t, 3>;
using TwoLongs = AffineWords<uint64_t, 2>;

// The edges of a warp's and a block's items, for runs of any length that a test's types can get, and some other counts.
vector<size_t> counts_for(std::initializer_list<size_t> run_lengths, std::mt19937_64& engine) {
    vector<size_t> counts{0, 1, 2, 15, 17, engine() % 3000, 40'000 * device_scale() + engine() % 1000};
    for (const size_t run : run_lengths)
        counts.insert(counts.end(), {32 * run, 32 * run + 1, 256 * run - 1, 256 * run, 512 * run + 1});
    return counts;
}

template <class T>
size_t run_of_one_array(size_t most) {
    const size_t step = sizeof(T) == 3 ? 4 : std::max<size_t>(16 / sizeof(T), 1);
    return step * ((std::min(120 / sizeof(T), most) / step - 1) | 1);
}

bool uses_ring(const jitprim_scan_args& args, const jitprim_env& env) {
    jitprim_plan* plan = nullptr;
    REQUIRE_OK(jitprim_scan_compile(&plan, &args, &env));
    const std::string source = jitprim_plan_source(plan);
    jitprim_plan_destroy(plan);
    return source.find("uses_ring = 1") != std::string::npos;
}

} // namespace

TEST_CASE("arrays take the ring from sm_90 on", "[ring]") {
    const jitprim_scan_args args{.in = pointer<float>(), .out = pointer<float>(), .op = builtin(CCCL_PLUS)};
    CHECK(uses_ring(args, {.target = 90}));
    CHECK(!uses_ring(args, {.target = 80}));
    CHECK(!uses_ring(args, {.determinism = JITPRIM_GPU_TO_GPU, .target = 90}));
}

TEMPLATE_TEST_CASE("a scan keeps order at every alignment and edge of a tile", "[ring][sanitize]", Byte, Short,
                   ThreeBytes, Word, ThreeWords, TwoLongs) {
    std::mt19937_64 engine(sizeof(TestType));
    const TestType init = TestType::random(engine);
    for (const size_t count : counts_for({run_of_one_array<TestType>(120)}, engine)) {
        const auto items = random_items<TestType>(count, engine);
        const DeviceArray in(items, engine() % 3 == 0 ? 0 : engine() % 16);
        const DeviceArray<TestType> out(count, engine() % 3 == 0 ? 0 : engine() % 16);
        CAPTURE(count, in.address() % 16, out.address() % 16);
        call(jitprim_scan, {in.begin(), count, out.begin(), TestType::op()});
        require_equal(out.read(), scan_on_host<TestType>(items, {}, false, TestType::combine));
        call(jitprim_scan, {in.begin(), count, in.begin(), TestType::op(), true, value(init)});
        require_equal(in.read(), scan_on_host<TestType>(items, init, true, TestType::combine));
    }
}

TEMPLATE_TEST_CASE("a scan's results may be wider or narrower than its items", "[ring][sanitize]",
                   (std::pair<int8_t, int64_t>), (std::pair<int32_t, int64_t>), (std::pair<uint16_t, uint32_t>),
                   (std::pair<int64_t, int16_t>)) {
    using Item = typename TestType::first_type;
    using Result = typename TestType::second_type;
    std::mt19937_64 engine(sizeof(Item));
    for (const size_t count : counts_for({14, 16, 20, 40}, engine)) {
        CAPTURE(count);
        const auto items = random_items<Item>(count, engine);
        const DeviceArray in(items, engine() % 2 * 3);
        const DeviceArray<Result> out(count, engine() % 2);
        call(jitprim_scan, {in.begin(), count, out.begin(), builtin(CCCL_PLUS)});
        require_equal(out.read(), scan_on_host<Result>({items.begin(), items.end()}, {}, false, WrappingSum{}));
    }
}

TEST_CASE("a scan joins only neighbours, over several groups of tiles", "[ring]") {
    const uint32_t count = 3584 * (is_emulated() ? 300 : 3000) + 5;
    vector<Span> spans(count);
    for (uint32_t item = 0; item < count; ++item)
        spans[item] = {item, item + 1};
    const DeviceArray in(spans, 1);
    call(jitprim_scan, {in.begin(), count, in.begin(), Span::op()});
    require_equal(in.read(), scan_on_host<Span>(spans, {}, false, Span::combine));
}

TEMPLATE_TEST_CASE("select and partition move items of any size at every alignment", "[ring][sanitize]", Byte, Short,
                   ThreeBytes, ThreeWords, TwoLongs) {
    const std::string_view source = R"(
extern "C" __device__ void has_bit_1(const unsigned char* item, bool* result) { *result = (*item & 2) != 0; }
extern "C" __device__ void has_bit_2(const unsigned char* item, bool* result) { *result = (*item & 4) != 0; })";
    std::mt19937_64 engine(sizeof(TestType));
    for (const size_t count : counts_for({run_of_one_array<TestType>(63)}, engine)) {
        const auto items = random_items<TestType>(count, engine);
        std::array<vector<TestType>, 3> parts;
        for (const TestType& item : items)
            parts[(item.words[0] & 2) != 0 ? 0 : (item.words[0] & 4) != 0 ? 1 : 2].push_back(item);
        const DeviceArray in(items, engine() % 3 == 0 ? 0 : engine() % 16);
        CAPTURE(count, in.address() % 16);
        const auto room_for = [&](size_t part) { return DeviceArray<TestType>(parts[part].size(), engine() % 16); };
        const std::array out{room_for(0), room_for(1), room_for(2), room_for(0)};
        const DeviceArray<uint64_t> sizes(3);
        call(jitprim_three_way_partition,
             {in.begin(), count, out[0].begin(), out[1].begin(), out[2].begin(), sizes.begin(),
              function("has_bit_1", source), function("has_bit_2", source)});
        call(jitprim_select, {in.begin(), count, out[3].begin(), sizes.begin(2), function("has_bit_1", source)});
        CHECK(sizes.read() == vector<uint64_t>{parts[0].size(), parts[1].size(), parts[0].size()});
        for (size_t part = 0; part < out.size(); ++part)
            require_equal(out[part].read(), parts[part % 3]);
    }
}

TEST_CASE("reduce by key maps its keys and widens its items", "[ring][sanitize]") {
    const cccl_op_t quarter = function("quarter", R"(
extern "C" __device__ void quarter(const int* item, unsigned char* key) {
    if (*item < 0)
        __trap();
    *key = *item / 4;
})");
    std::mt19937_64 engine(1);
    for (const size_t count : counts_for({10}, engine)) {
        CAPTURE(count);
        const auto items = random_items<int8_t>(count, engine);
        vector<int32_t> numbers(count);
        vector<uint8_t> keys;
        vector<int64_t> totals;
        for (size_t item = 0; item < count; ++item) {
            numbers[item] = static_cast<int32_t>(engine() % 5);
            if (const auto key = static_cast<uint8_t>(numbers[item] / 4); item == 0 || key != keys.back()) {
                keys.push_back(key);
                totals.push_back(0);
            }
            totals.back() += items[item];
        }
        const DeviceArray numbers_in(numbers, engine() % 4);
        const DeviceArray in(items, engine() % 16);
        const DeviceArray<uint8_t> keys_out(keys.size(), engine() % 4);
        const DeviceArray<int64_t> out(totals.size());
        const DeviceArray<uint64_t> runs(1);
        const cccl_iterator_t base = numbers_in.begin();
        call(jitprim_reduce_by_key, {jitprim_transform_input(&base, quarter, type_of<uint8_t>()), in.begin(), count,
                                     keys_out.begin(), out.begin(), runs.begin(), builtin(CCCL_PLUS)});
        CHECK(runs.read()[0] == keys.size());
        require_equal(keys_out.read(), keys);
        require_equal(out.read(), totals);
    }
}

TEST_CASE("a scan's operator may have shared memory of its own", "[ring]") {
    SKIP_IF_EMULATED();
    const cccl_op_t add = function("add", R"(
extern "C" __device__ void add(const int* left, const int* right, int* sum) {
    __shared__ volatile int slots[10000];
    slots[threadIdx.x * 9] = *left;
    *sum = slots[threadIdx.x * 9] + *right;
})");
    const vector<int32_t> items(20'000'000, 1);
    const DeviceArray in(items);
    call(jitprim_scan, {in.begin(), items.size(), in.begin(), add});
    require_equal(in.read(), scan_on_host<int32_t>(items, {}, false, std::plus{}));
}

TEST_CASE("scans finish, with the same bits, while other streams keep the GPU busy", "[ring]") {
    SKIP_IF_EMULATED();
    constexpr size_t count = 30'000'000;
    std::mt19937_64 engine(1);
    vector<float> items(count);
    std::ranges::generate(items, [&] { return std::generate_canonical<float, 24>(engine) - 0.5F; });
    const DeviceArray in(items);
    const std::array out{DeviceArray<float>(count), DeviceArray<float>(count), DeviceArray<float>(count)};
    const DeviceArray<float> sorted(count);
    call(jitprim_scan, {in.begin(), count, out[0].begin(), builtin(CCCL_PLUS)});
    const vector<float> alone = out[0].read();

    const std::array<Stream, 4> streams;
    for (int round = 0; round < 20; ++round) {
        const jitprim_radix_sort_args sort{in.begin(), count, sorted.begin()};
        const jitprim_env sorting{.stream = streams[3].handle};
        REQUIRE_OK(jitprim_radix_sort(nullptr, &sort, &sorting));
        for (size_t index = 0; index < out.size(); ++index) {
            const jitprim_scan_args scan{in.begin(), count, out[index].begin(), builtin(CCCL_PLUS)};
            const jitprim_env scanning{.stream = streams[index].handle};
            REQUIRE_OK(jitprim_scan(nullptr, &scan, &scanning));
        }
    }
    check(cuCtxSynchronize());
    for (const auto& results : out)
        require_equal(results.read(), alone);
}
