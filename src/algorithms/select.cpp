#include "algorithms/compaction.hpp"
#include "algorithms/list.hpp"
#include "algorithms/one_pass.hpp"
#include "algorithms/parts.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace role {

constexpr OperatorRole predicate{"predicate"};
constexpr IteratorRole flags{"flags"};

} // namespace role
namespace {

using Args = jitprim_select_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_item, InPlace::items),
                   JITPRIM_MEMBER(out).required().writes(some_items, InPlace::items),
                   JITPRIM_MEMBER(count_out).required().writes(always<1>), JITPRIM_MEMBER(count),
                   JITPRIM_MEMBER(predicate), JITPRIM_MEMBER(flags).reads(each_item, InPlace::items));

// With flags, the kernel tests those as its keys, and moves the items as their values.
Compaction compaction_for(Parts parts, const Request& request) {
    if (request.has(role::flags) == request.has(role::predicate))
        throw_invalid("one of predicate and flags must be given, and not both");
    if (!request.has(role::flags))
        return {
            .keys = role::in, .keys_out = role::out, .test = parts.predicate(role::predicate, parts.type(role::in))};
    const Type& flag = parts.type(role::flags);
    if (flag.is_storage())
        throw_unbuildable("flags has {}, and must have a primitive type", name_of(flag));
    return {.keys = role::flags,
            .values = role::in,
            .values_out = role::out,
            .test = nest("BuiltinOperator<Builtin::identity, {}>", spell(flag))};
}

void design(SourceWriter& source, const Request& request) {
    write_compaction(source, "jitprim_select_tiles", compaction_for(Parts(source), request));
}

void enqueue(Run& run) {
    enqueue_compaction(run, role::count_out);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(select);

} // namespace jitprim
