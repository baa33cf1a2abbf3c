"""An offset or an index out of range touches nothing outside the arrays, and is reported."""

import contextlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitprim


@contextlib.contextmanager
def reported_once():
    """A call that waits reports its own mistake. Else `check` does."""
    with pytest.raises(IndexError):
        yield
        jitprim.check()
    jitprim.check()


@pytest.mark.parametrize("offsets", [[0, 2, 6], [-2, 2, 4], [0, 2, 2**40]])
def test_offsets_are_cut_off_at_the_ends_of_a_view(writable, offsets):
    xp, whole, offsets = writable, np.arange(8, 0, -1), writable.put(offsets)
    values = xp.put(whole)[2:6]
    for function, keyword, expected in [
        (jitprim.segmented_reduce, "out", [11, 7]),
        (jitprim.segmented_scan, "out", [6, 11, 4, 7]),
        (jitprim.segmented_sort, "keys_out", [5, 6, 3, 4]),
        (lambda values, offsets, out: jitprim.argmin(values, segments=offsets, out=out), "out", [1, 1]),
    ]:
        target = xp.put(np.zeros(len(expected) + 4, int))
        with reported_once():
            function(values, offsets, **{keyword: target[2:-2]})
        assert_array_equal(xp.get(target), [0, 0, *expected, 0, 0])


def test_negative_indices_count_from_the_end(xp):
    gathered = jitprim.gather(xp.put([6, 7, 8]), xp.put([-1, -3, 1]))
    assert_array_equal(xp.get(jitprim.transform(gathered, "identity")), [8, 6, 7])
    jitprim.check()


@pytest.mark.parametrize("index", [3, -4])
def test_indices_out_of_range(writable, index):
    whole, indices, out = writable.put([5, 6, 7, 8, 9]), writable.put([1, index]), writable.put([0, 0])
    with reported_once():
        jitprim.transform(jitprim.gather(whole[1:4], indices), "identity", out=out)
    assert writable.get(out)[0] == 7 and writable.get(out)[1] not in (5, 9)
    with reported_once():
        jitprim.transform(writable.put([-1, -2]), "identity", out=jitprim.gather(whole[1:4], indices))
    assert_array_equal(writable.get(whole), [5, 6, -1, 8, 9])


def test_a_call_that_waits_reports_its_own_mistake(xp):
    with pytest.raises(IndexError):
        jitprim.select(jitprim.gather(xp.put([1, 2]), xp.put([2])), "identity")
    assert xp.get(jitprim.reduce(xp.put([1, 2]))) == 3


def test_the_next_call_reports_it_and_does_nothing_else(writable):
    xp, out = writable, writable.put([0])
    with pytest.raises(IndexError):
        xp.get(jitprim.segmented_reduce(xp.put([1, 2]), xp.put([0, 3])))
        jitprim.reduce(xp.put([1, 2]), out=out)
    assert xp.get(out) == 0
    assert xp.get(jitprim.reduce(xp.put([1, 2]), out=out)) == 3
