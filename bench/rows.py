"""Times rows of features and axes from Python, beside PyTorch and cuSPARSE.

Usage: rows.py [segments] [operators] [gather] [axes] [vector] [lazy] [LOG2_OF_BYTES]
  segments   segmented sum, mean and max over rows, by width and by mix of lengths
  operators  the same with an operator of the caller's, argmax, and a running sum
  gather     a sparse matrix times a dense one
  axes       sums and running sums along each axis
  vector     a sparse matrix times a vector
  lazy       gathered rows written out, and their dot products

A percentage is the time that a copy needs for the bytes which the job must move, over the time of the call.
"""

import functools
import statistics
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import torch
from timing import Run, microseconds, name_of, percent, print_head, print_row, run_suites
from workloads import DTYPES, MIXES, offsets_for, require_close, small_integers

import jitprim

WIDTHS = (4, 16, 24, 64, 100, 128, 602, 1024)


def expected_column(name: str, column: Any, offsets: Any) -> Any:
    """By the flat functions, which share no kernel with those over rows."""
    column = column.contiguous()
    if name == "argmax":
        return jitprim.argmax(column, segments=offsets)
    if name == "scan":
        return jitprim.segmented_scan(column, offsets)
    if name == "mean":
        return jitprim.segmented_reduce(column, offsets, dtype="float32") / offsets.diff()
    return jitprim.segmented_reduce(column, offsets, "max" if name == "max" else "sum")


OVER_ROWS: dict[str, Callable[[Any, Any], Any]] = {
    "sum": jitprim.segmented_reduce,
    "mean": lambda values, offsets: jitprim.segmented_reduce(values, offsets, "mean"),
    "max": lambda values, offsets: jitprim.segmented_reduce(values, offsets, "max"),
    "own operator": lambda values, offsets: jitprim.segmented_reduce(values, offsets, lambda a, b: a + b, init=0),
    "argmax": lambda values, offsets: jitprim.argmax(values, segments=offsets),
    "scan": jitprim.segmented_scan,
}


