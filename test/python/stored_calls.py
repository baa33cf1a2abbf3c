"""The calls whose pickled plans lie in stored/, each with its right result.

A stored plan keeps the result types of the release that wrote it, and follows today's rules for values. Never change a
call here, since the stored plans were made for it.
"""

import numpy as np
from numpy import float16, float32, float64, inf, int8, int32, int64, nan, uint8, uint64

import jitprim
from jitprim import op

FLOATS = float32([3, -nan, 1, inf, -2, nan])
SORTED = float32([-2, 1, 3, inf, nan, nan])
OFFSETS = int64([0, 2, 2, 5])
INTS = int32([5, 1, 4, 2, 3])
RANGE = jitprim.struct(low="float32", high="float32")
JOIN = op("{fminf(a.low, b.low), fmaxf(a.high, b.high)}")
SHIFT = 'extern "C" __device__ void shift(const int* k, const int* a, int* r) { *r = *a + *k * SCALE; }'
# The header is there only while the plans are written.
TRIPLE = '#include "factor.h"\nextern "C" __device__ void triple(const int* a, int* r) { *r = *a * FACTOR; }'
HEADERS = "stored-plan-headers"

# A name, and a function of `run` and `put`. It gives what `run(algorithm, ...)` gave, and what that should be.
CALLS = {
    "int32 sum": lambda run, put: (run(jitprim.reduce, put(INTS)), int32(15)),
    "uint8 sum": lambda run, put: (run(jitprim.reduce, put(uint8([200, 100]))), uint8(44)),
    "bool sum": lambda run, put: (run(jitprim.reduce, put([True, False, True])), np.True_),
    "wide sum": lambda run, put: (run(jitprim.reduce, put(int8([100] * 3)), dtype="int64", init=1), int64(301)),
    "float16 sum": lambda run, put: (run(jitprim.reduce, put(float16([6e4, 6e4, -6e4]))), float16(6e4)),
    "float min": lambda run, put: (run(jitprim.reduce, put(FLOATS), "min"), float32(nan)),
    "strided sum": lambda run, put: (run(jitprim.reduce, put(INTS)[::2]), int32(12)),
    "gathered sum": lambda run, put: (run(jitprim.reduce, jitprim.gather(put(INTS), put([0, -1]))), int32(8)),
    "argmax": lambda run, put: (run(jitprim.argmax, put(FLOATS)), int64(1)),
    "segmented argmin": lambda run, put: (run(jitprim.argmin, put(INTS), segments=put(OFFSETS)), int64([1, -1, 1])),
    "transform_reduce": lambda run, put: (
        run(jitprim.transform_reduce, put(INTS), op("0.5 * a"), dtype="float64"),
        float64(7.5),
    ),
    "segmented sum": lambda run, put: (run(jitprim.segmented_reduce, put(INTS), put(OFFSETS)), int32([6, 0, 9])),
    "segmented max": lambda run, put: (run(jitprim.segmented_reduce, put(FLOATS), 2, "max"), float32([nan, inf, nan])),
    "segmented struct": lambda run, put: (
        run(
            jitprim.segmented_reduce,
            jitprim.map(put(INTS), op("{1.0f * a, 1.0f * a}"), RANGE),
            (put(OFFSETS[:-1]), put(OFFSETS[1:])),
            JOIN,
            init=(inf, -inf),
        ),
        {"low": float32([1, inf, 2]), "high": float32([5, -inf, 4])},
    ),
    "warp_reduce": lambda run, put: (run(jitprim.warp_reduce, put(INTS), 2), int32([6, 6, 3])),
    "int32 scan": lambda run, put: (run(jitprim.scan, put(INTS), exclusive=True), int32([0, 5, 6, 10, 12])),
    "segmented_scan": lambda run, put: (run(jitprim.segmented_scan, put(INTS), put(OFFSETS)), int32([5, 6, 4, 6, 9])),
    "float divide": lambda run, put: (
        run(jitprim.transform, put(int32([1, -3])), "divide", put(int32([2, 2])), dtype="float32"),
        float32([0.5, -1.5]),
    ),
    "integer divide": lambda run, put: (
        run(jitprim.transform, put(int32([7, 9])), "divide", put(int32([2, 3]))),
        int32([3, 3]),
    ),
    "remainder": lambda run, put: (run(jitprim.transform, put([-3, 3]), "remainder", put([2, 2])), int64([1, 1])),
    "integer expression": lambda run, put: (run(jitprim.transform, put(int32([2, 4])), op("a * 0.5")), int32([1, 2])),
    "float16 expression": lambda run, put: (
        run(jitprim.transform, put(float16([1, 2])), op("a * k", k=1.5)),
        float16([1.5, 3]),
    ),
    "source": lambda run, put: (
        run(jitprim.transform, put(INTS), jitprim.source("shift", SHIFT, options=["-DSCALE=10"], k=int32(3))),
        INTS + 30,
    ),
    "source whose header is gone": lambda run, put: (
        run(jitprim.transform, put(INTS), jitprim.source("triple", TRIPLE, options=[f"-I{HEADERS}"])),
        INTS * 3,
    ),
    "for_each": lambda run, put: (run(jitprim.for_each, items := put(INTS), op("a *= 2")) or items, INTS * 2),
    "binary_search": lambda run, put: (
        run(jitprim.binary_search, put(float32([0, 1, 2])), put(float32([1, nan]))),
        int64([1, 3]),
    ),
    "even bins": lambda run, put: (run(jitprim.histogram, put(float32([0, 0.5, 1])), 2, (0, 1)), int64([1, 2])),
    "integer bins": lambda run, put: (run(jitprim.histogram, put(INTS), 2, (1, 5)), int64([2, 3])),
    "weighted bins": lambda run, put: (
        run(
            jitprim.histogram,
            put(INTS),
            put(int32([1, 3, 5])),
            weights=put(float32(INTS)),
            determinism="not_guaranteed",
        ),
        float32([3, 12]),
    ),
    "select": lambda run, put: (run(jitprim.select, put(float32([0.1, 0.2])), op("a > t", t=0.1)), float32([0.2])),
    "select unsigned": lambda run, put: (run(jitprim.select, put(uint64([1, 5])), op("a > k", k=-1)), uint64([1, 5])),
    "three_way_partition": lambda run, put: (
        run(jitprim.three_way_partition, put(INTS), op("a < 2"), op("a < 4")),
        (int32([1]), int32([2, 3]), int32([5, 4])),
    ),
    "unique_by_key": lambda run, put: (
        run(jitprim.unique_by_key, put([7, 7, 8]), jitprim.counting()),
        (int64([7, 8]), int64([0, 2])),
    ),
    "reduce_by_key": lambda run, put: (
        run(jitprim.reduce_by_key, put([7, 7, 8, 8, 8]), put(INTS)),
        (int64([7, 8]), int32([6, 9])),
    ),
    "radix_sort": lambda run, put: (run(jitprim.radix_sort, put(FLOATS)), SORTED),
    "merge_sort": lambda run, put: (
        run(jitprim.merge_sort, put(FLOATS), jitprim.counting()),
        (SORTED, int64([4, 2, 0, 3, 1, 5])),
    ),
    "segmented_sort": lambda run, put: (
        run(jitprim.segmented_sort, put(FLOATS), put([0, 3, 6])),
        float32([1, 3, nan, -2, inf, nan]),
    ),
}
