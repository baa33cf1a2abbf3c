"""unique, group_by, scatter_reduce and histograms of skewed samples, against NumPy."""

import numpy as np
import pytest

import jitprim


def then(a, b):
    """Composes two affine maps, which does not commute."""
    return a.scale * b.scale, a.shift * b.scale + b.shift


def indices(rng, spread, count, size):
    if spread == "uniform":
        return rng.integers(0, size, count)
    return (rng.zipf(1.3, count) * 7919 if spread == "skewed" else rng.integers(0, 2, count) * (size - 1)) % size


def scale(plain):
    return 1 if plain.is_emulated else 100


def test_unique(xp, rng):
    for count in (0, 1, 900, 9000):
        keys = rng.integers(-300, 300, count)
        got = xp.get(jitprim.unique(xp.put(keys), return_inverse=True, return_counts=True))
        for own, expected in zip(got, np.unique(keys, return_inverse=True, return_counts=True), strict=True):
            np.testing.assert_array_equal(own, expected, strict=True)
    floats = np.float32([[np.nan, 0.0, 2], [-0.0, -np.nan, 2]])
    np.testing.assert_array_equal(xp.get(jitprim.unique(xp.put(floats))), [0, 2, np.nan])


def test_group_by(xp, rng):
    keys = rng.zipf(1.5, 5000).astype(np.int64)
    groups = jitprim.group_by(xp.put(keys))
    distinct, counts = np.unique(keys, return_counts=True)
    np.testing.assert_array_equal(xp.get(groups.keys), distinct)
    np.testing.assert_array_equal(xp.get(groups.offsets), np.cumsum([0, *counts]))
    np.testing.assert_array_equal(xp.get(groups.order), np.argsort(keys, kind="stable"))
    np.testing.assert_array_equal(xp.get(jitprim.scatter_reduce(xp.put(keys), groups)), distinct * counts)


def test_group_by_that_does_not_wait_ends_with_empty_groups(plain):
    count = plain.put(np.array(0))
    groups = jitprim.group_by(plain.put(np.array([7, 3, 7, 7])), count_out=count)
    assert plain.get(count) == 2
    np.testing.assert_array_equal(plain.get(groups.offsets), [0, 1, 4, 4, 4])


def test_group_by_index(plain, rng):
    for count, size in [(0, 3), (50, 1), (5000, 256), (5000, 70_000)]:
        index = rng.integers(-size, size, count)
        groups = jitprim.group_by(plain.put(index), size)
        assert groups.keys is None
        np.testing.assert_array_equal(plain.get(groups.offsets), np.cumsum([0, *np.bincount(index % size, None, size)]))
        np.testing.assert_array_equal(plain.get(groups.order), np.argsort(index % size, kind="stable"))


@pytest.mark.parametrize("spread", ["uniform", "skewed", "two"])
@pytest.mark.parametrize(
    ("dtype", "op", "ufunc", "start", "determinism"),
    [
        (np.float32, "sum", np.add, 0, "run_to_run"),
        (np.float32, "sum", np.add, 0, "not_guaranteed"),
        (np.int32, "sum", np.add, 0, "run_to_run"),
        (np.float32, "max", np.maximum, -np.inf, "run_to_run"),
        (np.int64, "min", np.minimum, 2**63 - 1, "run_to_run"),
    ],
)
def test_scatter_reduce_of_single_items(plain, rng, spread, dtype, op, ufunc, start, determinism):
    for count, size in [(0, 4), (9000 * scale(plain), 10), (9000 * scale(plain), 5000), (9000 * scale(plain), 70_000)]:
        index, values = indices(rng, spread, count, size), rng.integers(-9, 9, count).astype(dtype)
        if op == "max":
            values[::1000] = np.nan
        expected = np.full(size, start, np.int64 if dtype == np.int32 else dtype)
        with np.errstate(invalid="ignore"):
            ufunc.at(expected, index, values)
        got = jitprim.scatter_reduce(plain.put(values), plain.put(index), size, op, determinism=determinism)
        np.testing.assert_array_equal(plain.get(got), expected, strict=True)


