"""Times calls from Python beside PyTorch's.

Usage: python_calls.py [calls] [defaults] [shapes] [LOG2_OF_ITEMS]
  calls     the time of a small call, written in several ways
  defaults  the sums that widen their items by default
  shapes    segmented reduce on the 13 shapes, also beside cuda.compute if it is there
"""

import functools
import importlib.util
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

import jitprim

Run = Callable[[], Any]
SECONDS_FOR_A_FIGURE = 0.5
SMALL_COUNT = 2000


def offsets_of(lengths: Any, items: int) -> Any:
    ends = lengths.cumsum(0)
    return torch.cat([ends.new_zeros(1), ends[ends < items], ends.new_full((1,), items)])


def shapes(items: int) -> Iterator[tuple[str, Any]]:
    """The distributions of workload.cpp."""

    def uniform(below: int, count: int) -> Any:
        return torch.randint(below, (count,), device="cuda")

    for power in (0, 2, 4, 6, 8, 10, 16, 24, 28):
        yield f"length 2^{power}", torch.arange(0, items + 1, min(1 << power, items), device="cuda")
    yield "uniform in 0..15", offsets_of(uniform(16, items // 7), items)
    yield "90% empty, else 1..199", offsets_of((uniform(10, items // 9) == 0) * (1 + uniform(199, items // 9)), items)
    draws = 1 - torch.rand(items // 2, dtype=torch.float64, device="cuda")
    yield "power law", offsets_of(draws.pow(-1 / 1.1).clamp(max=1 << 24).long(), items)
    lengths = torch.full((items // 64 + 1,), 32, device="cuda")
    lengths[items // 128] = items // 2
    yield "length 32, and one of half", offsets_of(lengths, items)


def contenders(values: Any, offsets: Any) -> dict[str, Run]:
    """Each gives the sums."""
    out, peer_out = (values.new_zeros(len(offsets) - 1) for _ in range(2))
    runs: dict[str, Run] = {
        "jitprim": lambda: jitprim.segmented_reduce(values, offsets, "sum", out=out),
        "torch": lambda: torch.segment_reduce(values, "sum", offsets=offsets, unsafe=True),
    }
    if importlib.util.find_spec("cuda.compute"):
        from cuda import compute

        def with_peer() -> Any:
            compute.segmented_reduce(
                d_in=values,
                d_out=peer_out,
                num_segments=len(out),
                start_offsets_in=offsets[:-1],
                end_offsets_in=offsets[1:],
                op=compute.OpKind.PLUS,
                h_init=np.zeros(1, np.float32),
            )
            return peer_out

        runs["cuda.compute"] = with_peer
    return runs


def device_microseconds(run: Run) -> float:
    times: list[float] = []
    deadline = time.perf_counter() + SECONDS_FOR_A_FIGURE
    while len(times) < 3 or (len(times) < 21 and time.perf_counter() < deadline):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        run()
        end.record()
        end.synchronize()
        times.append(1000 * start.elapsed_time(end))
    return statistics.median(times)


def host_microseconds(runs: dict[str, Run], batches: int = 51) -> dict[str, float]:
    """The runs take turns, so that a busy host slows them alike.

    Batches stay short of filling the driver's queue, which would make the host wait for the GPU.
    """
    calls, times = 100, {name: list[float]() for name in runs}
    for _ in range(batches):
        for name, run in runs.items():
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(calls):
                run()
            times[name].append(1e6 * (time.perf_counter() - start) / calls)
    return {name: statistics.median(samples) for name, samples in times.items()}


def time_calls(items: int) -> None:
    values = torch.randint(256, (SMALL_COUNT,), device="cuda").float()
    offsets, out = torch.arange(0, SMALL_COUNT + 1, 16, device="cuda"), values.new_empty(())
    sums, ones = values.view(-1, 16).sum(1), itertools.cycle([1.0, 1.0 + 2**-40])
    # No length comes twice.
    buffer = torch.zeros(8 * SMALL_COUNT, device="cuda")
    buffer[:SMALL_COUNT] = values
    growing = iter([buffer[:length] for length in range(SMALL_COUNT, len(buffer))])

    def with_new_number() -> Any:
        scale = next(ones)
        return jitprim.segmented_reduce(jitprim.map(values, lambda a: a * scale), offsets)

    runs: dict[str, Run] = {
        "`torch.sum`": lambda: torch.sum(values),
        "`torch.segment_reduce`": lambda: torch.segment_reduce(values, "sum", offsets=offsets, unsafe=True),
        "`reduce`": lambda: jitprim.reduce(values),
        "`reduce` with `out=`": lambda: jitprim.reduce(values, out=out),
        "`reduce` of a new length": lambda: jitprim.reduce(next(growing)),
        "`segmented_reduce`": lambda: jitprim.segmented_reduce(values, offsets, "sum"),
        "with a new lambda": lambda: jitprim.segmented_reduce(values, offsets, lambda a, b: a + b, init=0),
        "with a new `op`": lambda: jitprim.segmented_reduce(values, offsets, jitprim.op("a + b"), init=0),
        "with a new lazy iterator": lambda: jitprim.segmented_reduce(jitprim.map(values, "identity"), offsets),
        "with a new map, lambda and captured number": with_new_number,
    }
    for run in runs.values():
        result = run()
        torch.testing.assert_close(result, sums if result.ndim else sums.sum())
    times = host_microseconds(runs)
    print(f"| {SMALL_COUNT:,} floats | µs a call | `torch.sum` over that |\n|---|--:|--:|")
    for name, microseconds in times.items():
        print(f"| {name} | {microseconds:.1f} | {times['`torch.sum`'] / microseconds:.2f} |")


def time_defaults(items: int) -> None:
    offsets = torch.arange(0, items + 1, 1024, device="cuda")
    source, target = (torch.empty(items, dtype=torch.int32, device="cuda") for _ in range(2))
    bytes_a_microsecond = 2 * source.nbytes / device_microseconds(lambda: target.copy_(source))
    calls: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
        "reduce": (jitprim.reduce, torch.sum),
        "scan": (jitprim.scan, lambda x: x.cumsum(0)),
        "segmented_reduce": (lambda x: jitprim.segmented_reduce(x, offsets), lambda x: x.view(-1, 1024).sum(1)),
    }
    print("| Call | Items | Result | µs | % of a copy's speed | PyTorch µs |\n|---|---|---|--:|--:|--:|")
    for dtype, (name, (ours, theirs)) in itertools.product((torch.int32, torch.bfloat16), calls.items()):
        values = torch.randint(4, (items,), device="cuda", dtype=dtype)
        result, expected = ours(values), theirs(values.long())
        is_right = torch.allclose(result.double(), expected.double(), rtol=2**-7 if dtype.is_floating_point else 0)
        del expected
        own, other = (device_microseconds(functools.partial(call, values)) for call in (ours, theirs))
        share = 100 * (values.nbytes + result.nbytes) / bytes_a_microsecond / own
        types = " | ".join(str(kind).removeprefix("torch.") for kind in (dtype, result.dtype))
        print(f"| `{name}` | {types} | {own:,.0f}{'' if is_right else ' (wrong)'} | {share:.0f} | {other:,.0f} |")


def time_shapes(items: int) -> None:
    values = torch.randint(256, (items,), device="cuda").float()
    running = torch.cat([values.new_zeros(1).double(), values.double().cumsum(0)])
    for row, (name, offsets) in enumerate(shapes(items)):
        runs, figures = contenders(values, offsets), []
        if row == 0:
            print("| Lengths, float32, µs |", " | ".join(runs), "|\n|---|" + "--:|" * len(runs))
        for run in runs.values():
            is_right = torch.allclose(run().double(), running[offsets].diff(), rtol=1e-3)
            figures.append(f"{device_microseconds(run):,.0f}" + ("" if is_right else " (wrong)"))
        print(f"| {name} |", " | ".join(figures), "|", flush=True)


def main() -> None:
    suites = {"calls": time_calls, "defaults": time_defaults, "shapes": time_shapes}
    log2_of_items = next((int(word) for word in sys.argv[1:] if word.isdigit()), 28)
    torch.manual_seed(1)
    print(torch.cuda.get_device_name())
    for name in [word for word in sys.argv[1:] if not word.isdigit()] or suites:
        print()
        suites[name](1 << log2_of_items)


if __name__ == "__main__":
    main()
