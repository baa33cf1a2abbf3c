// Operators that several tests use, each beside its host twin.
#pragma once

#include "support/descriptors.hpp"

#include <array>
#include <cstdint>
#include <random>
#include <string>

namespace support {

inline constexpr std::string_view add_ints = R"(
extern "C" __device__ void add(const int* left, const int* right, int* sum) { *sum = *left + *right; })";

// x -> scale * x + shift, modulo 2^32. Composition is exact, associative and not commutative.
struct Affine {
    uint32_t scale;
    uint32_t shift;
    bool operator==(const Affine&) const = default;

    // Odd scales lose no information, so every item shows in the result.
    static Affine random(std::mt19937_64& engine) {
        return {static_cast<uint32_t>(engine()) | 1, static_cast<uint32_t>(engine())};
    }
    static Affine combine(Affine first, Affine then) {
        return {first.scale * then.scale, first.shift * then.scale + then.shift};
    }

    static cccl_op_t op() {
        return function("compose", R"(
struct Affine { unsigned scale, shift; };
extern "C" __device__ void compose(const Affine* first, const Affine* then, Affine* result) {
    result->scale = then->scale;
    result->shift = first->shift * result->scale + then->shift;
    result->scale *= first->scale;
})");
    }
};

// The same on the halves of each of `count` words, for structs of any size and alignment.
template <class Word, std::size_t count, std::size_t alignment = alignof(Word)>
struct alignas(alignment) AffineWords {
    std::array<Word, count> words;
    bool operator==(const AffineWords&) const = default;

    static constexpr unsigned half = 4 * sizeof(Word);

    static AffineWords random(std::mt19937_64& engine) {
        AffineWords result{};
        for (Word& word : result.words)
            word = static_cast<Word>(engine() | 1);
        return result;
    }

    static AffineWords combine(AffineWords first, const AffineWords& then) {
        for (std::size_t index = 0; index < count; ++index) {
            const uint64_t mask = (uint64_t{1} << half) - 1;
            const uint64_t left = first.words[index];
            const uint64_t right = then.words[index];
            first.words[index] =
                static_cast<Word>((left * right & mask) | ((left >> half) * right + (right >> half)) << half);
        }
        return first;
    }

    static cccl_op_t op() {
        static const std::string source = std::string("using Word = unsigned ") +
                                          (sizeof(Word) == 1   ? "char"
                                           : sizeof(Word) == 2 ? "short"
                                           : sizeof(Word) == 4 ? "int"
                                                               : "long long") +
                                          ";\nconstexpr int count = " + std::to_string(count) + R"(;
extern "C" __device__ void compose_words(const Word* first, const Word* then, Word* result) {
    constexpr unsigned half = 4 * sizeof(Word);
    for (int index = 0; index < count; ++index) {
        const unsigned long long mask = (1ULL << half) - 1, left = first[index], right = then[index];
        result[index] = (left * right & mask) | ((left >> half) * right + (right >> half)) << half;
    }
})";
        return function("compose_words", source);
    }
};

// Item i is the span [i, i + 1). The operator traps unless it joins neighbours, so padding, stale scratch, swapped
// operands and a repeated init all end the kernel.
struct Span {
    uint32_t begin;
    uint32_t end;
    bool operator==(const Span&) const = default;

    static constexpr uint32_t init_mark = 0x7FFFFFF0;
    static Span init() { return {init_mark, init_mark}; }
    static Span combine(Span left, Span right) {
        return {left.begin == init_mark ? right.begin : left.begin, right.end};
    }

    static cccl_op_t op() {
        return function("join", R"(
struct Span { unsigned begin, end; };
extern "C" __device__ void join(const Span* left, const Span* right, Span* result) {
    const bool is_init = left->begin == 0x7FFFFFF0;
    if (right->begin >= right->end || (!is_init && (left->begin >= left->end || left->end != right->begin)))
        __trap();
    *result = {is_init ? right->begin : left->begin, right->end};
})");
    }
};

// The spans from `position` on. Reading at or past `limit` traps.
struct SpanIterator {
    uint64_t position;
    uint64_t limit;

    cccl_iterator_t descriptor() {
        return iterator<Span>(*this, "advance_spans", "read_span", R"(
struct State { unsigned long long position, limit; };
extern "C" __device__ void advance_spans(State* state, const unsigned long long* count) { state->position += *count; }
extern "C" __device__ void read_span(const State* state, unsigned* span) {
    if (state->position >= state->limit)
        __trap();
    span[0] = state->position;
    span[1] = state->position + 1;
})");
    }
};

// start, start + step, ... as UINT64.
struct StepIterator {
    uint64_t start;
    uint64_t step;

    static constexpr std::string_view source = R"(
struct Steps { unsigned long long value, step; };
extern "C" __device__ void advance(void* state, const void* count) {
    static_cast<Steps*>(state)->value += static_cast<Steps*>(state)->step * *static_cast<const unsigned long long*>(count);
}
extern "C" __device__ void dereference(const Steps* state, unsigned long long* value) { *value = state->value; })";

    cccl_iterator_t descriptor() { return iterator<uint64_t>(*this, "advance", "dereference", source); }
};

} // namespace support
