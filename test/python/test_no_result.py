"""Where NumPy has no answer, a call invents none."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitprim

NAN = np.nan


def larger(a, b):
    return np.maximum(a, b)


@pytest.mark.parametrize("form", ["offsets", "pair", "view"])
def test_an_empty_segment_with_no_identity_is_reported(xp, form):
    def segments(*offsets):
        if form == "pair":
            return xp.put(np.uint8(offsets[:-1])), xp.put(np.int64(offsets[1:]))
        return xp.put(np.repeat(offsets, 2))[::2] if form == "view" else xp.put(np.int32(offsets))

    values = xp.put([-4, -3, -2, -1])
    assert_array_equal(xp.get(jitprim.segmented_reduce(values, segments(0, 1, 4), larger)), [-4, -1])
    assert_array_equal(xp.get(jitprim.segmented_reduce(values, segments(0), larger)), [])
    jitprim.check()
    for offsets in [(0, 0, 4), (0, 4, 4), (0, 3, 2)]:
        with pytest.raises(IndexError, match="a segment was empty.*give init="):
            jitprim.segmented_reduce(values, segments(*offsets), larger)
            jitprim.check()
        jitprim.check()


def test_an_empty_segment_leaves_its_item_of_out(writable):
    xp, out = writable, writable.put([7, 7])
    jitprim.segmented_reduce(xp.put([-4, -3]), xp.put([0, 0, 2]), larger, out=out)
    jitprim.check()
    assert_array_equal(xp.get(out), [7, -3])


def test_a_builtin_with_no_identity(plain):
    none = plain.put(np.zeros(0, bool))
    assert not plain.get(jitprim.reduce(plain.put([True, False, True]), "equal"))
    with pytest.raises(ValueError, match="give init="):
        jitprim.reduce(none, "equal")
    with pytest.raises(IndexError, match="a segment was empty"):
        jitprim.segmented_reduce(none, plain.put([0, 0]), "not_equal")
        jitprim.check()


@pytest.mark.parametrize("function, dtype", [(jitprim.nanargmin, np.float32), (jitprim.nanargmax, np.float16)])
def test_nothing_but_nans_has_no_index(xp, function, dtype):
    values = xp.put(dtype([NAN, -NAN, NAN, 5, 3, NAN]))
    assert xp.get(function(values[:3])) == -1
    assert xp.get(function(values[:4])) == 3
    assert_array_equal(xp.get(function(values, segments=xp.put([0, 2, 2, 4, 6]))), [-1, -1, 1, 0])


def test_nothing_but_nans_into_outputs(writable):
    xp, indices, items = writable, writable.put(np.uint8([7, 7, 7])), writable.put([7.0, 7.0])
    jitprim.nanargmax(xp.put([NAN, NAN, 1, 2]), segments=2, out=indices[::2], values_out=items)
    assert_array_equal(xp.get(indices), [255, 7, 1])
    assert_array_equal(xp.get(items), [NAN, 2])


@pytest.mark.parametrize("op", ["subtract", "divide", "floor_divide", "remainder", "less", "equal", np.subtract])
def test_a_name_that_is_not_associative_folds_nothing(plain, op):
    x = plain.put([1.0, 2.0, 3.0, 4.0])
    for function, arguments in [
        (jitprim.reduce, [x]),
        (jitprim.scan, [x]),
        (jitprim.segmented_reduce, [x, 2]),
        (jitprim.segmented_scan, [x, 2]),
        (jitprim.warp_reduce, [x, 2]),
        (jitprim.reduce_by_key, [x, x]),
    ]:
        with pytest.raises(ValueError, match="op: .* is not associative"):
            function(*arguments, op)


@pytest.mark.parametrize("op", ["sum", "equal", np.not_equal])
def test_a_name_that_is_no_order_sorts_nothing(plain, op):
    x = plain.put([1.0, NAN, 0.0])
    for function, arguments in [(jitprim.merge_sort, [x]), (jitprim.binary_search, [x, x])]:
        with pytest.raises(ValueError, match="op: .* is no order"):
            function(*arguments, op=op)


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_an_order_that_is_not_strict_loses_no_item(plain, dtype):
    items = dtype([1, -NAN, 2, NAN, 0, 1])
    assert_array_equal(plain.get(jitprim.merge_sort(plain.put(items), op="less_equal")), np.sort(items))
    assert_array_equal(plain.get(jitprim.merge_sort(plain.put(items), op="greater_equal")), np.sort(items)[::-1])
    _, places = jitprim.merge_sort(plain.put(items), jitprim.counting(), op="less_equal")
    assert_array_equal(plain.get(places), np.argsort(items, kind="stable"))


def test_edges_that_fall(plain):
    x = plain.put([1.0, 2.0, 3.0])
    assert_array_equal(plain.get(jitprim.histogram(x, jitprim.counting(3, first=1, step=1))), [1, 2])
    with pytest.raises(ValueError, match="bins has edges that fall"):
        jitprim.histogram(x, jitprim.counting(3, first=3, step=-1))
    with pytest.raises(IndexError, match="edge"):
        jitprim.histogram(x, x[::-1])
        jitprim.check()


@pytest.mark.parametrize("dtype", ["int8", "uint32", "int64", "uint64"])
def test_counting_starts_within_its_dtype(plain, dtype):
    out, limits = plain.put(np.zeros(1, dtype)), np.iinfo(dtype)
    for first in (1, limits.min, limits.max):
        assert plain.get(jitprim.transform(jitprim.counting(1, first=first, dtype=dtype), "identity", out=out)) == first
    for first in (limits.min - 1, limits.max + 1):
        with pytest.raises(ValueError, match=f"first: {first} is not a value of {dtype}"):
            jitprim.transform(jitprim.counting(1, first=first, dtype=dtype), "identity", out=out)


def test_compile_does_not_take_a_wrapper_for_what_it_wraps():
    @functools.wraps(jitprim.reduce)
    def largest(values, **keywords):
        return jitprim.reduce(values, "max", **keywords)

    with pytest.raises(TypeError, match="functools.partial"):
        jitprim.compile(largest, jitprim.placeholder("float32"), target=90)
