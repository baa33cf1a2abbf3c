"""Times work within segments from Python, beside PyTorch and PyG, and calls whose count is on the device.

Usage: fused.py [ragged] [dense] [repeat] [select] [counts] [compile] [LOG2_OF_ITEMS]
  ragged   softmax by mix of lengths, its backward pass, and other segmented transforms
  dense    softmax of rows of one length, and along an outer axis
  repeat   repeat and segment_ids
  select   segmented select
  counts   each algorithm with its count on the device, at the bound and at a hundredth of it
  compile  each function for sm_90, which needs no GPU. Set JITPRIM_CACHE_DISABLE=1

A percentage is the time that a copy needs for the bytes which the job must move, over the time of the call.
"""

import functools
import importlib.util
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from timing import Run, microseconds, name_of, percent, print_head, print_row, run_suites
from workloads import DTYPES, MIXES, offsets_for, require_relatively_close

import jitprim

DENSE_LENGTHS = (64, 256, 1000, 2048, 3000, 4096, 8192, 16384, 32000, 50257, 65536, 131072, 151936)
PEER_MIXES = ("length 16", "log-normal")
cached_offsets = functools.cache(offsets_for)


class Job(NamedTuple):
    run: Run
    read_bytes: int
    """Beside the offsets."""
    expected: Run
    peer: Run | None = None


