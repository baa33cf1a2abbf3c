"""NVIDIA's cuda.compute on top of jitprim. scripts/check-client runs these on each release."""

import importlib.metadata
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cuda.compute as cc
import cupy as cp
import numpy as np
import pytest
from cases import CASES, larger, restore_and_run, run_case

SEED = int(os.environ.get("JITPRIM_TEST_SEED", "0"))


def check_case(name, seed):
    results = list(run_case(name, seed, rounds=10))
    assert results
    for actual, expected in results:
        np.testing.assert_array_equal(actual, expected)


def test_the_client_has_loaded_jitprim_and_not_its_own_library():
    loaded = Path("/proc/self/maps").read_text()
    assert "_bindings_impl" in loaded and "/jitprim/libcccl-" in loaded
    assert "libcccl.c.parallel.so" not in loaded


def test_accelerating_after_the_import_is_refused():
    code = "import cuda.compute, jitprim; jitprim.accelerate_cuda_compute()"
    assert (
        "too late" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False).stderr
    )


@pytest.mark.skipif(importlib.metadata.version("cuda-cccl") < "1.2", reason="it came with 1.2")
@pytest.mark.parametrize("op", [cc.OpKind.MAXIMUM, larger], ids=["built-in", "function"])
def test_reduce_with_no_init(op):
    items = np.random.default_rng(SEED).integers(-1000, -5, 70_001).astype(np.int32)
    arguments = {"d_in": cp.asarray(items), "d_out": cp.asarray(np.int32([7])), "op": op, "h_init": None}
    cc.reduce_into(**arguments, num_items=0)
    assert arguments["d_out"].get() == 7
    cc.reduce_into(**arguments, num_items=items.size)
    assert arguments["d_out"].get() == items.max()
    restore_and_run(cc.make_reduce_into(**arguments), **arguments, num_items=3)
    assert arguments["d_out"].get() == items[:3].max()


@pytest.mark.parametrize("size", [100, 300_000])
@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.uint8])
def test_one_double_buffer_is_sorted_in_segments_twice(dtype, size):
    items = np.random.default_rng(SEED).integers(0, 200, (4, size // 4)).astype(dtype)
    offsets = cp.asarray(np.arange(5) * (size // 4))
    keys = cc.DoubleBuffer(cp.asarray(items.ravel()), cp.empty(size, dtype))
    for order, step in ((cc.SortOrder.ASCENDING, 1), (cc.SortOrder.DESCENDING, -1)):
        cc.segmented_sort(
            d_in_keys=keys,
            d_out_keys=None,
            d_in_values=None,
            d_out_values=None,
            num_items=size,
            num_segments=4,
            start_offsets_in=offsets[:-1],
            end_offsets_in=offsets[1:],
            order=order,
        )
        np.testing.assert_array_equal(keys.current().get(), np.sort(items)[:, ::step].ravel())


@pytest.mark.parametrize("seed", range(SEED, SEED + 4))
@pytest.mark.parametrize("name", CASES)
def test_results_equal_numpys(name, seed):
    check_case(name, seed)


def test_threads_build_and_run_at_once():
    def work(name):
        cp.cuda.Device().use()
        check_case(name, SEED)

    cc.clear_all_caches()
    # The client keeps one object for each algorithm and its types, and writes a call's pointers into it without a lock.
    # So no two threads may run the same one.
    names = ["reduce", "segmented_reduce", "scan", "transform", "radix_sort", "merge_sort", "histogram"]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(work, names))


@pytest.mark.parametrize("name", CASES)
def test_results_equal_the_peers(name, tmp_path):
    """Neither child calls accelerate_cuda_compute(): one has the file replaced, and the other is as installed."""
    seed = SEED + list(CASES).index(name)
    command = [sys.executable, Path(__file__).with_name("record.py"), name, str(seed)]
    swapped = os.environ | {"PYTHONPATH": os.environ["JITPRIM_SWAPPED_PYTHONPATH"]}
    with subprocess.Popen([*command, tmp_path / "ours.npz"], env=swapped) as our_run:
        subprocess.run([*command, tmp_path / "peers.npz"], check=True)
    assert our_run.returncode == 0
    ours, peers = np.load(tmp_path / "ours.npz"), np.load(tmp_path / "peers.npz")
    assert ours.files and ours.files == peers.files
    for result in ours.files:
        np.testing.assert_array_equal(ours[result], peers[result], strict=True)
