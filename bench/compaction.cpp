// The algorithms that keep some of the items.
#include "compatible.hpp"
#include "cub_calls.hpp"
#include "own_api.hpp"
#include "suites.hpp"
#include "words.hpp"

#include <cccl/c/three_way_partition.h>
#include <cccl/c/unique_by_key.h>

#include <algorithm>

namespace bench {

using namespace support;

namespace {

cccl_op_t is_below(int32_t& limit) {
    return with_state(function("is_below", R"(
extern "C" __device__ void is_below(const int* limit, const int* item, bool* result) { *result = *item < *limit; })"),
                      limit);
}

// Up to three outputs, with what they should get.
struct Outputs {
    std::array<DeviceArray<int32_t>, 3> arrays{DeviceArray<int32_t>(item_count), DeviceArray<int32_t>(item_count),
                                               DeviceArray<int32_t>(item_count)};
    DeviceArray<int32_t> counts{2};
    std::array<Digest, 3> expected;

    [[nodiscard]] double bytes() const {
        return 4.0 * static_cast<double>(expected[0].count + expected[1].count + expected[2].count);
    }

    void verify(const char* workload) const {
        Digest first_count;
        first_count.append(static_cast<uint32_t>(expected[0].count));
        verify_words(workload, counts.data(), first_count);
        for (size_t part = 0; part < arrays.size() && expected[part].count != 0; ++part)
            verify_words(workload, arrays[part].data(), expected[part]);
    }
};

void add_unique(Table& table, const Contenders& contenders) {
    const Words& words = Words::get();
    Outputs out;
    for (size_t item = 0; item < item_count; ++item) {
        if (item == 0 || ((words.on_host[item] ^ words.on_host[item - 1]) & 1) != 0) {
            out.expected[0].append(words.on_host[item] & 1);
            out.expected[1].append(static_cast<uint32_t>(words.on_host[item]));
        }
    }
    const auto with_parts = [&](auto use) {
        return use(words.bits.begin(), words.random.begin(), out.arrays[0].begin(), out.arrays[1].begin(),
                   out.counts.begin(), builtin(CCCL_EQUAL_TO));
    };
    const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
        return with_parts([&](auto... parts) { return run(build, temp, bytes, parts..., item_count, nullptr); });
    };
    table.add_row("unique by key, half kept", 8.0 * item_count + out.bytes(), with_parts([&](auto... parts) {
                      return FUNCTIONS(unique_by_key, unique_by_key, unique_by_key)
                          .measure(
                              contenders, call, [&] { out.verify("unique"); }, parts...);
                  }));
}

void add_partition(Table& table, const Contenders& contenders) {
    const Words& words = Words::get();
    static_assert(Words::limit / 3 == 357913941);
    const cccl_op_t first = function("in_first", R"(
extern "C" __device__ void in_first(const int* item, bool* result) { *result = *item < 357913941; })");
    const cccl_op_t second = function("in_second", R"(
extern "C" __device__ void in_second(const int* item, bool* result) { *result = *item < 2 * 357913941; })");
    Outputs out;
    for (const int32_t word : words.on_host)
        out.expected[static_cast<size_t>(std::min(word / (Words::limit / 3), 2))].append(static_cast<uint32_t>(word));
    const auto with_parts = [&](auto use) {
        return use(words.random.begin(), out.arrays[0].begin(), out.arrays[1].begin(), out.arrays[2].begin(),
                   out.counts.begin(), first, second);
    };
    const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
        return with_parts([&](auto... parts) { return run(build, temp, bytes, parts..., item_count, nullptr); });
    };
    table.add_row("three-way partition, equal thirds", 4.0 * item_count + out.bytes(), with_parts([&](auto... parts) {
                      return FUNCTIONS(three_way_partition, three_way_partition, three_way_partition)
                          .measure(
                              contenders, call, [&] { out.verify("partition"); }, parts...);
                  }));
}

// `ours(contender)` gives a contender's call.
template <class Ours>
void add_beside_cub(Table& table, const char* workload, double bytes_read, const Outputs& out, const Contenders& own,
                    Ours ours, const Call& cub) {
    std::vector<Call> calls;
    std::ranges::transform(own, std::back_inserter(calls), ours);
    calls.push_back(cub);
    std::vector<std::optional<Measurement>> measurements;
    for (const Call& call : calls) {
        measurements.emplace_back(time_on_device(call));
        out.verify(workload);
    }
    table.add_row(workload, bytes_read + out.bytes(), measurements);
}

void add_select(Table& table, const Contenders& own) {
    const Words& words = Words::get();
    int32_t limit = Words::limit / 2;
    Outputs out;
    for (const int32_t word : words.on_host) {
        if (word < limit)
            out.expected[0].append(static_cast<uint32_t>(word));
    }
    const jitprim_select_args args{words.random.begin(), item_count, out.arrays[0].begin(), out.counts.begin(),
                                   is_below(limit)};
    add_beside_cub(
        table, "select, half kept", 4.0 * item_count, out, own,
        [&](const Contender& contender) { return call_of(FUNCTION_OF(contender, jitprim_select), args); },
        [&](void* temp, size_t* bytes) {
            return static_cast<CUresult>(cub_select(temp, bytes, words.random.data(), item_count, limit,
                                                    out.arrays[0].data(), out.counts.data()));
        });
}

void add_reduce_by_key(Table& table, const Contenders& own) {
    const Words& words = Words::get();
    Outputs out;
    uint32_t sum = 0;
    for (size_t item = 0; item < item_count; ++item) {
        sum += static_cast<uint32_t>(words.on_host[item]);
        if (item + 1 == item_count || ((words.on_host[item] ^ words.on_host[item + 1]) & 1) != 0) {
            out.expected[0].append(words.on_host[item] & 1);
            out.expected[1].append(std::exchange(sum, 0));
        }
    }
    const jitprim_reduce_by_key_args args{words.bits.begin(),    words.random.begin(),  item_count,
                                          out.arrays[0].begin(), out.arrays[1].begin(), out.counts.begin(),
                                          builtin(CCCL_PLUS)};
    add_beside_cub(
        table, "reduce by key, runs of 2 on average", 8.0 * item_count, out, own,
        [&](const Contender& contender) { return call_of(FUNCTION_OF(contender, jitprim_reduce_by_key), args); },
        [&](void* temp, size_t* bytes) {
            return static_cast<CUresult>(cub_sum_by_key(
                temp, bytes, words.bits.data(), reinterpret_cast<unsigned*>(words.random.data()), item_count,
                out.arrays[0].data(), reinterpret_cast<unsigned*>(out.arrays[1].data()), out.counts.data()));
        });
}

} // namespace

void compaction(const Contenders& contenders) {
    Table beside_peer("compaction", names_of(contenders));
    add_unique(beside_peer, contenders);
    add_partition(beside_peer, contenders);

    const Contenders own = with_own_api(contenders);
    std::vector<std::string> names = names_of(own);
    names.emplace_back("CUB");
    Table beside_cub("compaction", names);
    add_select(beside_cub, own);
    add_reduce_by_key(beside_cub, own);
}

} // namespace bench
