"""Views are read as they are or refused, and each refusal names its argument."""

import libraries
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitprim


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x[3],
        lambda x: x[:, 2],
        lambda x: x[::-1, ::-1],
        lambda x: x[:, ::2],
        lambda x: x[2:3, 1:4],
        lambda x: x[:0, ::4],
        lambda x: x[1, 1, ...],
        lambda x: np.broadcast_to(x[1, 2:3], 9),
    ],
)
def test_views_with_one_stride(plain, view):
    matrix = np.arange(30).reshape(5, 6)
    assert_array_equal(plain.get(jitprim.scan(plain.put(matrix).viewed(view))), view(matrix).cumsum())


def test_random_views_are_right_or_refused(plain, rng):
    block, accepted = np.arange(120).reshape(4, 5, 6), 0
    on_device = plain.put(block)
    for _ in range(300):
        slices = tuple(slice(rng.choice([None, 1, 3]), None, rng.choice([1, -1, 2, 9])) for _ in range(3))
        axes = rng.permutation(3)
        try:
            sums = jitprim.scan(on_device.viewed(lambda x: x[slices].transpose(axes)))  # noqa: B023
        except ValueError as error:
            assert "values is a view" in str(error)
        else:
            accepted += 1
            assert_array_equal(plain.get(sums), block[slices].transpose(axes).cumsum())
    assert 10 < accepted < 290


@pytest.mark.parametrize("library", [libraries.Plain, libraries.CuPy])
def test_negative_strides(library):
    xp = library()
    numbers = xp.put(np.arange(20, dtype=np.float32))
    assert_array_equal(xp.get(jitprim.transform(numbers[::-2], "identity")), np.arange(19, 0, -2))
    with pytest.raises(ValueError, match="out shares memory with values"):
        jitprim.transform(numbers[:15][::-1], "identity", out=numbers[5:])


def test_one_column_into_another(writable):
    matrix = writable.put(np.arange(12).reshape(4, 3))
    jitprim.scan(matrix[:, 0], out=matrix[:, 1])
    assert_array_equal(writable.get(matrix), [[0, 0, 2], [3, 3, 5], [6, 9, 8], [9, 18, 11]])


def on_other_gpu(array):
    array.device = 1
    return array


PAIR = jitprim.struct(x="int32", y="int32")

