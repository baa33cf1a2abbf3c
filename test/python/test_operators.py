"""Operators, structs and lazy iterators."""

import ctypes as c
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitprim

ADD_SCALED = 'extern "C" __device__ void add_scaled(const int* k, const int* a, int* r) { *r = *a + *k * SCALE; }'


def test_an_expression_takes_the_types_of_each_call(xp):
    peak = jitprim.op("fabsf(a) >= fabsf(b) ? a : b")
    for dtype in (np.float32, np.float16, np.int16):
        assert xp.get(jitprim.reduce(xp.put(dtype([1, -7, 3])), peak, init=0)) == -7


@pytest.mark.parametrize("text", ["a + 1;", "a + 1 // one more", "a +\r\n 1", ' a + (sizeof("{}%s") == 5)'])
def test_an_expression_may_be_typed_loosely(plain, text):
    assert_array_equal(plain.get(jitprim.transform(plain.put([1, 2]), jitprim.op(text))), [2, 3])


def test_constants_change_without_compiling(plain):
    def scale(k, on):
        return jitprim.op("on ? a * k + shift : a", on=on, k=k, shift=np.int8(1))

    values = plain.put([1.0, 2.0])
    plan = jitprim.compile(jitprim.transform, values, scale(0.0, False))
    assert_array_equal(plain.get(jitprim.transform(values, scale(2.5, True), plan=plan)), [3.5, 6])


def test_source_with_options_and_state(xp):
    operator = pickle.loads(
        pickle.dumps(jitprim.source("add_scaled", ADD_SCALED, options=["-DSCALE=10"], k=np.int32(3)))
    )
    assert_array_equal(xp.get(jitprim.transform(xp.put(np.int32([1, 2])), operator)), [31, 32])


def test_ltoir(plain):
    with open("/proc/self/maps") as maps:
        nvrtc = c.CDLL(next(line.split()[-1] for line in maps if "/libnvrtc.so" in line))
    program, size = c.c_void_p(), c.c_size_t()
    options = [b"-dlto", b"-rdc=true", b"-arch=sm_75", b"-DSCALE=2"]
    assert nvrtc.nvrtcCreateProgram(c.byref(program), ADD_SCALED.encode(), b"operator", 0, None, None) == 0
    assert nvrtc.nvrtcCompileProgram(program, len(options), (c.c_char_p * len(options))(*options)) == 0
    nvrtc.nvrtcGetLTOIRSize(program, c.byref(size))
    nvrtc.nvrtcGetLTOIR(program, code := c.create_string_buffer(size.value))
    operator = jitprim.ltoir("add_scaled", code.raw, k=np.int32(3))
    assert_array_equal(plain.get(jitprim.transform(plain.put(np.int32([1, 2])), operator)), [7, 8])


def test_a_struct_result_is_a_dict(xp, rng):
    values = rng.integers(-99, 99, 5000).astype(np.float32)
    summary = jitprim.struct(any_negative="bool", total="float64", peak="float32")
    total = jitprim.reduce(
        jitprim.map(xp.put(values), jitprim.op("{a < 0, a, a}"), summary),
        jitprim.op("{a.any_negative || b.any_negative, a.total + b.total, fmaxf(a.peak, b.peak)}"),
        init={"total": 0.5, "peak": -np.inf, "any_negative": False},
    )
    assert xp.get(total) == {"any_negative": True, "total": values.sum() + 0.5, "peak": values.max()}


def test_nested_structs_sort_and_come_back(xp, rng):
    major, minor = rng.integers(0, 5, 300, dtype=np.int8), rng.random(300)
    keys = jitprim.zip(key=jitprim.zip(major=xp.put(major), minor=xp.put(minor)), place=jitprim.counting())
    order = jitprim.op("a.key.major != b.key.major ? a.key.major < b.key.major : a.key.minor < b.key.minor")
    assert_array_equal(xp.get(jitprim.merge_sort(keys, op=order))["place"], np.lexsort((minor, major)))


def test_records(xp, rng):
    points = rng.integers(0, 9, (100, 3)).astype(np.float32)
    point = jitprim.struct(x="float32", y="float32", z="float32")
    lengths = jitprim.transform(jitprim.records(xp.put(points), point), jitprim.op("a.x + a.y * a.z"), dtype="float32")
    assert_array_equal(xp.get(lengths), points[:, 0] + points[:, 1] * points[:, 2])


def test_lazy_inputs_and_outputs(writable):
    table, indices, out = writable.put([10, 20, 30]), writable.put(np.uint8([2, 0, 2, 1])), writable.put(np.zeros(4))
    backwards = jitprim.gather(out, jitprim.counting(4, first=3, step=-1))
    jitprim.scan(jitprim.gather(table, indices), out=jitprim.map(backwards, jitprim.op("a / 4.0"), "int64"))
    assert_array_equal(writable.get(out), [22.5, 17.5, 10, 7.5])


@pytest.mark.parametrize(("value", "rounded"), [(1.00390625, 1.0), (1.01171875, 1.015625), (-np.inf, -np.inf)])
def test_bfloat16_values_round_to_even(plain, value, rounded):
    out = plain.put([0.0])
    jitprim.transform(jitprim.constant(value, 1, dtype="bfloat16"), "identity", out=out)
    assert plain.get(out)[0] == rounded


def test_names_stay_names():
    for make in (lambda name: jitprim.struct(**{name: "int8"}), lambda name: jitprim.source(name, "")):
        with pytest.raises(ValueError, match="not a C\\+\\+ identifier"):
            make("x; }")
    with pytest.raises(ValueError, match="not a C\\+\\+ identifier"):
        jitprim.op("a", **{"x = 1; int y": 1})


def test_a_float_state_is_not_given_as_a_python_number(plain):
    text = 'extern "C" __device__ void scale(float* k, float* a, float* result) { *result = *a * *k; }'
    x = plain.put(np.float32([3]))
    with pytest.raises(jitprim.Error, match=r"give np.float32\(x\)"):
        jitprim.transform(x, jitprim.source("scale", text, k=2.0))
    assert plain.get(jitprim.transform(x, jitprim.source("scale", text, k=np.float32(2)))) == 6
