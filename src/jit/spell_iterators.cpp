#include "jit/spell_iterators.hpp"

#include "jit/adapters.hpp"
#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

enum class Direction { input, output };

Spelled spell_iterator(SourceWriter& source, std::string_view role, const Iterator& iterator, Direction direction);

void require_direction(std::string_view role, IteratorKind kind, Direction direction) {
    const bool only_reads =
        kind == IteratorKind::counting || kind == IteratorKind::constant || kind == IteratorKind::transform_input;
    const bool only_writes = kind == IteratorKind::discard || kind == IteratorKind::transform_output;
    if (direction == Direction::input ? only_writes : only_reads)
        throw_invalid("{} is {}, which cannot be {}", role, describe(kind), only_reads ? "written" : "read");
}

// The helpers copy types from the parts, which the caller may have changed since.
void require_unchanged(std::string_view role, const Type& made, const Type& now) {
    if (!made.is_same_as(now))
        throw_invalid("{} was made for {}, and its parts now give {}", role, describe(made), describe(now));
}

Spelled spell_zip(SourceWriter& source, std::string_view role, const Iterator& zip, Direction direction) {
    StructLayout layout;
    std::string chain;
    for (const auto& [label, part] : zip.parts.entries)
        chain += fmt::format("Zip<{}, {}, ", layout.add(part.value),
                             spell_iterator(source, label, part, direction).iterator);
    require_unchanged(role, zip.value, layout.type());
    return {chain + spell_discard(zip.value).iterator + std::string(zip.parts.entries.size(), '>'), zip.value};
}

Spelled spell_iterator(SourceWriter& source, std::string_view role, const Iterator& iterator, Direction direction) {
    require_direction(role, iterator.kind, direction);
    const Type& value = iterator.value;
    const auto& parts = iterator.parts.entries;
    const auto base = [&] { return spell_iterator(source, parts[0].role, parts[0].value, direction); };
    const auto gather = [&](const std::string& indices) -> Spelled {
        require_unchanged(role, value, parts[0].value.value);
        return {fmt::format("Gather<{}, {}>", base().iterator, indices), value};
    };
    switch (iterator.kind) {
    case IteratorKind::pointer:
        return {fmt::format("Pointer<{}>", spell(value)), value};
    case IteratorKind::user: {
        const std::string advance = source.declare(iterator.advance, 2);
        const std::string dereference = source.declare(iterator.dereference, 2);
        return {fmt::format("UserIterator<{}, {}, {}, {}>", spell(as_variable(value)), spell(iterator.state), advance,
                            dereference),
                value};
    }
    case IteratorKind::counting:
        if (value.is_storage())
            throw_invalid("{}: a counting iterator needs a primitive type", role);
        return {fmt::format("Counting<{}>", spell(value)), value};
    case IteratorKind::constant:
        return spell_constant(value);
    case IteratorKind::strided:
        return gather("Counting<i64>");
    case IteratorKind::gather:
        return gather(spell_integers(source, parts[1].role, parts[1].value));
    case IteratorKind::transform_input:
        return transform_input(source, base(), fmt::format("{}.op", role), iterator.op, value);
    case IteratorKind::transform_output:
        return transform_output(source, base(), fmt::format("{}.op", role), iterator.op, value);
    case IteratorKind::zip:
        return spell_zip(source, role, iterator, direction);
    default:
        return spell_discard(value);
    }
}

} // namespace

Spelled spell_input(SourceWriter& source, std::string_view role, const Iterator& iterator) {
    return spell_iterator(source, role, iterator, Direction::input);
}

Spelled spell_output(SourceWriter& source, std::string_view role, const Iterator& iterator) {
    return spell_iterator(source, role, iterator, Direction::output);
}

void require_integers(std::string_view role, const Type& type) {
    if (!type.is_integer())
        throw_unbuildable("{} has {}, and must have integers", role, describe(type));
}

std::string spell_integers(SourceWriter& source, std::string_view role, const Iterator& iterator) {
    require_integers(role, iterator.value);
    return spell_input(source, role, iterator).iterator;
}

Spelled spell_constant(const Type& type) {
    return {fmt::format("Constant<{}>", spell(as_variable(type))), type};
}

Spelled spell_discard(const Type& type) {
    return {fmt::format("Discard<{}>", spell(as_variable(type))), type};
}

Spelled transform_input(SourceWriter& source, const Spelled& base, std::string_view role, const Operator& op,
                        const Type& result) {
    return {fmt::format("TransformInput<{}, {}, {}, {}>", base.iterator,
                        spell_unary(source, role, op, base.value, result), spell(as_variable(base.value)),
                        spell(as_variable(result))),
            result};
}

Spelled transform_output(SourceWriter& source, const Spelled& base, std::string_view role, const Operator& op,
                         const Type& operand) {
    return {fmt::format("TransformOutput<{}, {}, {}>", base.iterator,
                        spell_unary(source, role, op, operand, base.value), spell(as_variable(operand))),
            operand};
}

} // namespace jitprim
