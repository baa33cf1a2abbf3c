"""The reductions."""

from __future__ import annotations

import math
from typing import Any

from ._algorithm import algorithm
from ._arguments import Lazy
from ._binding import bind_fold, from_python
from ._call import Call, Operand
from ._counts import for_each_segment, real_count
from ._dtypes import DTypeLike, int64, is_float, is_integer, is_short_float, uint64
from ._layouts import broadcast, fits_weights, shape_of_weights, zipped
from ._lazy import apply
from ._lines import Lines, along, axes_of, in_segments
from ._members import Folding, as_flags, mapped, report_empty_segments
from ._operators import OperatorLike
from ._plan import Plan
from ._promotion import common_type, widened
from ._rows import as_rows, is_quicker_as_rows
from ._sizes import surely
from ._specification import Iterator, Members
from ._types import ArrayT, Axes, Composite, Determinism, Items, Scalar, Segments

# reduce_each_row gives each row to one warp. A few long rows are better shared out, as segments of one size.
_WIDEST_ROW_FOR_A_WARP = 8192
_ROWS_TO_FILL_A_GPU = 8192
# For shorter lines, the temporary of a separate launch would be too large beside the input.
_LEAST_LENGTH_FOR_OWN_LAUNCH = 16


def take_weights(call: Call, weights: Any, values: Operand) -> Operand:
    """As in NumPy, a Python int takes the type of integer values, and raises if it does not fit."""
    factors = call.take("weights", weights)
    if not (type(weights) is Lazy and factors.is_weak and is_integer(factors.dtype) and is_integer(values.dtype)):
        return factors
    kind, number, length, *_ = weights._parts
    return call.take("weights", Lazy(kind, number, length, values.dtype, False))


def weighted(call: Call, values: Operand, weights: Any, axis: int) -> Operand:
    """The products of the values and one weight for each place along `axis`. 16-bit floats multiply in float32."""
    shape, factors = call.shape(values) or (1,), take_weights(call, weights, values)
    one_a_place = shape_of_weights(factors.shape, shape, axis)
    if factors.shape is not None and not call.is_compiling and not fits_weights(factors.shape, one_a_place):
        raise ValueError(f"weights has the shape {factors.shape}, and needs {(shape[axis],)} for values of {shape}")
    if "V" in (values.dtype.kind, factors.dtype.kind):
        raise TypeError(f"weights of {factors.dtype} cannot multiply values of {values.dtype}. Use jitprim.map()")
    pairs = zipped(value=values.items, weight=broadcast(factors.items, one_a_place, shape))
    weak = {"f": "float", "c": "complex"}.get(factors.dtype.kind, "int")
    dtype = common_type([values.dtype, weak if factors.is_weak else factors.dtype])
    working = widened(dtype) if dtype.kind in "fc" else uint64 if dtype.kind == "u" else int64
    multiply = from_python(
        lambda a: a.value.astype(working) * a.weight.astype(working), (pairs.dtype,), working, "weights"
    )
    return Operand(values.name, mapped(call, pairs, multiply), values.shape, shown_as=dtype)


def _goes_by_row(lines: Lines, items: Iterator) -> bool:
    """Whether the lines are rows that are gathered or have a pitch. As flat items, they would be read one by one."""
    if not lines.axes or lines.has_rows or "segments.size" not in lines.members or lines.length is None:
        return False
    if not surely(lines.length <= _WIDEST_ROW_FOR_A_WARP) and not surely(lines.segments >= _ROWS_TO_FILL_A_GPU):
        return False
    return is_quicker_as_rows(items, lines.segments, lines.length)


