"""Random requests to cuda.compute. Each case yields pairs of what the GPU gave and what NumPy gives.

The results are exact, so that any two libraries must agree on them: floats hold small whole numbers.
"""

import functools

import cuda.compute as cc
import cupy as cp
import numpy as np

CASES = {}
SIZES = [1, 31, 32, 33, 1000, 4097, 70_001, 300_000]
MOST_ITEMS = 1 << 19
TYPES = [np.int32, np.uint8, np.int64, np.float32, np.int16, np.float64, np.uint32, np.uint64]


def case(function):
    CASES[function.__name__] = function
    return function


def run_case(name, seed, rounds):
    """The seed picks the type, which costs a compile, and each round has new sizes and data."""
    random = np.random.default_rng(seed)
    dtype = np.dtype(TYPES[seed % len(TYPES)])
    for index in range(rounds):
        size = SIZES[index] if index < len(SIZES) else int(MOST_ITEMS ** random.uniform(0, 1))
        lowest = 0 if dtype.kind == "u" else -20
        items = random.integers(lowest, random.choice([lowest + 1, lowest + 3, 20]), size).astype(dtype)
        for actual, expected in CASES[name](random, items):
            yield cp.asnumpy(actual), np.asarray(expected)


def empty(count, dtype):
    return cp.empty(count, dtype)


def upload_structs(array):
    return cp.asarray(array.view(np.uint8)).view(array.dtype)


def random_offsets(random, count):
    cuts = random.integers(0, count + 1, int(2 ** random.uniform(0, np.log2(count + 1))))
    return np.sort(np.concatenate([[0, count], cuts])).astype(np.int64)


def stable_order(keys, is_descending):
    return np.argsort(-keys.astype(np.float64) if is_descending else keys, kind="stable")


def add(left, right):
    return left + right


def larger(left, right):
    return max(left, right)


def square(item):
    return np.int64(item) * np.int64(item)


@case
def reduce(random, items):
    out = empty(1, np.int64)
    init = np.array([7], np.int64)
    for op in (cc.OpKind.PLUS, add):
        cc.reduce_into(d_in=cp.asarray(items.astype(np.int32)), d_out=out, num_items=items.size, op=op, h_init=init)
        yield out, init + items.astype(np.int64).sum()
    out = empty(1, items.dtype)
    cc.reduce_into(d_in=cp.asarray(items), d_out=out, num_items=items.size, op=larger, h_init=items[:1])
    yield out, [items.max()]


@case
def segmented_reduce(random, items):
    offsets = random_offsets(random, items.size)
    on_device = cp.asarray(offsets)
    out = empty(offsets.size - 1, items.dtype)
    cc.segmented_reduce(
        d_in=cp.asarray(items),
        d_out=out,
        num_segments=out.size,
        start_offsets_in=on_device[:-1],
        end_offsets_in=on_device[1:],
        op=add,
        h_init=np.zeros(1, items.dtype),
    )
    sums = np.concatenate([[0], items.astype(np.int64).cumsum()])
    yield out, np.diff(sums[offsets]).astype(items.dtype)


@case
def scan(random, items):
    out = empty(items.size, items.dtype)
    cc.inclusive_scan(d_in=cp.asarray(items), d_out=out, op=larger, num_items=items.size)
    yield out, np.maximum.accumulate(items)
    init = np.ones(1, items.dtype)
    cc.exclusive_scan(d_in=cp.asarray(items), d_out=out, op=cc.OpKind.PLUS, init_value=init, num_items=items.size)
    yield out, np.concatenate([init, items[:-1]]).cumsum(dtype=items.dtype)


@case
def transform(random, items):
    squares = empty(items.size, np.int64)
    cc.unary_transform(d_in=cp.asarray(items), d_out=squares, op=square, num_items=items.size)
    yield squares, items.astype(np.int64) ** 2
    others = random.permutation(items)
    out = empty(items.size, items.dtype)
    cc.binary_transform(d_in1=cp.asarray(items), d_in2=cp.asarray(others), d_out=out, op=add, num_items=items.size)
    yield out, items + others


@functools.cache
def search_arrays(dtype):
    """The client compiles a search again for each new address of these two."""
    return empty(MOST_ITEMS, dtype), empty(MOST_ITEMS, np.uintp)


