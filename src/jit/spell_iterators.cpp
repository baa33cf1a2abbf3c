#include "jit/spell_iterators.hpp"

#include "core/bound.cuh"
#include "core/view_axis.cuh"
#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

enum class Direction { input, output };

void require_direction(std::string_view label, IteratorKind kind, Direction direction) {
    const bool only_reads =
        kind == IteratorKind::counting || kind == IteratorKind::constant || kind == IteratorKind::transform_input;
    const bool only_writes = kind == IteratorKind::discard || kind == IteratorKind::transform_output;
    if (direction == Direction::input ? only_writes : only_reads)
        throw_invalid("{} is {}, which cannot be {}", label, name_of(kind), only_reads ? "written" : "read");
}

// The helpers copy types from the parts, which the caller may have changed since.
void require_unchanged(std::string_view label, const Type& made, const Type& now) {
    if (!made.is_same_as(now))
        throw_invalid("{} was made for {}, and its parts now give {}", label, name_of(made), name_of(now));
}

Parameter spell_counting(const Type& type) {
    return {fmt::format("Counting<{}>", spell(type)), 2 * sizeof(u64)};
}

Parameter spell_constant(const Type& type) {
    return {fmt::format("Constant<{}>", spell(as_variable(type))), in_whole_words(type.size)};
}

// `op` is the operator's parameter, and `outer` is the type that the transform gives or takes.
Parameter spell_transform(Direction direction, const SpelledIterator& base, const Parameter& op, const Type& outer) {
    if (direction == Direction::output)
        return nest("TransformOutput<{}, {}, {}>", base.parameter, op, spell(as_variable(outer)));
    return nest("TransformInput<{}, {}, {}, {}>", base.parameter, op, spell(as_variable(base.value)),
                spell(as_variable(outer)));
}

Parameter spell_transform_op(SourceWriter& source, Direction direction, std::string_view label, const Operator& op,
                             const Type& inner, const Type& outer) {
    return direction == Direction::input ? spell_unary(source, label, op, inner, {"result", outer})
                                         : spell_unary(source, label, op, outer, {"result", inner});
}

class IteratorWriter {
public:
    IteratorWriter(SourceWriter& source, Direction direction) : source_(source), direction_(direction) {}

    Parameter write(std::string_view label, const Iterator& iterator) {
        require_direction(label, iterator.kind, direction_);
        const Type& value = iterator.value;
        switch (iterator.kind) {
        case IteratorKind::pointer:
            return nest("Pointer<{}>", spell(value));
        case IteratorKind::user:
            return write_user(label, iterator);
        case IteratorKind::counting:
            if (value.is_storage())
                throw_invalid("{}: a counting iterator needs a primitive type", label);
            return spell_counting(value);
        case IteratorKind::constant:
            return spell_constant(value);
        case IteratorKind::transform_input:
        case IteratorKind::transform_output: {
            const SpelledIterator base{write_part(iterator, 0), iterator.parts.entries[0].value.value};
            return spell_transform(
                direction_, base,
                spell_transform_op(source_, direction_, fmt::format("{}.op", label), iterator.op, base.value, value),
                value);
        }
        case IteratorKind::zip:
            return write_zip(label, iterator);
        case IteratorKind::discard:
            return spell_discard(value);
        case IteratorKind::rows:
        case IteratorKind::flattened:
            return write_rows(label, iterator);
        default:
            return write_gather(label, iterator);
        }
    }

private:
    Parameter write_part(const Iterator& iterator, std::size_t index) {
        const auto& [label, part] = iterator.parts.entries[index];
        return write(label, part);
    }

    Parameter write_user(std::string_view label, const Iterator& iterator) {
        const Pointee state = state_pointee(iterator.state);
        const std::string advance = source_.declare(
            {fmt::format("{}.advance", label), iterator.advance, {state, {"offset", uint64_type, Pointee::offset}}});
        const std::string dereference = source_.declare(
            {fmt::format("{}.dereference", label), iterator.dereference, {state, {"value", iterator.value}}});
        return {fmt::format("UserIterator<{}, {}, {}, {}>", spell(as_variable(iterator.value)), spell(iterator.state),
                            advance, dereference),
                in_whole_words(iterator.state.padded_size())};
    }

