"""Which shapes of axes, weights, outputs and paired arrays fit together, and the errors for those that do not."""

import numpy as np
import pytest

import jitprim


def test_shapes_that_do_not_fit_are_named(plain):
    x, offsets = plain.put(np.zeros((6, 4), np.float32)), plain.put([0, 2, 6])
    for message, call in [
        (r"weights has the shape \(4,\).*\(6, 4\)", lambda: jitprim.segmented_reduce(x, offsets, weights=x[0])),
        (
            r"out has the shape \(4, 2\), and needs \(2, 4\)",
            lambda: jitprim.segmented_reduce(x, offsets, out=plain.put(np.zeros((4, 2), np.float32))),
        ),
        (r"\(6, 3\).*\(6, 4\)", lambda: jitprim.reduce(jitprim.zip(a=x, b=x[:, :3]), lambda a, b: a)),
        (
            r"\(4, 6\).*\(6, 4\)",
            lambda: jitprim.reduce(jitprim.zip(a=x, b=plain.put(np.zeros((4, 6)))), lambda a, b: a),
        ),
        (
            r"device_init has the shape \(4, 2\), and needs \(2, 4\)",
            lambda: jitprim.segmented_scan(x, offsets, device_init=x[:4, :2]),
        ),
        (r"axis is 2, and values has the shape \(6, 4\)", lambda: jitprim.reduce(x, axis=2)),
        ("names an axis twice", lambda: jitprim.reduce(x, axis=(1, -1))),
        ("only along axis 0", lambda: jitprim.segmented_scan(x, offsets, axis=1)),
        ("a mean takes none", lambda: jitprim.reduce(x, "mean", init=0)),
        (r"offsets has the shape \(2, 2\)", lambda: jitprim.segmented_reduce(x, plain.put([[0, 2], [4, 6]]))),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_arrays_of_the_same_size_but_another_shape_do_not_pair_up(plain):
    x, turned, square = (plain.put(np.ones(shape, np.int64)) for shape in ((2, 3), (3, 2), (2, 2)))
    for call in [
        lambda: jitprim.reduce(square, axis=1, weights=square[:, :1]),
        lambda: jitprim.reduce(square, axis=0, weights=square[:1]),
        lambda: jitprim.scatter_reduce(x, x, 2, weights=turned),
        lambda: jitprim.scatter_reduce(x, x[:, 0], 2, "argmax", out=turned),
        lambda: jitprim.histogram(x, 2, (0, 2), weights=turned),
        lambda: jitprim.select(x, turned),
        lambda: jitprim.radix_sort(x, turned),
        lambda: jitprim.reduce_by_key(x, turned),
        lambda: jitprim.segmented_reduce(x, (x, turned)),
        lambda: jitprim.transform({"a": x, "b": x}, "identity", out={"a": x, "b": turned}),
    ]:
        with pytest.raises(ValueError, match="has the shape"):
            call()


def test_a_column_pairs_up_as_a_flat_array_does(plain):
    index, weights = plain.put([[0, 1, 1], [1, 0, 0]]), plain.put(np.arange(6).reshape(6, 1))
    assert plain.get(jitprim.scatter_reduce(plain.put(np.ones((2, 3), int)), index, 2, weights=weights)).tolist() == [
        9,
        6,
    ]


def test_the_lengths_of_placeholders_do_not_matter(plain):
    rows, longs = jitprim.placeholder("float32", (4, 8)), jitprim.placeholder("int64")
    plan = jitprim.compile(jitprim.segmented_reduce, rows, longs, out=rows)
    out = plain.put(np.zeros((1, 8), np.float32))
    jitprim.segmented_reduce(plain.put(np.ones((3, 8), np.float32)), plain.put([0, 3]), out=out, plan=plan)
    assert (plain.get(out) == 3).all()


def test_weights_may_keep_the_later_axes(plain, rng):
    x, w = rng.normal(size=(3, 3, 3)), rng.normal(size=(3, 3, 1))
    for weights in (w, w[0], w[:1]):
        got = jitprim.reduce(plain.put(x), axis=1, weights=plain.put(weights))
        np.testing.assert_allclose(plain.get(got), (x * weights).sum(1))


def test_a_python_integer_does_not_wrap(plain):
    large = plain.put(np.uint64([2**60 + 1, 2]))
    assert plain.get(jitprim.reduce(large, weights=jitprim.constant(2))).item() == 2**61 + 6
    with pytest.raises(ValueError, match="-1 is not a value of uint64"):
        jitprim.reduce(large, weights=jitprim.constant(-1))
    with pytest.raises(ValueError, match="-1 is not a value of uint64"):
        jitprim.scatter_reduce(large, plain.put([0, 0]), 1, weights=jitprim.constant(-1))
    with pytest.raises(ValueError, match="300 is not a value of int8"):
        jitprim.recurrence(300, plain.put(np.int8([1, 0])))


@pytest.mark.parametrize("function", [jitprim.reduce, jitprim.scan, jitprim.softmax, jitprim.sort])
def test_a_bool_is_no_axis(plain, function):
    with pytest.raises(TypeError, match="axis must be an integer, not True"):
        function(plain.put(np.zeros((6, 4), np.float32)), axis=True)
