"""Awkward values of every dtype, and a comparison with NumPy that sees dtypes, NaNs and the signs of zeros."""

import os

import numpy as np
from ml_dtypes import bfloat16, finfo

IS_FULL = os.environ.get("JITPRIM_TEST_FULL") == "1"

INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = [np.dtype(name) for name in ("float16", "float32", "float64")]
COMPLEXES = [np.dtype(name) for name in ("complex64", "complex128")]
REALS = [np.dtype(bool), *INTEGERS, *FLOATS]
NUMPY_DTYPES = [*REALS, *COMPLEXES]
BFLOAT16 = np.dtype(bfloat16)


def is_inexact(dtype):
    return dtype.kind in "fc" or dtype == BFLOAT16


def awkward(dtype):
    """Small and extreme values; for floats also zeros, infinities and NaNs of both signs."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, 8 * dtype.itemsize
        values = [0, 1, 2, 3, 7, bits - 1, bits, 100, high // 2 + 1, high - 1, high, -1, -2, -7, low + 1, low]
        return np.array(list(dict.fromkeys(value for value in values if value >= low)), dtype)
    if dtype.kind == "c":
        return np.array([0, 1, -1, 1j, 2 + 3j, 2 - 1j, -0.5 + 0.25j, -3 - 4j, complex(-4, -0.0), 0.1 + 7j], dtype)
    limits = finfo(dtype)
    sizes = [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7, 100, limits.smallest_subnormal, limits.max, np.inf, np.nan]
    return np.array([*map(float, sizes), *(-float(size) for size in sizes)]).astype(dtype)


def every_pair(first, second):
    return tuple(grid.ravel() for grid in np.meshgrid(awkward(first), awkward(second)))


def assert_same(actual, expected, ulps=0, note=""):
    """With `ulps`, floats may differ by so many units in their last place, and zeros in their signs."""
    if isinstance(expected, (dict, tuple)):
        names = list(expected) if isinstance(expected, dict) else range(len(expected))
        assert len(actual) == len(expected), note
        for name in names:
            assert_same(actual[name], expected[name], ulps, f"{note} [{name}]")
        return
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), note
    if not is_inexact(expected.dtype):
        return np.testing.assert_array_equal(actual, expected, note)
    limits, wide = finfo(expected.dtype), np.complex128 if expected.dtype.kind == "c" else np.float64
    with np.errstate(all="ignore"):
        actual, expected = actual.astype(wide), expected.astype(wide)
        np.testing.assert_allclose(
            actual, expected, ulps * float(limits.eps), ulps * float(limits.smallest_subnormal), err_msg=note
        )
    if ulps == 0 and wide is np.float64:
        np.testing.assert_array_equal(np.signbit(actual[expected == 0]), np.signbit(expected[expected == 0]), note)
