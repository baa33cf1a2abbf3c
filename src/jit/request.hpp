// Everything that decides which code gets built, and nothing that may change from run to run.
//
// Parts are found by the role they play ("in", "op"), so that a stored request still means the same when an algorithm
// gains optional parts.
#pragma once

#include "core/integers.cuh"
#include "jit/conventions.hpp"
#include "jit/role.hpp"

#include <jitprim/helpers.h>

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitprim {

namespace limits {
constexpr u64 value_bytes = 1024;
constexpr u64 key_bytes = 256; // of an item that an operator compares
constexpr u64 alignment = 128;
constexpr u64 state_bytes = 16 << 10;
constexpr u64 code_bytes = 64 << 20;
constexpr u64 name_length = 4096;
constexpr u64 modules = 4096;
constexpr u64 options = 4096;
constexpr u64 option_length = 64 << 10;
constexpr u64 iterator_parts = 64; // in all of a call's nested iterators
constexpr u64 axes = 16;
constexpr u32 oldest_target = 75;
} // namespace limits

// A C caller can store any number in an enum, which C++ may not load as one.
template <class Enum>
u32 number_in(const Enum& member) {
    u32 number = 0;
    std::memcpy(&number, &member, sizeof number);
    return number;
}

[[noreturn]] void throw_missing_role(std::string_view role);

template <class T>
struct ByRole {
    struct Entry {
        explicit Entry(std::string_view name = {}) : role(name) {}

        std::string role;
        T value{};
        bool operator==(const Entry&) const = default;
    };
    std::vector<Entry> entries;

    // A call without a plan builds a request each time, so parts are filled in place. Few lists pass four entries.
    T& add(std::string_view role) {
        entries.reserve(4);
        return entries.emplace_back(role).value;
    }

    void add(std::string_view role, T value) { add(role) = std::move(value); }

    [[nodiscard]] const T* find(std::string_view role) const {
        for (const Entry& entry : entries) {
            if (entry.role == role)
                return &entry.value;
        }
        return nullptr;
    }

    bool operator==(const ByRole& other) const { return entries == other.entries; }
};

using Settings = ByRole<u32>;

// Enums are kept as numbers, since a caller or a blob may give any.
struct Type {
    u32 kind = 0; // cccl_type_enum
    u64 size = 0;
    u64 alignment = 0;

    [[nodiscard]] bool is_storage() const { return kind == CCCL_STORAGE; }
    [[nodiscard]] bool is_integer() const { return kind <= CCCL_UINT64; }
    [[nodiscard]] bool is_unsigned() const { return is_integer() && kind >= CCCL_UINT8; }
    [[nodiscard]] u64 largest_integer() const { return ~u64{0} >> (64 - 8 * size + !is_unsigned()); }
    [[nodiscard]] bool is_float() const { return !is_integer() && !is_storage() && kind != CCCL_BOOLEAN; }
    [[nodiscard]] bool is_short_float() const { return is_float() && size == 2; }
    [[nodiscard]] u64 element_alignment() const { return is_storage() ? alignment : size; }
    [[nodiscard]] bool is_same_as(const Type& other) const { return kind == other.kind && size == other.size; }
    bool operator==(const Type&) const = default;
};

constexpr Type int32_type{CCCL_INT32, 4, 4};
constexpr Type int64_type{CCCL_INT64, 8, 8};
constexpr Type uint8_type{CCCL_UINT8, 1, 1};
constexpr Type uint64_type{CCCL_UINT64, 8, 8};
constexpr Type float32_type{CCCL_FLOAT32, 4, 4};
constexpr Type float64_type{CCCL_FLOAT64, 8, 8};

inline Type read_type(const cccl_type_info& type) {
    return {number_in(type.type), type.size, type.alignment};
}

// Lays members out one after another, as C does.
class StructLayout {
public:
    // Returns the member's offset.
    u64 add(const Type& member);
    [[nodiscard]] Type type() const { return {CCCL_STORAGE, round_up(size_, alignment_), alignment_}; }

private:
    u64 size_ = 0;
    u64 alignment_ = 1;
};

struct State {
    u64 size = 0;
    u64 alignment = 1;

    // Never 0, so that it can be the size of a struct.
    [[nodiscard]] u64 padded_size() const { return round_up(larger<u64>(size, 1), alignment); }
    bool operator==(const State&) const = default;
};

struct Operator {
    u32 kind = 0; // cccl_op_kind_t
    State state;
    std::string name;

    [[nodiscard]] bool is_well_known() const { return kind >= CCCL_PLUS; }
    bool operator==(const Operator&) const = default;
};

// The numbers are stored in blobs. From `counting` on, they are made by <jitprim/helpers.h>.
enum class IteratorKind : u32 {
    pointer,
    user,
    counting,
    constant,
    strided,
    gather,
    transform_input,
    transform_output,
    zip,
    discard,
    view,
    bounded_gather,
    rows,
    flattened
};

constexpr bool is_transform(IteratorKind kind) {
    return kind == IteratorKind::transform_input || kind == IteratorKind::transform_output;
}

// All that a plan knows of the width and the pitch of rows.
struct RowsClass {
    enum Size : u32 { narrow, medium, wide };

    u32 alignment; // the alignment of each row within its base, in bytes, up to `vector_bytes`
    Size size;

    static RowsClass of(u64 width_bytes, u64 pitch_bytes);

    // Blobs store this number.
    [[nodiscard]] u32 number() const { return alignment << 2 | size; }
    static RowsClass from_number(u64 number) { return {static_cast<u32>(number >> 2), static_cast<Size>(number & 3)}; }
};

struct Iterator {
    IteratorKind kind = IteratorKind::pointer;
    Type value;
    State state; // This and the two names are for a user's iterator.
    std::string advance;
    std::string dereference;
    Operator op;            // the operator of a transform
    ByRole<Iterator> parts; // Their roles are whole paths, such as "in.base".

    // A view keeps its number of axes as the size of its state.
    [[nodiscard]] u64 axes() const { return kind == IteratorKind::view ? state.size : 0; }

    // An iterator of the kind `rows` keeps the number of its class in the same place.
    [[nodiscard]] RowsClass rows_class() const { return RowsClass::from_number(state.size); }

    // Whether its elements are whole rows.
    [[nodiscard]] bool has_rows() const;

    // The iterator below an input's transforms, which is what a kernel fetches from.
    [[nodiscard]] const Iterator& fetcher() const {
        return kind == IteratorKind::transform_input ? parts.entries[0].value.fetcher() : *this;
    }

    [[nodiscard]] bool is_array() const { return kind == IteratorKind::pointer; }
    bool operator==(const Iterator&) const = default;
};

// How many iterators lie directly below one of this kind, unless it is a zip.
u64 parts_of(IteratorKind kind);

// Such as "a pointer" or "a gather".
std::string_view name_of(IteratorKind kind);

// A piece of the caller's code.
struct Module {
    std::string label; // where it came from, for messages
    bool is_source = false;
    std::string code;
    bool operator==(const Module&) const = default;
};

// A cccl_determinism_t.
inline constexpr Mode determinism_mode{"determinism"};

struct Request {
    u32 target = 0; // 10 * major + minor
    ByRole<Iterator> iterators;
    ByRole<Operator> operators;
    ByRole<Type> types;
    Settings modes;
    std::vector<std::string> options; // for the caller's source
    std::vector<Module> modules;
    bool links_later = false; // The kernels stay LTO-IR until the caller links the missing functions.
    Conventions conventions;

    // Null if the request leaves the part out.
    [[nodiscard]] const Iterator* find(IteratorRole role) const { return iterators.find(role.name); }
    [[nodiscard]] const Operator* find(OperatorRole role) const { return operators.find(role.name); }
    [[nodiscard]] const Type* find(TypeRole role) const { return types.find(role.name); }
    [[nodiscard]] const u32* find(Mode mode) const { return modes.find(mode.name); }

    template <class T>
    [[nodiscard]] bool has(Role<T> role) const {
        return find(role) != nullptr;
    }

    template <class T>
    const T& operator[](Role<T> role) const {
        const T* const part = find(role);
        if (part == nullptr)
            throw_missing_role(role.name);
        return *part;
    }

    [[nodiscard]] u32 value_or(Mode mode, u32 fallback) const { return has(mode) ? *find(mode) : fallback; }
    [[nodiscard]] bool is_on(Mode mode) const { return value_or(mode, 0) != 0; }
    [[nodiscard]] u32 determinism() const { return value_or(determinism_mode, CCCL_RUN_TO_RUN); }
    bool operator==(const Request&) const = default;
};

struct PrimitiveType {
    const char* name;
    const char* spelling; // in device code
    u64 size;
};

// Null for CCCL_STORAGE and for numbers outside the enum.
const PrimitiveType* find_primitive(u32 kind);

// Such as "INT32" or "a struct of 24 bytes".
std::string name_of(const Type& type);

// Throws unless each part is well formed and within the limits. Whether they fit together is the algorithm's business.
void validate(const Request& request);
void validate(const Type& type, std::string_view role);

} // namespace jitprim
