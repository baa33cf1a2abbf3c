import concurrent.futures
import pickle
import random
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitprim
from jitprim import _launches

FLOATS, OFFSETS = jitprim.placeholder("float32"), jitprim.placeholder("int64")

HALVES, SAMPLE = jitprim.placeholder("float16"), jitprim.struct(level="float16", is_set="bool")
WITH_HEADER = '#include <cuda_fp16.h>\nextern "C" __device__ void f(__half* level) { *level = 1.0f; }'


def test_a_pickled_plan_runs(xp):
    values, offsets = xp.put(np.float32([1, 2, 3])), xp.put([0, 1, 3])
    plan = pickle.loads(pickle.dumps(jitprim.compile(jitprim.segmented_reduce, FLOATS, OFFSETS, "max")))
    assert_array_equal(xp.get(jitprim.segmented_reduce(values, offsets, "max", plan=plan)), [1, 3])


def test_a_plan_refuses_another_call(plain):
    values = plain.put(np.float32([1, 2, 3]))
    plan = jitprim.compile(jitprim.scan, values, jitprim.op("a + b"))
    for function, items, op in [
        (jitprim.scan, values, jitprim.op("a * b")),
        (jitprim.scan, values[::2], jitprim.op("a + b")),
        (jitprim.scan, plain.put([1, 2]), jitprim.op("a + b")),
        (jitprim.reduce, values, "sum"),
    ]:
        with pytest.raises(jitprim.Error):
            function(items, op, plan=plan)


@pytest.mark.parametrize(
    "call",
    [
        (jitprim.reduce, FLOATS),
        (jitprim.argmin, FLOATS),
        (jitprim.warp_reduce, FLOATS, 4),
        (jitprim.segmented_scan, FLOATS, 3),
        (jitprim.for_each, FLOATS, jitprim.op("a = 0")),
        (jitprim.transform, jitprim.placeholder("bfloat16"), jitprim.op("a * 2")),
        (jitprim.scan, jitprim.map(HALVES, jitprim.op("{a, a > k}", k=1), SAMPLE), jitprim.op("b.is_set ? b : a")),
        (jitprim.select, {"sample": jitprim.placeholder(SAMPLE)}, jitprim.op("result{a.sample.is_set}; // set")),
        (jitprim.transform, FLOATS, jitprim.op("a > 0 ? a * s : a < 0 ? -INFINITY : NAN", s=np.float16(2))),
        (jitprim.for_each, jitprim.records(FLOATS, SAMPLE), jitprim.source("f", WITH_HEADER)),
        (jitprim.binary_search, FLOATS, FLOATS),
        (jitprim.histogram, FLOATS, FLOATS),
        (jitprim.three_way_partition, FLOATS, "identity", "logical_not"),
        (jitprim.unique_by_key, FLOATS, OFFSETS),
        (jitprim.segmented_sort, FLOATS, (OFFSETS, OFFSETS)),
    ],
    ids=lambda call: call[0].__name__,
)
def test_compiling_for_a_target_needs_no_array(call):
    assert "jitprim" in jitprim.compile(*call, target=90).source


