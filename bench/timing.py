"""How the Python benchmarks time a call on the device, and print their tables."""

import functools
import itertools
import statistics
import sys
from collections.abc import Callable, Mapping
from typing import Any

import torch

Run = Callable[[], Any]


def microseconds(run: Run, repeats: int = 5) -> float:
    """The median on the device. The calls are enqueued behind a first one, which warms up."""
    events = [torch.cuda.Event(enable_timing=True) for _ in range(repeats + 1)]
    for event in events:
        run()
        event.record()
    events[-1].synchronize()
    return 1000 * float(statistics.median(start.elapsed_time(end) for start, end in itertools.pairwise(events)))


@functools.cache
def copied_bytes_a_microsecond() -> float:
    source, target = (torch.empty(1 << 30, dtype=torch.uint8, device="cuda") for _ in range(2))
    return float(2 * source.nbytes / microseconds(lambda: target.copy_(source), 11))


def percent(moved_bytes: int, time: float) -> float:
    return 100 * moved_bytes / copied_bytes_a_microsecond() / time


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:,.0f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_head(*names: str) -> None:
    print_row(*names)
    print("|---|" + "--:|" * (len(names) - 1))


def name_of(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def run_suites(suites: Mapping[str, Callable[[int], None]], log2_of_size: int) -> None:
    """Runs those that the command line names, or all. A number there replaces `log2_of_size`."""
    words = [word for word in sys.argv[1:] if not word.endswith(".so")]
    size = 1 << next((int(word) for word in words if word.isdigit()), log2_of_size)
    names = [word for word in words if not word.isdigit()]
    if unknown := [name for name in names if name not in suites]:
        sys.exit(f"{unknown[0]} is no suite. These are: {', '.join(suites)}")
    torch.manual_seed(1)
    print(torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU")
    for name in names or suites:
        print()
        suites[name](size)
