"""Looks for cliffs in the functions that cccl.c.parallel lacks, beside PyTorch: over sizes, types, shapes and skew.

Usage: sweep.py [lines] [segments] [groups] [LOG2_OF_ITEMS]
  lines     functions along an axis, by the length of a line and the distance between its items
  segments  functions over segments, by the mix of lengths and the width of a row
  groups    functions of unsorted indices, by their number and their skew

A cell is PyTorch's time over ours. Each suite ends with the points that are under 0.8.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import torch
from timing import Run, microseconds, name_of, print_head, print_row, run_suites
from workloads import offsets_for, require_relatively_close, small_integers, zipf

import jitprim

partial = functools.partial
CLIFF = 0.8
FLOATS = (torch.bfloat16, torch.float32, torch.float64)


class Pair(NamedTuple):
    ours: Run
    theirs: Run
    expected: Run | None = None
    """The right result, if PyTorch's is rounded more often than ours."""


Point = tuple[str, dict[str, Pair]]


def ratio_of(pair: Pair) -> float:
    require_relatively_close(pair.ours(), (pair.expected or pair.theirs)())
    return microseconds(pair.theirs, 3) / microseconds(pair.ours, 3)


def sweep(points_for: Callable[[int, Any], Iterable[Point]], most_items: int) -> None:
    cliffs: list[str] = []
    cases = [
        (most_items >> 12, torch.float32),
        (most_items >> 6, torch.float32),
        *((most_items, each) for each in FLOATS),
    ]
    points = ((dtype, point) for items, dtype in cases for point in points_for(items, dtype))
    for row, (dtype, (label, pairs)) in enumerate(points):
        if row == 0:
            print_head("×", *pairs)
        label = f"{name_of(dtype)} {label}"
        ratios = {name: ratio_of(pair) for name, pair in pairs.items()}
        print_row(label, *(f"{ratio:.2f}" for ratio in ratios.values()))
        cliffs += [f"\n- {name} of {label}: {ratio:.2f}" for name, ratio in ratios.items() if ratio < CLIFF]
    print(f"\nUnder {CLIFF}× PyTorch:{''.join(cliffs) or ' none'}")


def along_axis_1(x: Any) -> dict[str, Pair]:
    k = min(x.shape[1], 8)
    return {
        "sum": Pair(partial(jitprim.reduce, x, axis=1), partial(x.sum, 1), lambda: x.double().sum(1)),
        "argmax": Pair(partial(jitprim.argmax, x, axis=1), partial(x.argmax, 1)),
        "scan": Pair(partial(jitprim.scan, x, axis=1), partial(x.cumsum, 1), lambda: x.double().cumsum(1)),
        "softmax": Pair(partial(jitprim.softmax, x, axis=1), partial(x.softmax, 1), lambda: x.double().softmax(1)),
        "top_k": Pair(lambda: jitprim.top_k(x, k, axis=1)[0], lambda: x.topk(k, 1).values),
        "argsort": Pair(partial(jitprim.argsort, x, axis=1), partial(x.argsort, dim=1, stable=True)),
    }


def lines(items: int, dtype: Any) -> Iterator[Point]:
    for length, width in itertools.product((3, 33, 1025, 65537), (1, 5, 130)):
        if count := items // (length * width):
            yield f"[{count}, {length}, {width}]", along_axis_1(small_integers((count, length, width), dtype))


def over_segments(x: Any, offsets: Any) -> dict[str, Pair]:
    lengths, rows = offsets.diff(), len(x)
    totals = jitprim.segmented_reduce(x, offsets)

    def spread(each: Any) -> Any:
        return each.repeat_interleave(lengths, 0, output_size=rows)

    def fold(values: Any, op: str) -> Any:
        return torch.segment_reduce(values, op, offsets=offsets, unsafe=True)

    def softmax(values: Any) -> Any:
        powers = (values - spread(fold(values, "max"))).exp()
        return powers / spread(fold(powers, "sum"))

    return {
        "sum": Pair(
            partial(jitprim.segmented_reduce, x, offsets), partial(fold, x, "sum"), lambda: fold(x.double(), "sum")
        ),
        "max": Pair(partial(jitprim.segmented_reduce, x, offsets, "max"), partial(fold, x, "max")),
        "softmax": Pair(partial(jitprim.softmax, x, offsets), partial(softmax, x), lambda: softmax(x.double())),
        "repeat": Pair(partial(jitprim.repeat, totals, offsets, length=rows), partial(spread, totals)),
    }


def segments(items: int, dtype: Any) -> Iterator[Point]:
    # PyTorch gives a whole column of a segment to one thread, so longer hubs would take it minutes.
    for mix, width in itertools.product(("length 3", "length 1025", "log-normal", "power law"), (1, 3, 33, 257)):
        if (rows := min(items // width, 1 << 22)) >= 16:
            x = small_integers((rows, width) if width > 1 else (rows,), dtype)
            yield f"{list(x.shape)}, {mix}", over_segments(x, offsets_for(mix, rows))


def by_index(x: Any, index: Any, size: int) -> dict[str, Pair]:
    def added(values: Any) -> Any:
        return values.new_zeros(size, *x.shape[1:]).index_add_(0, index, values)

    def largest() -> Any:
        return x.new_full((size, *x.shape[1:]), -torch.inf).index_reduce_(0, index, x, "amax")

    return {
        "sum": Pair(partial(jitprim.scatter_reduce, x, index, size), partial(added, x), lambda: added(x.double())),
        "max": Pair(partial(jitprim.scatter_reduce, x, index, size, "max"), largest),
        "unique": Pair(partial(jitprim.unique, index), index.unique),
        "group_by": Pair(lambda: jitprim.group_by(index, size).order.long(), partial(index.argsort, stable=True)),
    }


def groups(items: int, dtype: Any) -> Iterator[Point]:
    for size, is_skewed, width in itertools.product((100, 100_000), (False, True), (1, 3, 33)):
        if (rows := min(items // width, 1 << 22)) >= 16:
            x = small_integers((rows, width) if width > 1 else (rows,), dtype)
            index = zipf(rows, size) if is_skewed else torch.randint(size, (rows,), device="cuda")
            yield f"{list(x.shape)} into {size:,}, {'Zipf' if is_skewed else 'uniform'}", by_index(x, index, size)


if __name__ == "__main__":
    run_suites({each.__name__: partial(sweep, each) for each in (lines, segments, groups)}, 24)
