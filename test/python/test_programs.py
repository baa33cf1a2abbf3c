"""A call like an earlier one runs that one's program with no new specification, and must not show that."""

import itertools
import weakref

import libraries
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitprim
from jitprim import _algorithm


@pytest.fixture
def specified(monkeypatch):
    """The names of the functions that have been specified since."""
    names, specify = [], _algorithm.Algorithm.specify
    monkeypatch.setattr(
        _algorithm.Algorithm, "specify", lambda self, *args: names.append(self.name) or specify(self, *args)
    )
    return names


def test_one_program_serves_new_arrays_of_new_lengths(xp, rng, specified):
    for length in (50, 51, 300, 7):
        values, offsets = rng.integers(0, 99, length), np.array([0, *np.sort(rng.choice(length, length // 3)), length])
        sums = [values[begin:end].sum() for begin, end in itertools.pairwise(offsets)]
        assert_array_equal(xp.get(jitprim.segmented_reduce(xp.put(values), xp.put(offsets), "sum")), sums)
    assert len(specified) <= 1


@pytest.mark.parametrize(
    "call",
    [
        lambda x, k: jitprim.transform_reduce(x, lambda a: a * k),
        lambda x, k: jitprim.transform_reduce(x, jitprim.op("a * k", k=k)),
        lambda x, k: jitprim.reduce(jitprim.map(x, lambda a: a * (k - 1)), init=6),
        lambda x, k: jitprim.reduce(x, init=6 * k - 6),
        lambda x, k: jitprim.reduce(jitprim.gather(x, jitprim.constant(2, 2 * k))),
        lambda x, k: jitprim.transform_reduce({"x": x, "n": jitprim.counting(first=k, step=0)}, lambda a: a.x * a.n),
    ],
)
def test_new_operators_iterators_and_numbers_need_no_new_program(plain, specified, call):
    values = plain.put([1, 2, 3])
    assert [plain.get(call(values, k)) for k in (2, 3, 50)] == [12, 18, 300]
    assert len(specified) <= 1


def test_the_checks_of_a_specification_hold_for_later_calls(plain):
    values = plain.put(np.arange(12))
    for length, size in itertools.product((12, 6, 9, 0), (3, 2, 0, -3, 4)):
        if size > 0 and length % size == 0:
            sums = jitprim.segmented_reduce(values[:length], size)
            assert_array_equal(plain.get(sums), np.arange(length).reshape(-1, size).sum(axis=1))
        else:
            with pytest.raises(ValueError, match=f"{length} items cannot be cut into segments of {size}"):
                jitprim.segmented_reduce(values[:length], size)


def test_the_last_part_of_a_partition_follows_each_calls_length(plain):
    for length in (9, 20):
        parts = jitprim.three_way_partition(plain.put(np.arange(length)), lambda a: a < 2, lambda a: a < 5)
        assert [part.shape for part in parts] == [(2,), (3,), (length - 5,)]


def test_outputs_come_back_as_they_were_given(writable):
    for keys in ([3, 1, 2], [2, 3, 1]):
        outs = writable.put([0, 0, 0]), {"x": writable.put([0, 0, 0])}
        results = jitprim.merge_sort(
            writable.put(keys), {"x": writable.put([7, 8, 9])}, values_out=outs[1], keys_out=outs[0]
        )
        assert [id(result) for result in results] == [id(out) for out in outs]
        assert_array_equal(writable.get(outs[1]["x"]), 7 + np.argsort(keys))


def test_a_call_in_place_and_one_that_is_not_share_a_program(writable):
    first, second, out = writable.put([1, 2, 3]), writable.put([4, 5, 6]), writable.put([0, 0, 0])
    jitprim.scan(first, out=first)
    jitprim.scan(second, out=out)
    assert [list(writable.get(array)) for array in (first, second, out)] == [[1, 3, 6], [4, 5, 6], [4, 9, 15]]


def test_each_run_refuses_arrays_that_overlap(writable):
    whole = writable.put(np.arange(8))
    jitprim.scan(whole[:4], out=whole[4:])
    with pytest.raises(ValueError, match="out shares memory with values"):
        jitprim.scan(whole[:4], out=whole[2:6])


def test_equal_numbers_with_other_bits_are_other_values(plain):
    nothing = plain.put(np.zeros(0, np.float32))
    for init in (0.0, -0.0, 0.0):
        assert np.signbit(plain.get(jitprim.reduce(nothing, init=init))) == np.signbit(init)


@pytest.mark.parametrize("library", [libraries.Torch, libraries.CuPy])
def test_an_init_that_is_an_array_is_read_every_time(library):
    xp = library()
    for init in (10.0, 20.0):
        assert xp.get(jitprim.reduce(xp.put([1.0, 2.0]), init=xp.put(init))) == init + 3


def test_bounds_that_are_arrays_are_read_every_time(xp):
    for upper in (2.0, 4.0):
        counts = jitprim.histogram(xp.put([0.5, 1.5, 3.5]), 2, (0, xp.put(upper)))
        assert_array_equal(xp.get(counts), np.histogram([0.5, 1.5, 3.5], 2, (0, upper))[0])


@pytest.mark.parametrize("library", [libraries.Torch, libraries.Jax])
def test_a_program_holds_no_array(library):
    xp = library()
    values = xp.put(np.int16([1, 2]))
    references = weakref.ref(values), weakref.ref(jitprim.scan(values, "bit_xor"))
    del values
    assert [reference() for reference in references] == [None, None]
