"""Each algorithm against NumPy, on each library."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitprim

LENGTHS = [0, 1, 33, 4097, 20011]


def same(actual, expected):
    assert_array_equal(actual, expected, strict=True)


def ints(rng, length, below=100):
    return rng.integers(0, below, length, dtype=np.int32)


def ragged(rng):
    offsets = np.cumsum([0, 0, *rng.integers(0, 9, 200), 5000, 0, 70])
    values = ints(rng, offsets[-1])
    return values, offsets, [values[begin:end] for begin, end in itertools.pairwise(offsets)]


@pytest.mark.parametrize("length", LENGTHS)
def test_reduce_and_scan(xp, rng, length):
    values = ints(rng, length)
    on_device, sums = xp.put(values), np.cumsum(values)
    same(xp.get(jitprim.reduce(on_device)), values.sum())
    same(xp.get(jitprim.scan(on_device)), sums)
    same(xp.get(jitprim.scan(on_device, exclusive=True, init=5)), sums - values + 5)
    same(xp.get(jitprim.scan(on_device, device_init=xp.put(np.int32([7])))), sums + 7)


@pytest.mark.parametrize("dtype", "bool int8 uint8 int16 uint16 uint32 int64 uint64 float16 float32 float64".split())
def test_every_dtype_is_read_as_itself(xp, dtype):
    values = np.array([1, -3, 0, 2]).astype(dtype)
    same(xp.get(jitprim.reduce(xp.put(values), "max", init=values[0].item())), values.max())


def test_the_accumulator_may_be_wider(xp):
    same(
        xp.get(jitprim.reduce(xp.put(np.full(1000, 100, np.int8)), dtype=np.int64, init=2**40)),
        np.int64(2**40 + 100_000),
    )


def test_transform_reduce(xp, rng):
    values = ints(rng, 999)
    squares = jitprim.transform_reduce(xp.put(values), jitprim.op("0.5 * a * a"), dtype="float64")
    same(xp.get(squares), (0.5 * values * values).sum())


def test_the_three_forms_of_segments(xp, rng):
    values, offsets, rows = ragged(rng)
    on_device, sums = xp.put(values), np.int64([row.sum() for row in rows])
    same(xp.get(jitprim.segmented_reduce(on_device, xp.put(offsets), "sum")), sums)
    same(xp.get(jitprim.segmented_reduce(on_device, (xp.put(offsets[-2::-1]), xp.put(offsets[:0:-1])))), sums[::-1])
    matrix = values[:600].reshape(100, 6)
    same(xp.get(jitprim.segmented_reduce(xp.put(matrix), np.int64(6), "max")), matrix.max(axis=1))
    same(xp.get(jitprim.segmented_reduce(on_device, xp.put(offsets[:1]))), sums[:0])


def test_argmin_and_argmax(xp, rng):
    values, offsets, rows = ragged(rng)
    same(xp.get(jitprim.argmin(xp.put(values))), values.argmin())
    same(
        xp.get(jitprim.argmax(xp.put(values), segments=xp.put(offsets))),
        np.int64([row.argmax() if len(row) else -1 for row in rows]),
    )


def test_warp_reduce(xp, rng):
    values = ints(rng, 100)
    same(xp.get(jitprim.warp_reduce(xp.put(values), 8)), np.add.reduceat(values, range(0, 100, 8)))
    heads = np.arange(100) % 4 == 0
    expected = np.zeros(100, np.int64)
    expected[heads] = values.reshape(-1, 4).sum(axis=1)
    same(xp.get(jitprim.warp_reduce(xp.put(values), 8, head_flags=xp.put(heads))), expected)


def test_segmented_scan_leaves_zeros_in_gaps(xp, rng):
    values, offsets, rows = ragged(rng)
    expected = np.concatenate([row.cumsum() for row in rows[:-1]] + [np.zeros(70, int)])
    same(xp.get(jitprim.segmented_scan(xp.put(values), xp.put(offsets[:-1]))), expected)


def test_transform_keeps_the_shape(xp, rng):
    left, right = ints(rng, (7, 9)), ints(rng, (7, 9))
    same(xp.get(jitprim.transform(xp.put(left), "negate")), -left)
    same(xp.get(jitprim.transform(xp.put(left), "less", xp.put(right))), left < right)
    same(
        xp.get(jitprim.transform(xp.put(left), jitprim.op("a - b / 2.0"), xp.put(right), dtype=float)), left - right / 2
    )


def test_a_built_in_works_in_a_wider_result(xp):
    small, twos = xp.put(np.uint8([200, 3])), xp.put(np.uint8([2, 2]))
    same(xp.get(jitprim.transform(small, "sum", small, dtype="int32")), np.int32([400, 6]))
    same(xp.get(jitprim.transform(small, "divide", twos, dtype="float32")), np.float32([100, 1.5]))
    same(xp.get(jitprim.transform_reduce(small, "negate", dtype="int16")), np.int16(-203))


def test_an_endless_first_input_takes_the_second_ones_length(xp):
    same(xp.get(jitprim.select(jitprim.counting(), xp.put([False, True, True]))), np.int64([1, 2]))
    same(xp.get(jitprim.transform(jitprim.counting(), "sum", xp.put([5, 5]))), np.int64([5, 6]))


def test_whole_float_bounds_keep_integer_bins_exact(xp):
    same(xp.get(jitprim.histogram(xp.put(np.arange(10) * 49), 10, (0.0, 490.0))), np.ones(10, np.int64))


def test_outputs_are_filled_and_returned(writable, rng):
    values = ints(rng, 500)
    on_device, index, peak = writable.put(values), writable.put(np.int16([0])), writable.put(np.int32([0]))
    assert jitprim.argmax(on_device, out=index, values_out=peak) is index
    assert (writable.get(index)[0], writable.get(peak)[0]) == (values.argmax(), values.max())
    jitprim.for_each(on_device, jitprim.op("a *= 2"))
    assert jitprim.scan(on_device, out=on_device) is on_device
    jitprim.merge_sort(on_device, descending=True, keys_out=on_device)
    same(writable.get(on_device), np.cumsum(2 * values, dtype=np.int32)[::-1])


def test_binary_search(xp, rng):
    haystack, needles = np.sort(ints(rng, 3000)), ints(rng, (5, 40), 120)
    for upper, side in ((False, "left"), (True, "right")):
        found = jitprim.binary_search(xp.put(haystack), xp.put(needles), upper=upper)
        same(xp.get(found), np.searchsorted(haystack, needles, side))


def test_histogram(xp, rng):
    values, weights, edges = ints(rng, 5000), ints(rng, 5000).astype(np.float32), np.int32([3, 10, 50, 200])
    on_device = xp.put(values)
    same(xp.get(jitprim.histogram(on_device, 10, (0, 100))), np.bincount(values // 10))
    same(xp.get(jitprim.histogram(on_device, 4, (-0.5, 99.5))), np.bincount(values // 25))
    same(xp.get(jitprim.histogram(on_device, xp.put(edges))), np.histogram(values, edges)[0])
    weighted = jitprim.histogram(on_device, 10, (0, 100), weights=xp.put(weights))
    same(xp.get(weighted), np.bincount(values // 10, weights).astype(np.float32))


@pytest.mark.parametrize("length", LENGTHS)
def test_compaction_cuts_its_results(xp, rng, length):
    values = ints(rng, length)
    on_device, small, odd = xp.put(values), values < 30, values % 2 == 1
    same(xp.get(jitprim.select(on_device, jitprim.op("a < limit", limit=30))), values[small])
    same(xp.get(jitprim.select(on_device, xp.put(odd))), values[odd])
    parts = xp.get(jitprim.three_way_partition(on_device, jitprim.op("a < 30"), jitprim.op("a % 2")))
    for part, kept in zip(parts, (small, ~small & odd, ~small & ~odd), strict=True):
        same(part, values[kept])

    keys = np.sort(values)
    distinct, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    same(xp.get(jitprim.unique_by_key(xp.put(keys))), distinct)
    same(xp.get(jitprim.unique_by_key(xp.put(keys), jitprim.counting()))[1], firsts)
    run_keys, run_lengths = xp.get(jitprim.reduce_by_key(xp.put(keys), jitprim.constant(1)))
    same(run_keys, distinct)
    same(run_lengths, counts)


def test_compaction_with_count_out_gives_whole_outputs(writable):
    count = writable.put(np.int32([0]))
    kept = writable.get(jitprim.select(writable.put([4, 1, 6]), jitprim.op("a > 3"), count_out=count))
    assert (len(kept), list(kept[:2]), writable.get(count)[0]) == (3, [4, 6], 2)


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("sort", [jitprim.radix_sort, jitprim.merge_sort])
def test_sorts_are_stable(xp, rng, sort, length):
    keys = ints(rng, length) - 50
    same(xp.get(sort(xp.put(keys))), np.sort(keys))
    order = xp.get(sort(xp.put(keys), xp.put(np.arange(length)), descending=True))[1]
    same(order, np.argsort(-keys, kind="stable"))


def test_radix_sort_by_some_bits(xp, rng):
    keys = ints(rng, 300)
    same(xp.get(jitprim.radix_sort(xp.put(keys), bits=(2, 4))), keys[np.argsort(keys & 12, kind="stable")])


def test_segmented_sort(xp, rng):
    keys, offsets, rows = ragged(rng)
    sorted_keys, order = xp.get(jitprim.segmented_sort(xp.put(keys), xp.put(offsets), xp.put(np.arange(len(keys)))))
    same(sorted_keys, np.concatenate([np.sort(row) for row in rows]))
    same(keys[order], sorted_keys)