@case
def binary_search(random, items):
    data = np.sort(random.choice(items, random.integers(1, items.size + 1)))
    on_device, out = search_arrays(items.dtype)
    on_device, out = on_device[: data.size], out[: items.size]
    on_device.set(data)
    for search, side in ((cc.lower_bound, "left"), (cc.upper_bound, "right")):
        search(d_data=on_device, num_items=data.size, d_values=cp.asarray(items), num_values=out.size, d_out=out)
        yield out, np.searchsorted(data, items, side)


@case
def histogram(random, items):
    out = empty(8, np.int32)
    cc.histogram_even(
        d_samples=cp.asarray(items),
        d_histogram=out,
        num_output_levels=out.size + 1,
        lower_level=items.dtype.type(1),
        upper_level=items.dtype.type(17),
        num_samples=items.size,
    )
    yield out, np.histogram(items[items != 17], out.size, (1, 17))[0]


@case
def unique_by_key(random, items):
    values = np.arange(items.size, dtype=np.int32)
    keys_out, values_out, count = empty(items.size, items.dtype), empty(items.size, np.int32), empty(1, np.int32)
    cc.unique_by_key(
        d_in_keys=cp.asarray(items),
        d_in_items=cp.asarray(values),
        d_out_keys=keys_out,
        d_out_items=values_out,
        d_out_num_selected=count,
        op=cc.OpKind.EQUAL_TO,
        num_items=items.size,
    )
    kept = np.flatnonzero(np.concatenate([[True], items[1:] != items[:-1]]))
    yield count, [kept.size]
    yield keys_out[: kept.size], items[kept]
    yield values_out[: kept.size], kept


def is_small(item):
    return item < 2


def is_even(item):
    return np.int64(item) % 2 == 0


@case
def partition(random, items):
    outs = [empty(items.size, items.dtype) for _ in range(3)]
    counts = empty(2, np.int64)
    cc.three_way_partition(
        d_in=cp.asarray(items),
        d_first_part_out=outs[0],
        d_second_part_out=outs[1],
        d_unselected_out=outs[2],
        d_num_selected_out=counts,
        select_first_part_op=is_small,
        select_second_part_op=is_even,
        num_items=items.size,
    )
    which = np.where(items < 2, 0, np.where(items % 2 == 0, 1, 2))
    yield counts, np.bincount(which, minlength=3)[:2]
    for index, out in enumerate(outs):
        yield out[: np.sum(which == index)], items[which == index]


@case
def select(random, items):
    out, count = empty(items.size, items.dtype), empty(2, np.uint64)
    cc.select(d_in=cp.asarray(items), d_out=out, d_num_selected_out=count, cond=is_even, num_items=items.size)
    kept = items[items % 2 == 0]
    yield count[:1], [kept.size]
    yield out[: kept.size], kept


def goes_before(left, right):
    return np.uint8(left > right)


@case
def merge_sort(random, items):
    keys, values = cp.asarray(items), cp.asarray(np.arange(items.size))
    out = empty(items.size, items.dtype)
    cc.merge_sort(d_in_keys=keys, d_out_keys=out, num_items=items.size, op=cc.OpKind.LESS)
    yield out, np.sort(items)
    cc.merge_sort(
        d_in_keys=keys, d_in_values=values, d_out_keys=keys, d_out_values=values, num_items=items.size, op=goes_before
    )
    yield keys, np.sort(items)[::-1]
    yield values, stable_order(items, True)


@case
def radix_sort(random, items):
    out = empty(items.size, items.dtype)
    cc.radix_sort(d_in_keys=cp.asarray(items), d_out_keys=out, num_items=items.size, order=cc.SortOrder.ASCENDING)
    yield out, np.sort(items)
    keys = cc.DoubleBuffer(cp.asarray(items), out)
    values = cc.DoubleBuffer(cp.asarray(np.arange(items.size)), empty(items.size, np.int64))
    cc.radix_sort(
        d_in_keys=keys, d_out_keys=None, d_in_values=values, num_items=items.size, order=cc.SortOrder.DESCENDING
    )
    yield keys.current(), np.sort(items)[::-1]
    yield values.current(), stable_order(items, True)