# Each gets a function that uploads, and an array of the int64 numbers 0 to 5.
REFUSALS = {
    "values is not in GPU memory": lambda put, x: jitprim.reduce(np.arange(3)),
    "values must be a GPU array or a lazy iterator, not list": lambda put, x: jitprim.reduce([1, 2]),
    "values.indices is not in GPU memory": lambda put, x: jitprim.reduce(jitprim.gather(x, np.arange(3))),
    "values has a dtype that jitprim lacks": lambda put, x: jitprim.reduce(put([1j])),
    "offsets has dtype float64, and needs an integer one": lambda put, x: jitprim.segmented_reduce(x, put([0.0, 6])),
    "offsets is empty": lambda put, x: jitprim.segmented_reduce(x, x[:0]),
    "offsets is on GPU 1, but values is on GPU 0": lambda put, x: jitprim.segmented_reduce(
        x, on_other_gpu(put([0, 1]))
    ),
    "6 items cannot be cut into segments of 4": lambda put, x: jitprim.segmented_reduce(x, 4),
    "ends has 2 items, and needs 6": lambda put, x: jitprim.segmented_reduce(x, (x, x[:2])),
    "out has dtype float64, and needs int64": lambda put, x: jitprim.reduce(x, out=put([0.0])),
    "out has 5 items, and needs 6": lambda put, x: jitprim.scan(x, out=put([0] * 5)),
    "out has 5 items, and needs room for 6": lambda put, x: jitprim.select(x, x, out=put([0] * 5)),
    "out is read-only": lambda put, x: jitprim.reduce(x, out=put([0]).viewed(lambda view: np.broadcast_to(view, 1))),
    "out shares memory with values": lambda put, x: jitprim.scan(x, out=x[::-1]),
    "out shares memory with other": lambda put, x: jitprim.transform(put([1, 2]), "sum", x[:2], out=x[1:3]),
    "out shares memory with values.base": lambda put, x: jitprim.scan(jitprim.gather(x, put([0] * 6)), out=x),
    "keys_out shares memory with values_out": lambda put, x: jitprim.merge_sort(x, x, keys_out=x, values_out=x),
    "keys must be a contiguous array": lambda put, x: jitprim.radix_sort(x[::2]),
    "keep must be a name, or come from": lambda put, x: jitprim.select(x, lambda a: a > 1),
    "values has dtype float64, which is no part": lambda put, x: jitprim.scan(jitprim.records(put([1.0]), PAIR)),
    "x: 'float' is neither": lambda put, x: jitprim.struct(x="float"),
    "the constants: ": lambda put, x: jitprim.op("a > k", k=np.arange(3)),
    "target is a compute capability": lambda put, x: jitprim.compile(jitprim.scan, x, target=(9, 0)),
    "-DK=2 meets -DK=1": lambda put, x: jitprim.scan(
        jitprim.map(x, jitprim.source("f", "", options=["-DK=1"])), jitprim.source("g", "", options=["-DK=2"])
    ),
    "give determinism=": lambda put, x: jitprim.histogram(x, 2, (0, 6), weights=put(np.ones(6))),
    "options is a reserved name": lambda put, x: jitprim.op("a", options=1),
    "out is computed": lambda put, x: jitprim.scan(x, out=jitprim.counting()),
    "out is needed": lambda put, x: jitprim.reduce(jitprim.counting(3)),
    "out cannot be cut": lambda put, x: jitprim.select(x, x, out=jitprim.discard("int64")),
    "values has no end": lambda put, x: jitprim.reduce(jitprim.counting(), out=x[:1]),
    r"values\['y'\] has 2 items": lambda put, x: jitprim.merge_sort(x, {"x": x, "y": x[:2]}),
    "values is a placeholder": lambda put, x: jitprim.reduce(jitprim.placeholder("int8")),
    "values must be a contiguous array": lambda put, x: jitprim.for_each(x[::2], jitprim.op("a = 0")),
    "values has 12 bytes": lambda put, x: jitprim.reduce(jitprim.records(put(np.int32([1, 2, 3])), PAIR)),
    "values has dtype float64, and needs int64": lambda put, x: jitprim.binary_search(x, put([0.5])),
    "init: 0.5 is not a value of int64": lambda put, x: jitprim.reduce(x, init=0.5),
    "init: 300 is not a value of int8": lambda put, x: jitprim.reduce(x, init=300, dtype="int8"),
    "init is needed": lambda put, x: jitprim.reduce(x, jitprim.op("a + b")),
    "dtype: 'complex64' is neither": lambda put, x: jitprim.reduce(x, dtype="complex64"),
    "dtype: int64 does not convert": lambda put, x: jitprim.reduce(x, jitprim.op("a"), dtype=PAIR),
    "dtype is needed": lambda put, x: jitprim.transform(x, "sum", put(np.zeros(6))),
    "op: 'a . b' is none of": lambda put, x: jitprim.reduce(x, "a + b"),
    "op must be a name": lambda put, x: jitprim.reduce(x, max),
    "op: 'sum' is not defined for struct": lambda put, x: jitprim.reduce(jitprim.records(x, PAIR)),
    "weights are floats": lambda put, x: jitprim.histogram(x, 2, (0, 6), weights=put(np.ones(6)), dtype="int32"),
    "determinism: 'always' is none of": lambda put, x: jitprim.reduce(x, determinism="always"),
    "undeclared_name": lambda put, x: jitprim.transform(x, jitprim.op("undeclared_name")),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(plain, message):
    numbers = plain.put(np.arange(6))
    with pytest.raises((TypeError, ValueError, jitprim.Error), match=message):
        REFUSALS[message](plain.put, numbers)
    assert_array_equal(plain.get(numbers), np.arange(6))
