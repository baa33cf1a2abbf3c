"""top_k, sort and argsort against NumPy."""

import os

import ml_dtypes
import numpy as np
import pytest
from test_bounds import reported_once

import jitprim

FULL = bool(os.getenv("JITPRIM_TEST_FULL"))
PATTERNS = ("random", "rising", "equal", "few")


def patterned(rng, pattern, count, dtype):
    """Few distinct floats include both zeros, both infinities and NaNs of both signs."""
    if pattern == "few" and np.dtype(dtype).kind not in "iub":
        return rng.choice([0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 1.5], count).astype(dtype)
    if pattern == "few" and dtype != np.bool_:
        return rng.choice(np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 1], dtype), count)
    numbers = {"rising": np.arange(count) / 8, "equal": np.zeros(count)}.get(pattern, rng.normal(size=count) * 1e4)
    with np.errstate(over="ignore"):
        return (numbers.astype(np.int64) if np.dtype(dtype).kind in "iu" else numbers).astype(dtype)


def order_of(keys, descending):
    """Stable in both directions, along the last axis."""
    ranks = np.unique(keys if keys.dtype.kind in "iub" else keys.astype(np.float64), return_inverse=True)[1]
    return np.argsort((-ranks if descending else ranks).reshape(keys.shape), kind="stable")


def assert_same_bits(got, expected):
    assert got.dtype == expected.dtype and got.shape == expected.shape
    np.testing.assert_array_equal(*(np.ascontiguousarray(x).view(f"u{x.itemsize}") for x in (got, expected)))


def check_top_k(xp, keys, k, largest=True):
    # The view begins at an odd address.
    given = xp.put(np.concatenate([keys.ravel()[:1], keys.ravel()]))[1:] if keys.ndim == 1 else xp.put(keys)
    best, indices = xp.get(jitprim.top_k(given, k, largest=largest))
    expected = order_of(keys, largest)[..., :k]
    np.testing.assert_array_equal(indices, expected)
    assert_same_bits(best, np.take_along_axis(keys, expected, -1))


# Each takes another way: lanes, several lanes, a warp, a block, and a block under a tree of maxima.
SHAPES = [(40, 5, 3), (33, 64, 8), (9, 131, 8), (5, 1000, 7), (3, 2000, 100), (2, 1500, 32), (2, 700, 300)]
SHAPES += [
    (70, 1, 1),
    (37, 4, 3),
    (7, 100, 5),
    (35, 50, 5),
    (35, 21, 20),
    (34, 140, 32),
    (9, 300, 13),
    (2, 20_001, 50),
    (1, 30_003, 1),
]


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize(("dtype", "largest"), [(np.float32, True), (ml_dtypes.bfloat16, False), (np.int64, True)])
def test_top_k_of_rows(plain, rng, dtype, largest, pattern):
    for rows, length, k in SHAPES:
        keys = patterned(rng, pattern, rows * length, dtype)
        check_top_k(plain, keys if rows == 1 else keys.reshape(rows, length), k, largest)


@pytest.mark.parametrize("dtype", [np.bool_, np.int8, np.uint16, np.float16, np.uint32, np.float64])
def test_top_k_of_other_types(plain, rng, dtype):
    if plain.is_emulated and not FULL and dtype != np.int8:
        pytest.skip("only in a full run")
    for pattern in ("random", "few"):
        for rows, length, k in SHAPES:
            check_top_k(plain, patterned(rng, pattern, rows * length, dtype).reshape(rows, length), k, pattern == "few")


@pytest.mark.parametrize("pattern", PATTERNS)
def test_top_k_of_long_rows(plain, rng, pattern):
    if plain.is_emulated:
        pytest.skip("too long for the emulator")
    for shape, k in [((3_000_001,), 100), ((3_000_001,), 2048), ((2, 200_000), 1000), ((300, 9000), 20)]:
        check_top_k(plain, patterned(rng, pattern, np.prod(shape), np.float32).reshape(shape), k)


