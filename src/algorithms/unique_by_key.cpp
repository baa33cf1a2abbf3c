#include "algorithms/compaction.hpp"
#include "algorithms/list.hpp"
#include "algorithms/one_pass.hpp"
#include "algorithms/parts.hpp"

namespace jitprim {
namespace {

using Args = jitprim_unique_by_key_args;
constexpr auto members = table_of<Args>(JITPRIM_MEMBER(keys).required().reads(each_item, InPlace::keys),
                                        JITPRIM_MEMBER(values).reads(each_item, InPlace::items),
                                        JITPRIM_MEMBER(keys_out).required().writes(each_run, InPlace::keys),
                                        JITPRIM_MEMBER(values_out).writes(each_run, InPlace::items),
                                        JITPRIM_MEMBER(count_out).required().writes(always<1>), JITPRIM_MEMBER(count),
                                        JITPRIM_MEMBER(equal).defaults_to<CCCL_EQUAL_TO>());

void design(SourceWriter& source, const Request& request) {
    Parts parts(source);
    require_values_paired(request);
    write_compaction(source, "jitprim_unique_by_key_tiles",
                     {.keys = role::keys,
                      .values = role::values,
                      .keys_out = role::keys_out,
                      .values_out = role::values_out,
                      .test = parts.comparison(role::equal, parts.key_type(role::keys)),
                      .tests_neighbours = true});
}

void enqueue(Run& run) {
    enqueue_compaction(run, role::count_out);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(unique_by_key);

} // namespace jitprim
