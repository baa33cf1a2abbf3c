"""The reductions."""

from __future__ import annotations

from typing import Any

from . import _lazy
from ._call import Call, Determinism, Items
from ._dtypes import DTypeLike
from ._members import Segments, add_segments, folding
from ._operators import OperatorLike
from ._plan import Plan
from ._replay import replayable


@replayable
def reduce(
    values: Items,
    op: OperatorLike = "sum",
    *,
    init: Any = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> Any:
    """Gives `init op values[0] op values[1] ...` as an array of no dimensions.

    `op` must be associative, and need not commute. One of your own needs an `init`. It works in `dtype`, which is that
    of `values` by default and is never promoted: a sum of int8 wraps, and one of bools counts only with an integer
    `dtype`.
    """
    call = Call(plan)
    source = call.take("values", values)
    members, total = folding(call, source, op, dtype, init)
    result = call.output("out", out, total, ())
    members["count"], members["out"] = call.count(source), result.native
    call.run("reduce", members, determinism)
    return result.given


def transform_reduce(
    values: Items,
    transform: OperatorLike,
    op: OperatorLike = "sum",
    *,
    init: Any = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> Any:
    """`reduce` over `transform` of each item, which gives `dtype`."""
    return reduce(_lazy.map(values, transform, dtype), op, init=init, out=out, determinism=determinism, plan=plan)


@replayable
def segmented_reduce(
    values: Items,
    segments: Segments,
    op: OperatorLike = "sum",
    *,
    init: Any = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> Any:
    """Reduces each segment as `reduce` does, at a speed that hardly depends on the mix of lengths.

    `segments` is CSR offsets, a pair (begins, ends), or the length of every segment. Nothing checks that offsets are
    in range. An empty segment gives `init`, or the identity of a built-in.
    """
    call = Call(plan)
    source = call.take("values", values)
    members, total = folding(call, source, op, dtype, init)
    result = call.output("out", out, total, (add_segments(call, members, segments, source),))
    members["out"] = result.native
    call.run("segmented_reduce", members, determinism)
    return result.given


def _locate(
    op: str, values: Items, segments: Segments | None, out: Items | None, values_out: Items | None, plan: Plan | None
) -> Any:
    call = Call(plan)
    source = call.take("values", values)
    members, _ = folding(call, source, op, None)
    if segments is None:
        members["count"] = call.count(source)
    shape = () if segments is None else (add_segments(call, members, segments, source),)
    result = call.index_output("out", out, shape)
    members["index_out"] = result.native
    if values_out is not None:
        members["out"] = call.output("values_out", values_out, source.dtype, shape).native
    call.run("reduce" if segments is None else "segmented_reduce", members)
    return result.given


@replayable
def argmin(
    values: Items,
    *,
    segments: Segments | None = None,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """The index of the first smallest item, or of each segment's, counted from its start. For no items it is -1.

    NaNs are ignored unless there is nothing else. `values_out` gets the items themselves.
    """
    return _locate("min", values, segments, out, values_out, plan)


@replayable
def argmax(
    values: Items,
    *,
    segments: Segments | None = None,
    out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """As `argmin`, for the first largest item."""
    return _locate("max", values, segments, out, values_out, plan)


@replayable
def warp_reduce(
    values: Items,
    width: int,
    op: OperatorLike = "sum",
    *,
    valid_lanes: int | None = None,
    head_flags: Items | None = None,
    tail_flags: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """Reduces each `width` items, 1 to 64, or the first `valid_lanes` of them, as a warp would.

    With flags, which are not zero where a segment begins or ends, item i of the result is the total of the segment that
    begins there. Its other items are not written, and are 0 in a new array.
    """
    if not 1 <= width <= 64:
        raise ValueError(f"width is {width}, and must be 1 to 64")
    if valid_lanes is not None and not 1 <= valid_lanes <= width:
        raise ValueError(f"valid_lanes is {valid_lanes}, and must be 1 to the width {width}")
    call = Call(plan)
    source = call.take("values", values)
    count = call.count(source)
    members, total = folding(call, source, op, dtype)
    for name, flags in (("head_flags", head_flags), ("tail_flags", tail_flags)):
        members[name] = None if flags is None else call.take_beside(name, flags, count).native
    has_flags = head_flags is not None or tail_flags is not None
    result = call.output("out", out, total, (count if has_flags else -(-count // width),), zeroed=has_flags)
    call.run(
        "warp_reduce", members | {"count": count, "width": width, "valid_lanes": valid_lanes, "out": result.native}
    )
    return result.given
