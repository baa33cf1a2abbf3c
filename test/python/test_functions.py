"""Python functions as operators: where they serve, what they capture, and what they may not do."""

import collections
import dataclasses
import functools
import math
import operator
import subprocess
import sys
import types

import numpy as np
import pytest
from samples import assert_same

import jitprim

ITEMS = np.float32([1, -5, 3, 0.5])
SCALE = 1.0


def test_a_function_serves_in_every_role(xp):
    x, keys = xp.put(ITEMS), xp.put([1, 11, 2, 3])
    assert_same(xp.get(jitprim.reduce(x, lambda a, b: np.maximum(abs(a), abs(b)), init=0)), np.float32(5))
    assert_same(xp.get(jitprim.transform(x, lambda a, b: a > b, keys)), ITEMS > [1, 11, 2, 3])
    assert_same(xp.get(jitprim.select(x, lambda a: (a > 0) & (a != 3))), np.float32([1, 0.5]))
    assert_same(xp.get(jitprim.merge_sort(x, op=lambda a, b: abs(a) > abs(b))), np.float32([-5, 3, 1, 0.5]))
    assert_same(xp.get(jitprim.reduce(jitprim.map(keys, lambda a: a / 2))), np.float64(8.5))


def test_an_order_gives_nans_a_place(plain, rng):
    keys = rng.choice(np.float32([np.nan, -np.nan, np.inf, -3, 2, 1, -1]), 3000)
    last, first = np.argsort(abs(keys), kind="stable"), np.lexsort((keys, ~np.isnan(keys)))
    for order, expected in (
        (lambda a, b: abs(a) < abs(b), last),
        (lambda a, b: ~(abs(a) >= abs(b)), last),
        (lambda a, b: (a < b) | (np.isnan(a) & ~np.isnan(b)), first),
    ):
        assert_same(plain.get(jitprim.merge_sort(plain.put(keys), jitprim.counting(), op=order))[1], expected)


def test_for_each_keeps_what_the_function_returns(plain):
    items = plain.put(np.int16([1, 2]))
    jitprim.for_each(items, lambda a: a * 3)
    assert_same(plain.get(items), np.int16([3, 6]))
    with pytest.raises(TypeError, match="op gives float64, which items of int16 would cut off"):
        jitprim.for_each(items, lambda a: a / 2)


def test_ufuncs_and_other_callables_are_operators(plain):
    x = plain.put(np.int8([100, 100, -7]))
    assert_same(plain.get(jitprim.reduce(x, np.add)), np.int64(193))
    assert_same(plain.get(jitprim.transform(x, np.abs)), np.int8([100, 100, 7]))
    assert_same(plain.get(jitprim.transform(x, abs)), np.int8([100, 100, 7]))
    assert_same(plain.get(jitprim.transform(x, operator.lshift, x)), np.int8([0, 0, 0]))
    assert_same(plain.get(jitprim.transform(x, np.float32)), np.float32([100, 100, -7]))
    assert_same(plain.get(jitprim.transform(x, functools.partial(np.maximum, 0))), np.int8([100, 100, 0]))
    widened = jitprim.transform(x, lambda a: np.int16(a) * 2 + np.iinfo(np.int8).max)
    assert_same(plain.get(widened), np.int16([327, 327, 113]))


def test_structs_tuples_and_dicts(plain):
    Range = collections.namedtuple("Range", "low high")

    def join(a, b):
        low, high = a.range
        best = np.where(a.best.value >= b["best"][0], a.best, b.best)
        return {"best": best, "range": (np.minimum(low, b.range.low), np.maximum(high, b.range[-1]))}

    items = jitprim.zip(value=plain.put(ITEMS), index=jitprim.counting())
    summaries = jitprim.map(items, lambda item: {"range": Range(item.value, item.value), "best": item})
    total = plain.get(jitprim.reduce(summaries, join, init=((math.inf, -math.inf), (-math.inf, -1))))
    low, high = np.float32([-5, 3])
    assert_same(total, {"range": {"low": low, "high": high}, "best": {"value": high, "index": np.int64(2)}})


def test_a_fold_holds_what_its_function_gives(plain):
    halves = {"sum": plain.put(np.ones(3000, np.float16))}
    total = jitprim.reduce(halves, lambda a, b: (a.sum + b.sum,), init=(0,))
    assert_same(plain.get(total), {"sum": np.float16(3000)})
    narrow = plain.put(np.int8([100, 100]))
    assert_same(plain.get(jitprim.reduce(narrow, lambda a, b: np.int32(a) + b, init=0)), np.int32(200))
    with pytest.raises(TypeError, match=r"op gives float\d+, .* give dtype="):
        jitprim.reduce(narrow, np.hypot, init=0)


@dataclasses.dataclass
class Model:
    scale: float

    def apply(self, a):
        return a * self.scale

    __call__ = apply


class Settings(dict):
    __getattr__ = dict.__getitem__


def by_global(a):
    return a * SCALE


def scaled(a, scale):
    return a * scale


