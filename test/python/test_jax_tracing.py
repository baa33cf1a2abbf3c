"""Calls under jax.jit. On the emulator, XLA's CPU backend runs them."""

import numpy as np
import pytest
from numpy.testing import assert_equal
from traced_calls import CALLS, inputs

import jitprim

jax = pytest.importorskip("jax")


@pytest.fixture
def xp(jax_arrays):
    return jax_arrays


@pytest.mark.parametrize("name", CALLS)
def test_jit_gives_what_an_eager_call_does(xp, plain, name):
    class Sliced(type(plain.put(0))):
        """What the calls ask of an array besides."""

        def __add__(self, number):
            return sliced(self.get() + number)

        def __mul__(self, number):
            return sliced(self.get() * number)

        def __getitem__(self, index):
            return Sliced(self.memory, self.view[index, ...] if isinstance(index, int) else self.view[index])

    def sliced(values):
        array = plain.put(values)
        return Sliced(array.memory, array.view)

    expected = plain.get(CALLS[name](*map(sliced, inputs(20)), lambda array: array))
    function = jax.jit(lambda x, offsets: CALLS[name](x, offsets, jax.new_ref))
    assert_equal(xp.get(function(*map(xp.put, inputs(20)))), expected, strict=True)


@pytest.mark.parametrize("has_64_bits", [False, True])
def test_shapes_and_dtypes_need_no_device(has_64_bits):
    jax.config.update("jax_enable_x64", has_64_bits)
    matrix, whole = jax.ShapeDtypeStruct((6, 4), "int8"), "int64" if has_64_bits else "int32"
    results = jax.eval_shape(lambda x: (jitprim.segmented_reduce(x, 8), jitprim.argmax(x)), matrix)
    assert [(result.shape, result.dtype) for result in results] == [((3,), whole), ((), whole)]


def test_without_64_bits(xp):
    jax.config.update("jax_enable_x64", False)
    values = xp.put(np.int8([100, 100]))
    for function in (jitprim.reduce, jax.jit(jitprim.reduce)):
        assert_equal(xp.get(function(values)), np.int32(200), strict=True)
    with pytest.raises(TypeError, match="jax_enable_x64"):
        jitprim.reduce(values, dtype="float64")
    jax.config.update("jax_enable_x64", True)
    assert jitprim.reduce(values).dtype == "int64"


def test_calls_that_differ_only_in_their_numbers(xp):
    def function(x):
        return [jitprim.transform_reduce(x, lambda a, k=k: a * k, init=init) for k, init in ((2, 0), (3, 0), (3, 1))]

    assert [*map(xp.get, jax.jit(function)(xp.put([1, 2])))] == [6, 9, 10]


def test_loops_constants_and_references(xp):
    constant = xp.put([1, 2, 3])
    loop = jax.jit(lambda x: jax.lax.fori_loop(0, 2, lambda _, x: jitprim.scan(x), x) + jitprim.reduce(constant))
    assert xp.get(loop(constant)).tolist() == [7, 10, 16]

    reference = jax.new_ref(xp.put([1, 2, 3]))
    assert jitprim.scan(reference, out=reference) is reference
    assert xp.get(reference[...]).tolist() == [1, 3, 6]


def test_what_cannot_be_recorded_raises(xp):
    x = xp.put([1.0, 2.0])
    for message, function in [
        ("out is a JAX array", lambda x: jitprim.scan(x, out=x)),
        ("count_out is needed", lambda x: jitprim.select(x, "identity")),
        ("offsets has dtype float64", lambda x: jitprim.segmented_reduce(x, x)),
        ("init: ", lambda x: jitprim.reduce(x, init=x[0])),
        ("op: .* JAX is tracing", lambda x: jitprim.transform(x, lambda a: a * x[0])),
        ("requires a gradient", jax.grad(lambda x: jitprim.transform_reduce(x, "negate"))),
    ]:
        with pytest.raises((TypeError, ValueError, NotImplementedError), match=message):
            jax.jit(function)(x)
    with pytest.raises(ValueError, match="out is a JAX array"):
        jitprim.scan(x, out=x)


def test_a_captured_number_drops_no_derivative(xp):
    x = xp.put([1.0, 2.0])
    for function in (
        lambda k: jitprim.transform_reduce(x, lambda a: a * k),
        lambda k: jitprim.transform_reduce(x, jitprim.op("a * k", k=k)),
        lambda k: jitprim.reduce(x, init=k),
        lambda k: jitprim.reduce(jitprim.transform(x, "product", jitprim.constant(k))),
    ):
        with pytest.raises(TypeError, match="JAX is tracing this one"):
            jax.grad(function)(2.0)
