"""A traced function computes what NumPy does when it runs the same function.

Each test packs its cases into the fields of one struct, and so into one kernel.
"""

import itertools

import numpy as np
import pytest
from samples import BFLOAT16, COMPLEXES, NUMPY_DTYPES, REALS, assert_same, awkward, every_pair

import jitprim
from jitprim._binding import bind_map
from jitprim._operators import split

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EXACT = """add subtract multiply divide floor_divide remainder fmod negative positive absolute fabs sign square sqrt
conjugate gcd lcm less less_equal greater greater_equal equal not_equal logical_and logical_or logical_xor logical_not
bitwise_and bitwise_or bitwise_xor invert left_shift right_shift bitwise_count isnan isinf isfinite signbit floor ceil
trunc rint copysign nextafter heaviside""".split()
# Math libraries differ in the last bits, and NumPy's extremes in which of two zeros they give.
CLOSE = """power float_power reciprocal maximum minimum fmax fmin exp exp2 expm1 log log2 log10 log1p cbrt sin cos tan
sinh cosh tanh arcsin arccos arctan arcsinh arccosh arctanh arctan2 hypot logaddexp logaddexp2 deg2rad radians rad2deg
degrees""".split()
ON_COMPLEXES = """add subtract multiply divide power float_power negative positive absolute square reciprocal conjugate
sqrt exp log sin cos maximum minimum fmax fmin less less_equal greater greater_equal equal not_equal logical_and
logical_or logical_xor logical_not isnan isinf isfinite""".split()


def ufunc_case(name):
    ufunc = getattr(np, name)
    return lambda a, b: ufunc(*(a, b)[: ufunc.nin])


def is_offered(name, working):
    return (working.kind != "c" or name in ON_COMPLEXES) and (name != "nextafter" or working.itemsize > 2)


def numpy_results(cases, a, b):
    """Those of the cases that NumPy takes."""
    results = {}
    for name, case in cases.items():
        try:
            results[name] = np.broadcast_to(case(a, b), a.shape)
        except (TypeError, OverflowError):
            pass
    return results


def traced_dtype(function, *dtypes):
    """The default result type, which takes no compiling to find."""
    return bind_map(split(function, len(dtypes))[0], tuple(map(jitprim.dtype, dtypes)), None).result


def on_device(plain, cases, a, b):
    def packed(a, b):
        return {name: case(a, b) for name, case in cases.items()}

    result = traced_dtype(packed, a.dtype, b.dtype)
    layout = {"names": list(cases), "formats": [np.dtype(field.name) for field in result.fields.values()]}
    layout = np.dtype(layout | {"offsets": result.offsets, "itemsize": result.size})
    out = plain.put(np.zeros(a.size * result.size, np.uint8))
    jitprim.transform(plain.put(a), packed, plain.put(b), out=jitprim.records(out, result))
    return plain.get(out).view(layout)


def check(plain, cases, a, b, close=()):
    expected = numpy_results(cases, a, b)
    actual = on_device(plain, {name: cases[name] for name in expected}, a, b)
    failures = []
    for name, values in expected.items():
        try:
            assert_same(actual[name], values, 8 if name in close else 0, f"{name} of {a.dtype} and {b.dtype}")
        except AssertionError as error:
            failures.append(str(error))
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize("name", EXACT + CLOSE)
def test_the_type_of_every_result(name):
    ufunc = getattr(np, name)
    operands = [*NUMPY_DTYPES, True, 1, 1.0, 1j, np.int16(1), np.float32(1)]
    for first, second in itertools.product(NUMPY_DTYPES, operands if ufunc.nin == 2 else [1]):
        is_array = isinstance(second, np.dtype)
        for step in (1, -1)[: ufunc.nin]:

            def function(a, b, step=step, second=second, is_array=is_array):
                return ufunc(*(a, b if is_array else second)[::step][: ufunc.nin])

            a, b = np.ones(1, first), np.ones(1, second if is_array else first)
            expected = numpy_results({name: function}, a, b).get(name)
            is_complex = "c" in (first.kind, np.result_type(second).kind)
            if expected is not None and is_offered(name, COMPLEXES[0] if is_complex else expected.dtype):
                assert traced_dtype(function, a.dtype, b.dtype).name == expected.dtype.name, (first, second)
            else:
                with pytest.raises(TypeError, match=f"op: {name} is not defined"):
                    traced_dtype(function, a.dtype, b.dtype)


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_every_ufunc(plain, dtype):
    cases = {name: ufunc_case(name) for name in EXACT + CLOSE if name != "nextafter" or dtype.itemsize > 2}
    # The last bit decides whether the largest float overflows.
    cases["hypot"] = lambda a, b: np.hypot(a / 2, b / 2)
    # Near 0, these are small differences of rounded numbers.
    cases |= {"logaddexp": lambda a, b: np.logaddexp(a, b) + 5, "logaddexp2": lambda a, b: np.logaddexp2(a, b) + 5}
    cases |= {
        "fraction": lambda a, b: np.modf(a)[0],
        "whole": lambda a, b: np.modf(a)[1],
        "mantissa": lambda a, b: np.frexp(a)[0],
        "exponent": lambda a, b: np.where(np.isfinite(a), np.frexp(a)[1], 0),
        "ldexp": lambda a, b: np.ldexp(a, b),
        "doubled": lambda a, b: np.ldexp(a, 3),
    }
    cases["negated"] = lambda a, b: (-abs(a)).astype(float) + (-b < 0)
    if dtype.kind in "biu":
        # NumPy raises for a negative power, and leaves 1 / 0 to the processor.
        cases |= {
            "power": lambda a, b: a ** np.maximum(b, dtype.type(0)),
            "reciprocal": lambda a, b: np.reciprocal(a | True),
        }
    check(plain, cases, *every_pair(dtype, dtype), CLOSE)


