// Fills the arguments of any algorithm from a fuzzer's bytes, by its table of members.
#pragma once

#include "random_descriptors.hpp"

// Zero bytes give arrays and built-ins for the required members and for `out`, and leave the others out.
inline std::vector<uint64_t> random_args(const jitprim_algorithm& algorithm, RandomDescriptors& random) {
    std::vector<uint64_t> args(algorithm.args_size / sizeof(uint64_t));
    for (size_t index = 0; const jitprim_member* member = jitprim_member_at(&algorithm, index); ++index) {
        const auto set = [&](const auto& value) {
            std::memcpy(reinterpret_cast<char*>(args.data()) + member->offset, &value, sizeof value);
        };
        if (!member->is_required && (random.byte() % 2 == 1) == (std::string_view(member->name) == "out"))
            continue;
        if (member->kind == JITPRIM_MEMBER_INPUT || member->kind == JITPRIM_MEMBER_OUTPUT)
            set(random.iterator());
        else if (member->kind == JITPRIM_MEMBER_OPERATOR)
            set(random.op());
        else if (member->kind == JITPRIM_MEMBER_VALUE)
            set(jitprim_value_of(nullptr, random.type()));
        else if (member->kind == JITPRIM_MEMBER_TYPE)
            set(random.type());
        else if (member->kind == JITPRIM_MEMBER_SWITCH)
            set(true);
    }
    return args;
}