@pytest.mark.parametrize("size", [3, 900, 40_000, 20_000_000])
def test_scatter_reduce_keeps_the_order_of_operands(plain, rng, size):
    if plain.is_emulated and size > 40_000:
        pytest.skip("too large for the emulator")
    count = 12_000 * min(scale(plain), 10)
    index, maps = indices(rng, "skewed", count, size), rng.integers(0, 2**31, (2, count), np.uint32) * 2 + 1
    expected = np.full((2, size), 5, np.uint32)
    totals = {}
    for group, factor, shift in zip(index.tolist(), *maps.tolist(), strict=True):
        before = totals.get(group, (1, 0))
        totals[group] = before[0] * factor % 2**32, (before[1] * factor + shift) % 2**32
    expected[:, list(totals)] = np.transpose(list(totals.values()))
    values = {"scale": plain.put(maps[0]), "shift": plain.put(maps[1])}
    got = plain.get(jitprim.scatter_reduce(values, plain.put(index), size, then, empty=(5, 5)))
    np.testing.assert_array_equal([got["scale"], got["shift"]], expected)


@pytest.mark.parametrize("crowded", [0, 150_000, 299_999])
def test_few_items_in_many_groups_with_one_crowded(plain, rng, crowded):
    # Most blocks then get only tables with few items or none, and the rest share one table.
    size, count = 300_000, 3000 * scale(plain)
    index = np.where(rng.random(count) < 0.99, crowded, rng.integers(0, size, count))
    values = np.float32(rng.integers(-4, 5, count))
    got = plain.get(jitprim.scatter_reduce(plain.put(values), plain.put(index), size))
    np.testing.assert_array_equal(got, np.bincount(index, values, size))


def test_sums_of_floats_repeat_their_bits(plain, rng):
    count = 9000 * scale(plain)
    values = plain.put(np.float32(rng.normal(size=count) * 10.0 ** rng.integers(-5, 5, count)))
    for size in (10, 70_000):
        index = plain.put(indices(rng, "skewed", count, size))
        sums = [plain.get(jitprim.scatter_reduce(values, index, size)).tobytes() for _ in range(2)]
        bins = [plain.get(jitprim.histogram(index, size, (0, size), weights=values, dtype="float64")) for _ in range(2)]
        assert sums[0] == sums[1] and bins[0].tobytes() == bins[1].tobytes()
        np.testing.assert_allclose(bins[0], np.bincount(plain.get(index), plain.get(values), size), 1e-9, 1e-9)


def test_scatter_reduce_of_rows(xp, rng):
    index, rows = rng.integers(0, 20, 300) * 2, np.float32(rng.integers(-50, 50, (300, 2, 6)))
    given, groups = xp.put(rows), jitprim.group_by(xp.put(index), 41)
    sums = np.zeros((41, 2, 6), np.float32)
    np.add.at(sums, index, rows)
    np.testing.assert_array_equal(xp.get(jitprim.scatter_reduce(given, xp.put(index), 41)), sums)
    means = sums / np.maximum(np.bincount(index, None, 41), 1)[:, None, None]
    np.testing.assert_allclose(xp.get(jitprim.scatter_reduce(given, groups, 41, "mean", empty=0)), means, 1e-6)

    peaks, places = xp.get(jitprim.scatter_reduce(given, groups, op="max", return_index=True))
    for group in range(41):
        members = np.flatnonzero(index == group)
        np.testing.assert_array_equal(places[group], members[rows[members].argmax(0)] if len(members) else -1)
        np.testing.assert_array_equal(peaks[group], rows[members].max(0, initial=-np.inf))


def test_scatter_reduce_with_other_operators_and_values(plain):
    values, index = plain.put(np.float32([4, 1, 3, 1, 8])), plain.put(np.array([2, 0, -1, 0, 0]))
    np.testing.assert_array_equal(plain.get(jitprim.scatter_reduce(values, index, 3, "argmin")), [1, -1, 2])
    np.testing.assert_allclose(plain.get(jitprim.scatter_reduce(values, index, 3, "mean")), [10 / 3, np.nan, 3.5], 1e-6)
    np.testing.assert_array_equal(
        plain.get(jitprim.scatter_reduce(jitprim.constant(1), index, 3, init=10)), [13, 10, 12]
    )