def ways_to_capture():
    """Functions that all multiply by one number, and a function that changes that number for all of them."""
    cell, model, table, array = 1.0, Model(1.0), {"scale": [1.0]}, np.ones(1, np.float32)
    nested, settings = types.SimpleNamespace(model=model), Settings()

    def by_default(a, scale=1.0):
        return a * scale

    def by_keyword(a, *, scale=1.0):
        return a * scale

    def by_attribute(a):
        return a * by_attribute.scale

    def by_import(a):
        return a * sys.modules[__name__].SCALE

    def by_handler(a):
        try:
            return a * float(cell)
        except TypeError:
            return a * 0.0

    partial = functools.partial(scaled, scale=1.0)

    def change(scale):
        global SCALE
        nonlocal cell
        SCALE = cell = model.scale = settings["scale"] = table["scale"][0] = array[0] = by_attribute.scale = scale
        by_default.__defaults__, by_keyword.__kwdefaults__["scale"], partial.keywords["scale"] = (scale,), scale, scale

    return change, [
        *(by_global, by_default, by_keyword, by_attribute, by_import, by_handler, partial, model, model.apply),
        functools.wraps(by_global)(lambda *operands: by_global(*operands)),
        lambda a: a * cell,
        lambda a: a * (settings or None).scale,
        lambda a: by_global(a),
        lambda a: scaled(a, cell),
        lambda a: functools.reduce(lambda x, _: x * cell, [1], a),
        lambda a: [a * SCALE for _ in range(1)][-1],
        lambda a: a * (1 - (1 - cell)),
        lambda a: a * math.sqrt(cell**2),
        lambda a: a * (cell if cell > 2 else SCALE),
        lambda a: a * (cell if isinstance(cell, float) else 0.0),
        lambda a: a * float(f"{cell}"),
        lambda a: a * nested.model.scale,
        lambda a: a * table["scale"][0],
        lambda a: a * array.item(),
    ]


def test_captured_numbers_are_never_stale_and_compile_nothing(plain):
    (change, functions), x = ways_to_capture(), plain.put(ITEMS)
    change(1.0)
    plan = jitprim.compile(jitprim.transform, x, by_global)
    for scale in (1.0, 2.5, 0.0, 1.5):
        change(scale)
        for index, function in enumerate(functions):
            assert_same(plain.get(jitprim.transform(x, function, plan=plan)), ITEMS * scale, note=f"function {index}")


def test_what_a_captured_value_decides_is_never_stale(plain):
    def function(a):
        for _ in range(times):
            a = step(a) if is_on is True else a
        return a

    def counted(a):
        nonlocal times
        times += 1
        return a + times

    x = plain.put(ITEMS)
    for setting in ((1, np.negative, True), (1, np.square, True), (2, np.square, True), (2, abs, False)):
        times, step, is_on = setting
        assert_same(plain.get(jitprim.transform(x, function)), function(ITEMS))
    first, second = (plain.get(jitprim.transform(x, counted)) for _ in range(2))
    assert np.all(second > first)


def test_a_captured_number_keeps_its_type(plain):
    items = np.int8([1, 2])
    for k in (3, 3.0, np.float32(3)):
        assert_same(plain.get(jitprim.transform(plain.put(items), lambda a: a * k)), items * k)  # noqa: B023


def changes_a_field(a):
    a.x = 1


def unpacks_three(a):
    x, y, z = a
    return x + y + z


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a: max(0, a.x), "np.where"),
        (lambda a: a.x > 0 and a.y > 0, "&, \\| and ~"),
        (lambda a: max(a.x, a.y), "np.maximum"),
        (lambda a: math.sqrt(a.x), "np.sqrt"),
        (lambda a: math.floor(a.x), "np.sqrt"),
        (lambda a: int(a.x), "astype"),
        (lambda a: [1, 2][a.x], "jitprim.gather"),
        (lambda a: a.x * ITEMS, "uses an array"),
        (lambda a: np.array([a.x, a.y]), "cannot make an array"),
        (lambda a: np.sum(a.x), "np.sum cannot be traced"),
        (lambda a: np.spacing(a.x), "np.spacing cannot be traced"),
        (lambda a: a.x.exp(), "no method exp"),
        (lambda a: a.x + "1", "a str is neither"),
        (lambda a: sum(a), "cannot loop"),
        (lambda a: None, "must return"),
        (lambda a: a.z, "a struct of x, y has no field 'z'"),
        (lambda a: a[2], "no field number 2"),
        (lambda a: a + 1, "add needs a number"),
        (lambda a: a.x & 1, "bitwise_and is not defined for float32 and a Python int"),
        (lambda a: (a.x * 1j).astype("float32"), "imaginary part"),
        (lambda a, b: a.x, "take 1 operand"),
        (changes_a_field, "cannot change a field"),
        (unpacks_three, "cannot be unpacked into 3"),
    ],
)
def test_what_cannot_be_traced_says_what_to_write(function, message):
    points = jitprim.placeholder(jitprim.struct(x="float32", y="float32"))
    with pytest.raises(TypeError, match=f"^op: .*{message}"):
        jitprim.compile(jitprim.transform, points, function, target=90)


def test_a_field_name_stays_a_name():
    with pytest.raises(ValueError, match="not a C\\+\\+ identifier"):
        jitprim.compile(jitprim.transform, jitprim.placeholder("int8"), lambda a: {"x; }": a}, target=90)


def test_tracing_needs_neither_numpy_nor_source_text():
    program = (
        "import sys, jitprim; k = 2\n"
        "jitprim.compile(jitprim.transform, jitprim.placeholder('float32'), lambda a: a * k, target=90)\n"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
