"""Views are read and written as they are, and each refusal names its argument."""

import libraries
import numpy as np
import plain_arrays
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


def random_view(rng):
    slices = tuple(slice(rng.choice([None, 1, 3]), None, rng.choice([1, -1, 2, 9])) for _ in range(3))
    axes = rng.permutation(3)
    return lambda block: block[slices].transpose(axes)


def test_random_views_are_read_and_written(plain, rng):
    block = np.arange(120).reshape(4, 5, 6)
    on_device = plain.put(block)
    for _ in range(100):
        view, target, expected = random_view(rng), plain.put(-block), -block
        sums = view(block).cumsum()
        assert_array_equal(plain.get(jitprim.scan(on_device.viewed(view))), sums)
        jitprim.scan(plain.put(view(block)), out=target.viewed(view))
        view(expected)[...] = sums.reshape(view(block).shape)
        assert_array_equal(plain.get(target), expected)


def test_views_are_sorted_and_changed_through_temporaries(plain, rng):
    matrix = rng.integers(0, 50, (6, 8))
    source, target = plain.put(matrix), plain.put(np.full((48, 3), -1))
    _, order = jitprim.radix_sort(source.viewed(np.transpose), jitprim.counting(), keys_out=target[::-1, 0])
    assert_array_equal(plain.get(order), matrix.T.argsort(axis=None, kind="stable"))
    jitprim.segmented_sort(source[:, 1], plain.put([1, 3, 5]), keys_out=target[:6, 1])
    jitprim.for_each(target[:2, 2], lambda a: a * 7)
    jitprim.histogram(source, 2, (0, 50), out=target[2:4, 2])

    expected = np.full((48, 3), -1)
    expected[::-1, 0] = np.sort(matrix, axis=None)
    expected[1:5, 1] = np.sort(matrix[1:5, 1].reshape(2, 2)).ravel()
    expected[:4, 2] = -7, -7, *np.histogram(matrix, 2, (0, 50))[0]
    assert_array_equal(plain.get(target), expected)


@pytest.mark.parametrize(
    ("left", "right"),
    [((3, 4), (4,)), ((3, 1), (1, 4)), ((), (2, 3)), ((2, 1, 3), (4, 1)), ((0, 3), (1, 3)), ((5,), ()), ((4,), (1, 4))],
)
def test_operands_broadcast(plain, rng, left, right):
    left, right = rng.integers(0, 99, left), rng.integers(0, 99, right)
    difference = jitprim.transform(plain.put(left), "subtract", plain.put(right))
    assert_array_equal(plain.get(difference), left - right, strict=True)


def test_lazy_iterators_keep_the_shapes_of_their_arrays(plain):
    table, indices = np.arange(5) * 10, np.array([[4, 0, 1], [-1, 2, 2]])
    gathered = jitprim.map(jitprim.gather(plain.put(table), plain.put(indices)), "negate")
    assert_array_equal(plain.get(jitprim.transform(gathered, "identity")), -table[indices], strict=True)


def test_a_producer_that_knows_no_versions(plain):
    class Old(plain_arrays.Array):
        def __dlpack__(self, *, stream):
            return super().__dlpack__(stream=stream, max_version=None)

    values = plain.put([1, 2])
    assert plain.get(jitprim.reduce(Old(values.memory, values.view))) == 3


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


def changed(array, **attributes):
    vars(array).update(attributes)
    return array


def with_strides(array, *strides):
    return array.viewed(lambda view: np.lib.stride_tricks.as_strided(view, (2,) * len(strides), strides))


PAIR = jitprim.struct(x="int32", y="int32")

