/* jitprim's own C API: one call runs an algorithm.
 *
 *     jitprim_reduce_args sum = {.in = jitprim_array(values, CCCL_FLOAT32), .count = count,
 *                                .out = jitprim_array(total, CCCL_FLOAT32), .op = jitprim_builtin(CCCL_PLUS)};
 *     if (jitprim_reduce(NULL, &sum, NULL) != CUDA_SUCCESS)
 *         puts(jitprim_last_error());
 *
 * These rules hold for every function and struct:
 *
 * - Start each struct from zeros, as an initialiser does. Zero is every member's default, and leaves an optional part
 *   out. `reserved` must stay zero: later releases take new members from it. A new descriptor is then added as a
 *   pointer.
 * - A call reads its arguments, and what they point at on the host, before it returns, and keeps none of it.
 * - A call that fails returns an error, changes nothing that the caller owns, and leaves a message in
 *   jitprim_last_error(). CUDA_ERROR_INVALID_VALUE and CUDA_ERROR_UNKNOWN both mean that the request was refused or did
 *   not compile, so treat them alike. Any other error is the driver's, or says what the machine lacks. */
#ifndef JITPRIM_JITPRIM_H
#define JITPRIM_JITPRIM_H

#include <jitprim/compact.h>
#include <jitprim/group.h>
#include <jitprim/helpers.h>
#include <jitprim/histogram.h>
#include <jitprim/plan.h>
#include <jitprim/reduce.h>
#include <jitprim/reflection.h>
#include <jitprim/scan.h>
#include <jitprim/search.h>
#include <jitprim/segmented.h>
#include <jitprim/sort.h>
#include <jitprim/top_k.h>
#include <jitprim/transform.h>

#endif
