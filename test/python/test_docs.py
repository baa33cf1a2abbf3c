"""Runs the manual's Python code, on the variables that it takes for granted."""

import ctypes
import math
import pathlib
import pickle
import re

import numpy as np
import plain_arrays
import pytest

import jitprim

ROOT = pathlib.Path(__file__).parents[2]
PAGES = {
    page.name: re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
WITH_GRADIENTS = PAGES.pop("gradients.md")
PIECES = [piece for pieces in PAGES.values() for piece in pieces]
EXPECTED = {
    "sums": [-4, 0, 3],
    "peak": -5,
    "places": [[0], [-1], [0]],
    "scattered": [-5, 4],
    "bounds": {"low": [-5, math.inf, 3], "high": [1, -math.inf, 3]},
    "kept": [1, 3],
    "total": -1,
    "running": [1, -4, -1],
    "centered": [3, -3, 0],
    "spread": [-4, -4, 3],
    "new_offsets": [0, 1, 1, 2],
    "least": 1,
    "means": [[2, 3], [0, 0], [5, 6]],
    "bags": [[0, -4], [0, 0], [9, 12]],
    "column_peaks": [5, 6],
    "returns": [-1.5, -5, 3],
    "scores": [17, 11, 39],
}


@pytest.fixture
def one_rank(tmp_path, monkeypatch):
    engine = pytest.importorskip("torch.distributed")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    engine.init_process_group("gloo", init_method=f"file://{tmp_path}/store", rank=0, world_size=1)
    yield engine.group.WORLD
    engine.destroy_process_group()


def compute_capability_major():
    major, attribute = ctypes.c_int(), 75
    plain_arrays.call("cuDeviceGetAttribute", ctypes.byref(major), attribute, 0)
    return major.value


@pytest.mark.parametrize("piece", PIECES, ids=range(len(PIECES)))
def test_a_piece_of_the_manual(xp, piece, request):
    if "target=90" in piece and compute_capability_major() != 9:
        pytest.skip("it compiles for sm_90")
    items = xp.put(np.float32([1, -5, 3]))
    names = {"jitprim": jitprim, "math": math, "np": np, "pickle": pickle, "offsets": xp.put([0, 2, 2, 3])}
    names |= {"values": items, "x": items, "shard": items, "index": xp.put([1, 0, 1])}
    if "count_out" in piece:
        if not xp.is_writable:
            pytest.skip("it writes to an array")
        names["count"] = xp.put([0])
    names |= {"features": xp.put(np.float32([[1, 2], [3, 4], [5, 6]])), "indices": xp.put([2, 0, 1])}
    if "distributed" in piece:
        if not xp.is_writable:
            pytest.skip("jitprim.distributed writes to arrays of the shard's library")
        names["group"] = request.getfixturevalue("one_rank")
    exec(piece, names)  # noqa: S102
    results = {name: xp.get(names[name]) for name in EXPECTED if name in names}
    assert results
    np.testing.assert_equal(results, {name: EXPECTED[name] for name in results})


@pytest.mark.parametrize("piece", WITH_GRADIENTS, ids=range(len(WITH_GRADIENTS)))
def test_a_piece_of_the_manual_that_trains(torch_arrays, rng, piece):
    put = torch_arrays.put
    features, scores = (put(rng.normal(size=shape)).requires_grad_() for shape in ((3, 6), 4))
    names = {"sources": put([2, 0, 2, 1]), "targets": put([0, 0, 0, 2]), "offsets": put([0, 3, 3, 4])}
    exec(piece, names | {"jitprim": jitprim, "features": features, "scores": scores})  # noqa: S102
    loss = (scores[:3].softmax(0) @ features[[2, 0, 2]]).square().sum() + features[1].square().sum()
    expected = torch_arrays.module.autograd.grad(loss, (features, scores))
    torch_arrays.module.testing.assert_close((features.grad, scores.grad), expected)