def _fold_last_axes(call: Call, source: Operand, lines: Lines, folding: Folding, determinism: str) -> Lines:
    """Folds the last axes in a launch of their own, if other reduced axes lie apart from them. Gives what is left to do.

    In one launch, such as over the batch and the pixels of images, the items would be read one by one.
    """
    first = next((axis + 1 for axis in reversed(range(len(lines.shape))) if axis not in lines.axes), 0)
    earlier, length = tuple(axis for axis in lines.axes if axis < first), math.prod(lines.shape[first:])
    if not earlier or not surely(length >= _LEAST_LENGTH_FOR_OWN_LAUNCH):
        return lines
    totals = call.temporary(folding.fold.accumulator, math.prod(lines.shape[:first])).items
    last_axes = along(call, source, tuple(range(first, len(lines.shape))))
    _launch(call, last_axes, folding.members | {"init": None, "out": totals}, determinism)
    if (counted := source.items.counted) is not None:
        totals = totals.counted_like(counted)._replace(numbers=(counted.numbers[0] // length,))
    folding.members["in"] = totals
    return along(call, Operand(source.name, totals, lines.shape[:first]), earlier)


def _launch(call: Call, lines: Lines, members: Members, determinism: str = "run_to_run") -> Members:
    """Launches a reduction of `lines`, whose iterators are flat so far. Gives the members that it had."""
    algorithm, items, members = lines.algorithm("reduce"), members["in"], members | lines.members
    assert type(items) is Iterator
    members["in"] = items = lines.items(items)
    for name in ("out", "index_out"):
        if type(totals := members.get(name)) is Iterator:
            members[name] = lines.totals(totals)
    if _goes_by_row(lines, items):
        algorithm = "reduce_each_row"
        members = {name: content for name, content in members.items() if name not in lines.members}
        members |= {"in": as_rows(items, lines.segments, lines.length or 0), "count": lines.segments}
    call.launch(algorithm, members, determinism)
    return members


def _reduce(
    call: Call, source: Operand, lines: Lines, op: Any, init: Any, dtype: Any, given: Operand | None, determinism: str
) -> Any:
    folding = Folding(call, source, op, call.wanted(dtype, given), init)
    needs_items = not folding.start_from_identity()
    if needs_items and not call.is_compiling and surely(lines.length == 0):
        raise ValueError("values has no items, and op has no known identity: give init=")
    may_have_none = needs_items and given is None and "segments.size" not in lines.members
    counted = source.items.counted if may_have_none else None
    lines.require_fit(call, given, lines.result_shape)
    result = folding.output("out", given, lines.result_shape, zeroed=counted is not None)
    _launch(call, _fold_last_axes(call, source, lines, folding, determinism), folding.members, determinism)
    if counted is not None:
        zero = Iterator("counting", int64, numbers=(0, 0))
        count = real_count(call, counted, call.count(source))
        report_empty_segments(call, {"segments.begins": zero, "segments.ends": count}, 1)
    return result.result


@algorithm
def reduce(
    call: Call,
    values: ArrayT | Composite,
    op: OperatorLike = "sum",
    *,
    axis: Axes | None = None,
    keepdims: bool = False,
    weights: Items | None = None,
    init: Scalar | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Gives `init op values[0] op values[1] ...`, of all items or along an `axis` or a tuple of them.

    `op` must be associative, and need not commute. An empty input gives `init`, or the identity of a named operator.

    The result has `dtype`: by default that of `out`, else that of the plan, else NumPy's. So sums and products of bools
    and integers have 64 bits. 16-bit floats are folded in float32 and rounded once. "min" and "max" give NaN if there
    is one, and "nanmin" and "nanmax" pass over NaNs. "mean" and "logsumexp" give floats.

    `weights` multiply the values first. They have an item for each place along `axis`, or along axis 0 if there is no
    `axis`. They may also have the shape of `values` up to that axis, such as [B, L] for axis 1 of [B, L, D].
    """
    source = call.take("values", values)
    if weights is not None:
        axes = (0,) if axis is None else axes_of(call, axis, call.shape(source))
        if len(axes) != 1:
            raise ValueError(f"weights lie along one axis, and axis is {axis}")
        source = weighted(call, source, weights, axes[0])
    lines = along(call, source, axis, keepdims)
    return _reduce(call, source, lines, op, init, dtype, call.take_output("out", out), determinism)


@algorithm
def transform_reduce(
    call: Call,
    values: ArrayT | Composite,
    transform: OperatorLike,
    op: OperatorLike = "sum",
    *,
    axis: Axes | None = None,
    keepdims: bool = False,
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
    return _reduce(call, transformed, along(call, transformed, axis, keepdims), op, init, dtype, given, determinism)


@algorithm
def segmented_reduce(
    call: Call,
    values: ArrayT | Composite,
    segments: Segments,
    op: OperatorLike = "sum",
    *,
    axis: int | None = None,
    weights: Items | None = None,
    init: Scalar | None = None,
    empty: Scalar | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Reduces each segment as `reduce` does, at a speed that hardly depends on the mix of lengths.

    `segments` is CSR offsets, a pair (begins, ends), or the length of every segment. Offsets out of range are clamped
    to the ends of `values`, and raise an IndexError later: see `check`.

    Values of the shape [N, ...] are N rows, and give [S, ...]: each column is reduced by itself. One length for all
    segments counts single items, or rows with `axis=0`. `weights` has a factor for each row.

    An empty segment gives `empty`, or else `init`, or else the identity of a named operator. Unlike `init`, `empty` is
    never an operand. With none of the three, an empty segment has no result. Its item of `out` then stays as it is, and
    with no `out` it raises as an offset out of range does.
    """
    source, given = call.take("values", values), call.take_output("out", out)
    source = source if weights is None else weighted(call, source, weights, 0)
    return reduce_segments(
        call, source, in_segments(call, source, segments, axis), op, init, empty, dtype, given, determinism
    )


def reduce_segments(
    call: Call,
    source: Operand,
    lines: Lines,
    op: Any,
    init: Any,
    empty: Any,
    dtype: Any,
    given: Operand | None,
    determinism: str,
) -> Any:
    folding = Folding(call, source, op, call.wanted(dtype, given), init)
    if empty is not None:
        folding.members["empty"] = call.value("empty", empty, folding.fold.accumulator)
    may_leave_gaps = empty is None and not folding.start_from_identity() and lines.length is None
    lines.require_fit(call, given, lines.result_shape)
    result = folding.output("out", given, lines.result_shape, zeroed=may_leave_gaps)
    members = _launch(call, lines, folding.members, determinism)
    if may_leave_gaps and given is None:
        report_empty_segments(call, members, lines.segments)
    return result.result


def _with_no_index_for_nan(found: Any) -> Any:
    return found.best, found.index.astype(int64) | -(found.best != found.best).astype(int64)


def _locate(
    call: Call, op: str, values: Any, segments: Any, axis: Any, keepdims: Any, out: Any, values_out: Any
) -> Any:
    source = call.take("values", values)
    if segments is not None and call.number("keepdims", keepdims):
        raise ValueError("keepdims is given with segments, whose axis always stays")
    lines = along(call, source, axis, keepdims) if segments is None else in_segments(call, source, segments, axis)
    result = call.index_output("out", out, lines.result_shape)
    items = None if values_out is None else call.output("values_out", values_out, source.dtype, lines.result_shape)
    for output in (result, items):
        lines.require_fit(call, output, lines.result_shape)
    locate(call, op, source, lines, result, items)
    return result.result


def locate(call: Call, op: str, source: Operand, lines: Lines, result: Operand, items: Operand | None) -> None:
    """Writes the index of each line's first extreme to `result`, and the extreme itself to `items`."""
    source.require_reals()
    extreme = bind_fold(call.code("op", op, 2), source.dtype, source.dtype).op
    members: Members = {"in": source.items, "op": call.function("op", op, extreme)}
    if op in ("min", "max") or not is_float(source.dtype):
        _launch(call, lines, members | {"index_out": result.items, "out": None if items is None else items.items})
        return

    # Where there are only NaNs, the library gives the first of them. A second launch turns its index into -1.
    count = math.prod(lines.result_shape)
    best, index = call.temporary(source.dtype, count).items, call.temporary(result.dtype, count).items
    _launch(call, lines, members | {"index_out": index, "out": best})
    found = zipped(best=best, index=index)
    settled = mapped(call, found, from_python(_with_no_index_for_nan, (found.dtype,), found.dtype, "out"))
    best_out = Iterator("discard", source.dtype) if items is None else items.items
    targets = zipped(best=best_out, index=result.items)
    if "count" not in lines.members:
        settled = for_each_segment(call, lines.members | {"in": lines.items(source.items)}, settled)
        if (counted := settled.counted) is not None:
            settled = settled._replace(numbers=(counted.numbers[0] * lines.width,))
    call.copy(settled, targets, count)


@algorithm
def argmin(
    call: Call,
    values: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    axis: Axes | None = None,
    keepdims: bool = False,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """The index of the first smallest item, or of each segment's, counted from its start. For no items it is -1.

    If there is a NaN, it is the index of the first one. `values_out` gets the items themselves. `axis` and `keepdims`
    are as in `reduce`, or with `segments` as in `segmented_reduce`. Several axes count as one, in row-major order.
    """
    return _locate(call, "min", values, segments, axis, keepdims, out, values_out)


@algorithm
def argmax(
    call: Call,
    values: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    axis: Axes | None = None,
    keepdims: bool = False,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """As `argmin`, for the first largest item."""
    return _locate(call, "max", values, segments, axis, keepdims, out, values_out)


@algorithm
def nanargmin(
    call: Call,
    values: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    axis: Axes | None = None,
    keepdims: bool = False,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """As `argmin`, but it passes over NaNs. If there is nothing else, the index is -1, as for no items."""
    return _locate(call, "nanmin", values, segments, axis, keepdims, out, values_out)


@algorithm
def nanargmax(
    call: Call,
    values: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    axis: Axes | None = None,
    keepdims: bool = False,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """As `argmax`, but it passes over NaNs. If there is nothing else, the index is -1, as for no items."""
    return _locate(call, "nanmax", values, segments, axis, keepdims, out, values_out)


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
        folding.members[name] = None if flags is None else as_flags(call, call.take_paired(name, flags, source))
    has_flags = head_flags is not None or tail_flags is not None
    result = folding.output("out", given, (count if has_flags else (count + width - 1) // width,), zeroed=has_flags)
    call.launch("warp_reduce", folding.members | {"count": count, "width": width, "valid_lanes": valid_lanes})
    return result.result
