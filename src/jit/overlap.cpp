#include "jit/overlap.hpp"

#include "runtime/error.hpp"

#include <numeric>

namespace jitprim {
namespace {

// Which items of an iterator a member touches, by their indices. Arithmetic on indices wraps, as on the device.
struct Walk {
    u64 first;
    u64 count; // If `axes` is empty, `count` and `step` describe the only axis.
    u64 step;  // Otherwise `step` multiplies the strides of `axes`.
    std::span<const jitprim_axis> axes;
    bool follows_index; // Item i of the member is item i of the walk.
    bool is_certain;    // If not, only the walk's first item is known, and even that may stay untouched.
    bool is_written;
    // A further axis, for an iterator of rows. `step` does not multiply its stride.
    jitprim_axis columns{1, 1};
    // The first item, the step and the columns of the walk over the view that has `axes`. They decide its order.
    std::array<u64, 4> order{};
};

// The memory that a walk covers in one array.
struct Footprint {
    Walk walk;
    const Items* array;
    std::size_t row;
    u64 start; // the address of the walk's first item
    u64 low;
    u64 high;

    [[nodiscard]] u64 item_bytes() const { return array->value.size; }

    // Calls visit(length, stride in bytes) for each axis that has more than one item.
    template <class Visit>
    void for_each_axis(Visit visit) const {
        const jitprim_axis only{walk.count, 1};
        for (const jitprim_axis& axis : walk.axes.empty() ? std::span(&only, 1) : walk.axes) {
            if (axis.length > 1)
                visit(axis.length, static_cast<i64>(static_cast<u64>(axis.stride) * walk.step * item_bytes()));
        }
        if (walk.columns.length > 1)
            visit(walk.columns.length, static_cast<i64>(static_cast<u64>(walk.columns.stride) * item_bytes()));
    }

    // How many bytes from `low` on the items cover, leaving out the axes whose stride is a multiple of `period`.
    [[nodiscard]] u64 span_within(u64 period) const {
        u64 span = item_bytes();
        for_each_axis([&](u64 length, i64 stride) {
            const auto distance = static_cast<u64>(std::abs(stride));
            span += distance % period == 0 ? 0 : (length - 1) * distance;
        });
        return span;
    }
};

// Parts of one matrix, such as two columns, interleave without touching. That is the case if there is a period of bytes
// within which each part has a range of its own.
bool interleave(const Footprint& one, const Footprint& other) {
    const auto take_turns = [&](u64 period) {
        if (period == 0)
            return false;
        const u64 shift = (other.low % period + period - one.low % period) % period;
        return shift >= one.span_within(period) && shift + other.span_within(period) <= period;
    };
    bool found = false;
    u64 common_period = 0;
    for (const Footprint* footprint : {&one, &other}) {
        footprint->for_each_axis([&](u64 /*length*/, i64 stride) {
            const auto period = static_cast<u64>(std::abs(stride));
            common_period = std::gcd(common_period, period);
            found |= take_turns(period);
        });
    }
    return found || take_turns(common_period);
}

// Whether two footprints share a byte, given that their ranges of addresses meet.
bool overlap(const Footprint& one, const Footprint& other) {
    // An array that gets nothing needs no room, so it may begin exactly where another does.
    for (const auto& [unsure, rest] : {std::pair{&one, &other}, {&other, &one}}) {
        if (!unsure->walk.is_certain && (unsure->start <= rest->low || !rest->walk.is_certain))
            return false;
    }
    return !interleave(one, other);
}

bool begin_together(const Footprint& one, const Footprint& other) {
    return one.walk.follows_index && other.walk.follows_index && one.start == other.start;
}

bool have_same_layout(const Footprint& one, const Footprint& other) {
    const auto same_axis = [](const jitprim_axis& left, const jitprim_axis& right) {
        return left.length == right.length && left.stride == right.stride;
    };
    return one.item_bytes() == other.item_bytes() && one.walk.step == other.walk.step &&
           one.walk.order == other.walk.order && same_axis(one.walk.columns, other.walk.columns) &&
           std::ranges::equal(one.walk.axes, other.walk.axes, same_axis);
}

// The path of `array`, for a message. It is empty if `array` is not a part of `items`.
std::string path_to(const Items* array, const Items& items, const std::string& path) {
    std::string found = array == &items ? path : array == items.count ? path + ".count" : "";
    for (std::size_t index = 0; index < items.parts.size() && found.empty(); ++index)
        found = path_to(array, items.parts[index], path_of_part(path, items.kind, index));
    return found;
}

// How many items the run touches, as far as the host knows.
u64 touched_items(const Items& items, const Reach& reach) {
    return items.is_bounded() ? smaller(items.length, reach.most) : reach.least;
}

// A quick test that settles the usual call: all members are plain arrays, and their ranges of addresses do not meet.
bool are_plainly_apart(const Call& call, u32 rows, std::span<const Reach> reaches) {
    struct Range {
        u64 low;
        u64 high;
    };
    std::array<Range, most_members> ranges;
    std::size_t count = 0;
    bool are_apart = !call.has_counts();
    for_each_row(rows, [&](std::size_t row) {
        const Items& items = *call.at<Items>(row);
        const u64 touched = larger<u64>(touched_items(items, reaches[row]), 1);
        const Range own{items.address(), items.address() + touched * items.value.size};
        are_apart &= items.kind == IteratorKind::pointer;
        for (const Range& other : std::span(ranges.data(), count))
            are_apart &= own.high <= other.low || other.high <= own.low;
        ranges[count++] = own;
    });
    return are_apart;
}

class Footprints {
public:
    Footprints(const Call& call, u32 rows, std::span<const Reach> reaches)
        : call_(call), members_(call.algorithm().members) {
        for_each_row(rows, [&](std::size_t row) {
            const Items* const items = call.at<Items>(row);
            if (items->count != nullptr)
                add_array(row, *items->count, {0, 1, 1, {}, false, true, false});
            if (reaches[row].most == 0 || members_[row].in_place == InPlace::any_overlap)
                return;
            const u64 count = touched_items(*items, reaches[row]);
            if (count == 0 && items->is_bounded())
                return;
            const bool is_written = members_[row].info.kind == JITPRIM_MEMBER_OUTPUT;
            add(row, *items, {0, larger<u64>(count, 1), 1, {}, true, count != 0, is_written});
        });
    }

