#include "jit/items.hpp"

#include "jit/helper_descriptor.hpp"
#include "runtime/error.hpp"

namespace jitprim {

// Where an iterator lies within its member. That is turned into text only for an error message.
struct ItemsReader::Place {
    std::string_view role;
    const Place* parent = nullptr;
    IteratorKind parent_kind = {};
    u64 index = 0;

    [[nodiscard]] std::string path() const {
        return parent == nullptr ? std::string(role) : path_of_part(parent->path(), parent_kind, index);
    }
};

namespace {

// How many steps from `first` on stay within a base of `length` items.
u64 steps_within(u64 length, u64 first, u64 step) {
    if (length == unbounded || first >= length)
        return length == unbounded ? unbounded : 0;
    if (step == 0)
        return unbounded - 1;
    return (static_cast<i64>(step) > 0 ? (length - 1 - first) / step : first / (0 - step)) + 1;
}

// The product of the axes' lengths, or `unbounded` if that passes 2^63.
u64 items_in(std::span<const jitprim_axis> axes) {
    if (std::ranges::count(axes, 0, &jitprim_axis::length) != 0)
        return 0;
    i64 product = 1;
    for (const jitprim_axis& axis : axes) {
        if (__builtin_mul_overflow(product, axis.length, &product))
            return unbounded;
    }
    return static_cast<u64>(product);
}

u64 items_in_rows(u64 count, u64 width) {
    return items_in(std::array{jitprim_axis{count, 0}, jitprim_axis{width, 0}});
}

u64 length_of(const Items& items) {
    switch (items.kind) {
    case IteratorKind::rows:
        return items.length;
    case IteratorKind::flattened:
        return items.parts[0].is_bounded() ? items_in_rows(items.parts[0].length, items.parts[0].width) : unbounded;
    case IteratorKind::strided:
        return steps_within(items.parts[0].length, items.first, items.step);
    case IteratorKind::view:
        return items_in(items.axes);
    case IteratorKind::gather:
    case IteratorKind::bounded_gather:
        return items.parts[1].length;
    default:
        return items.parts.empty() ? unbounded : std::ranges::min(items.parts, {}, &Items::length).length;
    }
}

} // namespace

std::string path_of_part(std::string_view path, IteratorKind kind, u64 index) {
    if (kind == IteratorKind::zip)
        return fmt::format("{}.parts[{}]", path, index);
    return fmt::format("{}.{}", path, index == 0 ? "base" : "indices");
}

void require_same_count(std::string_view path, const Items& count, std::string_view other_path, const Items& other) {
    if (count.data != other.data || count.value.kind != other.value.kind || count.step != other.step)
        throw_invalid("{} and {} have different counts on the device: give both the same one, or only one a count",
                      path, other_path);
}

const Items& ItemsReader::read(std::string_view role, const cccl_iterator_t& iterator) {
    // Most members are plain arrays, which need none of the decoding.
    if (number_in(iterator.type) == CCCL_POINTER)
        return *new (allocate(1))
            Items{IteratorKind::pointer, read_type(iterator.value_type), unbounded, iterator.state};
    return *new (allocate(1)) Items(decode({role}, iterator));
}

Items ItemsReader::decode(const Place& place, const cccl_iterator_t& iterator) {
    // jitprim_bounded() adds no step to a path in a message, and does not count as a nested iterator.
    const cccl_iterator_t* inner = &iterator;
    u64 length = unbounded;
    for (u64 bounds = 0; bounds <= limits::iterator_parts; ++bounds) {
        const u32 type = number_in(inner->type);
        if (type > CCCL_ITERATOR)
            throw_invalid("{}: type {} is neither CCCL_POINTER nor CCCL_ITERATOR", place.path(), type);
        if (type == CCCL_POINTER)
            return {IteratorKind::pointer, read_type(inner->value_type), length, inner->state};
        const std::optional<Helper> helper = helper_in(*inner);
        if (!helper)
            return {.kind = IteratorKind::user,
                    .value = read_type(inner->value_type),
                    .length = length,
                    .data = inner->state,
                    .user = inner};
        if (helper->kind != bounded_helper) {
            Items items =
                helper->kind == first_helper ? decode_first(place, *helper) : decode_helper(place, *inner, *helper);
            items.length = smaller(items.length, length);
            return items;
        }
        if (helper->base == nullptr)
            throw_invalid("{}.base is null", place.path());
        length = std::min({length, helper->count, unbounded - 1});
        inner = static_cast<const cccl_iterator_t*>(helper->base);
    }
    throw_invalid("{} is its own base", place.path());
}

void ItemsReader::count_parts(const Place& place, u64 count) {
    if (count > limits::iterator_parts - parts_)
        throw_invalid("{} passes the limit of {} nested iterators in a call, or is its own base", place.role,
                      limits::iterator_parts);
    parts_ += count;
}

Items ItemsReader::decode_first(const Place& place, const Helper& helper) {
    if (helper.base == nullptr)
        throw_invalid("{}.base is null", place.path());
    if (helper.first > CCCL_UINT64)
        throw_invalid("{}: the count on the device must have an integer type", place.path());
    count_parts(place, 1);
    has_counts_ = true;
    const Items& count =
        *new (allocate(1)) Items{.kind = IteratorKind::pointer,
                                 .value = read_type(jitprim_type(static_cast<cccl_type_enum>(helper.first))),
                                 .data = helper.second,
                                 .step = helper.step};
    Items items = decode(place, *static_cast<const cccl_iterator_t*>(helper.base));
    if (items.count != nullptr)
        require_same_count(place.path(), count, "its base", *items.count);
    items.count = &count;
    return items;
}

Items ItemsReader::decode_helper(const Place& place, const cccl_iterator_t& iterator, const Helper& helper) {
    Items items{.kind = helper.kind,
                .value = read_type(iterator.value_type),
                .data = helper.base,
                .first = helper.first,
                .step = helper.step,
                .op = is_transform(helper.kind) ? &iterator.dereference : nullptr};
    const u64 count = helper.kind == IteratorKind::zip ? helper.count : parts_of(helper.kind);
    count_parts(place, count);
    auto* const parts = allocate(count);
    for (u64 index = 0; index < count; ++index) {
        const Place part_place{place.role, &place, helper.kind, index};
        const bool is_indices = helper.kind == IteratorKind::gather && index == 1;
        const auto* const given = static_cast<const cccl_iterator_t*>(is_indices ? helper.second : helper.base);
        if (given == nullptr)
            throw_invalid("{} is null", part_place.path());
        std::construct_at(parts + index, decode(part_place, given[is_indices ? 0 : index]));
        if (parts[index].has_rows() && helper.kind != IteratorKind::flattened) {
            if (items.has_rows() && items.width != parts[index].width)
                throw_invalid("{} has rows of {} items, and an earlier part has rows of {}", part_place.path(),
                              parts[index].width, items.width);
            items.width = parts[index].width;
        }
        const Items* const part_count = parts[index].count;
        if (part_count == nullptr)
            continue;
        if (!is_indices && !is_transform(helper.kind) && helper.kind != IteratorKind::zip)
            throw_invalid("{} cannot have a count on the device, as the base of {}", part_place.path(),
                          name_of(helper.kind));
        if (items.count != nullptr)
            require_same_count(part_place.path(), *part_count, "an earlier part", *items.count);
        items.count = part_count;
    }
    items.parts = {parts, count};

    if (helper.kind == IteratorKind::gather && parts[0].is_bounded())
        items.kind = IteratorKind::bounded_gather;
    if (helper.kind == IteratorKind::view) {
        if (helper.second == nullptr || helper.count == 0 || helper.count > limits::axes)
            throw_invalid("{}: a view needs 1 to {} axes, and they must not be null", place.path(), limits::axes);
        items.axes = {static_cast<const jitprim_axis*>(helper.second), helper.count};
    }
    if (helper.kind == IteratorKind::rows) {
        if (items_in_rows(larger<u64>(helper.count, 1), larger<u64>(helper.first, 1)) == unbounded)
            throw_invalid("{}: {} rows of {} items pass 2^63 items", place.path(), helper.count, helper.first);
        items.length = helper.count;
        items.width = helper.first;
    }
    items.length = length_of(items);
    if (helper.kind == IteratorKind::view && !items.is_bounded())
        throw_invalid("{}: the view has more than 2^63 items", place.path());
    return items;
}

} // namespace jitprim