def random_items(items: int, dtype: Any = torch.float32, width: int = 1) -> Any:
    return torch.randn((items // width, width) if width > 1 else items, dtype=dtype, device="cuda")


def as_tuple(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def require_each_close(results: Any, expected: Any) -> None:
    for result, wanted in zip(as_tuple(results), as_tuple(expected), strict=True):
        require_relatively_close(result, wanted)


def time_mixes(label: str, rows: int, job_for: Callable[[Any], Job]) -> None:
    """The peer's percentage is in brackets."""
    shares, cells = [], []
    for mix in MIXES:
        job = job_for(offsets := cached_offsets(mix, rows))
        require_each_close(results := job.run(), job.expected())
        moved = job.read_bytes + offsets.nbytes + sum(result.nbytes for result in as_tuple(results))
        shares.append(percent(moved, microseconds(job.run)))
        peer = f" ({percent(moved, microseconds(job.peer, 1)):.0f})" if job.peer and mix in PEER_MIXES else ""
        cells.append(f"{shares[-1]:.0f}{peer}")
    print_row(label, *cells, statistics.geometric_mean(shares))


def totals_at_items(values: Any, offsets: Any, op: str = "sum") -> Any:
    """By functions that share no kernel with those that are timed."""
    numbers = jitprim.binary_search(offsets[1:], jitprim.counting(len(values)), upper=True)
    return jitprim.segmented_reduce(values, offsets, op)[numbers]


def softmax_job(values: Any, offsets: Any, as_pairs: bool = False) -> Job:
    def with_pyg() -> Any:
        from torch_geometric.utils import softmax

        return softmax(values, ptr=offsets)

    def expected() -> Any:
        powers = values.float().exp()
        return powers / totals_at_items(powers, offsets)

    peer = with_pyg if importlib.util.find_spec("torch_geometric") else None
    segments = (offsets[:-1], offsets[1:]) if as_pairs else offsets
    return Job(lambda: jitprim.softmax(values, segments), values.nbytes, expected, None if as_pairs else peer)


def share_job(values: Any, offsets: Any) -> Job:
    return Job(
        lambda: jitprim.segmented_transform(values, offsets, "sum", "divide"),
        values.nbytes,
        lambda: values / totals_at_items(values, offsets),
    )


def center_job(values: Any, offsets: Any) -> Job:
    return Job(
        lambda: jitprim.segmented_transform(values, offsets, "mean", "subtract"),
        values.nbytes,
        lambda: values - totals_at_items(values, offsets, "mean"),
    )


def backward_job(gradients: Any, results: Any, offsets: Any) -> Job:
    def run() -> Any:
        pairs = jitprim.zip(g=gradients, y=results)
        return jitprim.segmented_transform(
            pairs, offsets, "sum", lambda p, total: p.y * (p.g - total), transform=lambda p: p.g * p.y
        )

    def expected() -> Any:
        return results * (gradients - totals_at_items(gradients.float() * results, offsets))

    return Job(run, 2 * results.nbytes, expected)


def time_ragged(items: int) -> None:
    print_head("% (PyG's)", *MIXES, "geomean")
    for width in (1, 8, 64):
        for dtype in DTYPES:
            job = functools.partial(softmax_job, random_items(items, dtype, width))
            time_mixes(f"softmax, {name_of(dtype)}, width {width}", items // width, job)
    job = functools.partial(softmax_job, random_items(items), as_pairs=True)
    time_mixes("softmax, float32, begins and ends", items, job)
    time_mixes("x / sum, float32", items, functools.partial(share_job, random_items(items).abs() + 1))
    for width in (1, 8):
        # The sums of these are exact.
        job = functools.partial(center_job, random_items(items, width=width).sign())
        time_mixes(f"x - mean, float32, width {width}", items // width, job)
    for width, dtype in ((1, torch.float32), (1, torch.bfloat16), (8, torch.float32)):
        # The gradients are positive and the results negative, so that no subtraction cancels.
        gradients, results = random_items(items, dtype, width).abs(), -random_items(items, dtype, width).abs()
        job = functools.partial(backward_job, gradients, results)
        time_mixes(f"backward of softmax, {name_of(dtype)}, width {width}", items // width, job)


def time_along(values: Any, axis: int) -> list[float]:
    ours, theirs = functools.partial(jitprim.softmax, values, axis=axis), functools.partial(values.softmax, axis)
    require_each_close(ours(), theirs())
    return [percent(2 * values.nbytes, microseconds(run, 9)) for run in (ours, theirs)]


def time_dense(items: int) -> None:
    arrays = [random_items(items, dtype) for dtype in DTYPES]
    print_head("softmax, %", *(name for dtype in DTYPES for name in (name_of(dtype), "PyTorch")))
    for length in DENSE_LENGTHS:
        matrices = [array[: items // length * length].view(-1, length) for array in arrays]
        print_row(f"rows of {length:,}", *(f"{share:.1f}" for matrix in matrices for share in time_along(matrix, -1)))
    for shape in ((1, 4, -1), (128, 16, -1), (1024, 128, -1), (64, 2048, -1)):
        blocks = [array.view(shape) for array in arrays]
        print_row(f"{list(blocks[0].shape)}, axis 1", *(share for block in blocks for share in time_along(block, 1)))


def repeat_job(values: Any, rows: int, waits: bool, offsets: Any) -> Job:
    own, lengths = values[: len(offsets) - 1], offsets.diff()
    peer = functools.partial(torch.repeat_interleave, own, lengths, 0, output_size=rows)
    return Job(
        lambda: jitprim.repeat(own, offsets, length=None if waits else rows),
        own.nbytes,
        expected_repeat(own, rows, offsets),
        peer,
    )


def expected_repeat(values: Any, rows: int, offsets: Any) -> Run:
    return lambda: values[jitprim.binary_search(offsets[1:], jitprim.counting(rows), upper=True)]


def ids_job(rows: int, offsets: Any) -> Job:
    peer = functools.partial(torch.repeat_interleave, offsets.diff(), output_size=rows)
    numbers = torch.arange(len(offsets), device="cuda")
    return Job(lambda: jitprim.segment_ids(offsets, length=rows), 0, expected_repeat(numbers, rows, offsets), peer)


def time_repeat(items: int) -> None:
    print_head("% (PyTorch's)", *MIXES, "geomean")
    time_mixes("segment_ids", items, functools.partial(ids_job, items))
    for width, dtype in ((1, torch.float32), (1, torch.bfloat16), (8, torch.float32), (64, torch.float32)):
        job = functools.partial(repeat_job, random_items(items, dtype, width), items // width, False)
        time_mixes(f"repeat, {name_of(dtype)}, width {width}", items // width, job)
    time_mixes(
        "repeat, float32, with no `length`", items, functools.partial(repeat_job, random_items(items), items, True)
    )


def select_job(values: Any, flags: Any, offsets: Any) -> Job:
    def with_torch() -> Any:
        is_kept = values > 0 if flags is None else flags
        return values[is_kept], torch.nn.functional.pad(is_kept.cumsum(0), (1, 0))[offsets]

    def run() -> Any:
        return jitprim.segmented_select(values, offsets, is_positive if flags is None else flags)

    return Job(run, values.nbytes + (0 if flags is None else flags.nbytes), with_torch, with_torch)


def is_positive(item: Any) -> Any:
    return item > 0


def time_select(items: int) -> None:
    print_head("segmented_select of half, % (PyTorch's)", *MIXES, "geomean")
    values = random_items(items)
    time_mixes("by a predicate", items, functools.partial(select_job, values, None))
    time_mixes("by flags", items, functools.partial(select_job, values, values > 0))


def counted_calls(items: int) -> dict[str, tuple[Any, Callable[[Any], Any]]]:
    """Each call, after the array that gets the count."""
    x, one, two = random_items(items), *(torch.zeros(size, dtype=torch.int64, device="cuda") for size in (1, 2))
    keys, table, offsets = (x * 2).int(), x[: 1 << 10].sort()[0], cached_offsets("length 16", items)
    out, places = torch.empty_like(x), torch.randint_like(keys, 1 << 20)
    return {
        "reduce": (x, jitprim.reduce),
        "argmax": (x, jitprim.argmax),
        "warp_reduce": (x, lambda some: jitprim.warp_reduce(some, 32)),
        "scan": (x, jitprim.scan),
        "transform": (x, lambda some: jitprim.transform(some, "negate")),
        "for_each": (out, lambda some: jitprim.for_each(some, lambda item: -item)),
        "binary_search": (x, lambda some: jitprim.binary_search(table, some)),
        "histogram": (x, lambda some: jitprim.histogram(some, 256, (-4, 4))),
        "select": (x, lambda some: jitprim.select(some, is_positive, count_out=one)),
        "three_way_partition": (
            x,
            lambda some: jitprim.three_way_partition(some, is_positive, lambda item: item < -1, counts_out=two),
        ),
        "unique_by_key": (keys, lambda some: jitprim.unique_by_key(some, count_out=one)),
        "reduce_by_key": (keys, lambda some: jitprim.reduce_by_key(some, x, count_out=one)),
        "radix_sort": (x, jitprim.radix_sort),
        "merge_sort": (x, jitprim.merge_sort),
        "argsort": (x, jitprim.argsort),
        "top_k": (x, lambda some: jitprim.top_k(some, 100)),
        "unique": (keys, lambda some: jitprim.unique(some, count_out=one)),
        "group_by": (places, lambda some: jitprim.group_by(some, 1 << 20)),
        "scatter_reduce, 256 places": (places % 256, lambda some: jitprim.scatter_reduce(x, some, 256)),
        "scatter_reduce, 2^20 places": (places, lambda some: jitprim.scatter_reduce(x, some, 1 << 20)),
        "top_k, rows of 1,024": (x.view(-1, 1024), lambda some: jitprim.top_k(some, 8)),
        "softmax, rows of 1,024": (x.view(-1, 1024), jitprim.softmax),
        "segmented_reduce, length 16": (offsets, lambda some: jitprim.segmented_reduce(x, some)),
        "segmented_reduce, length 1": (
            cached_offsets("length 1", items),
            lambda some: jitprim.segmented_reduce(x, some),
        ),
        "segmented_reduce, width 8": (
            cached_offsets("length 16", items // 8),
            lambda some: jitprim.segmented_reduce(x.view(-1, 8), some),
        ),
        "segmented_scan": (offsets, lambda some: jitprim.segmented_scan(x, some)),
        "segmented_scan, width 8": (
            cached_offsets("length 16", items // 8),
            lambda some: jitprim.segmented_scan(x.view(-1, 8), some),
        ),
        "segmented_sort": (offsets, lambda some: jitprim.segmented_sort(x, some)),
        "softmax": (offsets, lambda some: jitprim.softmax(x, some)),
        "segment_ids": (offsets, lambda some: jitprim.segment_ids(some, length=items)),
        "segmented_select": (offsets, lambda some: jitprim.segmented_select(x, some, is_positive, count_out=one)),
    }


def time_counts(items: int) -> None:
    print_head("With the count on the device", "plain call, µs", "speed at the bound", "time at a hundredth")
    blocker = torch.empty(1 << 30, dtype=torch.uint8, device="cuda")

    def device_time(run: Run) -> float:
        """A short call takes the host longer than the device. Work that is enqueued first hides that."""
        run()
        for _ in range(10):
            blocker.zero_()
        return microseconds(run)

    for name, (array, function) in counted_calls(items).items():
        counts = [torch.tensor(count, device="cuda") for count in (len(array), len(array) // 100)]
        inputs = array, *(jitprim.first(array, count) for count in counts)
        plain, full, small = (device_time(functools.partial(function, each)) for each in inputs)
        print_row(name, plain, f"{plain / full:.2f}", f"{small / plain:.2f}")
    jitprim.check()


def time_compiles(items: int) -> None:
    offsets, add, divide = jitprim.placeholder("int64", (9,)), jitprim.op("a + b"), jitprim.op("a / b")
    jitprim.compile(jitprim.reduce, offsets, target=90)  # which loads the compiler
    flat, rows = (jitprim.placeholder("float32", shape) for shape in ((items,), (items, 8)))
    print_head("Compile, ms", "offsets", "offsets of rows", "one size", "one size of rows")
    forms = [(flat, offsets, {}), (rows, offsets, {}), (flat, items, {}), (rows, None, {"axis": 0})]

    def milliseconds(function: Any, *arguments: Any, **keywords: Any) -> float:
        start = time.perf_counter()
        jitprim.compile(function, *arguments, **keywords, target=90)
        return 1000 * (time.perf_counter() - start)

    for function, operators in ((jitprim.segmented_transform, (add, divide)), (jitprim.softmax, ())):
        print_row(function.__name__, *(milliseconds(function, x, cuts, *operators, **axis) for x, cuts, axis in forms))
    print_row("repeat", *(milliseconds(jitprim.repeat, x, offsets, length=items) for x in (flat, rows)))
    print_row("segmented_select", milliseconds(jitprim.segmented_select, flat, offsets, jitprim.op("a > 0")))

    print()
    print_head("Compile", "ms")
    print_row("segmented_reduce of rows", milliseconds(jitprim.segmented_reduce, rows, offsets, add))
    print_row("segmented_scan of rows", milliseconds(jitprim.segmented_scan, rows, offsets, add))
    print_row("top_k", milliseconds(jitprim.top_k, flat, 8))
    print_row("top_k over segments", milliseconds(jitprim.top_k, flat, 8, segments=offsets))
    keys = jitprim.placeholder("int64", (items,))
    print_row("radix_sort of pairs", milliseconds(jitprim.radix_sort, keys, flat))
    print_row("group_by", milliseconds(jitprim.group_by, keys))
    print_row("scatter_reduce", milliseconds(jitprim.scatter_reduce, flat, keys, 1 << 20, add))
    print_row("histogram with float weights", milliseconds(jitprim.histogram, flat, 256, (0, 1), weights=flat))


def main() -> None:
    suites = {
        "ragged": time_ragged,
        "dense": time_dense,
        "repeat": time_repeat,
        "select": time_select,
        "counts": time_counts,
        "compile": time_compiles,
    }
    run_suites(suites, 27)


if __name__ == "__main__":
    main()