def check_segments(xp, keys, segments, begins, ends, k):
    best, indices = xp.get(jitprim.top_k(xp.put(keys), k, segments=segments, largest=False))
    assert best.shape == indices.shape == (len(begins), k)
    for row, (begin, end) in enumerate(zip(begins, ends, strict=True)):
        found = order_of(keys[begin:end], False)[:k]
        np.testing.assert_array_equal(indices[row], np.concatenate([found, np.full(k - len(found), -1)]))
        assert_same_bits(best[row], np.concatenate([keys[begin:end][found], np.float32([np.inf] * (k - len(found)))]))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_top_k_of_segments(plain, rng, pattern):
    short = rng.lognormal(3, 1, 4000 if not plain.is_emulated else 300).astype(int)
    offsets = np.cumsum([0, *short, 700, 0, 9001, 20_000, 3, 3000, *[200] * 40])
    keys = patterned(rng, pattern, offsets[-1], np.float32)
    for k in (8, 20, 40):
        check_segments(plain, keys, plain.put(offsets), offsets[:-1], offsets[1:], k)
    for k in (200, 4100):
        check_segments(plain, keys, plain.put(offsets[-47:-39]), offsets[-47:-40], offsets[-46:-39], k)


def test_top_k_of_segments_that_overlap(plain, rng):
    keys, begins = patterned(rng, "random", 17_000, np.float32), np.arange(12)
    ends = begins + 16_500
    for k in (3, 130):
        check_segments(plain, keys, (plain.put(begins), plain.put(ends)), begins, ends, k)


def test_top_k_along_any_axis_and_of_any_k(xp, rng):
    keys = patterned(rng, "random", 6 * 50 * 3, np.float32).reshape(6, 50, 3)
    best, indices = xp.get(jitprim.top_k(xp.put(keys), 4, axis=1))
    np.testing.assert_array_equal(indices, np.argsort(-keys, 1, kind="stable")[:, :4])
    np.testing.assert_array_equal(best, np.take_along_axis(keys, indices, 1))
    np.testing.assert_array_equal(
        xp.get(jitprim.top_k(xp.put(keys), 9, axis=None))[1], order_of(keys.ravel(), True)[:9]
    )
    assert xp.get(jitprim.top_k(xp.put(keys), 0))[1].shape == (6, 50, 0)
    check_top_k(xp, patterned(rng, "random", 3000, np.float32), 2500)
    check_top_k(xp, patterned(rng, "few", 6000, np.float32).reshape(2, 3000), 3000)


def test_a_plan_of_top_k_serves_any_k(plain, rng):
    keys = rng.normal(size=3000).astype(np.float32)
    given = plain.put(keys)
    for planned, k in ((3, 2500), (2500, 3)):
        indices = jitprim.top_k(given, k, plan=jitprim.compile(jitprim.top_k, given, planned))[1]
        np.testing.assert_array_equal(plain.get(indices), order_of(keys, True)[:k])


def test_top_k_leaves_out_a_single_row_past_the_count(plain):
    best = plain.put(np.float32([[7]]))
    jitprim.top_k(jitprim.first(plain.put(np.float32([[1, 2]])), plain.put(0)), 1, out=best)
    np.testing.assert_array_equal(plain.get(best), [[7]])


