"""Scatter-reduce. The library handles single items. Other calls become a grouping and a segmented reduce."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._algorithm import algorithm
from ._binding import from_python
from ._call import Call, Operand
from ._counts import for_each_segment
from ._dtypes import DTypeLike, int32, int64
from ._group import Groups, launch_group_by, take_size
from ._layouts import Shape, bounded, broadcast, differ, viewed, zipped
from ._lines import Lines, in_segments
from ._members import Folding, converted, mapped
from ._operators import OperatorLike
from ._plan import Plan
from ._ranked import require_numbering
from ._reduce import locate, reduce_segments, take_weights, weighted
from ._rows import as_rows, flattened, gathered_width, has_rows
from ._sizes import surely
from ._specification import Iterator, Members
from ._types import ArrayT, Composite, Determinism, Items, Scalar

_EXTREMES = ("min", "max", "nanmin", "nanmax")
_LOCATING = {"argmin": "min", "argmax": "max", "nanargmin": "nanmin", "nanargmax": "nanmax"}


@dataclass
class _Grouped:
    """The values as rows that lie group by group."""

    values: Operand
    lines: Lines
    offsets: Iterator
    order: Iterator


def _row_shape(call: Call, values: Operand, index: Operand) -> Shape:
    """The axes of the values that follow those of the index."""
    shape = call.shape(index)
    if values.shape is None or call.is_compiling:
        return () if values.shape is None else values.shape[len(shape) :]
    if len(values.shape) < len(shape) or differ(values.shape[: len(shape)], shape):
        raise ValueError(f"values has the shape {values.shape}, which must begin with that of {index.name}, {shape}")
    return values.shape[len(shape) :]


def _take_groups(call: Call, groups: tuple[Any, ...], size: Any) -> tuple[Operand, Operand]:
    if len(groups) != len(Groups._fields):
        raise TypeError("index must be an array of integers, or the Groups that group_by gives")
    offsets, order = call.take("index.offsets", groups[1]), call.take("index.order", groups[2])
    for operand in (offsets, order):
        operand.require_integers()
    if size is not None and groups[0] is not None:
        raise ValueError("size is given, and index has only the groups that occur: use group_by(index, size)")
    if size is not None:
        call.require_length(offsets, take_size(call, size) + 1)
    return offsets, order


def _sorted_once(call: Call, values: Operand, index: Operand, size: int) -> tuple[Operand, Operand]:
    count = call.count(index)
    dtype = int64 if surely(count >= 2**31) else int32
    offsets, order = call.temporary(dtype, size + 1), call.temporary(dtype, count)
    keys = Operand(index.name, index.items.uncounted, index.shape)
    if (counted := index.items.counted) is not None:
        keys.items = index.items
    elif (counted := values.items.counted) is not None:
        keys.items = keys.items.counted_like(counted)._replace(numbers=(math.prod(call.shape(index)[1:]),))
    launch_group_by(call, keys, {"offsets_out": offsets.items, "order_out": order.items}, size)
    return offsets, order


def _position_or_first(place: Any) -> Any:
    return place.position * (place.number < place.end)


def _in_order(rows: Iterator, order: Iterator, copied: Callable[[Iterator], Iterator]) -> Iterator:
    """`rows` in `order`. Each part with one item per row, such as the indices of a gather, goes through `copied`."""
    if not has_rows(rows):
        return rows if rows.kind == "constant" else copied(rows)
    if rows.kind in ("map_input", "zip"):
        return rows._replace(parts=tuple(_in_order(part, order, copied) for part in rows.parts))
    if rows.kind == "gather":
        return rows._replace(parts=(rows.parts[0], copied(rows.parts[1])))
    return Iterator("gather", rows.dtype, (rows, order))


def _with_ordered_indices(call: Call, rows: Iterator, offsets: Operand, order: Operand) -> Iterator:
    """`rows` in the order of their groups, where some of them are gathered themselves.

    The kernel would wait for three loads in turn: a position, the index there, and that row. So an earlier launch puts
    the indices in order.
    """
    count, sources, copies = call.count(order), dict[str, Iterator](), dict[str, Iterator]()

    def copied(items: Iterator) -> Iterator:
        name = f"part{len(sources)}"
        sources[name], copies[name] = items, call.temporary(items.dtype, count).items
        return copies[name]

    result = _in_order(rows, order.items, copied)
    if sources:
        # After the last group, the order of a grouping that had a count on the device is not written.
        end = Iterator("gather", offsets.dtype, (offsets.items, Iterator("counting", int64, numbers=(-1, 0))))
        places = zipped(position=order.items, number=Iterator("counting", int64, numbers=(0, 1)), end=end)
        positions = mapped(call, places, from_python(_position_or_first, (places.dtype,), order.dtype, "index"))
        parts = zipped(**sources)
        call.copy(Iterator("gather", parts.dtype, (bounded(parts, count), positions)), zipped(**copies), count)
    return result


def _cut_at_count(call: Call, counted: Iterator, offsets: Operand, order: Operand) -> tuple[Operand, Operand]:
    """The begins and ends of the groups, without the positions from the count of `counted` on.

    The positions rise within each group, so those that stay come first.
    """
    pairs = zipped(position=order.items.uncounted, count=viewed(counted.parts[1], [(call.count(order), 0)]))
    is_kept = from_python(lambda pair: pair.position < pair.count, (pairs.dtype,), order.dtype, "index")
    kept = Operand(order.name, bounded(mapped(call, pairs, is_kept), call.count(order)), order.shape)
    lines = in_segments(call, kept, offsets)
    sizes = call.temporary(order.dtype, lines.segments)
    reduce_segments(call, kept, lines, "sum", None, None, order.dtype, sizes, "run_to_run")
    begins = for_each_segment(call, lines.members, offsets.items.uncounted)
    pairs = zipped(begin=begins, size=sizes.items)
    ends = mapped(call, pairs, from_python(lambda pair: pair.begin + pair.size, (pairs.dtype,), offsets.dtype, "index"))
    return Operand(offsets.name, begins, sizes.shape), Operand(offsets.name, ends, sizes.shape)


def _gathered(
    call: Call, values: Operand, row: Shape, offsets: Operand, order: Operand, counted: Iterator | None = None
) -> _Grouped:
    """`counted` is the values' count on the device, if the grouping may have positions past it."""
    count, width, items = call.count(order), math.prod(row), values.items.uncounted
    if surely(width == 1):
        items = Iterator("gather", items.dtype, (items, order.items))
    else:
        whole = as_rows(items, count, width)
        if gathered_width(items) is not None and values.items.counted is None:
            items = flattened(_with_ordered_indices(call, whole, offsets, order), width)
        else:
            items = flattened(Iterator("gather", items.dtype, (whole, order.items)), width)
    rows = Operand("values", items, (count, *row), shown_as=values.shown_as)
    segments = offsets if counted is None else _cut_at_count(call, counted, offsets, order)
    return _Grouped(rows, in_segments(call, rows, segments), offsets.items, order.items)