@pytest.mark.parametrize("dtype", COMPLEXES, ids=str)
def test_complex_numbers(plain, dtype):
    cases = {name: ufunc_case(name) for name in ON_COMPLEXES if name not in ("power", "float_power", "reciprocal")}
    cases |= {
        "power": lambda a, b: (a + 5) ** (b / 8),
        "cube": lambda a, b: a**3,
        "reciprocal": lambda a, b: np.reciprocal(a + 5),
        "parts": lambda a, b: a.real * np.imag(b) + np.angle(a),
        "weak": lambda a, b: (a.conj() * 2.5 - 1j) / 4,
        "built": lambda a, b: a.real + 1j * b.imag,
        "chosen": lambda a, b: np.where(a, b, 7),
    }
    check(plain, cases, *every_pair(dtype, dtype), cases)


def test_bfloat16_rounds_after_every_step(plain):
    cases = {name: ufunc_case(name) for name in "add subtract multiply divide sqrt less isnan exp".split()}
    cases["chain"] = lambda a, b: (a * b + a) / b - a
    check(plain, cases, *every_pair(BFLOAT16, BFLOAT16), ["exp"])
    assert traced_dtype(lambda a: a * 0.5 + 1, BFLOAT16).name == "bfloat16"


OPERATORS = {
    "arithmetic": lambda a, b: (a + b) * (a - b) / b,
    "floored": lambda a, b: a // b + a % b,
    "pair": lambda a, b: divmod(a, b)[0] - np.divmod(b, a)[1],
    "bits": lambda a, b: ~(a & b) ^ (a | b) << 1 >> b,
    "signs": lambda a, b: -abs(a) + (+b),
    "less": lambda a, b: a < b,
    "order": lambda a, b: (a <= b) * 1 + (a == b) * 2 + (a != b) * 4 + (a > b) * 8 + (a >= b) * 16,
    "where": lambda a, b: np.where(a, a, b),
    "rounded": lambda a, b: np.round(a * 1) + (b * 1).round(),
    "decimals": lambda a, b: np.round(a / 7, 2) + np.around(b * 1.5, decimals=-1),
    "like": lambda a, b: np.zeros_like(a) + np.ones_like(b) + np.full_like(a, 1) + (b > 0).astype(a.dtype),
    "to_floats": lambda a, b: a.astype(np.float16) + np.astype(b, "float32") + a.astype(float),
    "to_bool": lambda a, b: a.astype(bool),
}


@pytest.mark.parametrize("pair", ["int64 uint64", "int8 uint8", "uint32 int16", "int32 float32", "float16 uint8"])
def test_operands_of_two_types(plain, pair):
    check(plain, OPERATORS, *every_pair(*pair.split()))


def with_python_numbers(small, real, large):
    return {
        "small": lambda a, b: (a + small) * (small - a) // small % 7,
        "real": lambda a, b: a * real + (1 - real) * b,
        "quotient": lambda a, b: a / large,
        "squared": lambda a, b: a**2,
        "root": lambda a, b: a**0.5,
        "equal": lambda a, b: a == real,
        "below": lambda a, b: (
            (a < large) * 1 + (-large < a) * 2 + (a >= -1) * 4 + (a != 2**64 - 1) * 8 + (a < 2**70) * 16
        ),
        "where": lambda a, b: np.where(a > small, small, real),
        "clipped": lambda a, b: np.clip(a, -large, small) + a.clip(min=small) + np.clip(b, None, large),
        "strong": lambda a, b: a * np.float32(real) + np.int8(small),
    }


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", "float32"])
def test_python_numbers_are_weak(plain, dtype):
    for numbers in ((3, 0.1, 1000), (100, -2.5, 2**63)):
        check(plain, with_python_numbers(*numbers), *every_pair(dtype, dtype), ["root", "clipped"])


def test_literals_follow_the_same_rules(plain):
    def function(a):
        return a * 0.1 + 1, a == 0.1, a < 1e300, a.astype(np.int8) > 1000, np.where(a > 0, -0.0, 1e400), a**2, a + 1j

    a = np.float32([0.1, -3, 100])
    assert_same(tuple(plain.get(jitprim.transform(plain.put(a), function)).values()), function(a))


def test_a_python_integer_must_fit(plain):
    items = plain.put(awkward(np.int8))
    for k in (300, -129):
        with pytest.raises(OverflowError, match=f"op: the Python integer {k} is out of bounds for int8"):
            jitprim.transform(items, lambda a, k=k: a + k)
    with pytest.raises(ValueError, match="negative power"):
        jitprim.transform(items, lambda a: a**-1)