def test_top_k_refuses(plain):
    keys = plain.put(np.zeros((2, 3), np.float32))
    with pytest.raises(ValueError, match="k is 4, and must be from 0 to the length"):
        jitprim.top_k(keys, 4)
    with pytest.raises(ValueError, match="k cannot be -1"):
        jitprim.top_k(keys, -1)
    with pytest.raises(ValueError, match="axis is 2"):
        jitprim.top_k(keys, 1, axis=2)
    with pytest.raises(ValueError, match=r"out has the shape \(2, 2\), and needs \(4, 1\)"):
        jitprim.top_k(plain.put(np.zeros((4, 3), np.float32)), 1, out=plain.put(np.zeros((2, 2), np.float32)))
    with pytest.raises(ValueError, match=r"out has the shape \(3, 2\), and needs \(2, 3\)"):
        jitprim.sort(keys, out=plain.put(np.zeros((3, 2), np.float32)))
    best = plain.put(np.float32([[0, 0]]))
    with reported_once():
        jitprim.top_k(plain.put(np.float32([1, 2, 3])), 2, segments=plain.put([1, 9]), largest=False, out=best)
    np.testing.assert_array_equal(plain.get(best), [[2, 3]])


@pytest.mark.parametrize(("dtype", "descending"), [(np.float32, False), (np.int64, True)])
def test_sort_and_argsort_of_all_items(plain, rng, dtype, descending):
    for pattern in PATTERNS:
        for count in (0, 1, 500, 7001, 45_000 if plain.is_emulated else 6_000_000):
            keys = patterned(rng, pattern, count, dtype)
            given, expected = plain.put(keys), order_of(keys, descending)
            np.testing.assert_array_equal(plain.get(jitprim.argsort(given, descending=descending)), expected)
            assert_same_bits(plain.get(jitprim.sort(given, descending=descending)), keys[expected])


@pytest.mark.parametrize("varying", [0, 0xFF00, 0xFF00FF, 0xFF00_0000_FF00_00FF])
def test_sorts_skip_the_bytes_in_which_all_keys_agree(plain, rng, varying):
    keys = (rng.integers(0, 2**64, 4000, np.uint64) & np.uint64(varying) | np.uint64(0x0012_3400 << 32)).view(np.int64)
    np.testing.assert_array_equal(plain.get(jitprim.argsort(plain.put(keys), descending=True)), order_of(keys, True))


def test_sort_and_argsort_along_any_axis(xp, rng):
    keys = patterned(rng, "few", 4 * 70 * 3, np.float32).reshape(4, 70, 3)
    for axis in (1, -1, None):
        np.testing.assert_array_equal(
            xp.get(jitprim.argsort(xp.put(keys), axis=axis)), np.argsort(keys, axis, kind="stable")
        )
        assert_same_bits(xp.get(jitprim.sort(xp.put(keys), axis=axis)), np.sort(keys, axis, kind="stable"))


def test_argsort_counts_from_the_start_of_each_segment(plain, rng):
    offsets = np.cumsum([0, 5, 0, 600, 2500, 1, 9000, 40])
    keys = patterned(rng, "random", offsets[-1], np.float32)
    expected = np.concatenate([order_of(part, False) for part in np.split(keys, offsets[1:-1])])
    np.testing.assert_array_equal(plain.get(jitprim.argsort(plain.put(keys), segments=plain.put(offsets))), expected)


def test_indices_must_fit_their_output(plain):
    with pytest.raises(ValueError, match="int8, which cannot number 129 items"):
        jitprim.argsort(jitprim.counting(129), out=plain.put(np.zeros(129, np.int8)))


def test_sort_takes_complex_keys(plain):
    keys = np.complex64([2 + 1j, 1 + 5j, 2 - 1j])
    np.testing.assert_array_equal(plain.get(jitprim.argsort(plain.put(keys))), [1, 2, 0])


@pytest.mark.parametrize("k", [2, 2060])
def test_the_outputs_of_top_k_must_lie_apart(plain, k):
    out = plain.put(np.zeros(k, np.int64))
    with pytest.raises((ValueError, jitprim.Error), match="shares memory|overlap"):
        jitprim.top_k(plain.put(np.arange(2100)), k, out=out, indices_out=out)
    with pytest.raises(ValueError, match="out cannot have a count"):
        jitprim.top_k(plain.put(np.arange(2100)), k, out=jitprim.first(out, plain.put(1)))
