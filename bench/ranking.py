"""Times top-k, the sorts, grouping and histograms from Python, beside PyTorch and CUB.

Usage: ranking.py [top-k] [ragged] [sorts] [small] [scatter] [histogram] [LIBRARY.so] [LOG2_OF_ITEMS]
  top-k      of rows, also on rising, equal and few distinct values
  ragged     top-k over segments, beside a segmented sort with indices
  sorts      argsort, unique, and radix sorts of 2^27 keys
  small      sorts of 100 to 100,000 pairs
  scatter    scatter_reduce of single floats and of rows
  histogram  with default arguments, and on skewed samples

LIBRARY.so is cub_top_k.cu, compiled as docs/performance.md says. Percentages are as in rows.py.
"""

import ctypes
import functools
import sys
from typing import Any

import torch
from timing import Run, microseconds, name_of, percent, print_head, print_row, run_suites
from workloads import DTYPES, MIXES, offsets_for, random_integers, require_close, require_equal, zipf

import jitprim

partial = functools.partial


def in_a_graph(run: Run) -> float:
    """For calls that are shorter than their time on the host."""
    graph, repeats = torch.cuda.CUDAGraph(), 10
    run()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        for _ in range(repeats):
            run()
        graph.capture_end()
    return microseconds(graph.replay) / repeats


def cub_top_k(values: Any, k: int) -> Run | None:
    path = next((word for word in sys.argv[1:] if word.endswith(".so")), None)
    if path is None or values.dtype != torch.float32:
        return None
    function, size, address = ctypes.CDLL(path).cub_top_k, ctypes.c_size_t(), ctypes.c_void_p
    best, indices = values.new_empty(len(values), k), values.new_empty(len(values), k, dtype=torch.int64)

    def run(scratch: Any) -> None:
        stream = address(torch.cuda.current_stream().cuda_stream)
        arrays = [address(None if array is None else array.data_ptr()) for array in (scratch, values, best, indices)]
        shape = ctypes.c_int64(len(values)), values.shape[1], k
        if error := function(arrays[0], ctypes.byref(size), arrays[1], *shape, *arrays[2:], stream):
            raise RuntimeError(f"CUB's top-k failed with error {error}")

    run(None)
    ready = partial(run, values.new_empty(size.value, dtype=torch.uint8))
    ready()
    require_equal(best.sort(descending=True).values, jitprim.top_k(values, k)[0])
    return ready


