// An output that shares memory with another array is refused, unless it can replace that array item by item.
#include "support/calls.hpp"

#include <numeric>

using namespace support;
using std::vector;

namespace {

const cccl_op_t plus = builtin(CCCL_PLUS);
const cccl_op_t copy = builtin(CCCL_IDENTITY);

struct Memory {
    static vector<int32_t> rising() {
        vector<int32_t> numbers(64);
        std::iota(numbers.begin(), numbers.end(), 0);
        return numbers;
    }

    [[nodiscard]] cccl_iterator_t at(size_t item) const { return words.begin(item); }

    template <class Args>
    static CUresult attempt(CUresult (*entry)(const jitprim_plan*, const Args*, const jitprim_env*),
                            const std::type_identity_t<Args>& args) {
        return entry(nullptr, &args, nullptr);
    }

    DeviceArray<int32_t> words{rising()};
};

} // namespace

TEST_CASE_METHOD(Memory, "an output that starts one item into an input is refused by every algorithm", "[overlap]") {
    const jitprim_segments pairs = jitprim_fixed_size(2, 4);
    const int32_t bound = 0;
    CHECK_INVALID(attempt(jitprim_scan, {at(0), 8, at(1), plus}), "out overlaps in");
    CHECK_INVALID(attempt(jitprim_segmented_scan, {at(0), pairs, at(1), plus}), "out overlaps in");
    CHECK_INVALID(attempt(jitprim_segmented_reduce, {at(0), pairs, at(1), plus}), "out overlaps in");
    CHECK_INVALID(attempt(jitprim_segmented_reduce, {at(32), {at(0), {}, 4}, at(4), plus}),
                  "out overlaps segments.begins");
    CHECK_INVALID(attempt(jitprim_warp_reduce, {at(0), 8, 2, at(1), plus}), "out overlaps in");
    CHECK_INVALID(attempt(jitprim_select, {at(0), 8, at(1), at(63), copy}), "out overlaps in");
    CHECK_INVALID(attempt(jitprim_select, {at(0), 8, at(8), at(7), copy}), "count_out overlaps in");
    CHECK_INVALID(attempt(jitprim_three_way_partition, {at(0), 8, at(8), at(16), at(1), at(62), copy, copy}),
                  "rest_out overlaps in");
    CHECK_INVALID(attempt(jitprim_unique_by_key, {at(0), 8, at(8), at(63), at(16), at(0)}), "values_out overlaps keys");
    CHECK_INVALID(attempt(jitprim_reduce_by_key, {at(0), at(8), 8, at(1), at(16), at(63), plus}),
                  "keys_out overlaps keys");
    CHECK_INVALID(attempt(jitprim_binary_search, {at(0), 8, at(8), 8, at(1)}), "out overlaps sorted");
    CHECK_INVALID(attempt(jitprim_histogram, {at(0), 8, at(1), 2, value(bound), value(bound)}), "out overlaps in");
    CHECK_INVALID(attempt(jitprim_segmented_sort, {at(0), 8, pairs, at(1)}), "keys_out overlaps keys");
    CHECK(words.read() == rising());
}

