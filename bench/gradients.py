"""Times backward passes, beside the forward ones and beside PyTorch's and PyG's.

Usage: gradients.py [attention] [passes] [calls]
  attention  one graph attention layer on 3M edges, forward and backward, and its peak memory. It needs torch_geometric
  passes     the two passes of each function, on 1 GiB
  calls      the host's time for both passes of a small call
"""

import functools
import pathlib
import runpy
import sys
from collections.abc import Callable
from typing import Any

import torch
from python_calls import SMALL_COUNT, host_microseconds
from timing import microseconds
from workloads import offsets_for

import jitprim

EXAMPLES = pathlib.Path(__file__).parents[1] / "examples"
EDGES, WIDTH = 3_000_000, 48


def both_passes(function: Callable[..., Any], inputs: list[Any], gradient: Any) -> Any:
    return torch.autograd.grad(function(), inputs, gradient)


def peak_mebibytes(run: Callable[[], Any]) -> float:
    """Beyond what is allocated before."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    run()
    return float(torch.cuda.max_memory_allocated() - before) / 2**20


def in_a_graph(run: Callable[[], Any]) -> Callable[[], Any]:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()
    replay: Callable[[], Any] = graph.replay
    return replay


def time_attention() -> None:
    sys.path.insert(0, str(EXAMPLES))
    example = runpy.run_path(str(EXAMPLES / "graph_attention.py"))
    layer = example["Attention"](WIDTH, WIDTH).cuda()
    twin = example["on_pyg"](layer).cuda()
    print("| Graph | Layer | µs | × | Peak MiB | Of PyG's |\n|---|---|--:|--:|--:|--:|")
    for name, nodes in (("hubs", 100_000), ("uniform", 100_000), ("hubs", 500_000)):
        edges = torch.randint(nodes, (2, EDGES), device="cuda")
        edges = example["generated_edges"](nodes, EDGES) if name == "hubs" else edges
        graph = example["graph_of"](edges, nodes)
        features = torch.randn(nodes, WIDTH, device="cuda", requires_grad=True)
        gradient = torch.randn_like(features)
        ways = {
            "PyG's `GATConv`": (twin, edges),
            "jitprim, with the grouping kept": (layer, graph),
            "jitprim, sorting in each step": (layer, graph._replace(by_source=None)),
        }
        runs: dict[str, Callable[[], Any]] = {
            way: functools.partial(
                both_passes, functools.partial(model, features, links), [features, *model.parameters()], gradient
            )
            for way, (model, links) in ways.items()
        }
        theirs, *ours = runs.values()
        # Where a score is within rounding of 0, the two may take different slopes. So single items can differ.
        expected = theirs()[0]
        assert all((run()[0] - expected).norm() < 1e-3 * expected.norm() for run in ours)
        memory = {way: peak_mebibytes(run) for way, run in runs.items()}
        runs["the first of those, in a CUDA graph"] = in_a_graph(ours[0])
        times = {way: microseconds(run, 15) for way, run in runs.items()}
        for way, time in times.items():
            peer = next(iter(runs))
            peak = f"{memory[way]:,.0f} | {memory[way] / memory[peer]:.2f}" if way in memory else " | "
            print(f"| {nodes:,} nodes, {name} | {way} | {time:,.0f} | {times[peer] / time:.1f} | {peak} |", flush=True)


def large_calls() -> dict[str, tuple[Callable[[], Any], list[Any]]]:
    """Each with the tensors that get a gradient."""
    count, width = 1 << 28, 64
    flat, rows = (torch.randn(shape, device="cuda", requires_grad=True) for shape in (count, (count // width, width)))
    matrix = torch.randn(count // 4096, 4096, device="cuda", requires_grad=True)
    factors, weights = (torch.rand(length, device="cuda", requires_grad=True) for length in (count, len(rows)))
    offsets, row_offsets = offsets_for("log-normal", count), offsets_for("log-normal", len(rows))
    index = torch.randint(len(rows), (len(rows),), device="cuda")
    groups, few = jitprim.group_by(index, len(rows)), index // 16
    totals = torch.randn(len(offsets) - 1, device="cuda", requires_grad=True)
    return {
        "segmented sum": (lambda: jitprim.segmented_reduce(flat, offsets), [flat]),
        "segmented max": (lambda: jitprim.segmented_reduce(flat, offsets, "max"), [flat]),
        "segmented logsumexp": (lambda: jitprim.segmented_reduce(flat, offsets, "logsumexp"), [flat]),
        "segmented mean of rows": (lambda: jitprim.segmented_reduce(rows, row_offsets, "mean"), [rows]),
        "segmented max of rows": (lambda: jitprim.segmented_reduce(rows, row_offsets, "max"), [rows]),
        "max along the last axis": (lambda: jitprim.reduce(matrix, "max", axis=1), [matrix]),
        "max along the first axis": (lambda: jitprim.reduce(matrix, "max", axis=0), [matrix]),
        "scattered sum of rows": (lambda: jitprim.scatter_reduce(rows, few, len(rows) // 16), [rows]),
        "weighted gather, both gradients": (
            lambda: jitprim.segmented_reduce(jitprim.gather(rows, index, groups=groups), row_offsets, weights=weights),
            [rows, weights],
        ),
        "segmented softmax": (lambda: jitprim.softmax(flat, offsets), [flat]),
        "softmax along the last axis": (lambda: jitprim.softmax(matrix), [matrix]),
        "`repeat`": (lambda: jitprim.repeat(totals, offsets, length=count), [totals]),
        "running sum": (lambda: jitprim.scan(flat), [flat]),
        "`recurrence`, both gradients": (lambda: jitprim.recurrence(factors, flat), [factors, flat]),
        "`top_k`, 32 of 4,096": (lambda: jitprim.top_k(matrix, 32)[0], [matrix]),
        "`sort` of rows of 4,096": (lambda: jitprim.sort(matrix), [matrix]),
    }


def time_passes() -> None:
    print("| Call | Forward µs | Backward µs |\n|---|--:|--:|")
    for name, (forward, inputs) in large_calls().items():
        result = forward()
        backward = functools.partial(torch.autograd.grad, result, inputs, torch.randn_like(result), retain_graph=True)
        print(f"| {name} | {microseconds(forward):,.0f} | {microseconds(backward):,.0f} |", flush=True)


def time_calls() -> None:
    values = torch.randn(SMALL_COUNT, device="cuda", requires_grad=True)
    offsets = torch.arange(0, SMALL_COUNT + 1, 16, device="cuda")
    calls: dict[str, Callable[[], Any]] = {
        "`torch.sum`": lambda: torch.sum(values),
        "`reduce`": lambda: jitprim.reduce(values),
        "`torch.segment_reduce`": lambda: torch.segment_reduce(values, "sum", offsets=offsets, unsafe=True),
        "`segmented_reduce`": lambda: jitprim.segmented_reduce(values, offsets),
        "`torch.softmax`": lambda: torch.softmax(values, 0),
        "`softmax`": lambda: jitprim.softmax(values),
    }
    both: dict[str, Callable[[], Any]] = {
        name: functools.partial(both_passes, call, [values], torch.ones_like(call())) for name, call in calls.items()
    }
    for run in both.values():
        run()
    forward_times, times = host_microseconds(calls, 11), host_microseconds(both, 11)
    print(f"| {SMALL_COUNT:,} floats | Forward µs | With the backward pass |\n|---|--:|--:|")
    for name, time in times.items():
        print(f"| {name} | {forward_times[name]:.1f} | {time:.1f} |")


def main() -> None:
    suites = {"attention": time_attention, "passes": time_passes, "calls": time_calls}
    torch.manual_seed(1)
    print(torch.cuda.get_device_name())
    for name in sys.argv[1:] or suites:
        print()
        suites[name]()


if __name__ == "__main__":
    main()
