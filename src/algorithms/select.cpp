#include "algorithms/compaction.hpp"
#include "algorithms/list.hpp"
#include "algorithms/one_pass.hpp"

namespace jitprim {
namespace {

using Args = jitprim_select_args;
constexpr auto members = table_of<Args>(select_members<Args>, JITPRIM_MEMBER(count_out).required().writes(always<1>));

void design(SourceWriter& source, const Request& /*request*/) {
    write_compaction(source, "jitprim_select_tiles", selection_for(source));
}

void enqueue(Run& run) {
    enqueue_compaction(run, role::count_out);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(select);

} // namespace jitprim
