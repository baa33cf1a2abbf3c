#include "runtime/profiler_range.hpp"

#include <nvtx3/nvToolsExt.h>

namespace jitprim {
namespace {

nvtxDomainHandle_t domain() {
    static nvtxDomainHandle_t handle = nvtxDomainCreateA("jitprim");
    return handle;
}

} // namespace

ProfilerRange::ProfilerRange(const char* name) noexcept {
    const nvtxEventAttributes_t range{.version = NVTX_VERSION,
                                      .size = sizeof(nvtxEventAttributes_t),
                                      .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                      .message = {.ascii = name}};
    nvtxDomainRangePushEx(domain(), &range);
}

ProfilerRange::~ProfilerRange() {
    nvtxDomainRangePop(domain());
}

} // namespace jitprim
