#include "algorithms/segments.hpp"

#include "jit/spell_iterators.hpp"
#include "runtime/error.hpp"

#include <limits>

namespace jitprim {

void describe(RequestBuilder& builder, const Segments& segments) {
    builder.add("begins", segments.begins);
    builder.add("ends", segments.ends);
}

std::string spell_segments(SourceWriter& source, const Request& request) {
    const Iterator* begins = request.iterators.find("begins");
    const Iterator* ends = request.iterators.find("ends");
    if (begins == nullptr && ends != nullptr)
        throw_invalid("segments.ends is given without segments.begins");
    if (begins == nullptr)
        return "FixedSegments";
    const std::string first = spell_integers(source, "begins", *begins);
    return ends == nullptr ? fmt::format("SegmentOffsets<{}>", first)
                           : fmt::format("SegmentPairs<{}, {}>", first, spell_integers(source, "ends", *ends));
}

void add_segments(Arguments& arguments, const Segments& segments) {
    arguments.add("begins", segments.begins, segments.count != 0);
    arguments.add("ends", segments.ends, segments.count != 0);
    if (segments.begins != nullptr && segments.size != 0)
        throw_invalid(
            "segments.size is for segments with no offsets; a bound on the lengths goes in segments.max_size");
    if (segments.size != 0 && segments.count > std::numeric_limits<i64>::max() / segments.size)
        throw_invalid("segments.count {} times segments.size {} passes 2^63 items", segments.count, segments.size);
    if (segments.begins == nullptr)
        arguments.append(segments.size);
}

} // namespace jitprim