def test_a_damaged_pickle_is_refused():
    stored = bytearray(pickle.dumps(jitprim.compile(jitprim.reduce, FLOATS, target=90)))
    stored[len(stored) // 2] ^= 1
    with pytest.raises(jitprim.Error, match="damaged") as refusal:
        pickle.loads(stored)
    assert pickle.loads(pickle.dumps(refusal.value)).code in (1, 999)


def test_pickles_name_nothing_private():
    things = jitprim.compile(jitprim.reduce, FLOATS, target=90), jitprim.op("a * k", k=2), jitprim.struct(sample=SAMPLE)
    stored = pickle.dumps(things)
    assert b"jitprim._" not in stored
    assert pickle.loads(stored)[2] is things[2]


def test_other_threads_run_during_a_compile():
    uncached = jitprim.op(f"a + b + {random.SystemRandom().getrandbits(60)}")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        compiling, turns = pool.submit(jitprim.compile, jitprim.scan, FLOATS, uncached, target=90), 0
        while not compiling.done():
            time.sleep(0.001)
            turns += 1
    assert compiling.result().source and turns > 20


def test_threads_share_operators_and_arrays(plain):
    values, add = plain.put(np.arange(1000)), jitprim.op("a + b")
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        totals = pool.map(lambda init: plain.get(jitprim.reduce(values, add, init=init)), range(40))
    assert list(totals) == [499_500 + init for init in range(40)]


def test_each_thread_gets_its_own_count(plain):
    values = plain.put(np.arange(1000))
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        kept = pool.map(lambda limit: jitprim.select(values, jitprim.op("a < limit", limit=limit)), range(40))
    assert [len(plain.get(items)) for items in kept] == list(range(40))


def test_an_error_in_a_later_launch_reaches_the_caller():
    rows, index = jitprim.placeholder("float32", (9, 8)), jitprim.placeholder("int64", (9,))
    with pytest.raises(jitprim.Error, match="no_such_name"):
        jitprim.compile(jitprim.scatter_reduce, rows, index, 4, jitprim.op("a + no_such_name(b)"), target=90)


def scaling(factor, **keywords):
    return jitprim.source(
        "f", f'extern "C" __device__ void f(const int* a, int* r) {{ *r = *a * {factor}; }}', **keywords
    )


def test_a_plan_refuses_another_body_of_its_function(plain):
    values = plain.put(np.int32([1]))
    plan = jitprim.compile(jitprim.transform, values, scaling("K", options=["-DK=2"]))
    for other in (scaling(3, options=["-DK=2"]), scaling("K", options=["-DK=3"])):
        with pytest.raises(jitprim.Error, match="other code or other options for the function f"):
            jitprim.transform(values, other, plan=plan)
    assert plain.get(jitprim.transform(values, jitprim.source("f", ""), plan=plan)) == 2

    plan = jitprim.compile(jitprim.transform, values, lambda a: a + 1)
    with pytest.raises(jitprim.Error, match="another Python function"):
        jitprim.transform(values, lambda a: a - 1, plan=plan)


def test_a_new_source_reads_its_header_anew(plain, tmp_path):
    text = '#include "factor.h"\nextern "C" __device__ void f(const int* a, int* r) { *r = *a * FACTOR; }'
    for factor in (2, 3):
        (tmp_path / "factor.h").write_text(f"#define FACTOR {factor}\n")
        scale = jitprim.source("f", text, options=[f"-I{tmp_path}"])
        assert plain.get(jitprim.transform(plain.put(np.int32([1])), scale)) == factor


@pytest.mark.parametrize(
    "call",
    [
        lambda run, x, offsets: run(jitprim.segmented_reduce, x, offsets, "max"),
        lambda run, x, offsets: run(jitprim.reduce, jitprim.gather(x, offsets), lambda a, b: a + b, init=1),
        lambda run, x, offsets: run(jitprim.select, x, jitprim.op("a > t", t=1.5)),
    ],
)
def test_placeholders_give_the_kernels_that_the_real_call_uses(plain, monkeypatch, call):
    plan = pickle.loads(pickle.dumps(call(jitprim.compile, FLOATS, OFFSETS)))
    arrays = plain.put(np.float32([1, 2, 3])), plain.put([0, 1, 2])
    expected = plain.get(call(lambda function, *args, **keywords: function(*args, **keywords), *arrays))
    monkeypatch.setattr(_launches, "_kernels", None)
    planned = call(lambda function, *args, **keywords: function(*args, **keywords, plan=plan), *arrays)
    assert_array_equal(plain.get(planned), expected, strict=True)


def test_a_plan_for_operands_that_broadcast(plain):
    matrix, row = plain.put([[1, 2], [3, 4]]), plain.put([[10, 20]])
    plan = jitprim.compile(jitprim.transform, matrix, "sum", row)
    assert_array_equal(plain.get(jitprim.transform(matrix, "sum", row, plan=plan)), [[11, 22], [13, 24]])


def test_a_call_takes_the_result_type_of_its_plan(plain):
    values = plain.put(np.int32([1, 2]))
    plan = jitprim.compile(jitprim.reduce, values, dtype="int32")
    assert_array_equal(plain.get(jitprim.reduce(values, plan=plan)), np.int32(3), strict=True)
    with pytest.raises(jitprim.Error, match="a result of int32, not of int64"):
        jitprim.reduce(values, dtype="int64", plan=plan)
