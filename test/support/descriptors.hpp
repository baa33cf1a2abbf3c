// Descriptors for the tests and the benchmark. They point at the text and state that they were made from.
#pragma once

#include <jitprim/descriptors.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace support {

struct Half {
    uint16_t bits;
    bool operator==(const Half&) const = default;
};

struct BFloat16 {
    uint16_t bits;
    bool operator==(const BFloat16&) const = default;
};

// Stands in for bool, which std::vector does not store as bytes.
enum class Boolean : uint8_t { no, yes };

template <class T>
constexpr cccl_type_info type_of() {
    constexpr int width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    cccl_type_enum kind = CCCL_STORAGE;
    if (std::is_integral_v<T>)
        kind = static_cast<cccl_type_enum>((std::is_signed_v<T> ? CCCL_INT8 : CCCL_UINT8) + width);
    else if (std::is_floating_point_v<T>)
        kind = sizeof(T) == 4 ? CCCL_FLOAT32 : CCCL_FLOAT64;
    else if (std::is_same_v<T, Half>)
        kind = CCCL_FLOAT16;
    else if (std::is_same_v<T, BFloat16>)
        kind = CCCL_BFLOAT16;
    else if (std::is_same_v<T, Boolean>)
        kind = CCCL_BOOLEAN;
    return {sizeof(T), alignof(T), kind};
}

template <class T>
cccl_iterator_t pointer(T* address = nullptr) {
    return {.type = CCCL_POINTER, .value_type = type_of<T>(), .state = address};
}

template <class T>
cccl_value_t value(const T& host_value) {
    return {type_of<T>(), const_cast<T*>(&host_value)};
}

inline cccl_op_t builtin(cccl_op_kind_t kind) {
    return {.type = kind, .name = "", .code = ""};
}

inline cccl_op_t function(const char* name, std::string_view code, cccl_op_code_type code_type = CCCL_OP_CPP_SOURCE) {
    return {
        .type = CCCL_STATELESS, .name = name, .code = code.data(), .code_size = code.size(), .code_type = code_type};
}

template <class State>
cccl_op_t with_state(cccl_op_t op, State& state) {
    op.type = CCCL_STATEFUL;
    op.size = sizeof(State);
    op.alignment = alignof(State);
    op.state = &state;
    return op;
}

// `advance` carries the code of both functions.
template <class T, class State>
cccl_iterator_t iterator(State& state, const char* advance, const char* dereference, std::string_view code,
                         cccl_op_code_type code_type = CCCL_OP_CPP_SOURCE) {
    return {.size = sizeof(State),
            .alignment = alignof(State),
            .type = CCCL_ITERATOR,
            .advance = function(advance, code, code_type),
            .dereference = function(dereference, ""),
            .value_type = type_of<T>(),
            .state = &state};
}

} // namespace support