    void require_no_overlap() const {
        const std::span<const Footprint> all(footprints_.data(), count_);
        for (const Footprint& output : all) {
            for (const Footprint& other : all) {
                // Each pair of outputs is looked at once.
                const bool is_pair = output.walk.is_written && (!other.walk.is_written || &other > &output);
                if (is_pair && output.low < other.high && other.low < output.high)
                    require_apart(output, other);
            }
        }
    }

private:
    void require_apart(const Footprint& output, const Footprint& other) const {
        const InPlace group = members_[output.row].in_place;
        const bool may_replace = !other.walk.is_written && other.array != call_.at<Items>(other.row)->count &&
                                 group != InPlace::never && group == members_[other.row].in_place;
        const bool replaces = may_replace && begin_together(output, other);
        if (replaces ? have_same_layout(output, other) : !overlap(output, other))
            return;
        throw_invalid("{} overlaps {}: {}", path_of(output), path_of(other),
                      may_replace             ? "in place, they need the same address, strides and size of item"
                      : other.walk.is_written ? "each output needs memory of its own"
                                              : "an output overlaps an input that it cannot replace in place");
    }

    [[nodiscard]] std::string path_of(const Footprint& footprint) const {
        return path_to(footprint.array, *call_.at<Items>(footprint.row), members_[footprint.row].info.name);
    }

    void add(std::size_t row, const Items& items, Walk walk) {
        switch (items.kind) {
        case IteratorKind::pointer:
            return add_array(row, items, walk);
        case IteratorKind::strided:
            walk.first = items.first + walk.first * items.step;
            walk.step *= items.step;
            walk.columns.stride = static_cast<i64>(static_cast<u64>(walk.columns.stride) * items.step);
            return add(row, items.parts[0], walk);
        case IteratorKind::rows:
            if (walk.is_written && items.length > 1 && smaller(items.step, 0 - items.step) < items.width)
                throw_invalid("{} is written, and its rows overlap: they have {} items and a pitch of {}",
                              members_[row].info.name, items.width, static_cast<i64>(items.step));
            walk.first *= items.step;
            walk.step *= items.step;
            walk.columns = {items.width, 1};
            return items.width == 0 ? void() : add(row, items.parts[0], walk);
        case IteratorKind::flattened: {
            // Any of the rows may be touched, and an item's place does not follow from its index in the walk.
            const Items& rows = items.parts[0];
            const bool is_certain = walk.is_certain && rows.is_bounded();
            return rows.length == 0
                       ? void()
                       : add(row, rows, {0, is_certain ? rows.length : 1, 1, {}, false, is_certain, walk.is_written});
        }
        case IteratorKind::view:
            return add(row, items.parts[0],
                       {.first = 0,
                        .count = 0,
                        .step = 1,
                        .axes = items.axes,
                        .follows_index = walk.follows_index && walk.axes.empty(),
                        .is_certain = walk.is_certain,
                        .is_written = walk.is_written,
                        .order = {walk.first, walk.step, walk.columns.length, static_cast<u64>(walk.columns.stride)}});
        case IteratorKind::bounded_gather:
            if (items.parts[0].length != 0)
                add(row, items.parts[0], {0, items.parts[0].length, 1, {}, false, true, walk.is_written});
            [[fallthrough]];
        case IteratorKind::gather:
            walk.is_written = false;
            return add(row, items.parts[1], walk);
        default:
            for (const Items& part : items.parts)
                add(row, part, walk);
        }
    }

    void add_array(std::size_t row, const Items& array, const Walk& walk) {
        if (array.data == nullptr)
            return;
        const u64 start = array.address() + walk.first * array.value.size;
        Footprint& footprint = footprints_[count_++] = {walk, &array, row, start, start, start + array.value.size};
        footprint.for_each_axis([&](u64 length, i64 stride) {
            (stride < 0 ? footprint.low : footprint.high) += (length - 1) * static_cast<u64>(stride);
        });
    }

    const Call& call_;
    std::span<const Member> members_;
    // Most calls use only a few of these. The union saves initialising the rest.
    union {
        std::array<Footprint, most_members + limits::iterator_parts> footprints_;
    };
    std::size_t count_ = 0;
};

} // namespace

void require_no_overlap(const Call& call, u32 rows, std::span<const Reach> reaches) {
    if (!are_plainly_apart(call, rows, reaches))
        Footprints(call, rows, reaches).require_no_overlap();
}

bool arrays_overlap(const Items& one, const Items& other, u64 count) {
    return count != 0 && one.address() < other.address() + count * other.value.size &&
           other.address() < one.address() + count * one.value.size;
}

} // namespace jitprim
