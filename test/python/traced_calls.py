"""A call of every function, for the tests of tracing. Each takes floats, CSR offsets, and an output for two counts."""

import numpy as np

import jitprim

RANGE = jitprim.struct(low="float32", high="float32")
PEAK = jitprim.op("a > b ? a : b")
SCALE = 3.0


def twice(a):
    return a + a


def bounds(x, offsets):
    ranges = jitprim.map(x, lambda a: (a, a), RANGE)
    return jitprim.segmented_reduce(
        ranges, offsets, lambda a, b: (np.minimum(a.low, b.low), np.maximum(a.high, b.high)), init=(np.inf, -np.inf)
    )


def kept(results, count):
    """The whole outputs of a compaction hold anything past the count. The first two items are always kept."""
    return tuple(part[:2] for part in results), count[...]


CALLS = {
    "reduce": lambda x, offsets, new: jitprim.reduce(x, PEAK),
    "transform_reduce": lambda x, offsets, new: jitprim.transform_reduce(x, lambda a: twice(a) * SCALE),
    "segmented_reduce": lambda x, offsets, new: bounds(x, offsets),
    "argmin": lambda x, offsets, new: jitprim.argmin(x, segments=offsets),
    "argmax": lambda x, offsets, new: jitprim.argmax(x),
    "nanargmin": lambda x, offsets, new: jitprim.nanargmin(x),
    "nanargmax": lambda x, offsets, new: jitprim.nanargmax(x),
    "warp_reduce": lambda x, offsets, new: jitprim.warp_reduce(x, 4),
    "scan": lambda x, offsets, new: jitprim.scan(jitprim.gather(x, jitprim.counting(x.shape[0] - 1, first=1)), init=2),
    "segmented_scan": lambda x, offsets, new: jitprim.segmented_scan(x, offsets[1:]),
    "recurrence": lambda x, offsets, new: jitprim.recurrence(0.5, x, segments=offsets, reverse=True),
    "segmented_transform": lambda x, offsets, new: jitprim.segmented_transform(
        x, offsets, "max", lambda a, top: top - a
    ),
    "softmax": lambda x, offsets, new: jitprim.softmax(x, offsets),
    "log_softmax": lambda x, offsets, new: jitprim.log_softmax(jitprim.first(x, offsets[-1:]), offsets),
    "repeat": lambda x, offsets, new: jitprim.repeat(x[:4], offsets, length=x.shape[0]),
    "segment_ids": lambda x, offsets, new: jitprim.segment_ids(offsets, length=x.shape[0]),
    "segmented_select": lambda x, offsets, new: kept(
        jitprim.segmented_select(x, offsets, lambda a: a > 2, count_out=(count := new(offsets[0] * 0))), count
    ),
    "transform": lambda x, offsets, new: jitprim.transform(x, jitprim.op("a * k + b", k=2), jitprim.constant(0.5)),
    "for_each": lambda x, offsets, new: jitprim.for_each(items := new(x + 1), twice) or items[...],
    "binary_search": lambda x, offsets, new: jitprim.binary_search(offsets, x, upper=True),
    "histogram": lambda x, offsets, new: jitprim.histogram(x, 3, (0, 9)),
    "select": lambda x, offsets, new: kept(
        [jitprim.select(x, lambda a: a > 2, count_out=(count := new(offsets[0] * 0)))], count
    ),
    "three_way_partition": lambda x, offsets, new: kept(
        jitprim.three_way_partition(x, lambda a: a < 3, lambda a: a < 6, counts_out=(count := new(offsets[:2] * 0))),
        count,
    ),
    "unique_by_key": lambda x, offsets, new: kept(
        jitprim.unique_by_key(x, jitprim.counting(), count_out=(count := new(offsets[0] * 0))), count
    ),
    "reduce_by_key": lambda x, offsets, new: kept(
        jitprim.reduce_by_key(x, jitprim.constant(1), count_out=(count := new(offsets[0] * 0))), count
    ),
    "radix_sort": lambda x, offsets, new: jitprim.radix_sort(x[::2], jitprim.counting()),
    "sort": lambda x, offsets, new: jitprim.sort(x),
    "argsort": lambda x, offsets, new: jitprim.argsort(x),
    "top_k": lambda x, offsets, new: jitprim.top_k(x, 2),
    "unique": lambda x, offsets, new: kept(
        jitprim.unique(x, return_counts=True, count_out=(count := new(offsets[0] * 0))), count
    ),
    "group_by": lambda x, offsets, new: jitprim.group_by(offsets * 0, 2).offsets,
    "scatter_reduce": lambda x, offsets, new: jitprim.scatter_reduce(x[:5], jitprim.group_by(offsets * 0, 2)),
    "merge_sort": lambda x, offsets, new: jitprim.merge_sort(jitprim.zip(key=x), op=lambda a, b: a.key > b.key),
    "segmented_sort": lambda x, offsets, new: jitprim.segmented_sort(x, offsets),
}


def inputs(length):
    """The floats are 0 to 8, each at least once."""
    return np.float32(np.arange(length) * 7 % 9), np.array([0, 3, 3, length // 2, length])
