"""The reductions."""

from __future__ import annotations

import math
from typing import Any

from ._algorithm import algorithm
from ._binding import bind_fold, from_python
from ._call import Call, Operand
from ._counts import for_each_segment, real_count
from ._dtypes import DTypeLike, int64, is_float, is_short_float
from ._layouts import zipped
from ._lazy import apply
from ._members import Folding, add_segments, as_flags, mapped, report_empty_segments
from ._operators import OperatorLike
from ._plan import Plan
from ._sizes import surely
from ._specification import Iterator, Members
from ._types import ArrayT, Composite, Determinism, Items, Scalar, Segments


def _reduce(
    call: Call, source: Operand, op: Any, init: Any, dtype: Any, given: Operand | None, determinism: str
) -> Any:
    folding, count = Folding(call, source, op, call.wanted(dtype, given), init), call.count(source)
    needs_items = not folding.start_from_identity()
    if needs_items and not call.is_compiling and surely(count == 0):
        raise ValueError("values has no items, and op has no known identity: give init=")
    counted = source.items.counted if needs_items and given is None else None
    result = folding.output("out", given, (), zeroed=counted is not None)
    call.launch("reduce", folding.members | {"count": count}, determinism)
    if counted is not None:
        zero = Iterator("counting", int64, numbers=(0, 0))
        report_empty_segments(call, {"segments.begins": zero, "segments.ends": real_count(call, counted, count)}, 1)
    return result.result


