// nvJitLink's functions under their plain names, which every release of the library exports.
//
// nvJitLink's own header would call symbols that carry the header's minor version. An older nvJitLink lacks those, so a
// process that has loaded one could not load jitprim.
#pragma once

#define NVJITLINK_NO_INLINE
#include <nvJitLink.h>

extern "C" {
nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle* linker, uint32_t count, const char** options);
nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle* linker);
nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle linker, nvJitLinkInputType type, const void* data, size_t size,
                                 const char* name);
nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle linker);
nvJitLinkResult nvJitLinkGetLinkedCubinSize(nvJitLinkHandle linker, size_t* size);
nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle linker, void* cubin);
nvJitLinkResult nvJitLinkGetErrorLogSize(nvJitLinkHandle linker, size_t* size);
nvJitLinkResult nvJitLinkGetErrorLog(nvJitLinkHandle linker, char* log);
}
