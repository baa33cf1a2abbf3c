"""The algorithms that give a result for each item of a segment, against loops over the segments."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import BFLOAT16, assert_same
from test_bounds import reported_once

import jitprim

UNTOUCHED = -77


def mixed_offsets(rng, unit=1):
    """Short and empty segments, some that fill much of a tile of `7000 // unit` items, and some that pass it."""
    lengths = rng.integers(0, 9, 3000 // unit) * rng.integers(0, 2, 3000 // unit)
    lengths[rng.choice(len(lengths), 7, replace=False)] = np.array([300, 700, 4000, 6000, 6500, 9000, 30000]) // unit
    return np.cumsum([3, *lengths])


def by_segment(function, values, pairs, fill=0):
    parts = [(begin, function(values[begin:end])) for begin, end in pairs if begin < end]
    result = np.full(values.shape, fill, parts[0][1].dtype if parts else values.dtype)
    for begin, part in parts:
        result[begin : begin + len(part)] = part
    return result


def log_softmax(values, axis=0):
    with np.errstate(all="ignore"):
        lowered = np.float64(values) - np.float64(values).max(axis, keepdims=True)
        return lowered - np.log(np.exp(lowered).sum(axis, keepdims=True))


def softmax(values, axis=0):
    return np.exp(log_softmax(values, axis))


def shuffled_pairs(rng, offsets):
    """With gaps, and with one pair that is reversed."""
    chosen = rng.permutation(len(offsets) - 1)[:-5]
    return np.append(offsets[chosen], 9), np.append(offsets[chosen + 1], 2)


# The fold of these 2 x 2 matrices modulo 2^32, packed as (a, b) for [[a, b], [0, 1]], does not commute.
def compose(left, right):
    a, b = left >> 32, left & 0xFFFFFFFF
    return (a * (right >> 32)) << 32 | (b * (right >> 32) + right) & 0xFFFFFFFF


def with_composition(values):
    total = values[0]
    with np.errstate(over="ignore"):
        for value in values[1:]:
            total = compose(total, value)
    return values ^ total


def random_maps(rng, shape):
    return rng.integers(0, 2**64, shape, np.uint64) | np.uint64(1 << 32)


@pytest.mark.parametrize("width", [None, 3, 8, 70])
def test_operands_keep_their_order_in_ragged_segments(plain, rng, width):
    offsets = mixed_offsets(rng, 1 if width is None else 10)
    data = random_maps(rng, (offsets[-1] + 6, *([width] if width else [])))
    whole = plain.put(data)
    result = jitprim.segmented_transform(whole[1:], plain.put(offsets), compose, "bit_xor")
    assert_same(plain.get(result), by_segment(with_composition, data[1:], itertools.pairwise(offsets)))

    jitprim.segmented_transform(whole[1:], plain.put(offsets), compose, "bit_xor", out=whole[1:])
    data[1 + offsets[0] : 1 + offsets[-1]] = plain.get(result)[offsets[0] : offsets[-1]]
    assert_same(plain.get(whole), data)
    jitprim.check()


@pytest.mark.parametrize("width", [None, 6])
def test_begins_and_ends_in_any_order(plain, rng, width):
    offsets = mixed_offsets(rng, 1 if width is None else 10)
    pairs, data = shuffled_pairs(rng, offsets), random_maps(rng, (offsets[-1] + 5, *([width] if width else [])))
    result = jitprim.segmented_transform(plain.put(data), tuple(map(plain.put, pairs)), compose, "bit_xor")
    assert_same(plain.get(result), by_segment(with_composition, data, zip(*pairs, strict=True)))

    values = data[: len(pairs[0])]
    expected = np.zeros_like(data)
    for value, begin, end in zip(values, *pairs, strict=True):
        expected[begin:end] = value
    assert_same(plain.get(jitprim.repeat(plain.put(values), tuple(map(plain.put, pairs)), length=len(data))), expected)
    jitprim.check()


@pytest.mark.parametrize("size", [1, 7, 33, 501, 3001, 20_001, 120_001])
def test_operands_keep_their_order_in_segments_of_one_size(plain, rng, size):
    data = random_maps(rng, size * (9000 // size + 2) + 1)
    result = jitprim.segmented_transform(plain.put(data)[1:], size, compose, "bit_xor")
    assert_same(plain.get(result), np.concatenate([with_composition(row) for row in data[1:].reshape(-1, size)]))


@pytest.mark.parametrize("shape", [(2, 3, 701), (3, 1500, 5)])
def test_operands_keep_their_order_along_an_outer_axis(plain, rng, shape):
    data = random_maps(rng, shape)
    result = jitprim.segmented_transform(plain.put(data), None, compose, "bit_xor", axis=1)
    assert_same(plain.get(result), np.stack([with_composition(block) for block in data]))


@pytest.mark.parametrize(("function", "reference"), [(jitprim.softmax, softmax), (jitprim.log_softmax, log_softmax)])
def test_softmax_of_ragged_segments(xp, rng, function, reference):
    offsets = mixed_offsets(rng)
    data = rng.normal(300, 5, offsets[-1] + 5).astype(np.float32)
    data[rng.random(len(data)) < 0.2] = -np.inf
    longest = offsets[np.argmax(np.diff(offsets))]
    data[longest : longest + 20_000] = -np.inf
    result = xp.get(function(xp.put(data), xp.put(np.int32(offsets))))
    assert result.dtype == np.float32
    assert_allclose(
        result,
        by_segment(reference, data, itertools.pairwise(offsets)),
        rtol=1e-5,
        atol=1e-6 * (reference is log_softmax),
    )


@pytest.mark.parametrize("length", [3, 1000, 40_000])
def test_softmax_of_awkward_values(plain, length):
    rows = np.zeros((6, length), np.float32)
    rows[0], rows[1, 1:], rows[2, -1], rows[3, 1] = -np.inf, -np.inf, np.nan, np.inf
    rows[4], rows[5, :2] = np.finfo(np.float32).min, (3e38, -3e38)
    for segments in (length, plain.put(np.int32(np.arange(7) * length))):
        result = plain.get(jitprim.softmax(plain.put(rows.ravel()), segments))
        assert_allclose(result.reshape(rows.shape), softmax(rows, 1), rtol=1e-5)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((5, 1001), None),
        ((3, 50_257), -1),
        ((900, 20), 0),
        ((3, 40, 12), 1),
        ((4, 3000), 0),
        ((2, 11, 1101), 1),
        ((2, 3, 8), (0, 2)),
        ((77,), 0),
    ],
)
def test_softmax_along_an_axis(plain, rng, shape, axis):
    data = rng.normal(0, 3, shape).astype(np.float32)
    expected = softmax(data, -1 if axis is None else axis)
    assert_allclose(plain.get(jitprim.softmax(plain.put(data), axis=axis)), expected, rtol=1e-5)


@pytest.mark.parametrize("shape", [(300, 33), (5, 3000), (2, 9000)])
def test_softmax_of_dense_rows_of_doubles(plain, rng, shape):
    data = rng.normal(0, 3, shape)
    assert_allclose(plain.get(jitprim.softmax(plain.put(data), axis=1)), softmax(data, 1), rtol=1e-12)


@pytest.mark.parametrize("dtype", [BFLOAT16, np.float64, np.int32])
def test_softmax_of_other_types(plain, rng, dtype):
    offsets = mixed_offsets(rng)
    data = rng.normal(0, 3, offsets[-1]).astype(dtype)
    # Tiles of moderate numbers go another way than the others, and some segments lie in both kinds.
    data[::20_000] = 45
    data[:300] -= 200
    expected = by_segment(softmax, data, itertools.pairwise(offsets)).astype(BFLOAT16 if dtype == BFLOAT16 else float)
    assert_same(
        plain.get(jitprim.softmax(plain.put(data), plain.put(offsets))), expected, 1 if dtype == BFLOAT16 else 200
    )


@pytest.mark.parametrize("shape", [(2000,), (2000, 8)])
def test_the_backward_pass_of_softmax(plain, rng, shape):
    g, y = rng.normal(size=(2, *shape)).astype(np.float32)
    pairs = jitprim.zip(g=plain.put(g), y=plain.put(y))
    for segments, axis, offsets in [(plain.put([0, 7, 2000]), None, [0, 7, 2000]), (None, 0, [0, 2000])]:
        result = jitprim.segmented_transform(
            pairs, segments, "sum", lambda p, total: p.y * (p.g - total), transform=lambda p: p.g * p.y, axis=axis
        )
        totals = by_segment(lambda part: 0 * part + part.sum(0), np.float64(g) * y, itertools.pairwise(offsets))
        assert_allclose(plain.get(result), y * (g - totals), rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("row", [(), (5,)])
def test_the_mean_of_each_segment(plain, rng, row):
    offsets = mixed_offsets(rng, 10 if row else 1)
    data = rng.integers(0, 100, (offsets[-1], *row)).astype(np.float32)
    result = jitprim.segmented_transform(plain.put(data), plain.put(offsets), "mean", "subtract")
    assert_same(plain.get(result), by_segment(lambda x: x - x.mean(0), data, itertools.pairwise(offsets)))


def test_types_and_init_follow_the_reductions(plain):
    offsets, small = plain.put([0, 2, 2, 3]), plain.put(np.uint8([200, 100, 7]))
    assert_same(plain.get(jitprim.segmented_transform(small, offsets, "sum", "divide")), np.array([2 / 3, 1 / 3, 1]))
    assert_same(
        plain.get(jitprim.segmented_transform(small, offsets, "max", "subtract", init=9)), np.uint8([0, 156, 254])
    )
    assert_same(plain.get(jitprim.segmented_transform(small, offsets, "mean", "subtract")), np.array([50.0, -50, 0]))
    halves = plain.put(np.float16([60000, 60000, 1]))
    assert_same(plain.get(jitprim.segmented_transform(halves, offsets, "sum", "divide")), np.float16([0.5, 0.5, 1]))


@pytest.mark.parametrize(
    ("dtype", "row"), [(np.uint8, ()), (np.float32, ()), (np.complex128, ()), (np.float32, (2, 20)), (np.int16, (3,))]
)
def test_repeat(plain, rng, dtype, row):
    offsets = mixed_offsets(rng, 5 if row else 1)
    values = rng.integers(1, 100, (len(offsets) - 1, *row)).astype(dtype)
    expected = np.concatenate([np.zeros((3, *row), dtype), np.repeat(values, np.diff(offsets), 0)])
    assert_same(plain.get(jitprim.repeat(plain.put(values), plain.put(offsets))), expected)
    longer = jitprim.repeat(plain.put(values), plain.put(offsets), length=offsets[-1] + 9000)
    assert_same(plain.get(longer), np.concatenate([expected, np.zeros((9000, *row), dtype)]))
    jitprim.check()


def test_segment_ids(xp):
    offsets = xp.put(np.int32([0, 2, 2, 5]))
    assert_array_equal(xp.get(jitprim.segment_ids(offsets)), [0, 0, 2, 2, 2])
    assert_array_equal(xp.get(jitprim.segment_ids((offsets[:-1], offsets[1:]))), [0, 0, 2, 2, 2])
    assert_array_equal(xp.get(jitprim.repeat(offsets, 2)), [0, 0, 2, 2, 2, 2, 5, 5])


def test_a_crowd_of_empty_segments(plain):
    offsets = np.repeat([0, 5, 9], [1, 150_000, 70_000])
    assert_array_equal(plain.get(jitprim.segment_ids(plain.put(offsets))), np.repeat([0, 150_000], [5, 4]))
    assert_allclose(
        plain.get(jitprim.softmax(plain.put(np.ones(9, "f")), plain.put(offsets))), [0.2] * 5 + [0.25] * 4, 1e-6
    )


@pytest.mark.parametrize("dtype", [np.int32, np.uint8])
def test_segmented_select(plain, rng, dtype):
    offsets = mixed_offsets(rng)
    data = rng.integers(0, 100, offsets[-1] + 5).astype(dtype)
    is_kept = data[3:-5] < 50
    for keep in (lambda a: a < 50, plain.put(data < 50)):
        items, new_offsets = plain.get(jitprim.segmented_select(plain.put(data), plain.put(offsets), keep))
        assert_same(items, data[3:-5][is_kept])
        assert_same(new_offsets, np.append(0, np.cumsum(is_kept))[offsets - 3])


@pytest.mark.parametrize("row", [(), (2, 3)])
def test_segmented_select_in_any_order(plain, rng, row):
    offsets = mixed_offsets(rng, 10)
    pairs, data = shuffled_pairs(rng, offsets), rng.integers(0, 100, (offsets[-1] + 5, *row))
    flags = rng.random(len(data)) < 0.5
    parts = [data[begin:end][flags[begin:end]] for begin, end in zip(*pairs, strict=True)]
    result = jitprim.segmented_select(plain.put(data), tuple(map(plain.put, pairs)), plain.put(flags))
    assert_same(plain.get(result), (np.concatenate(parts), np.cumsum([0, *map(len, parts)])))


@pytest.mark.parametrize("kind", ["past the end", "negative", "falling", "random"])
@pytest.mark.parametrize("length", [40, 40_000])
def test_bad_offsets_are_reported_and_touch_nothing_outside(plain, rng, kind, length):
    offsets = np.sort(rng.integers(0, length, length // 10))
    if kind == "random":
        offsets = rng.integers(-length, 2 * length, length)
    elif kind == "falling":
        offsets[2] = length
    else:
        offsets[0 if kind == "negative" else -1] = -5 if kind == "negative" else 2**40
    data, whole = plain.put(np.ones(length, np.float32)), plain.put(np.full(length + 2, UNTOUCHED, np.float32))
    for function in (
        lambda offsets, out: jitprim.softmax(data, offsets, out=out),
        lambda offsets, out: jitprim.repeat(jitprim.counting(dtype="float32"), offsets, out=out),
        lambda offsets, out: jitprim.segmented_select(data, offsets, lambda a: a > 0, out=out),
    ):
        with reported_once():
            function(plain.put(offsets), whole[1:-1])
        assert_array_equal(plain.get(whole)[[0, -1]], UNTOUCHED)


def test_mistakes_are_named(plain):
    matrix = plain.put(np.ones((6, 2), np.float32))
    for axis in (-1, 0, 1):
        with pytest.raises(ValueError, match=f"give axis={axis}"):
            jitprim.softmax(matrix, axis)
    with pytest.raises(TypeError, match="not list"):
        jitprim.repeat(matrix[:2], [0, 2, 6])
    with pytest.raises(ValueError, match="cannot number 300"):
        jitprim.segment_ids(plain.put(np.arange(301)), dtype="int8")


def test_nothing_to_do(plain):
    none, zero = plain.put(np.zeros(0, np.float32)), plain.put([0])
    assert plain.get(jitprim.softmax(none, zero)).shape == plain.get(jitprim.repeat(none, zero)).shape == (0,)
    assert plain.get(jitprim.softmax(plain.put(np.zeros((3, 0), np.float32)))).shape == (3, 0)
    assert plain.get(jitprim.softmax(plain.put(np.zeros((3, 0), np.float32)), axis=0)).shape == (3, 0)
    assert_array_equal(plain.get(jitprim.softmax(plain.put(np.float32([1, 2])), zero)), [0, 0])
    assert_same(
        plain.get(jitprim.segmented_select(none, zero, lambda a: a > 0)), (np.zeros(0, np.float32), np.array([0]))
    )
    jitprim.check()


@pytest.mark.parametrize("shape", [(8,), (4, 3), (2, 4)])
def test_an_output_of_rows_must_have_their_width(plain, shape):
    rows, out = plain.put(np.ones((4, 2))), plain.put(np.zeros(shape))
    with pytest.raises(ValueError, match="out has the shape"):
        jitprim.segmented_select(rows, plain.put([0, 2, 4]), plain.put([1, 0, 1, 1]), out=out)
    if len(shape) > 1:
        with pytest.raises(ValueError, match="out has the shape"):
            jitprim.repeat(rows, plain.put([0, 1, 2, 3, 4]), out=out)


def test_repeat_finds_the_last_offset_of_any_view(plain):
    values, offsets = plain.put([7, 8]), plain.put([[3, 0], [9, 2], [0, 3]])
    for view in (offsets[:, 1], offsets[:, 1:], plain.put([3, 2, 0])[::-1]):
        assert plain.get(jitprim.repeat(values, view)).tolist() == [7, 7, 8]
    assert plain.get(jitprim.repeat(plain.put(7), 2)).tolist() == [7, 7]


def test_an_error_about_a_length_names_its_cause(plain):
    for message, call in [
        ("values has no end", lambda: jitprim.softmax(jitprim.counting(dtype="float32"), plain.put([0, 1]))),
        ("length is needed", lambda: jitprim.repeat(plain.put([1, 2, 3]), jitprim.counting(4, step=2))),
        ("no length can be", lambda: jitprim.segment_ids(plain.put(np.uint64([0, 2**63 + 1])))),
        ("begins is not in GPU memory", lambda: jitprim.segment_ids((np.array([0]), np.array([1])))),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
