// An iterator of a call, decoded from its C descriptor. It points into the caller's memory, and lasts for one call.
#pragma once

#include "jit/member.hpp"
#include "jit/request.hpp"

#include <jitprim/helpers.h>

#include <span>
#include <utility>

namespace jitprim {

struct Items {
    IteratorKind kind;
    Type value;
    u64 length = unbounded;

    // The device address of an array, or the host bytes of a constant or of a user's iterator.
    const void* data = nullptr;
    u64 first = 0; // These two are for a counting or a strided iterator. Rows have their pitch as the step.
    u64 step = 0;
    u64 width = unbounded; // the width, if the iterator's elements are rows
    std::span<const jitprim_axis> axes;
    const cccl_op_t* op = nullptr;         // the operator of a transform
    const cccl_iterator_t* user = nullptr; // for a user's iterator: its functions and the size of its state
    std::span<const Items> parts;
    // If not null, an array whose one item is this iterator's count on the device. That count is of rows, each of
    // `count->step` items.
    const Items* count = nullptr;

    [[nodiscard]] bool is_bounded() const { return length != unbounded; }
    [[nodiscard]] bool has_rows() const { return width != unbounded; }
    [[nodiscard]] u64 address() const { return reinterpret_cast<u64>(data); }

    // The iterator below an input's transforms, which is what a kernel fetches from.
    [[nodiscard]] const Items& fetcher() const {
        return kind == IteratorKind::transform_input ? parts[0].fetcher() : *this;
    }
};

// The path of a part, such as "in.base", from that of the iterator which has it.
std::string path_of_part(std::string_view path, IteratorKind kind, u64 index);

// Throws unless two counts on the device are one integer. The paths name the iterators that have them.
void require_same_count(std::string_view path, const Items& count, std::string_view other_path, const Items& other);

// Decodes the iterators of one call, and owns the results.
class ItemsReader {
public:
    ItemsReader() {} // NOLINT(modernize-use-equals-default): the store is meant to stay uninitialised.

    const Items& read(std::string_view role, const cccl_iterator_t& iterator);

    // Whether any iterator so far has a count on the device.
    [[nodiscard]] bool has_counts() const { return has_counts_; }

private:
    struct Place;

    Items decode(const Place& place, const cccl_iterator_t& iterator);
    Items decode_helper(const Place& place, const cccl_iterator_t& iterator, const struct Helper& helper);

    Items decode_first(const Place& place, const struct Helper& helper);
    void count_parts(const Place& place, u64 count);

    Items* allocate(u64 count) { return store_.data() + std::exchange(used_, used_ + count); }

    // Most calls use only a few of these. The union saves initialising the rest.
    union {
        std::array<Items, most_members + limits::iterator_parts> store_;
    };
    u64 used_ = 0;
    u64 parts_ = 0;
    bool has_counts_ = false;
};

} // namespace jitprim
