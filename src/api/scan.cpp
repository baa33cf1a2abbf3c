#include "algorithms/scan.hpp"
#include "algorithms/segmented_scan.hpp"
#include "api/entry.hpp"
#include "api/members.hpp"

#include <jitprim/scan.h>

using namespace jitprim;

namespace {

template <class Args>
Scanning read_scanning(const Args& args) {
    Scanning scanning{read_operands(args), args.exclusive};
    required(args.out, "out");
    scanning.operands.device_init = if_given(args.device_init);
    return scanning;
}

ScanCall read_scan(const jitprim_scan_args& args) {
    return {read_scanning(args), args.count};
}

SegmentedScanCall read_segmented_scan(const jitprim_segmented_scan_args& args) {
    return {read_scanning(args), read_segments(args.segments), if_given(args.out_begins)};
}

} // namespace

CUresult jitprim_scan(const jitprim_plan* plan, const jitprim_scan_args* args, const jitprim_env* env) {
    return Entry<scan_algorithm, read_scan>::enqueue(plan, args, env);
}

CUresult jitprim_scan_compile(jitprim_plan** plan, const jitprim_scan_args* args, const jitprim_env* env) {
    return Entry<scan_algorithm, read_scan>::compile(plan, args, env);
}

CUresult jitprim_segmented_scan(const jitprim_plan* plan, const jitprim_segmented_scan_args* args,
                                const jitprim_env* env) {
    return Entry<segmented_scan_algorithm, read_segmented_scan>::enqueue(plan, args, env);
}

CUresult jitprim_segmented_scan_compile(jitprim_plan** plan, const jitprim_segmented_scan_args* args,
                                        const jitprim_env* env) {
    return Entry<segmented_scan_algorithm, read_segmented_scan>::compile(plan, args, env);
}
