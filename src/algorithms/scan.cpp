#include "algorithms/list.hpp"
#include "algorithms/one_pass.hpp"
#include "algorithms/scanning.hpp"

namespace jitprim {
namespace {

Reach first_item_if_any(const Run& run) {
    return exactly(smaller<u64>(run.call[role::count], 1));
}

// The init is read before any tile writes, so it may lie among the results.
using Args = jitprim_scan_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(in).required().reads(each_item, InPlace::items),
                   JITPRIM_MEMBER(out).required().writes(each_item, InPlace::items), JITPRIM_MEMBER(count),
                   JITPRIM_MEMBER(exclusive), JITPRIM_MEMBER(init),
                   JITPRIM_MEMBER(device_init).reads(first_item_if_any, InPlace::any_overlap), folding_members<Args>);

void design(SourceWriter& source, const Request& /*request*/) {
    Folding folding(source);
    source.include("kernels/scan.cuh");
    write_scanning(source, folding);
    source.parameter("results", folding.results());
    write_one_pass(source, scan_step_types(folding));
    source.kernel("jitprim_scan_tiles", "Scan");
}

void enqueue(Run& run) {
    require_start(run.policy<ScanPolicy>());
    const OnePass pass(run);
    if (run.prepare(pass.layout()) && run.call[role::count] != 0)
        pass.enqueue();
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(scan);

} // namespace jitprim
