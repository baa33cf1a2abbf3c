// Where the segments of a segmented algorithm lie.
#pragma once

#include "algorithms/roles.hpp"

namespace jitprim {
namespace role {

constexpr struct {
    IteratorRole begins{"begins"};
    IteratorRole ends{"ends"};
    Role<uint64_t> count{"segments.count"};
    Role<uint64_t> size{"segments.size"};
    Role<uint64_t> max_size{"segments.max_size"};
} segments;

} // namespace role

// The items that the segments lie in have a length.
constexpr Mode bounded_items{"bounded_items"};

Reach each_begin(const Run& run);
Reach each_segment(const Run& run);

// For the items that the segments lie in.
Reach in_segments(const Run& run);

template <class Args>
constexpr std::array segment_members{
    JITPRIM_MEMBER(segments.begins).reads(each_begin),
    JITPRIM_MEMBER(segments.ends).reads(each_segment),
    JITPRIM_MEMBER(segments.count),
    JITPRIM_MEMBER(segments.size),
    JITPRIM_MEMBER(segments.max_size),
    JITPRIM_RESERVED(segments.reserved),
};

// Adds the parameter `segments`. If `is_bounded`, the kernels clamp offsets to a length, and report that.
void write_segments(SourceWriter& source, bool is_bounded);

// The same, for kernels that follow counts on the device. They get the number of segments from the further parameter
// `segment_count`. `items` are the iterators that the segments lie in.
void write_counted_segments(SourceWriter& source, bool is_bounded, Roles items);

// Adds `segment_count` alone, beside write_segments().
void write_segment_count(SourceWriter& source, Roles items);

class Segments {
public:
    // `length` is that of the items, or `unbounded`.
    Segments(const Run& run, u64 length);

    // One segment that holds all the items.
    static Segments whole(u64 length) { return Segments(length); }

    const u64 count;
    const bool has_offsets;
    const u64 size; // of every segment, if there are no offsets

    // An upper bound on the segments' lengths, which may be wrong, or 0 if there is none.
    [[nodiscard]] u64 length_hint() const { return length_hint_; }

    // The length of the items, or `unbounded`.
    [[nodiscard]] u64 items() const { return has_offsets ? length_ : count * size; }

    // Refuses segments of one size that have more items than this.
    void require_within(u64 items) const;

    // Fills in what the parameter `segments` needs beside the offsets.
    void set_parameter(Run& run) const;

private:
    explicit Segments(u64 length) : count(1), has_offsets(false), size(length), length_(length), length_hint_(length) {}

    u64 length_;
    u64 length_hint_;
};

} // namespace jitprim
