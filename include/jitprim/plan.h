/* What all algorithms share: plans, the environment of a call, and errors.
 *
 * Each algorithm X has two functions.
 *
 *     CUresult jitprim_X_compile(jitprim_plan** plan, const jitprim_X_args* args, const jitprim_env* env);
 *
 * makes a plan, which the caller owns. It reads types, operators and kinds of iterators, and no addresses, counts,
 * values or state. With a target in `env` it needs no GPU and no driver. A failure leaves `*plan` as it was.
 *
 *     CUresult jitprim_X(const jitprim_plan* plan, const jitprim_X_args* args, const jitprim_env* env);
 *
 * enqueues the work and returns. It uses the stream's context, else the thread's current one, else the primary context
 * of device 0. `args` must have the shape that the plan was compiled for, but the code of its operators is not read.
 * With a null `plan`, the process's cache gives one, compiled at the first call of that shape. Many threads may run one
 * plan at once, and a run may be captured in a graph. A run that is refused has enqueued nothing.
 *
 * An output must not overlap another output, nor an input unless the algorithm says that it works in place. A run is
 * refused if the addresses, counts and lengths show an overlap. The message reads "A overlaps B", with the paths of the
 * two arrays in `args`, such as `out` or `in.parts[1].base`.
 *
 * `env` may be null for the defaults. `args` may not. */
#ifndef JITPRIM_PLAN_H
#define JITPRIM_PLAN_H

#include <cuda.h>

#include <jitprim/descriptors.h>

CCCL_C_EXTERN_C_BEGIN

/* 10000 * major + 100 * minor + patch, of these headers and of the library that is loaded. */
#define JITPRIM_VERSION 100
CCCL_C_API int jitprim_version(void);

/* Compiled kernels, with all that is needed to launch them or to compile them again. */
typedef struct jitprim_plan jitprim_plan;

typedef enum jitprim_determinism {
    JITPRIM_RUN_TO_RUN = 0,     /* The same call on the same GPU gives the same bits. */
    JITPRIM_NOT_GUARANTEED = 1, /* The bits may differ from run to run, where that is faster. */
    JITPRIM_GPU_TO_GPU = 2      /* The bits depend on neither the GPU model, the addresses nor the tuning. */
} jitprim_determinism;

/* Overrides of the library's tuning. An override that cannot work is refused, and the message lists values that
 * work. */
typedef struct jitprim_tuning {
    uint32_t threads_per_block;
    uint32_t items_per_thread;
    uint32_t blocks_per_multiprocessor; /* The compiler limits registers so that this many blocks fit. */
    uint32_t reserved[13];
} jitprim_tuning;

/* Device memory in stream order, as from cuMemAllocAsync() and cuMemFreeAsync(). A run calls both before it returns,
 * or neither if it needs no scratch. The memory needs no alignment. If `allocate` fails, the run returns its error. */
typedef struct jitprim_allocator {
    CUresult (*allocate)(void* state, void** memory, size_t bytes, CUstream stream);
    void (*deallocate)(void* state, void* memory, size_t bytes, CUstream stream);
    void* state;
    void* reserved[2];
} jitprim_allocator;

typedef struct jitprim_env {
    CUstream stream;

    /* Scratch comes from the caller's buffer, or from the caller's allocator, or by default from a stream-ordered pool
     * that keeps some memory between calls. The buffer is device memory of any contents and alignment, and is in use
     * until the work has run. */
    void* scratch;
    size_t scratch_bytes;
    jitprim_allocator allocator;

    /* If not null, a run enqueues nothing, and stores here the size of the buffer that it needs: at least 1. */
    size_t* scratch_query;

    /* These two are part of a plan. A run is refused if it asks for more determinism than its plan has, or gives an
     * override that is not the plan's. */
    jitprim_determinism determinism;
    jitprim_tuning tuning;

    /* These two are read only for compiling. The target is a compute capability, such as 90, or 0 for that of the
     * current device. The options are for the caller's source, and may be null. */
    int target;
    const cccl_build_config* build_config;

    void* reserved[8];
} jitprim_env;

/* A kernel met an offset or an index outside a bounded iterator (see jitprim_bounded()), a count past its bound (see
 * jitprim_first()), or an edge of a histogram that decreases or is NaN. The context stays usable. */
#define JITPRIM_ERROR_OUT_OF_RANGE CUDA_ERROR_NOT_FOUND

/* Waits for `stream`. Then returns JITPRIM_ERROR_OUT_OF_RANGE if a kernel on that GPU has met such a mistake, and no
 * call has reported it yet. Without this call, the next run on that GPU reports the mistake, and does nothing else.
 * That run does not wait. */
CCCL_C_API CUresult jitprim_check(CUstream stream);

/* Finishes a plan whose operators had names but no code, by linking it with `count` modules of LTO-IR. No other thread
 * may use the plan meanwhile. A failure leaves the plan as it was. */
CCCL_C_API CUresult jitprim_plan_link(jitprim_plan* plan, const void* const* modules, const size_t* sizes,
                                      size_t count);

/* Hands the kernels to the driver now, which the first run would do otherwise. A second call does nothing. */
CCCL_C_API CUresult jitprim_plan_load(const jitprim_plan* plan);

/* Writes a plan into a new blob, which every later release can read. The caller frees it with jitprim_blob_free(). No
 * argument may be null, and a failure leaves the outputs as they were. */
CCCL_C_API CUresult jitprim_plan_serialize(const jitprim_plan* plan, void** blob, size_t* size);

/* Null is allowed. */
CCCL_C_API void jitprim_blob_free(void* blob);

/* Makes a plan, which the caller owns, from a blob, which it does not keep. It needs no GPU. A blob holds executable
 * code: read only those you trust. A failure leaves `*plan` as it was. */
CCCL_C_API CUresult jitprim_plan_deserialize(jitprim_plan** plan, const void* blob, size_t size);

/* The source that was generated for the plan's kernels, or "" for a null plan. It lasts until the plan is linked or
 * destroyed. */
CCCL_C_API const char* jitprim_plan_source(const jitprim_plan* plan);

/* Null is allowed. Work that is already enqueued still runs, but a graph that captured the plan must not be replayed.
 */
CCCL_C_API void jitprim_plan_destroy(jitprim_plan* plan);

/* Why this thread's latest failed call failed, through either API: empty if none has, never null. The library owns the
 * text, and it lasts until the thread's next failure. */
CCCL_C_API const char* jitprim_last_error(void);

CCCL_C_EXTERN_C_END

#endif