def time_top_k(size: int) -> None:
    print_head("Rows, k", "µs", "%", "PyTorch µs", "CUB µs", "Rising, equal, few: µs")
    shapes = [(1, 1 << 17, 50), (size >> 20, 1 << 17, 50), (1, size, 100), (1, size, 1000)]
    shapes += [(size // length, length, k) for length, k in ((4096, 32), (128, 8), (64, 8))]
    for dtype in DTYPES:
        random = torch.randn(size, device="cuda", dtype=dtype)
        others = [torch.arange(size, device="cuda").to(dtype), torch.ones_like(random), random.sign()]
        for rows, length, k in shapes:
            values, *hostile = (items[: rows * length].view(rows, length) for items in (random, *others))
            timed = in_a_graph if length == 1 << 17 else partial(microseconds, repeats=3)
            best, indices = jitprim.top_k(values, k)
            require_equal(best, torch.topk(values, k).values)
            require_equal(best, values.gather(1, indices))
            own, cub = timed(partial(jitprim.top_k, values, k)), cub_top_k(values, k)
            cells = [f"{own:.1f}", percent(values.nbytes + best.nbytes + indices.nbytes, own)]
            cells += [timed(partial(torch.topk, values, k)), timed(cub) if cub else ""]
            cells.append(", ".join(f"{timed(partial(jitprim.top_k, items, k)):.0f}" for items in hostile))
            print_row(f"{name_of(dtype)} [{rows:,}, {length:,}], {k}", *cells)


def time_ragged(size: int) -> None:
    print_head("Lengths, k 8", "µs", "%", "Segmented sort with indices µs", "×")
    values = torch.randn(size // 4, device="cuda")
    for mix in MIXES:
        offsets = offsets_for(mix, len(values))
        ours = partial(jitprim.top_k, values, 8, segments=offsets)
        sort = partial(jitprim.segmented_sort, values, offsets, jitprim.counting(), descending=True)
        (best, indices), has_items = ours(), offsets.diff() > 0
        require_equal((indices[:, 0] + offsets[:-1])[has_items], sort()[1][offsets[:-1][has_items]])
        own, other = microseconds(ours, 3), microseconds(sort, 3)
        share = percent(sum(array.nbytes for array in (values, offsets, best, indices)), own)
        print_row(mix, own, share, other, f"{other / own:.2f}")


def print_beside(label: str, ours: Run, theirs: Run) -> None:
    own, other = microseconds(ours, 3), microseconds(theirs, 3)
    print_row(label, own, other, f"{other / own:.2f}")


def time_sorts(size: int) -> None:
    print_head("Workload", "µs", "PyTorch µs", "×")
    floats, keys = torch.randn(size // 4, device="cuda"), torch.randint(10**7, (size // 4,), device="cuda")
    ours, theirs = partial(jitprim.argsort, floats), partial(torch.argsort, floats, stable=True)
    require_equal(ours(), theirs())
    print_beside("argsort, 2^26 float32", ours, theirs)
    ours, theirs = (partial(function, keys, return_inverse=True) for function in (jitprim.unique, torch.unique))
    require_equal(torch.cat(ours()), torch.cat(theirs()))
    print_beside("unique with inverse, 2^26 int64 below 10^7", ours, theirs)

    integers, floats = random_integers(size // 2, torch.int32), torch.randn(size // 2, device="cuda")
    for label, arrays in (
        ("int32", [integers]),
        ("float32", [floats]),
        ("int32 with 4-byte values", [integers, floats]),
        ("int64", [random_integers(size // 2, torch.int64)]),
    ):
        print_row(f"radix_sort, 2^27 {label}", microseconds(partial(jitprim.radix_sort, *arrays), 3), "", "")


def time_small(_size: int) -> None:
    print_head("Pairs: µs, and PyTorch's time over ours", "int32", "in a graph", "int64", "in a graph")
    for count in (100, 1000, 4000, 10_000, 30_000, 100_000):
        cells = []
        for dtype in (torch.int32, torch.int64):
            keys = random_integers(count, dtype)
            ours, theirs = partial(jitprim.radix_sort, keys, jitprim.counting()), partial(torch.sort, keys, stable=True)
            require_equal(ours()[1], theirs().indices)
            for own, other in (
                (microseconds(ours, 51), microseconds(theirs, 51)),
                (in_a_graph(ours), in_a_graph(theirs)),
            ):
                cells.append(f"{own:.0f}, {other / own:.2f}×")
        print_row(f"{count:,}", *cells)


def added_at(values: Any, index: Any, size: int) -> Any:
    return values.new_zeros(size, *values.shape[1:]).index_add_(0, index, values)


def time_scatter(size: int) -> None:
    print_head("Sums of float32", "µs", "%", "`index_add_` µs", "×", "`not_guaranteed` µs", "×")
    cases: list[tuple[Any, ...]] = [
        (f"2^26 into {groups:,}", size // 4, (), groups, False) for groups in (10, 10**4, 10**7)
    ]
    for width in (64, 128):
        cases += [
            (f"2^22 rows of {width}, {spread}", size >> 6, (width,), size >> 10, spread == "Zipf")
            for spread in ("uniform", "Zipf")
        ]
    for label, count, row, groups, is_skewed in cases:
        values = torch.empty(count, *row, device="cuda").random_(-4, 5)
        index = zipf(count, groups) if is_skewed else torch.randint(groups, (count,), device="cuda")
        ours, theirs = partial(jitprim.scatter_reduce, values, index, groups), partial(added_at, values, index, groups)
        loose = partial(ours, determinism="not_guaranteed")
        require_close(result := ours(), theirs())
        require_close(loose(), result)
        own, other, quick = microseconds(ours), microseconds(theirs, 3), microseconds(loose)
        share = percent(values.nbytes + index.nbytes + result.nbytes, own)
        print_row(label, own, share, other, f"{other / own:.2f}", quick, f"{other / quick:.2f}")


def time_histogram(size: int) -> None:
    print_head("2^28 samples, 256 bins", "µs", "%")
    integers, edges = (
        torch.randint(256, (size,), dtype=torch.int32, device="cuda"),
        torch.linspace(0, 256, 257, dtype=torch.float64, device="cuda"),
    )
    for label, samples, bins in (
        ("int32", integers, (256, (0, 256))),
        ("uint8", integers.byte(), (256, (0, 256))),
        ("float32, with edges", integers + 0.5, (edges,)),
    ):
        run = partial(jitprim.histogram, samples, *bins)
        require_equal(run(), integers.bincount())
        print_row(label, time := microseconds(run), percent(samples.nbytes, time))

    print()
    print_head(
        "2^26 int32: µs if uniform, Zipf, two, equal", "Counts", "int32 weights", "float32 weights", "`not_guaranteed`"
    )
    weights = integers[: size // 4]
    kinds: list[dict[str, Any]] = [{}, {"weights": weights}, {"weights": weights.float()}]
    kinds.append(kinds[-1] | {"determinism": "not_guaranteed"})
    for count in (256, 2048, 50_000, 65_536, 1 << 22):
        uniform = torch.randint(count, weights.shape, dtype=torch.int32, device="cuda")
        spreads = (uniform, zipf(len(weights), count).int(), uniform & 1, uniform & 0)
        times = [
            [microseconds(partial(jitprim.histogram, samples, count, (0, count), **kind), 3) for samples in spreads]
            for kind in kinds
        ]
        print_row(f"{count:,} bins", *(", ".join(f"{time:,.0f}" for time in each) for each in times))


def main() -> None:
    suites = {
        "top-k": time_top_k,
        "ragged": time_ragged,
        "sorts": time_sorts,
        "small": time_small,
        "scatter": time_scatter,
        "histogram": time_histogram,
    }
    run_suites(suites, 28)


if __name__ == "__main__":
    main()
