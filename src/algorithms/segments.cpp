#include "algorithms/segments.hpp"

#include "jit/spell_iterators.hpp"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

#include <limits>

namespace jitprim {
namespace {

constexpr Computed<u64> size_parameter{Role<u64>{"size of every segment"}};
constexpr Computed<Bound> bound_parameter{Role<Bound>{"bound of the segments"}};
constexpr Computed<u64> counted_size_parameter{Role<u64>{"size that divides a count"}};

Parameter spell_segments(SourceWriter& source, bool is_bounded, const Parameter& length) {
    const Request& request = source.request();
    if (!request.has(role::segments.begins)) {
        if (request.has(role::segments.ends))
            throw_invalid("segments.ends is given without segments.begins");
        return size_parameter.as("FixedSegments");
    }
    const Parameter begins = spell_integers(source, role::segments.begins);
    Parameter offsets = request.has(role::segments.ends)
                            ? nest("SegmentPairs<{}, {}>", begins, spell_integers(source, role::segments.ends))
                            : nest("SegmentOffsets<{}>", begins);
    if (!is_bounded)
        return offsets;
    source.include("core/bounded.cuh");
    return nest("BoundedSegments<{0}, {2}>", offsets, bound_parameter.as("Bound"), length);
}

Parameter spell_segment_count(SourceWriter& source, Roles items) {
    const Request& request = source.request();
    if (!request.has(role::segments.begins) && has_count(request, items))
        return nest("CountOfItems<{}>", spell_count(source, items), counted_size_parameter.as("u64"));
    const Parameter entries = spell_count(source, {role::segments.begins, role::segments.ends});
    return entries.placements.empty() || request.has(role::segments.ends) ? entries
                                                                          : nest("CountOfOffsets<{}>", entries);
}

} // namespace

Reach each_segment(const Run& run) {
    return exactly(run.call[role::segments.count]);
}

Reach each_begin(const Run& run) {
    const u64 count = run.call[role::segments.count];
    return exactly(count + (count != 0 && run.call.find(role::segments.ends) == nullptr));
}

Reach in_segments(const Run& run) {
    const u64 count = run.call[role::segments.count];
    if (count != 0 && run.call.find(role::segments.begins) != nullptr)
        return {0, unbounded};
    return exactly(count * run.call[role::segments.size]);
}

void write_segments(SourceWriter& source, bool is_bounded) {
    source.parameter("segments", spell_segments(source, is_bounded, spell_count(source, {})));
}

void write_counted_segments(SourceWriter& source, bool is_bounded, Roles items) {
    const Request& request = source.request();
    if (request.has(role::segments.begins) && !is_bounded && has_count(request, items))
        throw_invalid("items in segments need a length beside their count on the device: see jitprim_bounded()");
    source.parameter("segments", spell_segments(source, is_bounded, spell_count(source, items)));
    write_segment_count(source, items);
}

void write_segment_count(SourceWriter& source, Roles items) {
    source.parameter("segment_count", spell_segment_count(source, items));
}

Segments::Segments(const Run& run, u64 length)
    : count(run.call[role::segments.count]), has_offsets(run.call.find(role::segments.begins) != nullptr),
      size(run.call[role::segments.size]), length_(length), length_hint_(run.call[role::segments.max_size]) {
    if (has_offsets && size != 0)
        throw_invalid(
            "segments.size is for segments with no offsets; a bound on the lengths goes in segments.max_size");
    if (size != 0 && count > std::numeric_limits<i64>::max() / size)
        throw_invalid("segments.count {} times segments.size {} passes 2^63 items", count, size);
    // No segment is longer than all the items. With few items, knowing that saves the launches that balance long
    // segments. With more segments than items, the hint would only make the batches needlessly small.
    if (!has_offsets)
        length_hint_ = larger<u64>(size, 1);
    else if (length != unbounded && count <= length && (length_hint_ == 0 || length < length_hint_))
        length_hint_ = length;
}

void Segments::require_within(u64 items) const {
    if (!has_offsets && size * count > items)
        throw_invalid("{} segments of {} items pass the count of {}", count, size, items);
}

void Segments::set_parameter(Run& run) const {
    if (!has_offsets && run.call.has_counts())
        run.set(counted_size_parameter, size);
    if (!has_offsets)
        run.set(size_parameter, size);
    else if (length_ != unbounded)
        run.set(bound_parameter, bound_of(length_, RangeFault::offset));
}

} // namespace jitprim
