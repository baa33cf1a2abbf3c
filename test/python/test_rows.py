"""Rows of features and axes, against NumPy."""

import functools
import pickle

import numpy as np
import pytest
from samples import BFLOAT16, IS_FULL, assert_same

import jitprim

# Composing maps x -> m * x + c is associative, and does not commute. Both numbers have 16 bits.
COMPOSE = jitprim.op("(a >> 16) * (b >> 16) << 16 | ((a & 0xffff) * (b >> 16) + b) & 0xffff")


def compose(a, b):
    return (a >> 16) * (b >> 16) << 16 | ((a & 0xFFFF) * (b >> 16) + b) & 0xFFFF


def maps(rng, shape):
    return rng.integers(0, 2**32, shape, dtype=np.uint32) | 1 << 16


def small(rng, shape, dtype=np.float32):
    return rng.integers(-4, 5, shape).astype(dtype)


def mixes(rng, rows):
    """Offsets: single rows, short and empty segments, a hub among runs of empty ones, one segment, and a part."""
    yield np.arange(rows + 1)
    yield np.sort(rng.integers(0, rows + 1, rows // 2))
    yield np.repeat([0, 3, rows - 40, rows - 1, rows], [700, 1, 300, 1, 200])
    yield np.array([0, rows])
    yield np.sort(rng.integers(rows // 3, rows // 2, 9))


def by_segment(fold, x, begins, ends, empty):
    none = np.full(x.shape[1:], empty)
    return np.stack([fold(x[begin:end]) if begin < end else none for begin, end in zip(begins, ends, strict=True)])


def running(fold, x, begins, ends):
    result = np.zeros_like(x)
    for begin, end in zip(begins, ends, strict=True):
        if begin < end:
            result[begin:end] = fold(x[begin:end])
    return result


def composed(x, offsets=None):
    """The running composition down axis 0, in each segment, by doubling."""
    offsets, rows = np.array([0, len(x)]) if offsets is None else offsets, np.arange(len(x))
    is_inside = (rows >= offsets[0]) & (rows < offsets[-1])
    earlier = np.where(is_inside, rows - offsets[np.searchsorted(offsets, rows, "right") - 1], 0)
    result, distance = x.copy(), 1
    while len(later := rows[earlier >= distance]):
        result[later] = compose(result[later - distance], result[later])
        distance *= 2
    result[~is_inside] = 0
    return result


def test_rows_keep_their_order_at_every_width_and_mix(plain, rng):
    more = [1, 2, 5, 16, 33, 64, 100, 602, 1024, 1025, 5000] if IS_FULL or not plain.is_emulated else []
    for width in [3, 24, 130, *more]:
        x = maps(rng, (max((12_000 if plain.is_emulated else 200_000) // width, 90), width))
        values = plain.put(x)
        for offsets in mixes(rng, len(x)):
            expected = composed(x, offsets)
            totals = np.where((np.diff(offsets) > 0)[:, None], expected[offsets[1:] - 1], 7).astype(np.uint32)
            segments, note = plain.put(offsets), f"width {width}, {len(offsets)} offsets"
            assert_same(plain.get(jitprim.segmented_reduce(values, segments, COMPOSE, empty=7)), totals, note=note)
            assert_same(plain.get(jitprim.segmented_scan(values, segments, COMPOSE)), expected, note=note)


def test_segments_of_rows_may_overlap_leave_gaps_and_fall(plain, rng):
    x = small(rng, (900, 24))
    begins = rng.integers(0, 900, 500)
    ends = np.minimum(begins + rng.choice([-3, 0, 1, 5, 700], 500, p=[0.1, 0.1, 0.3, 0.48, 0.02]), 900)
    total = functools.partial(np.sum, axis=0)
    result = jitprim.segmented_reduce(plain.put(x), (plain.put(begins), plain.put(ends)))
    assert_same(plain.get(result), by_segment(total, x, begins, ends, np.float32(0)))
    falling = rng.integers(0, 901, 40)
    result = jitprim.segmented_reduce(plain.put(x), plain.put(falling))
    assert_same(plain.get(result), by_segment(total, x, falling[:-1], falling[1:], np.float32(0)))

    cuts, order = np.sort(rng.integers(0, 901, 60)), rng.permutation(30)
    begins, ends = cuts[::2][order], cuts[1::2][order]
    result = jitprim.segmented_scan(plain.put(x), (plain.put(begins), plain.put(ends)), reverse=True)
    assert_same(plain.get(result), running(lambda part: part[::-1].cumsum(0)[::-1], x, begins, ends))


def test_named_operators_over_rows(xp, rng):
    x, offsets = small(rng, (700, 2, 10)), np.array([0, 0, 1, 9, 650, 650, 700])
    x[5, 1, 3] = x[600, 0, 0] = x[640, 0, 0] = np.nan
    values, segments, bounds = xp.put(x), xp.put(offsets), (offsets[:-1], offsets[1:])
    for op, fold, empty in [
        ("max", np.max, -np.inf),
        ("mean", np.mean, np.nan),
        ("logsumexp", np.logaddexp.reduce, -np.inf),
    ]:
        with np.errstate(invalid="ignore"):
            expected = by_segment(functools.partial(fold, axis=0), x.astype(float), *bounds, empty).astype(np.float32)
        assert_same(xp.get(jitprim.segmented_reduce(values, segments, op)), expected, 4 * (op == "logsumexp"), op)
    places = by_segment(functools.partial(np.argmax, axis=0), x, *bounds, -1)
    assert_same(xp.get(jitprim.argmax(values, segments=segments)), places)


def test_short_floats_are_rounded_once_and_integers_widen(plain):
    ones, offsets = np.ones((1000, 8), BFLOAT16), plain.put([0, 1000])
    assert_same(plain.get(jitprim.segmented_reduce(plain.put(ones), offsets)), np.full((1, 8), 1000, BFLOAT16))
    large = np.full((1000, 8), 100, np.int8)
    assert_same(plain.get(jitprim.segmented_reduce(plain.put(large), offsets)), np.full((1, 8), 100_000))


def test_extremes_of_short_floats(plain, rng):
    x = rng.normal(size=(200, 8)).astype(np.float16)
    x[150, 3] = np.nan
    values, offsets = plain.put(x), plain.put([0, 70, 70, 200])
    expected = np.stack([x[:70].max(0), np.full(8, -np.inf, x.dtype), x[70:].max(0)])
    assert_same(plain.get(jitprim.segmented_reduce(values, offsets, "max")), expected)
    least = jitprim.reduce(values[:, :6], "nanmin", axis=1, init=-0.3)
    assert_same(plain.get(least), np.nanmin(x[:, :6], 1, initial=-0.3))


def test_rows_with_a_pitch_and_at_any_address(plain, rng):
    whole, offsets = small(rng, (300, 40)), np.array([0, 7, 7, 290, 300])
    for columns in (slice(4, 28), slice(1, 25), slice(0, 40, 2)):
        out = plain.put(np.full((4, 40), 9, np.float32))
        jitprim.segmented_reduce(plain.put(whole)[:, columns], plain.put(offsets), out=out[:, columns])
        expected = np.full((4, 40), 9, np.float32)
        expected[:, columns] = by_segment(lambda part: part.sum(0), whole[:, columns], offsets[:-1], offsets[1:], 0)
        assert_same(plain.get(out), expected)


def test_gathered_and_weighted_rows(xp, rng):
    table, indices, weights = small(rng, (50, 16)), rng.integers(-50, 50, 999), small(rng, 999)
    offsets = np.array([0, 4, 4, 900, 999])
    rows = jitprim.gather(xp.put(table), xp.put(indices))
    expected = by_segment(
        lambda part: part.sum(0), table[indices] * weights[:, None], offsets[:-1], offsets[1:], np.float32(0)
    )
    assert_same(xp.get(jitprim.segmented_reduce(rows, xp.put(offsets), weights=xp.put(weights))), expected)
    assert_same(xp.get(jitprim.transform(rows, "identity")), table[indices])
    pairs = jitprim.zip(a=rows, b=jitprim.gather(xp.put(table), xp.put(indices[::-1])))
    dots = jitprim.transform_reduce(pairs, lambda pair: pair.a * pair.b, axis=1)
    assert_same(xp.get(dots), (table[indices] * table[indices[::-1]]).sum(1))


def test_gathered_rows_serve_every_function(plain, rng):
    table, indices = maps(rng, (20, 3, 50)), rng.permutation(20)[:12].reshape(3, 4)
    rows = jitprim.gather(plain.put(table), plain.put(indices))
    picked = table[indices]
    assert_same(plain.get(jitprim.reduce(rows, "bit_xor")), np.bitwise_xor.reduce(picked, None))
    expected = composed(picked.reshape(12, -1).T)[-1].reshape(3, 4)
    assert_same(plain.get(jitprim.reduce(rows, COMPOSE, axis=(2, 3))), expected)
    assert_same(plain.get(jitprim.argmin(rows, axis=(2, 3))), picked.reshape(3, 4, -1).argmin(2))
    scattered = plain.put(np.zeros_like(table))
    jitprim.transform(plain.put(picked), "identity", out=jitprim.gather(scattered, plain.put(indices)))
    assert_same(plain.get(scattered), np.where(np.isin(np.arange(20), indices)[:, None, None], table, 0))


def test_fields_of_a_zip_broadcast(plain, rng):
    x, column, row = small(rng, (40, 8)), small(rng, (40, 1)), small(rng, 8)
    fields = jitprim.zip(x=plain.put(x), scale=plain.put(column), shift=plain.put(row))
    result = jitprim.transform_reduce(fields, lambda a: a.x * a.scale + a.shift, axis=0)
    assert_same(plain.get(result), (x * column + row).sum(0))
    pairs = jitprim.zip(a=plain.put(column), b=plain.put(column.T))
    assert_same(plain.get(jitprim.transform_reduce(pairs, lambda p: p.a * p.b, axis=1)), (column * column.T).sum(1))


def test_an_operator_gets_only_fields_of_one_column(plain):
    x = np.tile(np.arange(148, dtype=np.int32), (8, 1))
    fields = jitprim.zip(x=plain.put(x), y=plain.put(np.repeat(x, 2, axis=1))[:, ::2])
    ones = jitprim.op("a.x == a.y ? 1 : (__trap(), 0)")
    assert_same(plain.get(jitprim.transform_reduce(fields, ones, axis=0, dtype="int32")), np.full(148, 8, np.int32))


@pytest.mark.parametrize("target", [75, 120])
def test_rows_compile_for_the_oldest_and_the_newest_gpus(target):
    rows = jitprim.placeholder("float16", (9, 24))
    jitprim.compile(jitprim.scan, rows, axis=0, target=target)
    jitprim.compile(jitprim.segmented_reduce, rows, jitprim.placeholder("int32"), "mean", target=target)


def test_bags_of_one_length_have_weights_of_their_own(plain, rng):
    table, indices, weights = small(rng, (20, 8)), rng.integers(0, 20, (5, 5)), small(rng, (5, 5))
    bags = jitprim.reduce(jitprim.gather(plain.put(table), plain.put(indices)), axis=1, weights=plain.put(weights))
    assert_same(plain.get(bags), (table[indices] * weights[..., None]).sum(1), 1)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_view_is_scanned_in_place_in_reverse(plain, rng, axis):
    x = small(rng, (6, 4, 5))
    whole = plain.put(x)
    jitprim.scan(whole[:, :3, :4], axis=axis, reverse=True, out=whole[:, :3, :4])
    x[:, :3, :4] = np.flip(np.flip(x[:, :3, :4], axis).cumsum(axis), axis)
    assert_same(plain.get(whole), x, 1)


def test_rows_out_of_range_are_cut_and_reported(plain):
    x = np.arange(96, dtype=np.float32).reshape(4, 24)
    out = plain.put(np.zeros((2, 24), np.float32))
    with pytest.raises(IndexError, match="offset"):
        jitprim.segmented_reduce(plain.put(np.tile(x, (2, 1)))[:4], plain.put([0, 2, 6]), out=out)
        jitprim.check()
    assert_same(plain.get(out), x.reshape(2, 2, 24).sum(1))
    with pytest.raises(IndexError, match="index"):
        jitprim.transform(jitprim.gather(plain.put(x), plain.put([0, 4])), "identity")
        jitprim.check()


@pytest.mark.parametrize("axis", [0, 1, -1, (0, 1), (1, 2), (0, 2), (0, 1, 2), ()])
def test_reductions_along_axes(plain, rng, axis):
    x = small(rng, (5, 70, 8))
    assert_same(plain.get(jitprim.reduce(plain.put(x), axis=axis)), x.sum(axis), 1)
    assert_same(plain.get(jitprim.reduce(plain.put(x), axis=axis, keepdims=True)), x.sum(axis, keepdims=True), 1)


def test_axes_that_lie_apart_keep_their_order(plain, rng):
    x = maps(rng, (4, 3, 5, 8))
    expected = composed(np.vstack([np.full(3, 3 << 16, np.uint32), x.transpose(0, 2, 3, 1).reshape(-1, 3)]))[-1]
    result = jitprim.reduce(plain.put(x), COMPOSE, axis=(0, 2, 3), init=3 << 16, keepdims=True)
    assert_same(plain.get(result), expected.reshape(1, 3, 1, 1))


def test_axes_of_views(plain, rng):
    x = maps(rng, (6, 30, 8))
    views = [lambda a: a.transpose(2, 0, 1), lambda a: a[:, :20], lambda a: a[..., :5], lambda a: a[::-1, :, ::2]]
    for view in views if IS_FULL or not plain.is_emulated else views[:1]:
        values = plain.put(x).viewed(view)
        for axis in range(3):
            expected = np.moveaxis(composed(np.moveaxis(view(x), axis, 0)), 0, axis)
            assert_same(plain.get(jitprim.reduce(values, COMPOSE, axis=axis)), expected.take(-1, axis))
            assert_same(plain.get(jitprim.scan(values, COMPOSE, axis=axis)), expected)


def test_short_axes(plain, rng):
    # Each pair lies on both sides of a limit up to which a lane folds its columns by itself.
    shapes = [(900, 4, 3), (900, 5, 3), (20, 48, 16), (20, 49, 16), (7, 33, 65), (7, 33, 63)]
    for shape in shapes if plain.is_emulated else [*shapes, (1100, 128, 64), (1100, 129, 64)]:
        x = maps(rng, shape)
        assert_same(plain.get(jitprim.reduce(plain.put(x), COMPOSE, axis=1)), composed(x.swapaxes(0, 1))[-1])
        x = small(rng, shape)
        assert_same(plain.get(jitprim.argmax(plain.put(x), axis=1)), x.argmax(1))


def test_long_axes(plain, rng):
    shapes = (
        [(1, 9000, 4), (2, 1500, 40), (1, 20_000, 32)]
        if plain.is_emulated
        else [(1, 100_000, 4), (2, 10_000, 40), (100, 90, 100), (2, 3, 1 << 19)]
    )
    for shape in shapes:
        x = maps(rng, shape)
        expected = composed(x.swapaxes(0, 1)).swapaxes(0, 1)
        assert_same(plain.get(jitprim.scan(plain.put(x), COMPOSE, axis=1)), expected)
        assert_same(plain.get(jitprim.reduce(plain.put(x), COMPOSE, axis=1)), expected[:, -1])
    x = small(rng, (5000, 20))
    assert_same(
        plain.get(jitprim.argmax(plain.put(x * np.arange(5000, dtype=np.float32)[:, None]), axis=0, keepdims=True)),
        (x * np.arange(5000)[:, None]).argmax(0, keepdims=True),
    )


def test_exclusive_scans_of_rows_start_from_each_line_s_init(plain, rng):
    x, inits = small(rng, (2, 1500, 24)), small(rng, (2, 24))
    expected = inits[:, None] + x.cumsum(1) - x
    assert_same(
        plain.get(jitprim.scan(plain.put(x), axis=1, exclusive=True, device_init=plain.put(inits))), expected, 1
    )
    rows = plain.put(x.reshape(-1, 24))
    jitprim.segmented_scan(rows, plain.put([0, 1500, 3000]), exclusive=True, device_init=plain.put(inits), out=rows)
    assert_same(plain.get(rows), expected.reshape(-1, 24), 1)


def test_no_rows_and_no_columns(plain):
    for shape, axis in [((0, 8), 0), ((0, 8), 1), ((8, 0), 0), ((2, 0, 8), 1)]:
        x = np.zeros(shape, np.float32)
        assert_same(plain.get(jitprim.reduce(plain.put(x), axis=axis)), x.sum(axis))
    assert plain.get(jitprim.segmented_reduce(plain.put(np.zeros((5, 0), np.float32)), plain.put([0, 2, 5]))).shape == (
        2,
        0,
    )


def test_mean_logsumexp_and_empty_of_flat_items(plain):
    x, offsets = np.float32([1, 2, 4, 1000, 1000, -np.inf, -np.inf, np.inf, np.inf]), plain.put([0, 3, 3, 5, 7, 9])
    values = plain.put(x)
    assert_same(
        plain.get(jitprim.segmented_reduce(values, offsets, "mean", empty=-1)),
        np.float32([7 / 3, -1, 1000, -np.inf, np.inf]),
    )
    expected = np.float32([np.logaddexp.reduce(x[:3]), -np.inf, 1000 + np.log(2), -np.inf, np.inf])
    assert_same(plain.get(jitprim.segmented_reduce(values, offsets, "logsumexp")), expected, 2)
    assert_same(plain.get(jitprim.reduce(plain.put(np.int8([100, 100, 101])), "mean")), np.float64(301 / 3))
    assert np.isnan(plain.get(jitprim.reduce(plain.put(np.int8([])), "mean")))
    assert_same(plain.get(jitprim.scan(values[:3], "mean")), np.float32([1, 1.5, 7 / 3]))


def test_reverse_and_recurrence(xp, rng):
    x = maps(rng, 700)
    assert_same(xp.get(jitprim.scan(xp.put(x), COMPOSE, reverse=True)), composed(x[::-1, None])[::-1, 0])
    a, b, offsets = (
        rng.choice([-1, 1, 0], (300, 1), p=[0.5, 0.48, 0.02]).astype(np.float32),
        small(rng, (300, 8)),
        [0, 5, 5, 300],
    )
    expected = b.copy()
    for row in range(298, -1, -1):
        expected[row] += a[row] * expected[row + 1] * (row != 4)
    result = jitprim.recurrence(xp.put(a), xp.put(b), segments=xp.put(offsets), reverse=True)
    assert_same(xp.get(result), expected, 1)
    assert_same(xp.get(jitprim.recurrence(0.5, xp.put(np.float16([8, 4, 0])))), np.float16([8, 8, 4]))


@pytest.mark.parametrize(("offsets", "covered"), [(np.uint64([2, 2**64 - 1]), slice(2, 12)), ([-(2**63), 5], slice(5))])
def test_a_reversed_scan_reports_offsets_far_out_of_range(plain, offsets, covered):
    out, expected = plain.put(np.zeros(12, np.int64)), np.zeros(12, np.int64)
    with pytest.raises(IndexError):
        jitprim.segmented_scan(plain.put(np.ones(12, np.int64)), plain.put(offsets), reverse=True, out=out)
        jitprim.check()
    expected[covered] = np.arange(len(expected[covered]), 0, -1)
    assert_same(plain.get(out), expected)


def test_a_count_on_the_device_counts_rows(plain, rng):
    x, count = small(rng, (400, 24)), plain.put(np.int32(333))
    rows = jitprim.first(plain.put(x), count)
    assert_same(plain.get(jitprim.reduce(rows, axis=0)), x[:333].sum(0), 1)
    weights = jitprim.first(plain.put(x[:, 0].copy()), count)
    assert_same(plain.get(jitprim.reduce(plain.put(x), axis=0, weights=weights)), x[:333, 0] @ x[:333], 1)
    assert_same(plain.get(jitprim.reduce(rows, weights=weights)), (x[:333, 0] @ x[:333]).sum(), 1)
    with pytest.raises(ValueError, match="must count the rows of the call"):
        jitprim.reduce(plain.put(x.T.copy()), axis=1, weights=weights)
    picked = jitprim.gather(plain.put(x), jitprim.first(plain.put([5, 6, 7, 8]), plain.put(np.int32(3))))
    out = plain.put(np.zeros((4, 24), np.float32))
    jitprim.transform(picked, "identity", out=out)
    assert_same(plain.get(out), np.vstack([x[5:8], np.zeros_like(x[0])]))


@pytest.mark.parametrize(("shape", "count"), [((1, 4, 5), 0), ((6, 4, 5), 4), ((6, 4, 20), 4), ((6, 4, 20), 0)])
def test_a_count_on_the_device_serves_axes_that_lie_apart(plain, rng, shape, count):
    x = small(rng, shape)
    images = jitprim.first(plain.put(x), plain.put(np.int32(count)))
    assert_same(plain.get(jitprim.reduce(images, axis=(0, 2))), x[:count].sum((0, 2)), 1)
    if count:
        expected = x[:count].transpose(1, 0, 2).reshape(4, -1).argmax(1)
        assert_same(plain.get(jitprim.argmax(images, axis=(0, 2))), expected)


def test_a_new_width_compiles_nothing_and_a_plan_serves_its_class(plain, rng, monkeypatch):
    from jitprim import _launches

    offsets = plain.put([0, 3, 9])
    plan = jitprim.compile(jitprim.segmented_reduce, plain.put(small(rng, (9, 24))), offsets)
    jitprim.segmented_reduce(plain.put(small(rng, (9, 24))), offsets)
    monkeypatch.delattr(_launches.NativeLaunches, "_compiled")
    for width, given in [(16, None), (60, None), (44, pickle.loads(pickle.dumps(plan)))]:
        x = small(rng, (9, width))
        assert_same(
            plain.get(jitprim.segmented_reduce(plain.put(x), offsets, plan=given)), np.add.reduceat(x, [0, 3]), 1
        )


def layer(x, indices, offsets):
    bags = jitprim.segmented_reduce(jitprim.gather(x, indices), offsets, "mean", empty=0)
    return jitprim.scan(bags, axis=0, reverse=True), jitprim.argmax(x, axis=0, keepdims=True)


def check_layer(xp, traced, rng):
    for rows, width in [(9, 16), (12, 20)]:
        x, indices = small(rng, (rows, width)), rng.integers(0, rows, 6)
        bags = np.stack([x[indices[:2]].mean(0), 0 * x[0], x[indices[2:]].mean(0)])
        results = xp.get(tuple(traced(xp.put(x), xp.put(indices), xp.put([0, 2, 2, 6]))))
        assert_same(results, (bags[::-1].cumsum(0)[::-1], x.argmax(0, keepdims=True)), 1)


def test_rows_under_torch_compile(torch_arrays, rng):
    traced = torch_arrays.module.compile(layer, backend="aot_eager", fullgraph=True, dynamic=True)
    check_layer(torch_arrays, traced, rng)


def test_rows_under_jax_jit(jax_arrays, rng):
    check_layer(jax_arrays, jax_arrays.module.jit(layer), rng)


def test_a_large_scan_zeroes_only_what_no_segment_covers(plain, rng, monkeypatch):
    from jitprim import _gaps

    monkeypatch.setattr(_gaps, "_LEAST_BYTES_TO_ZERO_IN_PARTS", 1)
    for shape, offsets in [((90,), [7, 20, 80]), ((90, 8), [7, 20, 80]), ((90, 8), [60, 70, 5, 9])]:
        x, offsets = small(rng, shape, np.float64), np.int16(offsets)
        expected = running(lambda part: part.cumsum(0), x, offsets[:-1], offsets[1:])
        assert_same(plain.get(jitprim.segmented_scan(plain.put(x), plain.put(offsets))), expected, 1)
