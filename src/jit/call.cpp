#include "jit/call.hpp"

#include "runtime/error.hpp"

namespace jitprim {
namespace {

template <class T>
const T* if_given(const std::byte* bytes) {
    const auto* const member = reinterpret_cast<const T*>(bytes);
    return is_given(*member) ? member : nullptr;
}

} // namespace

// A type with a kind and no size counts as given, so that it gets a message and is not passed over.
bool is_given(const cccl_type_info& type) {
    return type.size != 0 || number_in(type.type) != 0;
}

bool is_given(const cccl_value_t& value) {
    return is_given(value.type) || value.state != nullptr;
}

bool is_given(const cccl_op_t& op) {
    return number_in(op.type) != 0 || op.name != nullptr || op.code != nullptr;
}

bool is_given(const cccl_iterator_t& iterator) {
    return is_given(iterator.value_type) || number_in(iterator.type) != 0 || iterator.state != nullptr;
}

void require_unreserved(std::span<const std::byte> words, std::string_view path) {
    static constexpr std::array<std::byte, 128> zeros{};
    if (std::memcmp(words.data(), zeros.data(), words.size()) != 0)
        throw_invalid(
            "{} is not zero: start the struct from zeros, or upgrade jitprim if the program needs a newer one", path);
}

Call::Call(const Algorithm& algorithm, const void* args) : algorithm_(algorithm) {
    require(static_cast<const std::byte*>(args), "args");
    for (std::size_t row = 0; row < algorithm.members.size(); ++row) {
        const Member& member = algorithm.members[row];
        given_[row] = read(member, static_cast<const std::byte*>(args) + member.info.offset);
        if (given_[row] == nullptr && member.info.is_required)
            throw_invalid("{} is not set", member.info.name);
        if (given_[row] != nullptr && (member.is_descriptor() || (member.is_mode && *at<bool>(row))))
            present_rows_ |= 1U << row;
    }
}

inline const void* Call::read(const Member& member, const std::byte* bytes) {
    if (member.reserved_words != 0) {
        require_unreserved({bytes, member.reserved_words * sizeof(void*)}, member.info.name);
        return nullptr;
    }
    switch (member.info.kind) {
    case JITPRIM_MEMBER_INPUT:
    case JITPRIM_MEMBER_OUTPUT: {
        const auto* const iterator = if_given<cccl_iterator_t>(bytes);
        return iterator == nullptr ? nullptr : &reader_.read(member.role, *iterator);
    }
    case JITPRIM_MEMBER_OPERATOR: {
        const auto* const op = if_given<cccl_op_t>(bytes);
        return op == nullptr ? member.default_op : op;
    }
    case JITPRIM_MEMBER_VALUE:
        return if_given<cccl_value_t>(bytes);
    case JITPRIM_MEMBER_TYPE:
        return if_given<cccl_type_info>(bytes);
    default:
        return bytes;
    }
}

} // namespace jitprim
