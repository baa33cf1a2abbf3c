"""Times segmented reduce from Python on the 13 shapes, beside torch.segment_reduce and cuda.compute if it is there.

Usage: python_calls.py [LOG2_OF_ITEMS]
"""

import importlib.util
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
SMALL_COUNTS = (1 << 10, 1 << 16)  # the second is enough for a segment to need balancing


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


def host_microseconds(run: Run) -> float:
    """Batches stay short of filling the driver's queue, which would make the host wait for the GPU."""
    calls, times = 100, []
    for _ in range(51):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            run()
        times.append(1e6 * (time.perf_counter() - start) / calls)
    return statistics.median(times)


def main() -> None:
    items = 1 << (int(sys.argv[1]) if len(sys.argv) > 1 else 28)
    torch.manual_seed(1)
    values = torch.randint(256, (items,), device="cuda").float()
    running = torch.cat([values.new_zeros(1).double(), values.double().cumsum(0)])
    small = {count: contenders(values[:count], torch.arange(0, count + 1, 16, device="cuda")) for count in SMALL_COUNTS}
    names = list(small[SMALL_COUNTS[0]])
    print(f"{torch.cuda.get_device_name()}, float32, microseconds\n")
    print("| Lengths |", " | ".join(names), "|\n|---|" + "--:|" * len(names))
    for name, offsets in shapes(items):
        figures = []
        for run in contenders(values, offsets).values():
            is_right = torch.allclose(run().double(), running[offsets].diff(), rtol=1e-3)
            figures.append(f"{device_microseconds(run):,.0f}" + ("" if is_right else " (wrong)"))
        print(f"| {name} |", " | ".join(figures), "|", flush=True)
    for count, runs in small.items():
        figures = [f"{host_microseconds(run):.1f}" for run in runs.values()]
        print(f"| Host time, {count:,} items |", " | ".join(figures), "|")


if __name__ == "__main__":
    main()
