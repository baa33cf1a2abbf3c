import os
import pathlib
import subprocess
import sys

import libraries
import numpy as np
import pytest
from numpy.testing import assert_equal


@pytest.mark.parametrize("library", ["Plain", "Torch", "CuPy"])
def test_three_ranks_agree_with_one_process(library, tmp_path):
    pytest.importorskip("torch")
    getattr(libraries, library)()
    script, environment = (
        pathlib.Path(__file__).with_name("distributed_rank.py"),
        os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
    )
    commands = [[sys.executable, script, library, str(rank), tmp_path / "store"] for rank in range(3)]
    ranks = [subprocess.Popen(command, env=environment) for command in commands]
    try:
        assert [rank.wait(timeout=400) for rank in ranks] == [0, 0, 0]
    finally:
        for rank in ranks:
            rank.kill()


def test_one_rank_over_nccl(tmp_path, monkeypatch):
    """NCCL refuses several ranks on one GPU."""
    xp = libraries.Torch()
    from jitprim import distributed

    monkeypatch.setenv("NCCL_SOCKET_IFNAME", "lo")
    engine, table = xp.module.distributed, np.arange(60).reshape(5, 12)
    engine.init_process_group("nccl", init_method=f"file://{tmp_path / 'store'}", rank=0, world_size=1)
    try:
        assert xp.get(distributed.reduce(xp.put(table))) == table.sum()
        assert_equal(xp.get(distributed.reduce(xp.put(table), "max", axis=0)), table.max(0))
        assert_equal(xp.get(distributed.scan(xp.put(table), init=1)), table.cumsum() + 1)
        with pytest.raises(ValueError, match="must include axis 0"):
            distributed.reduce(xp.put(table), axis=1)
    finally:
        engine.destroy_process_group()
