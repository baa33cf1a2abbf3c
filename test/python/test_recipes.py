"""Runs both sides of each row of docs/recipes.md, and compares them."""

import pathlib
import re

import numpy as np
import pytest

import jitprim

PAGE = (pathlib.Path(__file__).parents[2] / "docs/recipes.md").read_text(encoding="utf-8")
ARRAYS = {
    "x": np.float32([0.5, -1.5, 1.75, -0.25, 1.25, 0.75]),
    "rows": np.random.default_rng(7).normal(size=(6, 4)).astype(np.float32),
    "offsets": np.int64([0, 2, 5, 6]),
    "index": np.int64([0, 2, 0, 1, 2, 1]),
}


def recipes(source):
    table = re.search(rf"\| Task \| {source} \| jitprim \|\n.*\n((?:\|.*\n)+)", PAGE)[1]
    rows = [re.fullmatch(r"\| (.*) \| `(.*)` \| `(.*)` \|", row).groups() for row in table.splitlines()]
    return [pytest.param(theirs, ours, id=task) for task, theirs, ours in rows]


def evaluate(code, put, **names):
    names |= {name: put(array) for name, array in ARRAYS.items()}
    return eval(code, names | {"jitprim": jitprim, "n": len(ARRAYS["offsets"]) - 1})


@pytest.mark.parametrize(("theirs", "ours"), recipes("NumPy"))
def test_a_recipe_from_numpy(xp, theirs, ours):
    np.testing.assert_array_equal(xp.get(evaluate(ours, xp.put)), evaluate(theirs, np.array, np=np))


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize(("theirs", "ours"), recipes("PyTorch") + recipes("torch_scatter"))
def test_a_recipe_from_pytorch(torch_arrays, theirs, ours):
    from jitprim import torch_scatter

    torch = torch_arrays.module
    names = {name: getattr(torch_scatter, name) for name in torch_scatter.__all__}
    expected = evaluate(theirs, torch_arrays.put, torch=torch, F=torch.nn.functional, **names)
    torch.testing.assert_close(evaluate(ours, torch_arrays.put), expected)