TEST_CASE_METHOD(Memory, "overlaps are found through the helpers' iterators", "[overlap]") {
    const cccl_iterator_t first = at(0);
    const cccl_iterator_t eight = jitprim_bounded(&first, 8);
    const cccl_iterator_t last = at(63);
    const cccl_iterator_t places = jitprim_counting(0, 1, CCCL_INT32);
    CHECK_INVALID(attempt(jitprim_scan, {jitprim_transform_input(&first, copy, {}), 8, at(1), plus}),
                  "out overlaps in.base");
    CHECK_INVALID(attempt(jitprim_scan, {jitprim_strided(&first, 7, -1), 8, at(0), plus}), "out overlaps in.base");
    CHECK_INVALID(attempt(jitprim_scan, {jitprim_gather(&eight, &places), 8, at(0), plus}), "out overlaps in.base");
    CHECK_INVALID(attempt(jitprim_scan, {jitprim_gather(&last, &first), 8, at(1), plus}), "out overlaps in.indices");
    CHECK_INVALID(attempt(jitprim_segmented_scan, {eight, {at(32), {}, 1}, at(1), plus}), "out overlaps in");
    const cccl_iterator_t longs = pointer(reinterpret_cast<int64_t*>(words.data()));
    CHECK_INVALID(attempt(jitprim_segmented_scan, {first, {at(32), {}, 1}, longs, plus}), "size of item");
    const std::array parts{at(16), at(17)};
    const cccl_iterator_t zipped = jitprim_zip(parts.data(), 2);
    CHECK_INVALID(attempt(jitprim_transform, {jitprim_array_of(words.data(), zipped.value_type), 4, zipped, copy}),
                  "out.parts[0] overlaps out.parts[1]");
}

TEST_CASE_METHOD(Memory, "parts of one matrix that do not touch are accepted", "[overlap]") {
    const cccl_iterator_t first = at(0);
    call(jitprim_scan, {jitprim_strided(&first, 0, 16), 4, jitprim_strided(&first, 1, 16), plus});
    CHECK(words.read()[49] == 0 + 16 + 32 + 48);

    const std::array<jitprim_axis, 2> block{{{4, 16}, {8, 1}}};
    const cccl_iterator_t left = jitprim_view(&first, block.data(), 2);
    const cccl_iterator_t middle = at(7);
    const cccl_iterator_t right = at(8);
    CHECK_INVALID(attempt(jitprim_transform, {left, 32, jitprim_view(&middle, block.data(), 2), copy}), "overlaps");
    call(jitprim_transform, {left, 32, jitprim_view(&right, block.data(), 2), copy});
    call(jitprim_transform, {left, 32, left, builtin(CCCL_NEGATE)});
    CHECK((words.read()[63] == 55 && words.read()[55] == -55));

    const cccl_iterator_t backwards = jitprim_strided(&left, 31, -1);
    call(jitprim_transform, {backwards, 32, backwards, copy});
    CHECK_INVALID(attempt(jitprim_transform, {left, 32, backwards, copy}), "overlaps");
}

TEST_CASE_METHOD(Memory, "an output that gets nothing may begin where the next array does", "[overlap]") {
    const cccl_op_t is_zero = builtin(CCCL_LOGICAL_NOT);
    call(jitprim_three_way_partition, {at(1), 8, at(16), at(16), at(24), at(24), is_zero, copy});
    CHECK((words.read()[23] == 8 && words.read()[24] == 0 && words.read()[25] == 8));
}

TEST_CASE("the compactions work in place", "[overlap][sanitize]") {
    const size_t count = 30'000 * device_scale();
    vector<int32_t> keys(count);
    for (size_t item = 0; item < count; ++item)
        keys[item] = static_cast<int32_t>(item < count / 2 ? item : item / 3 * 3 + 3);
    const DeviceArray device_keys(keys);
    const DeviceArray items(vector<int32_t>(count, 1));
    const DeviceArray<uint64_t> runs(1);
    call(jitprim_reduce_by_key,
         {device_keys.begin(), items.begin(), count, device_keys.begin(), items.begin(), runs.begin(), plus});
    vector<int32_t> restored;
    const vector run_keys = device_keys.read();
    const vector run_lengths = items.read();
    for (size_t run = 0, end = runs.read()[0]; run < end; ++run)
        restored.insert(restored.end(), static_cast<size_t>(run_lengths[run]), run_keys[run]);
    require_equal(restored, keys);

    device_keys.write(keys);
    call(jitprim_unique_by_key, {device_keys.begin(), count, device_keys.begin(), runs.begin()});
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    vector kept = device_keys.read();
    kept.resize(runs.read()[0]);
    require_equal(kept, keys);
}