@pytest.mark.parametrize("shape", [(4,), (4, 2)])
def test_an_index_out_of_range_touches_nothing(plain, shape):
    values, index = plain.put(np.ones(shape, np.float32)), plain.put(np.array([1, 3, -4, 2**40]))
    got = plain.put(np.full((3, *shape[1:]), 7, np.float32))
    with pytest.raises(IndexError, match="index was out of range for its 3 groups"):
        jitprim.scatter_reduce(values, index, 3, out=got)
        jitprim.check()
    # Rows take two launches, and the second does nothing if it already sees the fault of the first.
    was_stopped = len(shape) > 1 and (plain.get(got) == 7).all()
    if not was_stopped:
        np.testing.assert_array_equal(plain.get(got).T, np.broadcast_to([0, 1, 0], got.shape[::-1]))


def test_scatter_reduce_refuses(plain):
    values, index = plain.put(np.ones(4, np.float32)), plain.put(np.arange(4))
    with pytest.raises(TypeError, match="size is needed"):
        jitprim.scatter_reduce(values, index)
    with pytest.raises(TypeError, match="index has dtype float32"):
        jitprim.scatter_reduce(values, values, 4)
    with pytest.raises(ValueError, match=r"must begin with that of index, \(3,\)"):
        jitprim.scatter_reduce(values, index[:3], 4)
    with pytest.raises(ValueError, match="only the groups that occur"):
        jitprim.scatter_reduce(values, jitprim.group_by(index), 4)


@pytest.mark.parametrize("spread", ["uniform", "skewed", "two"])
def test_histograms_of_any_spread_and_size(plain, rng, spread):
    count = 80_000 * scale(plain) if spread == "skewed" else 9000 * scale(plain)
    for bins in (256, 40_000, 70_000):
        samples, weights = np.int32(indices(rng, spread, count, bins)), rng.integers(-(2**40), 2**40, count)
        got = jitprim.histogram(plain.put(samples), bins, (0, bins))
        np.testing.assert_array_equal(plain.get(got), np.bincount(samples, None, bins))
        expected = np.zeros(bins, np.int64)
        np.add.at(expected, samples, weights)
        got = jitprim.histogram(plain.put(samples), bins, (0, bins), weights=plain.put(weights))
        np.testing.assert_array_equal(plain.get(got), expected)


def test_float_samples_beside_double_edges(plain):
    edges = np.linspace(-1, 1, 21)
    near = np.float32(edges)
    samples = np.concatenate([near, np.nextafter(near, 9), np.nextafter(near, -9), [np.float32("nan")]] * 50)
    expected = np.histogram(np.float64(samples[~np.isnan(samples)]), edges)[0]
    np.testing.assert_array_equal(plain.get(jitprim.histogram(plain.put(samples), plain.put(edges))), expected)


@pytest.mark.parametrize("row", [(), (3,)])
def test_groups_leave_out_the_values_past_their_count(plain, rng, row):
    values, index = rng.integers(-9, 9, (200, *row)).astype(np.float32), rng.integers(7, size=200)
    for count in (0, 77, 200):
        expected = np.zeros((8, *row), np.float32)
        np.add.at(expected, index[:count], values[:count])
        counted, counted_index = (jitprim.first(plain.put(each), plain.put(count)) for each in (values, index))
        for keys in (plain.put(index), counted_index):
            result = jitprim.scatter_reduce(counted, jitprim.group_by(keys, 8))
            np.testing.assert_array_equal(plain.get(result), expected)


@pytest.mark.parametrize("dtype", [np.int8, np.float16])
def test_return_index_keeps_the_type_of_weighted_extremes(plain, dtype):
    values, weights = dtype([100, 2]), dtype([2, 50])
    arguments = plain.put(values), plain.put([0, 0]), 1, "max"
    best, position = plain.get(jitprim.scatter_reduce(*arguments, weights=plain.put(weights), return_index=True))
    np.testing.assert_array_equal(best, (values * weights).max(keepdims=True), strict=True)
    assert position == (values * weights).argmax()


def test_a_mask_weights_a_histogram(plain):
    counts = jitprim.histogram(plain.put([0, 1, 1, 1]), 2, (0, 2), weights=plain.put([True, True, False, True]))
    assert plain.get(counts).tolist() == [1, 2]