def _place_in_order(found: Any) -> Any:
    return (found.start.astype(int64) + found.index) * (found.index >= 0)


def _position_or_none(found: Any) -> Any:
    return found.position.astype(int64) | -(found.index < 0).astype(int64)


def _locate(call: Call, op: str, grouped: _Grouped, items: Operand | None, result: Operand) -> None:
    """Writes the position in the values of each group's extreme to `result`."""
    lines, count = grouped.lines, math.prod(grouped.lines.result_shape)
    if not call.is_compiling and surely(call.count(grouped.values) == 0):
        locate(call, op, grouped.values, lines, result, items)
        return
    index = call.temporary(int64 if surely(lines.shape[0] >= 2**31) else int32, count)
    locate(call, op, grouped.values, lines, index, items)
    starts = broadcast(grouped.offsets, (lines.segments, 1), (lines.segments, lines.width))
    found = zipped(start=starts, index=index.items)
    places = mapped(call, found, from_python(_place_in_order, (found.dtype,), int64, "index"))
    found = zipped(position=Iterator("gather", grouped.order.dtype, (grouped.order, places)), index=index.items)
    call.copy(
        mapped(call, found, from_python(_position_or_none, (found.dtype,), result.dtype, "index")), result.items, count
    )


@algorithm
def scatter_reduce(
    call: Call,
    values: ArrayT | Composite,
    index: Items | Groups,
    size: int | None = None,
    op: OperatorLike = "sum",
    *,
    weights: Items | None = None,
    init: Scalar | None = None,
    empty: Scalar | None = None,
    return_index: bool = False,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Item g of the result is the reduction of the values whose `index` is g, in their order. The bits repeat.

    Values of the shape [N, ...] with N indices are rows, and give [size, ...]. A negative index counts from the end.
    One that is out of range touches nothing, and raises an IndexError later: see `check`. In place of the index and
    `size`, give the `Groups` of `group_by`, to sort an index only once. The other arguments are as in
    `segmented_reduce`.

    `op` may also be "argmin", "argmax", "nanargmin" or "nanargmax", which give the position in `values` of each group's
    first extreme, or -1 for no items. With `return_index`, a minimum or a maximum gives those positions too.
    """
    source, given = call.take("values", values), call.take_output("out", out)
    if type(index) is tuple:
        groups = _take_groups(call, index, size)
        indices = groups[1]
    else:
        indices, groups = call.take("index", index), None
        indices.require_integers()
        if size is None:
            raise TypeError("size is needed, unless index is the Groups that group_by gives")
        size = take_size(call, size)
    row = _row_shape(call, source, indices)
    source.shape = call.count(indices), *row
    if weights is not None:
        call.require_paired(factors := take_weights(call, weights, source), indices)
        factors.shape = source.shape[:1]
        source = weighted(call, source, factors, 0)

    def grouped() -> _Grouped:
        if groups is None:
            return _gathered(call, source, row, *_sorted_once(call, source, indices, size))
        return _gathered(call, source, row, *groups, source.items.counted)

    name = op if type(op) is str else None
    if name in _LOCATING or call.number("return_index", return_index):
        if name not in (*_LOCATING, *_EXTREMES) or any(each is not None for each in (init, empty, dtype)):
            raise ValueError("the positions of extremes need a named minimum or maximum, and no init, empty or dtype")
        if source.shown_as is not None:
            source.items = converted(call, source, source.shown_as)
        rows = grouped()
        shape = rows.lines.result_shape
        rows.lines.require_fit(call, given, shape)
        items = None if name in _LOCATING else call.output("out", given, source.dtype, shape)
        positions = call.index_output("out", out if items is None else None, shape)
        require_numbering(positions, call.count(indices))
        _locate(call, _LOCATING.get(name, name), rows, items, positions)
        return positions.result if items is None else (items.result, positions.result)

    if groups is None and surely(math.prod(row) == 1):
        folding = Folding(call, source, op, call.wanted(dtype, given), init)
        if empty is not None:
            folding.members["empty"] = call.value("empty", empty, folding.fold.accumulator)
        # An empty group may have no result, and only the offsets of a grouping can report that.
        if empty is not None or folding.start_from_identity() or given is not None:
            result = folding.output("out", given, (size, *row))
            members: Members = {"indices": indices.items, "count": call.count(indices), "size": size}
            call.launch("scatter_reduce", folding.members | members, determinism)
            return result.result
    rows = grouped()
    return reduce_segments(call, rows.values, rows.lines, op, init, empty, dtype, given, determinism)
