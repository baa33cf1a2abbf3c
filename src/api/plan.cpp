#include "algorithms/compact.hpp"
#include "algorithms/for_each.hpp"
#include "algorithms/histogram.hpp"
#include "algorithms/merge_sort.hpp"
#include "algorithms/partition.hpp"
#include "algorithms/radix_sort.hpp"
#include "algorithms/reduce.hpp"
#include "algorithms/reduce_by_key.hpp"
#include "algorithms/scan.hpp"
#include "algorithms/search.hpp"
#include "algorithms/segmented_reduce.hpp"
#include "algorithms/segmented_scan.hpp"
#include "algorithms/segmented_sort.hpp"
#include "algorithms/transform.hpp"
#include "algorithms/warp_reduce.hpp"
#include "api/entry.hpp"
#include "jit/blob.hpp"

namespace jitprim {
namespace {

const Algorithm& algorithm_of(std::string_view blob) {
    const u32 tag = read_blob_header(blob).algorithm_tag;
    for (const Algorithm* algorithm :
         {&reduce_algorithm, &segmented_reduce_algorithm, &warp_reduce_algorithm, &scan_algorithm,
          &segmented_scan_algorithm, &transform_algorithm, &for_algorithm, &binary_search_algorithm,
          &histogram_algorithm, &select_algorithm, &partition_algorithm, &unique_by_key_algorithm,
          &reduce_by_key_algorithm, &merge_sort_algorithm, &radix_sort_algorithm, &segmented_sort_algorithm}) {
        if (algorithm->tag == tag)
            return *algorithm;
    }
    throw_unbuildable("the blob holds algorithm {}, which this jitprim lacks: it is damaged, or from a newer release",
                      tag);
}

} // namespace

jitprim_plan* new_handle(Image image) {
    return new jitprim_plan{std::make_unique<const Plan>(std::move(image))};
}

} // namespace jitprim

using namespace jitprim;

CUresult jitprim_plan_link(jitprim_plan* plan, const void* const* modules, const size_t* sizes, size_t count) {
    return guarded("plan_link", [&] {
        const Image& unlinked = require(plan, "plan").plan->image();
        plan->plan = std::make_unique<const Plan>(link_image(unlinked, read_ltoir_modules(modules, sizes, count)));
    });
}

CUresult jitprim_plan_load(const jitprim_plan* plan) {
    return guarded("plan_load", [&] { require(plan, "plan").plan->load(); });
}

CUresult jitprim_plan_serialize(const jitprim_plan* plan, void** blob, size_t* size) {
    return guarded("plan_serialize", [&] {
        require(blob, "blob");
        require(size, "size");
        const std::string bytes = write_blob(require(plan, "plan").plan->image());
        *blob = copy_for_caller(bytes);
        *size = bytes.size();
    });
}

void jitprim_blob_free(void* blob) {
    free_for_caller(blob);
}

CUresult jitprim_plan_deserialize(jitprim_plan** plan, const void* blob, size_t size) {
    return guarded("plan_deserialize", [&] {
        require(plan, "plan");
        const std::string_view bytes = blob_bytes(blob, size);
        *plan = new_handle(read_blob(algorithm_of(bytes), bytes));
    });
}

const char* jitprim_plan_source(const jitprim_plan* plan) {
    return plan == nullptr ? "" : plan->plan->image().recipe.source.c_str();
}

void jitprim_plan_destroy(jitprim_plan* plan) {
    delete plan;
}

const char* jitprim_last_error() {
    return last_error().get();
}

int jitprim_version() {
    static_assert(JITPRIM_VERSION == JITPRIM_PROJECT_VERSION, "CMakeLists.txt and <jitprim/plan.h> disagree");
    return JITPRIM_VERSION;
}