@algorithm
def reduce(
    call: Call,
    values: ArrayT | Composite,
    op: OperatorLike = "sum",
    *,
    init: Scalar | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Gives `init op values[0] op values[1] ...` as an array of no dimensions.

    `op` must be associative, and need not commute. No items give `init`, or the identity of a named operator.

    The result has `dtype`: by default that of `out`, else that of the plan, else NumPy's. So sums and products of bools
    and integers have 64 bits. 16-bit floats are folded in float32 and rounded once. "min" and "max" give NaN if there
    is one, and "nanmin" and "nanmax" pass over NaNs.
    """
    return _reduce(call, call.take("values", values), op, init, dtype, call.take_output("out", out), determinism)


@algorithm
def transform_reduce(
    call: Call,
    values: ArrayT | Composite,
    transform: OperatorLike,
    op: OperatorLike = "sum",
    *,
    init: Scalar | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """`reduce` of `map(values, transform, dtype)`, into `dtype`: by default that of `out`."""
    source, given = call.take("values", values), call.take_output("out", out)
    # A total of 16 bits is rounded once, at the end, and not also item by item.
    if dtype is None and given is not None and not is_short_float(given.dtype):
        dtype = given.dtype
    transformed = Operand("values", apply(call, "transform", source, transform, dtype), source.shape)
    return _reduce(call, transformed, op, init, dtype, given, determinism)


@algorithm
def segmented_reduce(
    call: Call,
    values: ArrayT | Composite,
    segments: Segments,
    op: OperatorLike = "sum",
    *,
    init: Scalar | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Reduces each segment as `reduce` does, at a speed that hardly depends on the mix of lengths.

    `segments` is CSR offsets, a pair (begins, ends), or the length of every segment. Offsets out of range are cut off
    at the ends of `values`, and raise later: see `check`.

    An empty segment gives `init`, or the identity of a named operator. With neither it has no result: its item of `out`
    stays as it is, and with no `out` it raises as an offset out of range does.
    """
    source, given = call.take("values", values), call.take_output("out", out)
    folding = Folding(call, source, op, call.wanted(dtype, given), init)
    count = add_segments(call, folding.members, segments, source)
    may_leave_gaps = not folding.start_from_identity() and "segments.begins" in folding.members
    result = folding.output("out", given, (count,), zeroed=may_leave_gaps)
    call.launch("segmented_reduce", folding.members, determinism)
    if may_leave_gaps and given is None:
        report_empty_segments(call, folding.members, count)
    return result.result


def _with_no_index_for_nan(found: Any) -> Any:
    return found.best, found.index.astype(int64) | -(found.best != found.best).astype(int64)


def _locate(call: Call, op: str, values: Any, segments: Any, out: Any, values_out: Any) -> Any:
    source = call.take("values", values)
    source.require_reals()
    extreme = bind_fold(call.code("op", op, 2), source.dtype, source.dtype).op
    members: Members = {"in": source.items, "op": call.function("op", op, extreme)}
    if segments is None:
        members["count"] = call.count(source)
    shape = () if segments is None else (add_segments(call, members, segments, source),)
    result = call.index_output("out", out, shape)
    items = None if values_out is None else call.output("values_out", values_out, source.dtype, shape)
    kernel = "reduce" if segments is None else "segmented_reduce"
    if op in ("min", "max") or not is_float(source.dtype):
        call.launch(kernel, members | {"index_out": result.items, "out": None if items is None else items.items})
        return result.result

    # Where there are only NaNs, the library gives the first of them. A second launch turns its index into -1.
    count = math.prod(shape)
    best, index = call.temporary(source.dtype, count).items, call.temporary(result.dtype, count).items
    call.launch(kernel, members | {"index_out": index, "out": best})
    found = zipped(best=best, index=index)
    settled = mapped(call, found, from_python(_with_no_index_for_nan, (found.dtype,), found.dtype, "out"))
    if segments is not None:
        settled = for_each_segment(call, members, settled)
    best_out = Iterator("discard", source.dtype) if items is None else items.items
    call.copy(settled, zipped(best=best_out, index=result.items), count)
    return result.result


@algorithm
def argmin(
    call: Call,
    values: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """The index of the first smallest item, or of each segment's, counted from its start. For no items it is -1.

    If there is a NaN, it is the index of the first one. `values_out` gets the items themselves.
    """
    return _locate(call, "min", values, segments, out, values_out)


@algorithm
def argmax(
    call: Call,
    values: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """As `argmin`, for the first largest item."""
    return _locate(call, "max", values, segments, out, values_out)


@algorithm
def nanargmin(
    call: Call,
    values: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """As `argmin`, but it passes over NaNs. If there is nothing else, the index is -1, as for no items."""
    return _locate(call, "nanmin", values, segments, out, values_out)


@algorithm
def nanargmax(
    call: Call,
    values: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """As `argmax`, but it passes over NaNs. If there is nothing else, the index is -1, as for no items."""
    return _locate(call, "nanmax", values, segments, out, values_out)


@algorithm
def warp_reduce(
    call: Call,
    values: ArrayT | Composite,
    width: int,
    op: OperatorLike = "sum",
    *,
    valid_lanes: int | None = None,
    head_flags: Items | None = None,
    tail_flags: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Reduces each `width` items, 1 to 64, or the first `valid_lanes` of them, as a warp would.

    Types are as in `reduce`. With flags, which are not zero where a segment begins or ends, item i of the result is the
    total of the segment that begins there. Its other items are not written, and are 0 in a new array.
    """
    width = call.integer("width", width)
    if not 1 <= width <= 64:
        raise ValueError(f"width is {width}, and must be 1 to 64")
    if valid_lanes is not None and not 1 <= (valid_lanes := call.integer("valid_lanes", valid_lanes)) <= width:
        raise ValueError(f"valid_lanes is {valid_lanes}, and must be 1 to the width {width}")
    source, given = call.take("values", values), call.take_output("out", out)
    folding, count = Folding(call, source, op, call.wanted(dtype, given)), call.count(source)
    for name, flags in (("head_flags", head_flags), ("tail_flags", tail_flags)):
        folding.members[name] = None if flags is None else as_flags(call, call.take_beside(name, flags, count))
    has_flags = head_flags is not None or tail_flags is not None
    result = folding.output("out", given, (count if has_flags else (count + width - 1) // width,), zeroed=has_flags)
    call.launch("warp_reduce", folding.members | {"count": count, "width": width, "valid_lanes": valid_lanes})
    return result.result
