"""NVIDIA's cuda.compute on top of jitprim. scripts/check-client makes the swap and runs these."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cuda.compute as cc
import cupy as cp
import numpy as np
import pytest
from cases import CASES, run_case

SEED = int(os.environ.get("JITPRIM_TEST_SEED", "0"))


def check_case(name, seed):
    results = list(run_case(name, seed, rounds=10))
    assert results
    for actual, expected in results:
        np.testing.assert_array_equal(actual, expected)


def test_the_client_has_loaded_jitprim():
    (library,) = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "cccl.c." in line}
    assert b"jitprim_last_error" in Path(library).read_bytes()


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
    seed = SEED + list(CASES).index(name)
    command = [sys.executable, Path(__file__).with_name("record.py"), name, str(seed)]
    with subprocess.Popen([*command, tmp_path / "ours.npz"]) as our_run:
        peers_path = {"PYTHONPATH": os.environ["JITPRIM_PEER_PYTHONPATH"]}
        subprocess.run([*command, tmp_path / "peers.npz"], env=os.environ | peers_path, check=True)
    assert our_run.returncode == 0
    ours, peers = np.load(tmp_path / "ours.npz"), np.load(tmp_path / "peers.npz")
    assert ours.files and ours.files == peers.files
    for result in ours.files:
        np.testing.assert_array_equal(ours[result], peers[result], strict=True)
