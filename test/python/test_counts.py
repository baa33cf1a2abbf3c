"""A count on the device gives what a slice gives, and leaves the items past it alone."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from test_bounds import reported_once

import jitprim
from jitprim import _gaps, first

UNTOUCHED = -77


def is_even(a):
    return a % 2 == 0


def is_small(a):
    return a < 300


def is_negative(a):
    return a < 0


def later(a, b):
    return b


def doubled(x, new):
    jitprim.for_each(x, lambda a: 2 * a)


# Each takes the items, and a function that makes an output. Those that wait for a count return their results.
FLAT = {
    "reduce": lambda x, new: jitprim.reduce(x, out=new(1)),
    "argmax": lambda x, new: jitprim.argmax(x, out=new(1)),
    "warp_reduce": lambda x, new: jitprim.warp_reduce(x, 5, out=new(lambda length: -(-length // 5))),
    "scan": lambda x, new: jitprim.scan(x, out=new()),
    "reverse scan": lambda x, new: jitprim.scan(x, reverse=True, out=new()),
    "scan of an iterator": lambda x, new: jitprim.scan(jitprim.gather(jitprim.counting(1000), x), out=new()),
    "transform": lambda x, new: jitprim.transform(x, "negate", out=new()),
    "for_each": doubled,
    "binary_search": lambda x, new: jitprim.binary_search(jitprim.counting(500, step=2), x, out=new()),
    "histogram": lambda x, new: jitprim.histogram(x, 10, (0, 1000), out=new(10)),
    "select": lambda x, new: (jitprim.select(x, is_even),),
    "three_way_partition": lambda x, new: jitprim.three_way_partition(x, is_even, is_small),
    "unique_by_key": lambda x, new: jitprim.unique_by_key(jitprim.map(x, is_small), jitprim.counting()),
    "reduce_by_key": lambda x, new: jitprim.reduce_by_key(jitprim.map(x, is_small), x),
    "radix_sort": lambda x, new: [jitprim.radix_sort(x, jitprim.counting(), keys_out=new(), values_out=new())],
    "argsort": lambda x, new: [jitprim.argsort(x, out=new())],
    "unique": lambda x, new: jitprim.unique(x, return_counts=True),
    "scatter_reduce": lambda x, new: jitprim.scatter_reduce(x, x, 40_000, out=new(40_000), empty=3),
    "merge_sort": lambda x, new: [jitprim.merge_sort(x, jitprim.counting(), keys_out=new(), values_out=new())],
}


def outcome(xp, function, items, length):
    """The results and the outputs of a call on `length` items."""
    outputs = []

    def new(size=lambda length: length):
        outputs.append(xp.put(np.full(size(length) if callable(size) else size, UNTOUCHED)))
        return outputs[-1]

    results = function(items, new)
    return [xp.get(array) for array in [*(results if type(results) is tuple else ()), *outputs]]


def assert_same_start(actual, expected):
    for whole, start in zip(actual, expected, strict=True):
        assert_array_equal(whole, np.append(start, np.full(len(whole) - len(start), UNTOUCHED)))


@pytest.mark.parametrize("name", FLAT)
def test_flat_algorithms(plain, rng, name):
    bound = 30_000 if plain.is_emulated else 3_000_000
    data = rng.integers(0, 1000, bound + 1)
    for count in (0, 1, bound // 100, bound // 2 + 3, bound):
        whole, start = plain.put(data), plain.put(data[1 : count + 1])
        actual = outcome(plain, FLAT[name], first(whole[1:], plain.put(count)), bound)
        assert_same_start(actual, outcome(plain, FLAT[name], start, count))
        assert_array_equal(plain.get(whole), np.concatenate([data[:1], plain.get(start), data[count + 1 :]]))
    jitprim.check()


def test_top_k_of_the_first_items(plain):
    items = plain.put(np.arange(40_000))
    for count, expected in [(0, [-1, -1]), (1, [0, -1]), (20_001, [20_000, 19_999])]:
        assert_array_equal(plain.get(jitprim.top_k(first(items, plain.put(count)), 2)[1]), expected)


def test_a_search_in_the_first_items(plain, rng):
    items, values = np.arange(0, 4_000_000, 2), rng.integers(-1, 5000, 9000 if plain.is_emulated else 1_000_000)
    for count in (0, 1, 700, 2000, len(items)):
        found = jitprim.binary_search(first(plain.put(items), plain.put(count)), plain.put(values))
        assert_array_equal(plain.get(found), np.searchsorted(items[:count], values))


# Each takes the items, the segments, and an output.
SEGMENTED = {
    "segmented_reduce": (False, lambda x, cuts, out: jitprim.segmented_reduce(x, cuts, out=out)),
    "nanargmax": (
        False,
        lambda x, cuts, out: jitprim.nanargmax(jitprim.map(x, "identity", "float32"), segments=cuts, out=out),
    ),
    "segmented_scan": (True, lambda x, cuts, out: jitprim.segmented_scan(x, cuts, out=out)),
    "reverse scan": (
        True,
        lambda x, cuts, out: jitprim.segmented_scan(x, cuts, reverse=True, device_init=jitprim.counting(), out=out),
    ),
    "segmented_transform": (True, lambda x, cuts, out: jitprim.segmented_transform(x, cuts, "sum", "add", out=out)),
    "top_k": (False, lambda x, cuts, out: jitprim.top_k(x, 1, segments=cuts, out=out)),
    "segmented_sort": (True, lambda x, cuts, out: jitprim.segmented_sort(x, cuts, keys_out=out)),
}


@pytest.mark.parametrize("name", SEGMENTED)
def test_segmented_algorithms(plain, rng, name):
    gives_items, function = SEGMENTED[name]
    lengths = rng.integers(0, 9, 700)
    lengths[[5, 400]] = 20_000
    offsets = np.append(0, np.cumsum(lengths))
    data = rng.integers(0, 1000, offsets[-1] // 4 * 4 + 4)
    x = plain.put(data)

    def run(items, segments, length):
        out = plain.put(np.full(length, UNTOUCHED))
        function(items, segments, out)
        return [plain.get(out)]

    for count in (0, 3, 300, 700):
        actual = run(x, first(plain.put(offsets), plain.put(count + 1)), len(data) if gives_items else 700)
        assert_same_start(actual, run(x, plain.put(offsets[: count + 1]), len(data) if gives_items else count))
        actual = run(first(x, plain.put(4 * count)), 4, len(data) if gives_items else len(data) // 4)
        assert_same_start(actual, run(x[: 4 * count], 4, 4 * count if gives_items else count))
    jitprim.check()


@pytest.mark.parametrize("function", [jitprim.segmented_reduce, jitprim.segmented_scan])
def test_so_many_segments_that_a_warp_takes_several_batches(plain, rng, function):
    if plain.is_emulated:
        pytest.skip("too large for the emulator")
    lengths = rng.integers(0, 3, 20_000_000)
    lengths[::1_000_000] = 30_000
    offsets = np.append(0, np.cumsum(lengths))
    x, cuts, count = plain.put(rng.integers(0, 1000, offsets[-1])), plain.put(offsets), 19_000_001
    used = count if function is jitprim.segmented_reduce else offsets[count]
    expected = plain.get(function(x, cuts[: count + 1]))
    assert_array_equal(plain.get(function(x, first(cuts, plain.put(count + 1))))[:used], expected[:used])


@pytest.mark.parametrize(
    ("function", "shape"),
    [(jitprim.segmented_sort, (90,)), (jitprim.segmented_scan, (90,)), (jitprim.segmented_scan, (90, 3))],
)
def test_gaps_before_a_count_are_zeros_in_a_new_array(plain, rng, function, shape, monkeypatch):
    monkeypatch.setattr(_gaps, "_LEAST_BYTES_TO_ZERO_IN_PARTS", 1000)  # which the rows pass
    x, offsets = plain.put(rng.integers(1, 9, shape)), plain.put(np.int32([7, 20, 50, 80]))
    expected = plain.get(function(x, offsets[:3]))
    assert_array_equal(plain.get(function(x, first(offsets, plain.put(3))))[:50], expected[:50])
    assert_array_equal(plain.get(function(first(x, plain.put(60)), offsets[:3]))[:60], expected[:60])
    jitprim.check()


@pytest.mark.parametrize("count", [0, 1, 300])
def test_softmax_repeat_and_segmented_select(plain, rng, count):
    offsets = np.cumsum([0, *rng.integers(0, 60, 500)])
    data = rng.normal(size=(offsets[-1], 4)).astype(np.float32)
    x, flat, cuts = plain.put(data), plain.put(data[:, 0]), plain.put(offsets)
    some, rows = first(cuts, plain.put(count + 1)), offsets[count]
    pairs = first(cuts[:-1], plain.put(count)), cuts[1:]
    for function, start in [
        (lambda out: jitprim.softmax(first(x, plain.put(rows)), out=out), lambda: jitprim.softmax(x[:rows])),
        (
            lambda out: jitprim.softmax(first(x, plain.put(rows)), axis=0, out=out),
            lambda: jitprim.softmax(x[:rows], axis=0),
        ),
        (lambda out: jitprim.softmax(x, some, out=out), lambda: jitprim.softmax(x[:rows], cuts[: count + 1])),
        (lambda out: jitprim.repeat(x[:500], some, out=out), lambda: jitprim.repeat(x[:count], cuts[: count + 1])),
        (
            lambda out: jitprim.repeat(first(x[:500], plain.put(count)), cuts, out=out),
            lambda: jitprim.repeat(x[:count], cuts[: count + 1]),
        ),
    ]:
        out = plain.put(np.full(data.shape, UNTOUCHED, np.float32))
        function(out)
        assert_allclose(plain.get(out)[:rows], plain.get(start()), 1e-5)
        assert_array_equal(plain.get(out)[rows:], UNTOUCHED)
    expected = plain.get(jitprim.segmented_select(flat, cuts[: count + 1], is_negative))
    for segments in (some, pairs):
        items, new_offsets = plain.get(jitprim.segmented_select(flat, segments, is_negative))
        assert_array_equal(items, expected[0])
        assert_array_equal(new_offsets[: count + 1], expected[1])
    jitprim.check()


@pytest.mark.parametrize("count", [-1, -2, 5, 2**62 + 1, 2**64 - 1])
@pytest.mark.parametrize("shape", [(3,), (3, 4)])
def test_repeat_reports_a_count_of_its_values_that_is_out_of_range(plain, shape, count):
    values, out = plain.put(np.ones(shape, np.float32)), plain.put(np.zeros((8, *shape[1:]), np.float32))
    with reported_once():
        jitprim.repeat(first(values, plain.put(count)), plain.put([0, 3, 3, 8]), out=out)
    assert_array_equal(plain.get(out), count > 0)


def test_two_counts_for_the_same_items_are_refused(plain):
    values, offsets, one = plain.put([10, 20, 30]), plain.put([0, 3, 3, 8]), plain.put(1)
    with pytest.raises(ValueError, match="one count serves all"):
        jitprim.repeat(first(values, one), first(offsets, plain.put(4)), length=8)
    with pytest.raises(ValueError, match="can have only one"):
        jitprim.reduce(first(first(values, one), 2))


def test_counted_bags_of_single_items(plain):
    bags = jitprim.gather(plain.put([1, 10, 100]), first(plain.put([[0, 1], [2, 2], [9, 9]]), plain.put(2)))
    assert_array_equal(plain.get(jitprim.reduce(bags, axis=0)), [101, 110])
    jitprim.check()


def test_a_count_of_the_output_ends_a_single_line(plain):
    out = plain.put(np.full(4, UNTOUCHED, np.float32))
    jitprim.softmax(plain.put(np.float32([1, 1, 5, 5])), out=first(out, plain.put(2)))
    jitprim.check()
    assert_array_equal(plain.get(out), [0.5, 0.5, UNTOUCHED, UNTOUCHED])


def test_two_operands_share_a_count_in_a_jax_ref(jax_arrays):
    values, count = jax_arrays.put([1.0, 2.0, 4.0]), jax_arrays.module.new_ref(jax_arrays.put(2))
    sums = jitprim.transform(first(values, count), "sum", first(values * 2, count))
    assert_array_equal(jax_arrays.get(sums)[:2], [3, 6])


def test_segments_are_cut_off_at_the_count_of_their_items(plain):
    out = plain.put([0, 0])
    with reported_once():
        jitprim.segmented_reduce(first(plain.put([1, 2, 4, 8, 16]), plain.put(3)), plain.put([0, 2, 5]), out=out)
    assert_array_equal(plain.get(out), [3, 4])
    with reported_once():
        jitprim.segmented_reduce(first(plain.put([1, 2, 4, 8]), plain.put(3)), 2, out=out)
    assert_array_equal(plain.get(out), [3, 4])


@pytest.mark.parametrize(("count", "expected"), [(4, 7), (2**62, 7), (-1, 0)])
def test_a_count_out_of_range_is_cut_and_reported(plain, count, expected):
    out = plain.put(0)
    with reported_once():
        jitprim.reduce(first(plain.put([1, 2, 4, 8])[:3], plain.put(count)), out=out)
    assert plain.get(out) == expected
    with reported_once():
        jitprim.scan(first(plain.put([1])[:0], plain.put(count)))


def test_rows_and_python_integers_count_as_a_slice_does(xp):
    matrix = xp.put(np.int32([[1, 2], [4, 8], [16, 32]]))
    assert xp.get(jitprim.reduce(first(matrix, xp.put(np.uint8(2))))) == 15
    assert xp.get(jitprim.reduce(first(matrix, 1))) == 3


def test_no_items_have_no_result_without_an_identity(plain):
    x = plain.put([1, 2, 3])
    assert plain.get(jitprim.reduce(first(x, plain.put(2)), later)) == 2
    totals = jitprim.segmented_reduce(x, first(plain.put([0, 2, 2]), plain.put(2)), later)
    assert plain.get(totals)[0] == 2
    jitprim.check()
    with reported_once():
        jitprim.reduce(first(x, plain.put(0)), later)


def test_mistakes(plain):
    x, count = plain.put([1, 2, 3]), plain.put(2)
    with pytest.raises(jitprim.Error, match="different counts on the device"):
        jitprim.merge_sort(first(x, count), first(x, plain.put(2)))
    with pytest.raises(ValueError, match=r"count_out shares memory with values\.count"):
        jitprim.select(first(x, count), is_even, count_out=count)
    with pytest.raises(ValueError, match="base cannot have a count on the device"):
        jitprim.reduce(jitprim.gather(first(plain.put(np.ones((4, 2))), count), x))
    with pytest.raises(jitprim.Error, match="out cannot have a count on the device"):
        jitprim.reduce(x, out=first(plain.put([0]), count))
    with pytest.raises(TypeError, match="needs an integer one"):
        jitprim.reduce(first(x, plain.put(2.0)))
    with pytest.raises(ValueError, match="has 3 items, and needs 1"):
        jitprim.reduce(first(x, x))
