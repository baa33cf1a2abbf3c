// Descriptors made of a fuzzer's bytes. Every pointer in them is null or valid, and all else may be wrong. Zeros give
// a sound request, so that the fuzzer starts behind the first checks.
#pragma once

#include <jitprim/jitprim.h>

#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

class RandomDescriptors {
public:
    explicit RandomDescriptors(std::string_view bytes) : rest_(bytes) {}

    uint8_t byte() {
        const auto first = static_cast<uint8_t>(rest_.empty() ? 0 : rest_.front());
        rest_.remove_prefix(!rest_.empty());
        return first;
    }

    // Mostly small, and now and then near a power of two.
    uint64_t number() {
        const uint8_t small = byte();
        if (small < 192)
            return small;
        return (uint64_t{1} << (small - 192)) + static_cast<uint64_t>(static_cast<int8_t>(byte()));
    }

    template <class Enum>
    void fill(Enum& member) {
        const auto any = static_cast<uint32_t>(number());
        std::memcpy(&member, &any, sizeof member);
    }

    const char* text() {
        std::string& kept = texts_.emplace_back(rest_.substr(0, byte()));
        rest_.remove_prefix(std::min(kept.size(), rest_.size()));
        return kept.c_str();
    }

    cccl_type_info type() {
        const uint8_t choice = byte();
        if (choice <= CCCL_BFLOAT16 && choice != CCCL_STORAGE)
            return jitprim_type(static_cast<cccl_type_enum>(choice));
        cccl_type_info any{number(), number(), CCCL_STORAGE};
        if (choice > 128)
            fill(any.type);
        return any;
    }

    cccl_op_t op() {
        const uint8_t choice = byte();
        cccl_op_t made = choice % 4 == 0   ? jitprim_builtin(CCCL_PLUS)
                         : choice % 4 == 1 ? jitprim_source("op", choice > 128 ? nullptr : "code")
                                           : jitprim_source(text(), text());
        if ((choice & 4) != 0)
            fill(made.type);
        if ((choice & 8) != 0)
            made = jitprim_with_state(made, nullptr, type());
        if ((choice & 16) != 0)
            fill(made.code_type);
        // Neither may be read before it has been checked.
        if ((choice & 96) == 96 && made.code_size == 0)
            made.code_size = made.num_extra_ltoirs = made.code == nullptr ? number() : 0;
        return made;
    }

    cccl_iterator_t iterator() {
        switch (byte() % 16) {
        case 1:
            return jitprim_strided(part(), 1, -1);
        case 2:
            return jitprim_gather(part(), part());
        case 3: {
            std::vector<cccl_iterator_t>& parts = parts_.emplace_back(byte() % 70);
            for (cccl_iterator_t& one : parts)
                one = iterator();
            return jitprim_zip(parts.data(), parts.size());
        }
        case 4:
            return jitprim_counting(0, 1, static_cast<cccl_type_enum>(byte() % 16));
        case 5:
            return jitprim_constant(jitprim_value_of(nullptr, type()));
        case 6:
            return jitprim_transform_input(part(), op(), type());
        case 7:
            return jitprim_transform_output(part(), op(), type());
        case 8:
            return jitprim_discard(type());
        case 9: {
            cccl_iterator_t own{number(), number(), CCCL_ITERATOR, op(), op(), type()};
            if (byte() > 128)
                fill(own.type);
            return own;
        }
        case 10:
            return jitprim_bounded(part(), number());
        case 11: {
            std::vector<jitprim_axis>& axes = axes_.emplace_back(byte() % 20);
            for (jitprim_axis& axis : axes)
                axis = {number(), static_cast<int64_t>(number())};
            return jitprim_view(part(), axes.data(), axes.size());
        }
        case 12:
            return jitprim_rows(part(), number(), number(), static_cast<int64_t>(number()));
        case 13:
            return jitprim_flattened(part());
        default:
            return jitprim_array_of(nullptr, type());
        }
    }

private:
    const cccl_iterator_t* part() {
        if (byte() == 255 || parts_.size() > 100)
            return nullptr;
        cccl_iterator_t& kept = parts_.emplace_back(1).front();
        return &(kept = iterator());
    }

    std::string_view rest_;
    std::deque<std::string> texts_;
    std::deque<std::vector<cccl_iterator_t>> parts_;
    std::deque<std::vector<jitprim_axis>> axes_;
};
