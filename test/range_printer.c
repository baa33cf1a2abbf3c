/* An NVTX tool that prints each range as name(), for NVTX_INJECTION64_PATH. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <stdio.h>

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range) {
    (void)domain;
    return printf("%s(", range->message.ascii);
}

static int pop(nvtxDomainHandle_t domain) {
    (void)domain;
    return printf(")");
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks* callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable functions = NULL;
    unsigned count = 0;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &functions, &count);
    *functions[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *functions[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