    Parameter write_zip(std::string_view label, const Iterator& zip) {
        StructLayout layout;
        std::vector<std::pair<u64, Parameter>> members;
        for (const auto& [part_label, part] : zip.parts.entries) {
            if (direction_ == Direction::output && zip.has_rows())
                require_room_for_rows(part_label, part);
            members.emplace_back(layout.add(part.value), write(part_label, part));
        }
        require_unchanged(label, zip.value, layout.type());
        Parameter chain = spell_discard(zip.value);
        for (auto member = members.rbegin(); member != members.rend(); ++member)
            chain = nest("Zip<{}, {}, {}>", member->first, member->second, chain);
        return chain;
    }

    Parameter write_rows(std::string_view label, const Iterator& iterator) {
        require_unchanged(label, iterator.value, iterator.parts.entries[0].value.value);
        source_.include("core/row_adapters.cuh");
        if (iterator.kind == IteratorKind::rows)
            return nest("Rows<{}>", write_part(iterator, 0), Parameter{"the pitches", 2 * sizeof(u64)});
        return nest("Flattened<{}>", write_part(iterator, 0), Parameter{"ViewAxis", sizeof(ViewAxis)});
    }

    // A strided iterator and a view are gathers whose indices are computed.
    Parameter write_gather(std::string_view label, const Iterator& iterator) {
        require_unchanged(label, iterator.value, iterator.parts.entries[0].value.value);
        const Parameter base = write_part(iterator, 0);
        if (iterator.kind == IteratorKind::strided)
            return nest("Gather<{}, {}>", base, spell_counting(int64_type));
        if (iterator.kind == IteratorKind::view)
            return nest("Gather<{}, {}>", base,
                        Parameter{fmt::format("ViewPlaces<{}>", iterator.axes()), iterator.axes() * sizeof(ViewAxis)});
        const auto& [indices_label, indices] = iterator.parts.entries[1];
        require_integers(indices_label, indices.value);
        const Parameter places = IteratorWriter(source_, Direction::input).write(indices_label, indices);
        if (iterator.kind == IteratorKind::gather)
            return nest("Gather<{}, {}>", base, places);
        source_.include("core/bounded.cuh");
        return nest("BoundedGather<{0}, {2}>", base, Parameter{"Bound", sizeof(Bound)}, places);
    }

    SourceWriter& source_;
    Direction direction_;
};

SpelledIterator spell_member(SourceWriter& source, IteratorRole role, Direction direction) {
    const Iterator& iterator = source.request()[role];
    return {IteratorWriter(source, direction).write(role.name, iterator).filled_by(role), iterator.value};
}

SpelledIterator transform_by_member(SourceWriter& source, Direction direction, const SpelledIterator& base,
                                    OperatorRole op, const Type& outer) {
    Parameter function = spell_transform_op(source, direction, op.name, source.request()[op], base.value, outer);
    return {spell_transform(direction, base, std::move(function).filled_by(op), outer), outer};
}

} // namespace

SpelledIterator spell_input(SourceWriter& source, IteratorRole role) {
    return spell_member(source, role, Direction::input);
}

SpelledIterator spell_output(SourceWriter& source, IteratorRole role) {
    return spell_member(source, role, Direction::output);
}

void require_room_for_rows(std::string_view label, const Iterator& output) {
    if (output.kind == IteratorKind::transform_output)
        return require_room_for_rows(label, output.parts.entries[0].value);
    if (!output.has_rows() && output.kind != IteratorKind::discard)
        throw_invalid("{} has single items, and the results are rows: see jitprim_rows()", label);
}

void require_integers(std::string_view label, const Type& type) {
    if (!type.is_integer())
        throw_unbuildable("{} has {}, and must have integers", label, name_of(type));
}

Parameter spell_integers(SourceWriter& source, IteratorRole role) {
    require_integers(role.name, source.request()[role].value);
    return spell_input(source, role).parameter;
}

SpelledIterator spell_value(const Request& request, TypeRole role) {
    return {spell_constant(request[role]).filled_by(role), request[role]};
}

Parameter spell_discard(const Type& type) {
    return nest("Discard<{}>", spell(as_variable(type)));
}

SpelledIterator transform_input(SourceWriter& source, const SpelledIterator& base, OperatorRole op,
                                const Type& result) {
    return transform_by_member(source, Direction::input, base, op, result);
}

SpelledIterator transform_output(SourceWriter& source, const SpelledIterator& base, OperatorRole op,
                                 const Type& operand) {
    return transform_by_member(source, Direction::output, base, op, operand);
}

Parameter spell_source(const Parameter& iterator, const Type& type) {
    return nest("Source<{}, {}>", iterator, spell(as_variable(type)));
}

} // namespace jitprim
