"""What earlier releases pickled still opens, and serves the calls that it was made for."""

import functools
import lzma
import pathlib
import pickle

import numpy as np
import pytest
import stored_calls

import jitprim

RELEASES = sorted(path.stem for path in pathlib.Path(__file__).with_name("stored").glob("*.xz"))
pytestmark = pytest.mark.parametrize("release", RELEASES)


@functools.cache
def pickles_of(release):
    return pickle.loads(
        lzma.decompress(pathlib.Path(__file__).with_name("stored").joinpath(f"{release}.xz").read_bytes())
    )


def stored(release, name):
    return pickle.loads(pickles_of(release)[name])


def assert_same(actual, expected):
    if isinstance(expected, dict):
        assert list(actual) == list(expected)
        actual, expected = tuple(actual.values()), tuple(expected.values())
    if not isinstance(expected, tuple):
        actual, expected = (actual,), (expected,)
    for actual_part, expected_part in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(actual_part, expected_part, strict=True)


@pytest.mark.parametrize("name", stored_calls.CALLS)
def test_a_stored_plan_serves_its_call(plain, release, name):
    if name == "source whose header is gone" and plain.is_emulated:
        pytest.skip("the emulator cannot link stored LTO-IR")
    plan = stored(release, name)
    result, expected = stored_calls.CALLS[name](lambda function, *a, **k: function(*a, **k, plan=plan), plain.put)
    assert_same(plain.get(result), expected)


def test_stored_operators_and_structs(plain, release):
    assert stored(release, "a struct") is jitprim.struct(range=stored_calls.RANGE, count="int64")
    assert_same(plain.get(jitprim.transform(plain.put(np.int32([1])), stored(release, "a source"))), np.int32([31]))
    assert_same(plain.get(jitprim.select(plain.put([0.1, 0.2, 3]), stored(release, "an operator"))), np.float64([0.2]))


def test_a_stored_plan_refuses_other_calls(plain, release):
    ints, other_shift = plain.put(stored_calls.INTS), stored_calls.SHIFT.replace("+", "-")
    for name, function, *arguments in [
        ("int32 sum", jitprim.scan, ints),
        ("int32 sum", jitprim.reduce, ints, "max"),
        ("int32 sum", jitprim.reduce, ints[::2]),
        ("uint8 sum", jitprim.reduce, ints),
        ("int32 scan", jitprim.scan, ints),
        ("integer expression", jitprim.transform, ints, jitprim.op("a * 2")),
        (
            "source",
            jitprim.transform,
            ints,
            jitprim.source("shift", other_shift, options=["-DSCALE=10"], k=np.int32(3)),
        ),
    ]:
        with pytest.raises(jitprim.Error, match="plan: it was compiled"):
            function(*arguments, plan=stored(release, name))


def test_a_stored_plan_can_be_stored_again_and_shows_damage(release):
    whole = pickles_of(release)["int32 sum"]
    assert "jitprim" in pickle.loads(pickle.dumps(pickle.loads(whole))).source
    with pytest.raises(jitprim.Error, match="damaged"):
        pickle.loads(whole[:200] + bytes([whole[200] ^ 1]) + whole[201:])
