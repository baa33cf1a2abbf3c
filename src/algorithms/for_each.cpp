#include "algorithms/list.hpp"
#include "algorithms/roles.hpp"
#include "algorithms/tuning.hpp"
#include "jit/spell_iterators.hpp"
#include "jit/spell_operators.hpp"

namespace jitprim {
namespace role {

constexpr IteratorRole items{"items"};

} // namespace role
namespace {

// Only an array is changed. The parts of any other iterator are read, and may overlap one another.
using Args = jitprim_for_each_args;
constexpr auto members = table_of<Args>(JITPRIM_MEMBER(items).required().writes(each_item, InPlace::any_overlap),
                                        JITPRIM_MEMBER(count), JITPRIM_MEMBER(op).required());

constexpr Computed<u64> count_parameter{Role<u64>{"count of items"}};

// A block that lies past a count on the device has nothing to do, and still takes about a nanosecond of the whole GPU.
// So with such a count, each lane takes this many times as many items.
constexpr u32 counted_tile_factor = 2;

void design(SourceWriter& source, const Request& request) {
    const SpelledIterator items = spell_input(source, role::items);
    source.include("kernels/for_each.cuh");
    source.parameter("source", spell_source(items.parameter, items.value));
    source.parameter("procedure",
                     spell_procedure(source, role::op.name, request[role::op], items.value).filled_by(role::op));
    source.parameter("most_items", count_parameter.as("u64"));
    source.parameter("count", spell_count(source, {role::items}));
    source.kernel("jitprim_for_tiles", "ForEach");
    choose_block(source, {.warps_per_block = 8, .blocks_per_sm = 1});
    const u32 tile_factor = has_count(request, {role::items}) ? counted_tile_factor : 1;
    source.add_policy(TilePolicy{choose_items_per_lane(request, (items.value.size <= 16 ? 4 : 1) * tile_factor, 32)});
}

void enqueue(Run& run) {
    const u64 count = run.call[role::count];
    if (!run.prepare() || count == 0)
        return;
    run.set(count_parameter, count);
    run.launch(0, {.blocks = blocks_for(count, items_per_block(run)),
                   .threads_per_block = threads_in(run.policy<BlockPolicy>())});
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(for_each);

} // namespace jitprim
