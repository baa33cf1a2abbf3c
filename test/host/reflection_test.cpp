// The tables of <jitprim/reflection.h> describe the C structs whole.
#include "support/expect.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <vector>

namespace {

const jitprim_algorithm& algorithm_named(std::string_view name) {
    size_t index = 0;
    while (jitprim_algorithm_at(index) != nullptr && jitprim_algorithm_at(index)->name != name)
        ++index;
    REQUIRE(jitprim_algorithm_at(index) != nullptr);
    return *jitprim_algorithm_at(index);
}

std::vector<jitprim_member> members_of(const jitprim_algorithm& algorithm) {
    std::vector<jitprim_member> members;
    while (const jitprim_member* member = jitprim_member_at(&algorithm, members.size()))
        members.push_back(*member);
    return members;
}

size_t size_of(jitprim_member_kind kind) {
    constexpr std::array sizes{sizeof(cccl_iterator_t),
                               sizeof(cccl_iterator_t),
                               sizeof(cccl_op_t),
                               sizeof(cccl_value_t),
                               sizeof(cccl_type_info),
                               sizeof(bool),
                               sizeof(uint64_t),
                               sizeof(uint32_t),
                               sizeof(int),
                               sizeof(void*)};
    return sizes.at(kind);
}

} // namespace

// A member that its table forgot would be ignored without a word.
TEST_CASE("each word of each struct is a listed member, or is refused as reserved", "[reflection]") {
    size_t algorithms = 0;
    for (; const jitprim_algorithm* algorithm = jitprim_algorithm_at(algorithms); ++algorithms) {
        std::vector<bool> is_listed(algorithm->args_size / sizeof(uint64_t));
        std::vector<uint64_t> required_only(is_listed.size());
        for (const jitprim_member& member : members_of(*algorithm)) {
            for (size_t byte = member.offset; byte < member.offset + size_of(member.kind); ++byte)
                is_listed.at(byte / sizeof(uint64_t)) = true;
            const cccl_iterator_t ints = jitprim_array(nullptr, CCCL_INT32);
            const cccl_op_t plus = jitprim_builtin(CCCL_PLUS);
            if (member.is_required)
                std::memcpy(&required_only[member.offset / sizeof(uint64_t)],
                            member.kind == JITPRIM_MEMBER_OPERATOR ? static_cast<const void*>(&plus) : &ints,
                            size_of(member.kind));
        }
        for (size_t word = 0; word < is_listed.size(); ++word) {
            if (is_listed[word])
                continue;
            CAPTURE(algorithm->name, word);
            std::vector args = required_only;
            args[word] = 1;
            jitprim_plan* plan = nullptr;
            CHECK_INVALID(algorithm->compile(&plan, args.data(), nullptr), "reserved is not zero");
        }
    }
    CHECK(algorithms >= 16);
}

TEST_CASE("a binding can fill in a call by the names of its members", "[reflection]") {
    const jitprim_algorithm& algorithm = algorithm_named("segmented_reduce");
    const std::vector members = members_of(algorithm);
    const auto member = [&](std::string_view name) { return *std::ranges::find(members, name, &jitprim_member::name); };
    CHECK(algorithm.args_size == sizeof(jitprim_segmented_reduce_args));
    CHECK(member("segments.ends").offset == offsetof(jitprim_segmented_reduce_args, segments.ends));
    CHECK((member("in").kind == JITPRIM_MEMBER_INPUT && member("in").is_required));
    CHECK((member("index_out").kind == JITPRIM_MEMBER_OUTPUT && !member("index_out").is_required));
    CHECK(jitprim_member_at(nullptr, 0) == nullptr);
}