# Each gets a function that uploads, and an array of the int64 numbers 0 to 5.
REFUSALS = {
    "values is not in GPU memory": lambda put, x: jitprim.reduce(np.arange(3)),
    "values must be a GPU array or a lazy iterator, not list": lambda put, x: jitprim.reduce([1, 2]),
    "values.indices is not in GPU memory": lambda put, x: jitprim.reduce(jitprim.gather(x, np.arange(3))),
    "values has a dtype that jitprim lacks": lambda put, x: jitprim.reduce(put(np.longdouble([1]))),
    "offsets has dtype float64, and needs an integer one": lambda put, x: jitprim.segmented_reduce(x, put([0.0, 6])),
    "offsets is empty": lambda put, x: jitprim.segmented_reduce(x, x[:0]),
    "offsets is on GPU 1, but values is on GPU 0": lambda put, x: jitprim.segmented_reduce(
        x, changed(put([0, 1]), device=1)
    ),
    "6 items cannot be cut into segments of 4": lambda put, x: jitprim.segmented_reduce(x, 4),
    "ends has 2 items, and needs 6": lambda put, x: jitprim.segmented_reduce(x, (x, x[:2])),
    "out has dtype float64, and needs int64": lambda put, x: jitprim.reduce(x, dtype=int, out=put([0.0])),
    "out has 5 items, and needs 6": lambda put, x: jitprim.scan(x, out=put([0] * 5)),
    "out has 5 items, and needs room for 6": lambda put, x: jitprim.select(x, x, out=put([0] * 5)),
    "out is read-only": lambda put, x: jitprim.reduce(x, out=put([0]).viewed(lambda view: np.broadcast_to(view, 1))),
    "out shares memory with values": lambda put, x: jitprim.scan(x, out=x[::-1]),
    "out shares memory with other": lambda put, x: jitprim.transform(put([1, 2]), "sum", x[:2], out=x[1:3]),
    "out shares memory with values.base": lambda put, x: jitprim.scan(jitprim.gather(x, put([0] * 6)), out=x),
    r"\w+_out shares memory with \w+_out": lambda put, x: jitprim.merge_sort(x, x, keys_out=x, values_out=x),
    r"out\['q'\] shares memory with values\['p'\]": lambda put, x: jitprim.transform(
        {"p": x[:2]}, lambda a: {"q": a.p}, out={"q": x[1:3]}
    ),
    "out shares memory with offsets": lambda put, x: jitprim.segmented_reduce(put([1] * 6), x[:3], out=x[1:3]),
    "out is a view whose items share": lambda put, x: jitprim.scan(put([1] * 4), out=with_strides(x, 8, 8)),
    "out is shared only as a copy": lambda put, x: jitprim.reduce(x, out=changed(put([0]), flags=2)),
    "values cannot be shared by DLPack.*version 2": lambda put, x: jitprim.reduce(changed(put([0]), major=2)),
    "keys has the shape .3, 2., and offsets": lambda put, x: jitprim.segmented_sort(put(np.ones((3, 2))), x[:3]),
    "other has the shape .4,., and values has .6,.": lambda put, x: jitprim.transform(x, "sum", x[:4]),
    "give the flat one two axes": lambda put, x: jitprim.transform(put(np.ones((3, 1))), "sum", x),
    "keys has dtype complex128": lambda put, x: jitprim.radix_sort(put([1j])),
    "keep: the function branches": lambda put, x: jitprim.select(x, lambda a: 1 < a < 4),
    r"scan\(\) missing a required argument: 'values'": lambda put, x: jitprim.scan(out=x),
    "width must be an integer": lambda put, x: jitprim.warp_reduce(x, 2.5),
    "range is .3, 1.": lambda put, x: jitprim.histogram(x, 2, (3, 1)),
    "values has no items, and op has no known": lambda put, x: jitprim.reduce(x[:0], lambda a, b: a + b),
    "values has dtype float64, which is no part": lambda put, x: jitprim.scan(jitprim.records(put([1.0]), PAIR)),
    "x: 'float' is neither": lambda put, x: jitprim.struct(x="float"),
    "k: a ndarray is neither": lambda put, x: jitprim.op("a > k", k=np.arange(3)),
    "target is a compute capability": lambda put, x: jitprim.compile(jitprim.scan, x, target=(9, 0)),
    "-DK=2 meets -DK=1": lambda put, x: jitprim.scan(
        jitprim.map(x, jitprim.source("f", "", options=["-DK=1"])), jitprim.source("g", "", options=["-DK=2"])
    ),
    "options is a reserved name": lambda put, x: jitprim.op("a", options=1),
    "out is computed": lambda put, x: jitprim.scan(x, out=jitprim.counting()),
    "out is needed": lambda put, x: jitprim.reduce(jitprim.counting(3)),
    "out cannot be cut": lambda put, x: jitprim.select(x, x, out=jitprim.discard("int64")),
    "values has no end": lambda put, x: jitprim.reduce(jitprim.counting(), out=x[:1]),
    r"values\['y'\] has 2 items": lambda put, x: jitprim.merge_sort(x, {"x": x, "y": x[:2]}),
    "values is a placeholder": lambda put, x: jitprim.reduce(jitprim.placeholder("int8")),
    "values has 12 bytes": lambda put, x: jitprim.reduce(jitprim.records(put(np.int32([1, 2, 3])), PAIR)),
    "init: 0.5 is not a value of int64": lambda put, x: jitprim.reduce(x, init=0.5),
    "init: 300 is not a value of int8": lambda put, x: jitprim.reduce(x, init=300, dtype="int8"),
    "init is needed": lambda put, x: jitprim.scan(x, jitprim.op("a + b"), exclusive=True),
    "dtype: 'float8' is neither": lambda put, x: jitprim.reduce(x, dtype="float8"),
    "dtype: int64 does not convert": lambda put, x: jitprim.reduce(x, jitprim.op("a"), dtype=PAIR),
    "dtype is needed": lambda put, x: jitprim.transform(x, jitprim.source("f", "f"), put(np.zeros(6))),
    "op: 'a . b' is none of": lambda put, x: jitprim.reduce(x, "a + b"),
    "op must be a name": lambda put, x: jitprim.reduce(x, 1.5),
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
