import pathlib
import re
import runpy

import libraries
import pytest

EXAMPLES = pathlib.Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["ragged_softmax", "normalize", "group_by"])
def test_an_example_agrees_with_numpy(xp, name):
    runpy.run_path(EXAMPLES / f"{name}.py")["check"](xp.put, xp.get)


@pytest.fixture
def torch_example(monkeypatch):
    libraries.Torch()
    monkeypatch.syspath_prepend(EXAMPLES)
    return lambda name: runpy.run_path(EXAMPLES / f"{name}.py")


def test_graph_attention_learns_and_repeats_its_bits(torch_example, tmp_path, capsys):
    example = torch_example("graph_attention")
    example["torch"].manual_seed(0)
    edges = example["generated_edges"](50, 300).T.tolist()
    (tmp_path / "edges.csv").write_text(
        "to,from\n" + "".join(f"{7 * target},{7 * source}\n" for source, target in edges)
    )
    example["compare"](*example["users_edges"](tmp_path / "edges.csv"), steps=10)
    printed = capsys.readouterr().out
    first, last = map(float, re.search(r"^jitprim +(\S+) +(\S+)", printed, re.MULTILINE).groups())
    assert last < 0.8 * first
    assert "the same bits" in printed


def test_top_k_sampling_follows_the_chances(torch_example, rng):
    example, logits = torch_example("top_k_sampling"), libraries.Torch().put(rng.normal(size=(3, 100))).float()
    example["check"](example["captured"](lambda: example["sample"](logits, 4, 0.5)), logits, 4, 0.5, 300)