@case
def segmented_sort(random, items):
    offsets = random_offsets(random, items.size)
    on_device = cp.asarray(offsets)
    keys_out, values_out = empty(items.size, items.dtype), empty(items.size, np.int64)
    cc.segmented_sort(
        d_in_keys=cp.asarray(items),
        d_out_keys=keys_out,
        d_in_values=cp.asarray(np.arange(items.size)),
        d_out_values=values_out,
        num_items=items.size,
        num_segments=offsets.size - 1,
        start_offsets_in=on_device[:-1],
        end_offsets_in=on_device[1:],
        order=cc.SortOrder.ASCENDING,
    )
    order = np.lexsort((items, np.repeat(np.arange(offsets.size - 1), np.diff(offsets))))
    yield keys_out, items[order]
    yield values_out, order


@cc.gpu_struct
class Span:
    low: np.int16
    high: np.float64


def join(left: Span, right: Span) -> Span:
    return Span(min(left.low, right.low), max(left.high, right.high))


def starts_before(left: Span, right: Span) -> np.uint8:
    return left.low < right.low


@case
def structs(random, items):
    spans = np.zeros(items.size, Span.dtype)
    spans["low"], spans["high"] = items, np.arange(items.size)
    out = upload_structs(np.zeros_like(spans))
    cc.reduce_into(d_in=upload_structs(spans), d_out=out, num_items=items.size, op=join, h_init=Span(99, -1))
    yield cp.asnumpy(out)[:1]["low"], [spans["low"].min()]
    yield cp.asnumpy(out)[:1]["high"], [items.size - 1]
    cc.merge_sort(d_in_keys=upload_structs(spans), d_out_keys=out, num_items=items.size, op=starts_before)
    yield cp.asnumpy(out)["high"], stable_order(items, False)


def multiply_pair(pair):
    return np.int64(pair[0]) * pair[1]


@case
def input_iterators(random, items):
    indices = random.integers(0, items.size, items.size)
    wide = items.astype(np.int64)
    counting = cc.CountingIterator(np.int64(5))
    out = empty(items.size, np.int64)
    for source, expected in (
        (cc.TransformIterator(counting, square), (np.arange(items.size) + 5) ** 2),
        (cc.PermutationIterator(cp.asarray(wide), cp.asarray(indices)), wide[indices]),
        (cc.ReverseIterator(cp.asarray(wide)), wide[::-1]),
    ):
        cc.inclusive_scan(d_in=source, d_out=out, op=cc.OpKind.PLUS, num_items=items.size)
        yield out, expected.cumsum()
    pairs = cc.ZipIterator(cp.asarray(items), counting)
    cc.unary_transform(d_in=pairs, d_out=out, op=multiply_pair, num_items=items.size)
    yield out, wide * (np.arange(items.size) + 5)


@case
def output_iterators(random, items):
    keys = cp.asarray(items)
    out, count = empty(items.size, items.dtype), empty(1, np.int32)
    cc.inclusive_scan(d_in=keys, d_out=cc.ReverseIterator(out), op=cc.OpKind.MAXIMUM, num_items=items.size)
    yield out, np.maximum.accumulate(items)[::-1]
    cc.unique_by_key(
        d_in_keys=keys,
        d_in_items=cc.DiscardIterator(),
        d_out_keys=out,
        d_out_items=cc.DiscardIterator(),
        d_out_num_selected=count,
        op=cc.OpKind.EQUAL_TO,
        num_items=items.size,
    )
    kept = items[np.concatenate([[True], items[1:] != items[:-1]])]
    yield count, [kept.size]
    yield out[: kept.size], kept


def restore_and_run(algorithm, **arguments):
    restored = cc.deserialize(cc.serialize(algorithm))
    restored(temp_storage=empty(restored(temp_storage=None, **arguments), np.uint8), **arguments)


@case
def serialization(random, items):
    out = empty(items.size, items.dtype)
    scan = {"d_in": cp.asarray(items), "d_out": out, "op": larger, "init_value": None}
    restore_and_run(cc.make_inclusive_scan(**scan), **scan, num_items=items.size)
    yield out, np.maximum.accumulate(items)
    sort = {"d_in_keys": cp.asarray(items), "d_out_keys": out, "d_in_values": None, "d_out_values": None}
    restore_and_run(cc.make_radix_sort(**sort, order=cc.SortOrder.ASCENDING), **sort, num_items=items.size)
    yield out, np.sort(items)
