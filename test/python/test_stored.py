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
RULES_TO_COME = (
    "float16 sum,float min,gathered sum,argmax,segmented max,remainder,binary_search,even bins,integer bins,"
    "weighted bins,select,select unsigned,radix_sort,segmented_sort"
).split(",")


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
    if name in RULES_TO_COME:
        pytest.xfail("its rule for values is not in place yet")
    if name == "source whose header is gone" and plain.is_emulated:
        pytest.skip("the emulator cannot link stored LTO-IR")
    plan = stored(release, name)
    result, expected = stored_calls.CALLS[name](lambda function, *a, **k: function(*a, **k, plan=plan), plain.put)
    assert_same(plain.get(result), expected)


def test_stored_operators_and_structs(plain, release):
    assert stored(release, "a struct") is jitprim.struct(range=stored_calls.RANGE, count="int64")
    assert_same(plain.get(jitprim.transform(plain.put(np.int32([1])), stored(release, "a source"))), np.int32([31]))
    assert_same(plain.get(jitprim.select(plain.put([0.1, 0.2, 3]), stored(release, "an operator"))), np.float64([0.2]))
