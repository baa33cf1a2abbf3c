// How the iterators of <jitprim/helpers.h> lie in a cccl_iterator_t.
//
// They are spelled as templates in the kernel's own source, so they need no code and no memory: their few parameters
// take the place of a user iterator's functions. The name of `advance` marks them by its address.
#pragma once

#include "jit/request.hpp"

namespace jitprim {

// Its operator, if it has one, is the descriptor's `dereference`.
struct Adapter {
    IteratorKind kind;
    const void* state = nullptr; // the base, the parts of a zip, or the value of a constant
    const cccl_iterator_t* indices = nullptr;
    u64 part_count = 0;
    u64 first = 0;
    u64 step = 0;

    [[nodiscard]] const cccl_iterator_t* base() const { return static_cast<const cccl_iterator_t*>(state); }

    // How many iterators lie directly below this one, and each of them, which may be null.
    [[nodiscard]] u64 parts() const;
    [[nodiscard]] const cccl_iterator_t* part(u64 index) const;
    [[nodiscard]] std::string part_label(std::string_view label, u64 index) const;
};

cccl_iterator_t pack(const Adapter& adapter, const cccl_type_info& value_type, const cccl_op_t& op = {});

// Pointers and users' iterators give only their kind. Throws for a `type` outside the enum.
Adapter unpack(const cccl_iterator_t& iterator, std::string_view label);

// The iterator below an input's transforms, which is what a kernel fetches from.
const Iterator& fetcher_of(const Iterator& in);

// The address of that iterator, if it is a pointer. `in` must have passed `Arguments::add`.
u64 fetch_address(const cccl_iterator_t& in);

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

} // namespace jitprim
