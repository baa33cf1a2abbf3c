"""The types in which named operators and expressions work, and those of their results."""

import pickle

import numpy as np
import pytest
from numpy import complex64, complex128, float16, float32, float64, int8, int32, int64, uint8, uint32, uint64
from samples import BFLOAT16, assert_same, every_pair

import jitprim
from jitprim import op

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def transform(plain, a, operator, b=None, **options):
    return plain.get(jitprim.transform(plain.put(a), operator, None if b is None else plain.put(b), **options))


@pytest.mark.parametrize("dtype", [float16, BFLOAT16, float32], ids=str)
def test_a_python_float_takes_the_type_of_the_operands(plain, dtype):
    items = np.array([0.1, 0.2], dtype)
    assert_same(plain.get(jitprim.select(plain.put(items), op("a > t || -a < -t || a - t > 0", t=0.1))), items[1:])


def test_a_numpy_scalar_keeps_its_type(plain):
    fields = jitprim.map(plain.put(float32([0.1])), op("a > t", t=0.1), "bool")
    strong = jitprim.map(plain.put(float32([0.1])), op("a > t", t=float64(0.1)), "bool")
    assert plain.get(jitprim.transform({"weak": fields, "strong": strong}, "identity")) == {"weak": 0, "strong": 1}


def test_a_compared_number_takes_the_type_of_the_other_side(plain):
    items = {"x": plain.put(float32([0.1])), "y": plain.put([0.1]), "n": plain.put([2**24 + 1])}
    items["h"] = plain.put(float16([0.1]))
    tests = "a.x == t, t == a.y, a.x == 0.1, -1e-1 == -a.x, (double)a.x != 0.1, a.n == n, a.n * t > 1677721.69"
    tests += ", a.h == t, -0.1 == -a.h, a.h * 1e6 > 9e4"
    result = jitprim.struct(**{f"test{index}": "bool" for index in range(tests.count(",") + 1)})
    results = plain.get(jitprim.transform(items, op(f"{{{tests}}}", t=0.1, n=2.0**24 + 1), dtype=result))
    assert all(results.values()), results


@pytest.mark.parametrize("pair", [(uint64, int64), (int32, uint32), (uint64, int8)], ids=str)
def test_an_expression_compares_integers_by_value(plain, pair):
    a, b = every_pair(*pair)
    text = "(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a > k) + 32 * (a >= -1) + 64 * (b < most)"
    expected = eval(text, {"a": a, "b": b, "k": -1, "most": 2**64 - 1})
    assert_same(transform(plain, a, op(text, k=-1, most=2**64 - 1), b, dtype="int64"), expected)


def test_redirected_comparisons_leave_other_brackets_alone(plain):
    text = """static_cast<int>(a >> 1) < k == a > 2 /* a < b */ ? sizeof("<") + '>'
#if 1 < 2
              + sizeof(char[sizeof(a) == 4 ? 1 : 9]) - 1
#endif
              : [](auto t) { return t > 0.5 ? 1 : 0; }(a << 1 >= 4 ? 1.0f : 0.0f)"""
    assert_same(transform(plain, uint32([1, 2, 3, 9]), op(text, k=2, t=0.0)), uint32([0, 1, 64, 1]))


