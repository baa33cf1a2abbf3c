// Counts that pass 32 bits.
#include "support/operators.hpp"
#include "support/runs.hpp"

using namespace support;

namespace {

// Segment s begins at offset_of(s), and has 265 to 427 items.
constexpr std::string_view ragged_source = R"(
using u64 = unsigned long long;
struct Ragged { u64 segment; unsigned mean, spread; };
__device__ static u64 offset_of(const Ragged& ragged, u64 segment) {
    return segment * ragged.mean + static_cast<unsigned>(segment * 2654435761U) % ragged.spread;
}
extern "C" __device__ void next_segment(Ragged* ragged, const u64* count) { ragged->segment += *count; }
extern "C" __device__ void read_offset(const Ragged* ragged, u64* offset) { *offset = offset_of(*ragged, ragged->segment); }

struct Scaled { u64 index; unsigned factor; };
extern "C" __device__ void next_item(Scaled* scaled, const u64* count) { scaled->index += *count; }
extern "C" __device__ void read_item(const Scaled* scaled, unsigned* item) {
    *item = static_cast<unsigned>(scaled->index) * scaled->factor + static_cast<unsigned>(scaled->index >> 32);
}

// 1 where a segment's sum differs from its closed form.
struct Checker { Ragged ragged; const unsigned* sums; unsigned factor; };
extern "C" __device__ void read_mismatch(const Checker* checker, unsigned* is_wrong) {
    const u64 begin = offset_of(checker->ragged, checker->ragged.segment);
    const u64 end = offset_of(checker->ragged, checker->ragged.segment + 1);
    const u64 length = end - begin;
    const u64 past_carry = end >> 32 == begin >> 32 ? 0 : end & 0xffffffff;
    const unsigned sum = (begin * length + length * (length - 1) / 2) * checker->factor + (begin >> 32) * length + past_carry;
    *is_wrong = length < 265 || length > 427 || checker->sums[checker->ragged.segment] != sum;
})";

struct Ragged {
    uint64_t segment;
    uint32_t mean = 346;
    uint32_t spread = 82;
};

} // namespace

TEST_CASE("2^31 + 2^19 ragged segments from iterators", "[segmented_reduce][big]") {
    SKIP_IF_EMULATED();
    const uint64_t segments = (uint64_t{1} << 31) + (uint64_t{1} << 19);
    const DeviceArray<uint32_t> sums(segments);
    struct {
        uint64_t index = 0;
        uint32_t factor = 3;
    } scaled;
    Ragged begins{0};
    Ragged ends{1};
    const uint32_t zero = 0;
    const SegmentedReducer reducer({.in = iterator<uint32_t>(scaled, "next_item", "read_item", ragged_source),
                                    .out = sums.begin(),
                                    .begins = iterator<uint64_t>(begins, "next_segment", "read_offset", ragged_source),
                                    .ends = iterator<uint64_t>(ends, "next_segment", "read_offset", ragged_source),
                                    .init = value(zero)});
    reducer.run(segments);

    struct {
        Ragged ragged;
        const uint32_t* sums;
        uint32_t factor;
    } checker{begins, sums.data(), scaled.factor};
    const cccl_iterator_t mismatches = iterator<uint32_t>(checker, "next_segment", "read_mismatch", ragged_source);
    const uint64_t none = 0;
    Reducer counter({.in = mismatches, .out = pointer<uint64_t>(), .init = value(none)});
    CHECK(counter.result<uint64_t>(mismatches, segments) == 0);
    // The check can fail.
    ++checker.factor;
    CHECK(counter.result<uint64_t>(mismatches, segments) > segments / 2);
}

TEST_CASE("16 million segments of 200 items", "[segmented_reduce][big]") {
    SKIP_IF_EMULATED();
    const uint64_t segments = 16'000'000;
    const DeviceArray<uint8_t> bytes(segments * 200);
    StepIterator begins{0, 200};
    StepIterator ends{200, 200};
    const int32_t init = 1;
    SegmentedReducer reducer(
        {.in = bytes.begin(), .begins = begins.descriptor(), .ends = ends.descriptor(), .init = value(init)});
    require_equal(reducer.results<int32_t>(segments), std::vector<int32_t>(segments, 255 * 200 + 1));
}

TEST_CASE("segments of more than 2^32 items", "[segmented_reduce][big]") {
    SKIP_IF_EMULATED();
    StepIterator odd_numbers{1, 2};
    const uint64_t init = 0;
    const auto check_offsets = [&](const std::vector<int64_t>& offsets, size_t hint) {
        const DeviceArray<int64_t> on_device(offsets);
        SegmentedReducer reducer({.in = odd_numbers.descriptor(),
                                  .out = pointer<uint64_t>(),
                                  .begins = on_device.begin(),
                                  .ends = on_device.begin(1),
                                  .init = value(init)});
        std::vector<uint64_t> expected;
        for (size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
            const auto begin = static_cast<uint64_t>(offsets[segment]);
            const auto end = static_cast<uint64_t>(offsets[segment + 1]);
            expected.push_back(end * end - begin * begin);
        }
        require_equal(reducer.results<uint64_t>(expected.size(), hint), expected);
    };
    check_offsets({0, 5, (1LL << 33) + 9, (1LL << 33) + 9, (3LL << 32) + 1, (3LL << 32) + 2}, 0);
    // A wrong hint leaves the segment to one warp, which must carry it from one window to the next.
    check_offsets({3, (1LL << 30) + 1000}, 8);
}
