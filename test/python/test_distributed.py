import os
import pathlib
import subprocess
import sys

import libraries
import pytest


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
