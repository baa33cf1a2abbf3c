"""Trains a graph attention network on jitprim, and the same one on PyG's layers if torch_geometric is installed.

    python3 examples/graph_attention.py [EDGE_LIST]

The graph is yours or a generated one. The nodes get random features, and a class that depends on their neighbours.
"""

import argparse
import importlib.util
import sys
import time
from typing import Any, NamedTuple

import torch
from edge_list import read_edge_list
from torch.nn import functional

import jitprim

WIDTH, CLASSES, STEPS = 48, 8, 100


class Graph(NamedTuple):
    """The edges into node n come from `sources[offsets[n] : offsets[n + 1]]`."""

    offsets: Any
    sources: Any
    by_source: jitprim.Groups | None
    """The backward pass sends gradients to the sources. With this grouping, it need not sort them in every step."""


def graph_of(edges: Any, nodes: int) -> Graph:
    by_target = jitprim.group_by(edges[1], nodes)
    sources = edges[0][by_target.order]
    return Graph(by_target.offsets, sources, jitprim.group_by(sources, nodes))


class Attention(torch.nn.Module):  # type: ignore[misc]
    """Each node gets a weighted mean of its neighbours. No array has a row of features for each edge."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(inputs, outputs, bias=False)
        self.scoring = torch.nn.Linear(outputs, 2, bias=False)
        self.bias = torch.nn.Parameter(torch.zeros(outputs))

    def forward(self, features: Any, graph: Graph) -> Any:
        offsets, sources, by_source = graph
        messages = self.linear(features)
        as_source, as_target = self.scoring(messages).unbind(1)
        scores = jitprim.transform(jitprim.gather(as_source, sources, groups=by_source), "identity")
        scores = scores + jitprim.repeat(as_target, offsets, length=len(sources))
        weights = jitprim.softmax(functional.leaky_relu(scores, 0.2), offsets)
        neighbours = jitprim.gather(messages, sources, groups=by_source)
        return jitprim.segmented_reduce(neighbours, offsets, weights=weights) + self.bias


def on_pyg(layer: Attention) -> Any:
    """PyG's layer with the same parameters. It takes the edges as they are."""
    from torch_geometric.nn import GATConv

    twin = GATConv(layer.linear.in_features, layer.linear.out_features, add_self_loops=False)
    as_source, as_target = layer.scoring.weight[:, None, None]
    twin.load_state_dict(
        {"lin.weight": layer.linear.weight, "att_src": as_source, "att_dst": as_target, "bias": layer.bias}
    )
    return twin


def generated_edges(nodes: int, edges: int) -> Any:
    """A few nodes get most of the edges."""
    draws = torch.rand(2, edges, dtype=torch.float64, device="cuda")
    return (nodes * torch.stack([draws[0], draws[1] ** 4])).long()


def users_edges(path: str) -> tuple[Any, int]:
    """The nodes that occur are numbered from 0."""
    edges = read_edge_list(path)
    numbers = {node: number for number, node in enumerate(sorted({node for edge in edges for node in edge}))}
    ends = [[numbers[edge[side]] for edge in edges] for side in (0, 1)]
    return torch.tensor(ends, device="cuda"), len(numbers)


class Run(NamedTuple):
    losses: list[float]
    parameters: Any
    milliseconds: float
    mebibytes: float


def train(edges: Any, nodes: int, steps: int, uses_pyg: bool) -> Run:
    torch.manual_seed(0)
    features, graph = torch.randn(nodes, WIDTH, device="cuda"), edges if uses_pyg else graph_of(edges, nodes)
    labels = jitprim.scatter_reduce(jitprim.gather(features[:, :CLASSES], edges[0]), edges[1], nodes).argmax(1)
    layers = [Attention(WIDTH, WIDTH), Attention(WIDTH, CLASSES)]
    first, second = model = torch.nn.ModuleList(map(on_pyg, layers) if uses_pyg else layers).cuda()
    optimizer, losses, times = torch.optim.Adam(model.parameters(), lr=0.01), [], []
    torch.cuda.reset_peak_memory_stats()
    for _ in range(steps):
        start = time.perf_counter()
        optimizer.zero_grad()
        hidden = features + functional.elu(first(features, graph))
        loss = functional.cross_entropy(second(hidden, graph), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
        times.append(1000 * (time.perf_counter() - start))
    parameters = torch.nn.utils.parameters_to_vector(model.parameters()).detach()
    return Run(losses, parameters, sorted(times)[steps // 2], torch.cuda.max_memory_allocated() / 2**20)


def compare(edges: Any, nodes: int, steps: int = STEPS) -> None:
    # Each node also attends to itself, once.
    edges = torch.cat([edges[:, edges[0] != edges[1]], torch.arange(nodes, device="cuda").expand(2, -1)], dim=1)
    print(f"{nodes:,} nodes, {edges.shape[1]:,} edges with their loops, {steps} steps")
    ours, again = (train(edges, nodes, steps, uses_pyg=False) for _ in range(2))
    runs = {"jitprim": ours}
    if importlib.util.find_spec("torch_geometric"):
        runs["PyG"] = train(edges, nodes, steps, uses_pyg=True)
    print(f"{'':8}{'first loss':>12}{'last loss':>12}{'ms a step':>12}{'peak MiB':>12}")
    for name, run in runs.items():
        print(f"{name:8}{run.losses[0]:12.5f}{run.losses[-1]:12.5f}{run.milliseconds:12.2f}{run.mebibytes:12.0f}")

    if ours.losses != again.losses or not torch.equal(ours.parameters, again.parameters):
        sys.exit("Two runs on jitprim differ.")
    print("Two runs on jitprim give the same bits.")
    if "PyG" not in runs:
        print("To compare with PyG: pip install torch_geometric")
        return
    torch.testing.assert_close(ours.losses[-1], runs["PyG"].losses[-1], rtol=0.01, atol=0.001)
    print("The loss agrees with PyG's.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("edge_list", nargs="?", help="a text file with a line for each edge, such as 1,2")
    path = parser.parse_args().edge_list
    if not torch.cuda.is_available():
        sys.exit("This example needs a GPU, and a PyTorch that can use it.")
    torch.manual_seed(0)
    try:
        given = (generated_edges(100_000, 2_900_000), 100_000) if path is None else users_edges(path)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    compare(*given)