def test_a_float_does_not_become_an_integer_unasked(plain):
    items = int32([1, 3])
    with pytest.raises(TypeError, match="give dtype="):
        transform(plain, items, op("a * 0.5"))
    with pytest.raises(TypeError, match="give dtype="):
        jitprim.reduce(plain.put(items), op("a + b * k", k=0.5), init=0)
    with pytest.raises(TypeError, match="give dtype="):
        jitprim.reduce(plain.put(items), lambda a, b: a / b, init=1)
    fields = {"x": plain.put(float32(items)), "n": plain.put(items)}
    with pytest.raises(TypeError, match="give dtype="):
        jitprim.transform(fields, op("{a.x, a.n * 0.5}"))
    assert_same(
        plain.get(jitprim.transform(fields, op("{a.x / 2, a.n / 2}"))), {"x": float32(items / 2), "n": items // 2}
    )
    assert_same(transform(plain, items, op("a * 0.5"), dtype="int32"), int32([0, 1]))
    total = jitprim.transform_reduce(plain.put(items), op("a * 0.5"), out=plain.put(float32(0)))
    assert_same(plain.get(total), float32(2))


def test_a_constant_with_no_dtype_is_weak_beside_floats(plain):
    items = float32([0.1, 0.2])
    assert_same(plain.get(jitprim.transform(plain.put(items), "greater", jitprim.constant(0.1))), items > 0.1)
    assert_same(plain.get(jitprim.transform(jitprim.constant(3), "divide", plain.put(items))), 3 / items)
    strong = jitprim.constant(0.1, dtype=float)
    assert_same(plain.get(jitprim.transform(plain.put(items), "product", strong)), items * float64(0.1))


def test_an_expression_of_two_types_follows_numpy(plain):
    for a, b in ((int32([-5]), uint32([1])), (int64([2**24 + 1]), float32([0.5]))):
        assert_same(transform(plain, a, op("a + b"), b), a + b)


def test_an_expression_folds_16_bit_floats_in_float32(plain):
    ones = plain.put(np.ones(5000, BFLOAT16))
    assert_same(plain.get(jitprim.scan(ones, op("a + b"))), np.arange(1, 5001, dtype=float32).astype(BFLOAT16))


def test_an_expression_changes_16_bit_floats_in_place(plain):
    items = plain.put(float16([[1, 2], [-3, 4]]))
    pairs = jitprim.records(items, jitprim.struct(x="float16", y="float16"))
    jitprim.for_each(pairs, op("if (a.x < 0) return; a.y += a.x * 0.5"))
    assert_same(plain.get(items), float16([[1, 2.5], [-3, 4]]))


@pytest.mark.parametrize(
    ("a", "name", "b", "expected"),
    [
        (int32([1, -3]), "divide", int32([2, 2]), float64([0.5, -1.5])),
        (int32([-3, 3, 1]), "remainder", int32([2, -2, 0]), int32([1, -1, 0])),
        (float32([-3, 1]), "floor_divide", float32([2, 0.1]), float32([-2, 9])),
        (uint8([200]), "sum", int8([100]), np.int16([300])),
        (int64([-1, 2**63 - 1]), "less", uint64([0, 2**63]), np.array([True, True])),
        (float32([1, np.nan]), "min", float32([np.nan, 2]), float32([np.nan, np.nan])),
        (float32([1, np.nan]), "nanmax", float32([np.nan, 2]), float32([1, 2])),
        (np.array([True, False]), "bit_not", None, np.array([False, True])),
    ],
)
def test_a_name_means_numpys_ufunc(plain, a, name, b, expected):
    assert_same(transform(plain, a, name, b), expected)


@pytest.mark.parametrize(
    ("a", "name", "b", "expected"),
    [
        (int32([70001]), "subtract", int32([70000]), float16([1])),
        (int64([2**62 + 1, -(2**63)]), "subtract", int64([2**62, 2**63 - 1]), float32([1, -(2**64)])),
        (uint8([1]), "subtract", uint8([2]), int32([-1])),
        (float16([6e4]), "product", float16([2]), float32([12e4])),
        (float16([6e4]), "sum", float16([6e4]), int32([120000])),
        (int64([1]), "min", uint64([2**63]), int64([1])),
        (int64([2**62 + 1, -7]), "divide", int64([1, 2]), int64([2**62 + 1, -3])),
    ],
)
def test_a_name_loses_nothing_that_the_result_has_room_for(plain, a, name, b, expected):
    assert_same(transform(plain, a, name, b, dtype=expected.dtype), expected)


@pytest.mark.parametrize("dtype", [complex64, complex128])
def test_complex_sums_and_products(xp, dtype):
    items = dtype([1 + 2j, -1j, 3, 0.5 - 2j])
    assert_same(xp.get(jitprim.reduce(xp.put(items))), items.sum())
    products = jitprim.segmented_reduce(xp.put(items), xp.put([0, 3, 3, 4]), "product")
    assert_same(xp.get(products), dtype([items[:3].prod(), 1, items[3]]))


def test_a_complex_array_has_records_of_its_parts_only(plain):
    items = plain.put(complex64([1 + 2j]))
    assert_same(plain.get(jitprim.reduce(jitprim.records(items, "float32"))), float32(3))
    with pytest.raises(TypeError, match="no part of float64"):
        jitprim.reduce(jitprim.records(items, "float64"))


def test_complex_fields_and_constants(plain):
    z, x = complex64([1 + 2j, -3j]), float32([2, 0.5])
    items = jitprim.zip(x=plain.put(x), z=plain.put(z), one=jitprim.constant(1j))
    result = jitprim.struct(scaled="complex64", size="float32", turned="complex128")
    function = op("{conj(a.z) * a.x + k, abs(a.z * 2) - a.z.imag, a.z * a.one / 2.0}", k=1 - 1j)
    expected = {"scaled": z.conj() * x + (1 - 1j), "size": abs(z * 2) - z.imag, "turned": complex128(z) * 1j / 2}
    assert_same(plain.get(jitprim.transform(items, function, dtype=result)), expected, ulps=2)
    assert_same(plain.get(jitprim.reduce(plain.put(x), dtype="complex64", init=1j)), complex64(2.5 + 1j))


def test_a_pickled_operator_keeps_the_types_of_its_constants(plain):
    weak, strong = pickle.loads(pickle.dumps((op("a > t", t=0.1), op("a > t", t=float64(0.1)))))
    assert [transform(plain, float32([0.1]), each, dtype="bool")[0] for each in (weak, strong)] == [False, True]


def test_every_helper_compiles_for_a_target():
    """With the real compilers, where the emulator does not stand in for them."""
    from test_ufuncs import CLOSE, EXACT, ON_COMPLEXES, numpy_results, ufunc_case

    for dtype in ("int8", "uint64", "float16", "float32", "float64", "complex64"):
        names = ON_COMPLEXES if dtype == "complex64" else [name for name in EXACT + CLOSE if name != "nextafter"]
        cases = {name: ufunc_case(name) for name in names}
        cases = [cases[name] for name in numpy_results(cases, np.ones(1, dtype), np.ones(1, dtype))]
        cases += [lambda a, b: np.ldexp(*np.frexp(np.modf(a.real)[0]))]
        items = jitprim.placeholder(dtype)
        plan = jitprim.compile(
            jitprim.transform, items, lambda a, b, cases=cases: sum(abs(case(a, b)) for case in cases), items, target=75
        )
        assert "traced_" in plan.source
    items = jitprim.placeholder(jitprim.struct(h="float16", g="bfloat16", u="uint64", z="complex64", d="float64"))
    text = "{a.h > t ? a.h : a.d, a.g > 0.1, a.u > k, a.z * k + a.d, static_cast<float>(a.z == 1)}"
    for target in (75, 90):
        assert "op_" in jitprim.compile(jitprim.transform, items, op(text, t=0.1, k=-1), target=target).source
