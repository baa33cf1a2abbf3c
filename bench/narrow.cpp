// Items of one and two bytes, and results that are wider than their items.
#include "compatible.hpp"
#include "own_api.hpp"
#include "suites.hpp"
#include "verify.hpp"
#include "words.hpp"

#include <algorithm>
#include <cstring>

namespace bench {

using namespace support;

namespace {

// The peer has no bfloat16.
std::vector<std::optional<Measurement>> measure_where_known(const Contenders& contenders, const cccl_iterator_t& in,
                                                            const auto& measure) {
    auto measurements = measure(in.value_type.type == CCCL_BFLOAT16 ? with_own_api(contenders) : contenders);
    measurements.resize(contenders.size());
    return measurements;
}

struct Row {
    std::string name;
    cccl_iterator_t in;
    cccl_type_info result;
    cccl_op_t op = builtin(CCCL_PLUS);
};

void scans(const Contenders& contenders) {
    const Items& items = Items::get();
    const DeviceArray<int64_t> results(item_count);
    Table table("exclusive scan", names_of(contenders));
    for (const Row& row : {Row{"uint8", items.bytes.begin(), type_of<uint8_t>()},
                           Row{"uint16", items.shorts.begin(), type_of<uint16_t>()},
                           Row{"bfloat16", items.bfloats.begin(), type_of<BFloat16>()},
                           Row{"uint8 into int64", items.bytes.begin(), type_of<int64_t>()},
                           Row{"int32 into int64", items.ints.begin(), type_of<int64_t>()}}) {
        const cccl_iterator_t out{.value_type = row.result, .state = results.data()};
        uint64_t zero = 0;
        const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
            return run(build, temp, bytes, row.in, out, item_count, row.op, {row.result, &zero}, nullptr);
        };
        const auto verify = [&] { verify_running_sums(uniform_shape(item_count), out); };
        table.add_row(row.name, static_cast<double>(item_count * (row.in.value_type.size + row.result.size)),
                      measure_where_known(contenders, row.in, [&](const Contenders& some) {
                          return FUNCTIONS(scan, scan, exclusive_scan)
                              .measure(some, call, verify, row.in, out, row.op, row.result, false, CCCL_VALUE_INIT);
                      }));
    }
}

void segmented_sums(const Contenders& contenders) {
    const Items& items = Items::get();
    const std::array shapes{uniform_shape(16), uniform_shape(77), uniform_shape(1024), log_normal_shape(),
                            power_law_shape(item_count)};
    const cccl_op_t add = function("add", R"(
extern "C" __device__ void add(const unsigned char* left, const unsigned char* right, unsigned char* sum) {
    *sum = *left + *right;
})");
    const DeviceArray<int32_t> results(item_count / 4);
    for (const Row& row : {Row{"bfloat16", items.bfloats.begin(), type_of<BFloat16>()},
                           Row{"uint8 into int32", items.bytes.begin(), type_of<int32_t>()},
                           Row{"uint8, user operator", items.bytes.begin(), type_of<uint8_t>(), add}}) {
        Table table("segmented reduce, " + row.name, names_of(contenders));
        const cccl_iterator_t out{.value_type = row.result, .state = results.data()};
        uint64_t zero = 0;
        const cccl_value_t init{row.result, &zero};
        for (const Shape& shape : shapes) {
            const cccl_iterator_t begins = shape.offsets.begin();
            const cccl_iterator_t ends = shape.offsets.begin(1);
            const auto call = [&](auto run, const auto& build, void* temp, size_t* bytes) {
                return run(build, temp, bytes, row.in, out, shape.segments(), begins, ends, row.op, init, 0, nullptr);
            };
            const uint64_t bytes =
                shape.items * row.in.value_type.size + shape.segments() * row.result.size + 8 * shape.offsets.size();
            const auto measure = [&](const Contender& contender) -> std::optional<Measurement> {
                if (auto* const bounded = FUNCTION_OF(contender, jitprim_bounded)) {
                    const jitprim_segmented_reduce_args args{bounded(&row.in, item_count), segments_of(shape), out,
                                                             row.op, init};
                    return time_on_device(call_of(FUNCTION_OF(contender, jitprim_segmented_reduce), args));
                }
                if (row.result.type == CCCL_BFLOAT16)
                    return std::nullopt;
                return FUNCTIONS(segmented_reduce, segmented_reduce, segmented_reduce)
                    .sharing(row.name)
                    .measure(
                        {contender}, call, [] {}, row.in, out, begins, ends, row.op, init)
                    .front();
            };
            std::vector<std::optional<Measurement>> measurements;
            for (const Contender& contender : contenders) {
                if (measurements.emplace_back(measure(contender)))
                    verify_sums(shape, out);
            }
            table.add_row(shape.name, static_cast<double>(bytes), measurements);
        }
    }
}

void extremes_and_select(const Contenders& own) {
    const DeviceArray<uint8_t>& bytes = Items::get().bytes;
    const std::vector<uint8_t> on_host = bytes.read();
    Table table("bytes", names_of(own));
    const auto add_row = [&](const char* name, size_t moved, auto function_of, const auto& args, auto verify) {
        std::vector<std::optional<Measurement>> measurements;
        for (const Contender& contender : own) {
            measurements.emplace_back(time_on_device(call_of(function_of(contender), args)));
            verify();
        }
        table.add_row(name, static_cast<double>(moved), measurements);
    };
    const auto one_word = [](auto word) {
        Digest digest;
        digest.append(static_cast<uint32_t>(word));
        return digest;
    };

    const auto best = std::ranges::max_element(on_host, {}, [](uint8_t byte) { return static_cast<int8_t>(byte); });
    const DeviceArray<int32_t> result(1);
    const auto reduce_of = [](const Contender& contender) { return FUNCTION_OF(contender, jitprim_reduce); };
    jitprim_reduce_args args{.in = {.value_type = type_of<int8_t>(), .state = bytes.data()},
                             .count = item_count,
                             .out = result.begin(),
                             .op = builtin(CCCL_MAXIMUM)};
    add_row("int8 maximum", item_count, reduce_of, args,
            [&] { verify_words("maximum", result.data(), one_word(*best)); });
    std::swap(args.out, args.index_out);
    add_row("int8 argmax", item_count, reduce_of, args,
            [&] { verify_words("argmax", result.data(), one_word(best - on_host.begin())); });

    std::vector<uint8_t> kept;
    std::ranges::copy_if(on_host, std::back_inserter(kept), [](uint8_t byte) { return byte < 128; });
    Digest expected;
    for (size_t first = 0; first + sizeof(uint32_t) <= kept.size(); first += sizeof(uint32_t)) {
        uint32_t word = 0;
        std::memcpy(&word, &kept[first], sizeof word);
        expected.append(word);
    }
    const DeviceArray<uint8_t> out(item_count);
    const cccl_op_t is_low = function("is_low", R"(
extern "C" __device__ void is_low(const unsigned char* item, bool* result) { *result = *item < 128; })");
    add_row(
        "select, half kept", item_count + kept.size(),
        [](const Contender& contender) { return FUNCTION_OF(contender, jitprim_select); },
        jitprim_select_args{bytes.begin(), item_count, out.begin(), result.begin(), is_low},
        [&] {
            verify_words("select", result.data(), one_word(kept.size()));
            verify_words("select", out.data(), expected);
        });
}

} // namespace

void narrow_items(const Contenders& contenders) {
    scans(contenders);
    segmented_sums(contenders);
    extremes_and_select(with_own_api(contenders));
}

} // namespace bench
