import pathlib
import runpy

import pytest

EXAMPLES = pathlib.Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["ragged_softmax", "normalize", "group_by"])
def test_an_example_agrees_with_numpy(xp, name):
    runpy.run_path(EXAMPLES / f"{name}.py")["check"](xp.put, xp.get)
