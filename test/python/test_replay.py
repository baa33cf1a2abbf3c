"""A call that repeats an earlier one on other arrays skips the package's Python code, and must not show that."""

import libraries
import numpy as np
import plain_arrays
import pytest

import jitprim
from jitprim import _call, _core, _libraries, _replay


class LocatedArray(plain_arrays.Array):
    pass


class Locating(_libraries.Library):
    """Does for the plain arrays what PyTorch and CuPy allow, so that replays also run on the emulator."""

    has_streams = True

    def locate(self, array):
        address = array.memory.address.value + array.view.ctypes.data - array.memory.host.ctypes.data
        return (address, (array.dtype, array.shape)) if array.view.flags.c_contiguous else None


class Located(libraries.Plain):
    def __init__(self):
        super().__init__()
        _libraries.LIBRARY_OF.setdefault(LocatedArray, Locating())
        self.put = lambda values: self.located(plain_arrays.asarray(values))

    @staticmethod
    def located(array):
        return LocatedArray(array.memory, array.view)


@pytest.fixture(params=[Located, libraries.Torch, libraries.CuPy])
def xp(request):
    return request.param()


def part(array, start, stop):
    return Located.located(array[start:stop]) if isinstance(array, LocatedArray) else array[start:stop]


def test_a_replay_reads_and_writes_the_new_arrays(xp, rng, monkeypatch):
    for turn in range(3):
        values, offsets = rng.integers(0, 99, 50), np.array([0, 7 + turn, 20, 50])
        out = xp.put(np.zeros(3, np.int64))
        assert jitprim.segmented_reduce(xp.put(values), xp.put(offsets), "sum", out=out) is out
        np.testing.assert_array_equal(xp.get(out), np.add.reduceat(values, offsets[:-1]))
        monkeypatch.setattr(_call.Call, "take", None)


def test_a_replay_gives_several_outputs_in_order(xp):
    for keys in ([3, 1, 2], [2, 3, 1]):
        outs = xp.put([0, 0, 0]), xp.put([0, 0, 0])
        results = jitprim.merge_sort(xp.put(keys), xp.put([7, 8, 9]), values_out=outs[1], keys_out=outs[0])
        assert [id(result) for result in results] == [id(out) for out in outs]
        np.testing.assert_array_equal(xp.get(outs[1]), 7 + np.argsort(keys))


def test_a_call_in_place_does_not_stand_for_one_that_is_not(xp):
    first, second, out = xp.put([1, 2, 3]), xp.put([4, 5, 6]), xp.put([0, 0, 0])
    jitprim.scan(first, out=first)
    jitprim.scan(second, out=out)
    assert [list(xp.get(array)) for array in (first, second, out)] == [[1, 3, 6], [4, 5, 6], [4, 9, 15]]


def test_a_replay_refuses_arrays_that_overlap(xp):
    whole = xp.put(np.arange(8))
    jitprim.scan(part(whole, 0, 4), out=part(whole, 4, 8))
    with pytest.raises(ValueError, match="out shares memory with values"):
        jitprim.scan(part(whole, 0, 4), out=part(whole, 2, 6))


def test_equal_numbers_with_other_bits_are_other_calls(xp):
    nothing, out = xp.put(np.zeros(0, np.float32)), xp.put(np.float32(1))
    for init in (0.0, -0.0, 0.0):
        assert np.signbit(xp.get(jitprim.reduce(nothing, init=init, out=out))) == np.signbit(init)


@pytest.mark.parametrize("library", [libraries.Torch, libraries.CuPy])
def test_an_array_that_is_read_as_a_number_is_read_every_time(library):
    xp = library()
    values, out = xp.put([1.0, 2.0]), xp.put(0.0)
    for init in (10.0, 20.0):
        assert xp.get(jitprim.reduce(values, init=xp.put(init), out=out)) == init + 3


def test_autograd_learns_of_a_replay():
    xp = libraries.Torch()
    values, out = xp.put([1, 2]), xp.put([0, 0])
    versions = [jitprim.scan(values, out=out)._version for _ in range(3)]
    assert versions[0] < versions[1] < versions[2]


def test_a_fingerprint_has_all_of_a_tensor_but_its_address():
    torch = pytest.importorskip("torch", "2.10")

    def take(tensor):
        return _core.fingerprint((tensor,), {}, _replay._LOCATOR_OF)

    whole = torch.zeros(4, 6)
    assert take(whole[1]) == (take(whole[0])[0], [whole.data_ptr() + 24])
    others = [whole, whole.view(6, 4), whole.view(24), whole.int(), whole[:3], whole[0, 0]]
    assert len({take(tensor)[0] for tensor in others}) == len(others)
    for tensor in (whole.T, whole[:, 0], whole.clone().requires_grad_(), torch._neg_view(whole), whole.to_sparse()):
        assert take(tensor) is None
