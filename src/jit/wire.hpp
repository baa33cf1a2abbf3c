// The byte form of a build's inputs. The order of the members listed here is part of the blob format.
#pragma once

#include "jit/image.hpp"
#include "runtime/error.hpp"

#include <zlib.h>

#include <bit>
#include <concepts>
#include <cstring>

namespace jitprim {

static_assert(std::endian::native == std::endian::little, "numbers are stored as they lie in memory");

template <class T, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

// Calls `visit` on the members of `value`, for reading and for writing.
template <class Visit, class T>
void visit_members(Visit& visit, T& value) {
    if constexpr (MaybeConst<T, Type>)
        visit(value.kind, value.size, value.alignment);
    else if constexpr (MaybeConst<T, State>)
        visit(value.size, value.alignment);
    else if constexpr (MaybeConst<T, Iterator>)
        visit(value.kind, value.value, value.state, value.advance, value.dereference, value.op, value.parts);
    else if constexpr (MaybeConst<T, Operator>)
        visit(value.kind, value.state, value.name);
    else if constexpr (MaybeConst<T, Module>)
        visit(value.label, value.is_source, value.code);
    else if constexpr (MaybeConst<T, Request>)
        visit(value.target, value.iterators, value.operators, value.types, value.modes, value.options, value.modules,
              value.links_later, value.conventions);
    else if constexpr (MaybeConst<T, Inputs>)
        visit(value.request, value.compiled_sources, value.linked_later);
    else if constexpr (requires { value.entries; })
        visit(value.entries);
    else
        visit(value.role, value.value);
}

inline u32 checksum(std::string_view bytes) {
    return static_cast<u32>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

class WireWriter {
public:
    [[nodiscard]] std::string_view bytes() const { return buffer_; }

    // With no length before it.
    void append(std::string_view raw) { buffer_.append(raw); }

    void append_checksum() { write(checksum(buffer_)); }

    template <class... T>
    void operator()(const T&... values) {
        (write(values), ...);
    }

private:
    template <class T>
    void write(const T& value) {
        if constexpr (std::integral<T> || std::is_enum_v<T>) {
            append({reinterpret_cast<const char*>(&value), sizeof value});
        } else if constexpr (std::same_as<T, Conventions>) {
            // Callers have all of the conventions or none, so one flag stores them.
            write(value == Conventions::all());
        } else if constexpr (std::same_as<T, std::string>) {
            write(u64{value.size()});
            append(value);
        } else if constexpr (requires { value.begin(); }) {
            write(u64{value.size()});
            for (const auto& element : value)
                write(element);
        } else {
            visit_members(*this, value);
        }
    }

    std::string buffer_;
};

class WireReader {
public:
    explicit WireReader(std::string_view bytes) : rest_(bytes) {}

    template <class... T>
    void operator()(T&... values) {
        ((values = next<T>()), ...);
    }

    template <class T>
    T next() {
        T value{};
        if constexpr (std::same_as<T, bool>) {
            value = next<u8>() != 0;
        } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
            std::memcpy(&value, take(sizeof value).data(), sizeof value);
        } else if constexpr (std::same_as<T, Conventions>) {
            value = next<bool>() ? Conventions::all() : Conventions{};
        } else if constexpr (std::same_as<T, std::string>) {
            value = take(next<u64>());
        } else if constexpr (requires { value.begin(); }) {
            if (++depth_ > limits::iterator_parts + 2)
                throw_unbuildable("the blob nests its iterators too deeply");
            // Grown as elements arrive, so that a false count runs out of bytes and not of memory.
            for (auto count = next<u64>(); count != 0; --count)
                value.push_back(next<typename T::value_type>());
            --depth_;
        } else {
            visit_members(*this, value);
        }
        return value;
    }

private:
    std::string_view take(u64 size) {
        if (size > rest_.size())
            throw_unbuildable("the blob ends inside one of its fields");
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(size);
        return taken;
    }

    std::string_view rest_;
    u64 depth_ = 0;
};

// What came before `append_checksum`, or nothing if the bytes are damaged.
inline std::optional<std::string_view> without_checksum(std::string_view bytes) {
    if (bytes.size() < sizeof(u32))
        return std::nullopt;
    const std::string_view covered = bytes.substr(0, bytes.size() - sizeof(u32));
    if (WireReader(bytes.substr(covered.size())).next<u32>() != checksum(covered))
        return std::nullopt;
    return covered;
}

} // namespace jitprim
