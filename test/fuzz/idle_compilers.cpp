// NVRTC and nvJitLink as functions that succeed at once, with one byte of output.
#include "jit/nvjitlink.hpp"

#include <nvrtc.h>

namespace {

template <class Result, class T, class Value>
Result give(T* place, Value value) {
    *place = static_cast<T>(value);
    return {};
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
nvrtcResult nvrtcVersion(int* major, int* minor) { return *minor = 0, give<nvrtcResult>(major, 99); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return give<nvrtcResult>(count, 1); }
nvrtcResult nvrtcGetSupportedArchs(int* targets) { return give<nvrtcResult>(targets, 90); }
nvrtcResult nvrtcCreateProgram(nvrtcProgram*, const char*, const char*, int, const char* const*, const char* const*) { return {}; }
nvrtcResult nvrtcCompileProgram(nvrtcProgram, int, const char* const*) { return {}; }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram, size_t* size) { return give<nvrtcResult>(size, 0); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram, char*) { return {}; }
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram, size_t* size) { return give<nvrtcResult>(size, 1); }
nvrtcResult nvrtcGetLTOIR(nvrtcProgram, char* ltoir) { return give<nvrtcResult>(ltoir, 'L'); }
nvrtcResult nvrtcDestroyProgram(nvrtcProgram*) { return {}; }
const char* nvrtcGetErrorString(nvrtcResult) { return ""; }

nvJitLinkResult nvJitLinkVersion(unsigned* major, unsigned* minor) { return *minor = 0, give<nvJitLinkResult>(major, 99); }
nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle*, uint32_t, const char**) { return {}; }
nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle*) { return {}; }
nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle, nvJitLinkInputType, const void*, size_t, const char*) { return {}; }
nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle) { return {}; }
nvJitLinkResult nvJitLinkGetLinkedCubinSize(nvJitLinkHandle, size_t* size) { return give<nvJitLinkResult>(size, 1); }
nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle, void* cubin) { return give<nvJitLinkResult>(static_cast<char*>(cubin), 'C'); }
nvJitLinkResult nvJitLinkGetErrorLogSize(nvJitLinkHandle, size_t* size) { return give<nvJitLinkResult>(size, 0); }
nvJitLinkResult nvJitLinkGetErrorLog(nvJitLinkHandle, char*) { return {}; }
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
