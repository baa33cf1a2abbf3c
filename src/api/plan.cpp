#include "api/plan.hpp"

#include "algorithms/list.hpp"
#include "jit/blob.hpp"
#include "jit/request_builder.hpp"
#include "runtime/context.hpp"
#include "runtime/driver.hpp"
#include "runtime/error.hpp"
#include "runtime/range_faults.hpp"

namespace jitprim {
namespace {

const Algorithm& algorithm_of(std::string_view blob) {
    const u32 tag = read_blob_header(blob).algorithm_tag;
    for (const Algorithm* algorithm : all_algorithms) {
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

CUresult jitprim_check(CUstream stream) {
    return guarded("check", [&] {
        const ContextScope context(stream);
        check(driver().cuStreamSynchronize_(stream), "cannot wait for the stream");
        report_range_faults();
    });
}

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