def time_over_rows(names: Iterable[str], size: int) -> None:
    """Each cell has the percentages of the operators, and PyTorch's sum in brackets."""
    shares: dict[str, list[float]] = {name: [] for name in names}
    print_head(f"%: {', '.join(shares)}", *MIXES)
    for dtype in DTYPES:
        items = small_integers((size // dtype.itemsize,), dtype)
        for width in WIDTHS:
            values, cells = items[: len(items) // width * width].view(-1, width), []
            for mix in MIXES:
                offsets = offsets_for(mix, len(values))
                for name, figures in shares.items():
                    run = functools.partial(OVER_ROWS[name], values, offsets)
                    result = run()
                    require_close(result[:, -1], expected_column(name, values[:, -1], offsets))
                    moved = values.nbytes + offsets.nbytes + result.nbytes
                    figures.append(percent(moved, microseconds(run)))
                cells.append(" ".join(f"{figures[-1]:.0f}" for figures in shares.values()))
                if "sum" in shares and mix in ("length 16", "log-normal"):
                    peer = functools.partial(torch.segment_reduce, values, "sum", offsets=offsets, unsafe=True)
                    cells[-1] += f" ({percent(moved, microseconds(peer, 1)):.0f})"
            print_row(f"{name_of(dtype)}, {width}", *cells)
    for name, figures in shares.items():
        print(f"{name}: least {min(figures):.0f}, geomean {statistics.geometric_mean(figures):.1f}")


def sparse_matrix(mix: str, entries: int, columns: int) -> tuple[Any, Any, Any, Any]:
    """Its offsets, indices and weights, and PyTorch's tensor of them."""
    offsets = offsets_for(mix, entries).int()
    indices = torch.randint(columns, (entries,), dtype=torch.int32, device="cuda")
    weights = small_integers((entries,), torch.float32)
    return offsets, indices, weights, torch.sparse_csr_tensor(offsets, indices, weights, (len(offsets) - 1, columns))


def time_product(label: str, dense: Any, entries: int) -> None:
    cells = []
    for mix in MIXES:
        offsets, indices, weights, matrix = sparse_matrix(mix, entries, len(dense))
        ours = functools.partial(jitprim.segmented_reduce, jitprim.gather(dense, indices), offsets, weights=weights)
        theirs = functools.partial(torch.matmul, matrix, dense)
        require_close(result := ours(), theirs())
        moved = entries * dense[0].nbytes + sum(array.nbytes for array in (offsets, indices, weights, result))
        own, other = (microseconds(run, 5 if entries > 1 << 20 else 51) for run in (ours, theirs))
        cells.append(f"{percent(moved, own):.0f}, {other / own:.2f}×")
    print_row(label, *cells)


def time_gather(size: int) -> None:
    print_head("%, and cuSPARSE's time over ours", *MIXES)
    for width in (16, 64, 128):
        time_product(f"width {width}", small_integers((size >> 9, width), torch.float32), size // (4 * width))


def time_vector(size: int) -> None:
    print_head("%, and cuSPARSE's time over ours", *MIXES)
    for entries in (size >> 4, size >> 10):
        time_product(f"{entries:,} entries", small_integers((entries >> 4,), torch.float32), entries)


def time_axes(size: int) -> None:
    print_head("float32", "sum, %", "PyTorch", "running sum, %", "PyTorch")
    for first, *rest in ((8192, 8192), (1 << 22, 16), (64, 2048, 1024)):
        values = small_integers((max(first * size >> 30, 1), *rest), torch.float32)
        for axis in range(values.ndim):
            cells = []
            for ours, theirs in ((jitprim.reduce, torch.sum), (jitprim.scan, torch.cumsum)):
                own, other = functools.partial(ours, values, axis=axis), functools.partial(theirs, values, axis)
                # PyTorch takes a second for a running sum down few columns, so those are checked across.
                is_slow = theirs is torch.cumsum and values.shape[axis] > 1 << 16
                require_close(result := own(), values.T.contiguous().cumsum(1).T if is_slow else other())
                moved = values.nbytes + result.nbytes
                cells += [
                    percent(moved, microseconds(own, 11)),
                    "under 1" if is_slow else percent(moved, microseconds(other)),
                ]
            print_row(f"{list(values.shape)}, axis {axis}", *cells)


def time_gathered(width: int, size: int) -> None:
    left, right = (small_integers((size >> 9, width), torch.float32) for _ in range(2))
    first, second = (torch.randint(len(left), (size // (8 * width),), device="cuda") for _ in range(2))
    pairs = jitprim.zip(a=jitprim.gather(left, first), b=jitprim.gather(right, second))
    copies: list[Run] = [lambda: jitprim.transform(pairs["a"], "identity"), lambda: left.index_select(0, first)]
    dots: list[Run] = [
        lambda: jitprim.transform_reduce(pairs, lambda pair: pair.a * pair.b, axis=1),
        lambda: torch.linalg.vecdot(left.index_select(0, first), right.index_select(0, second)),
    ]
    cells = []
    for runs, moved in ((copies, size + first.nbytes), (dots, size + 2 * first.nbytes + 4 * len(first))):
        require_close(*(run() for run in runs))
        cells += [percent(moved, microseconds(run)) for run in runs]
    print_row(f"width {width}", *cells)


def time_lazy(size: int) -> None:
    print_head("float32 rows", "gathered copy, %", "PyTorch", "dot products, %", "PyTorch")
    for width in (16, 48, 64, 128):
        time_gathered(width, size)


def main() -> None:
    suites: dict[str, Callable[[int], None]] = {
        "segments": functools.partial(time_over_rows, ("sum", "mean", "max")),
        "operators": functools.partial(time_over_rows, ("own operator", "argmax", "scan")),
        "gather": time_gather,
        "axes": time_axes,
        "vector": time_vector,
        "lazy": time_lazy,
    }
    warnings.filterwarnings("ignore", "Sparse")
    run_suites(suites, 30)


if __name__ == "__main__":
    main()
