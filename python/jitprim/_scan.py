"""The scans."""

from __future__ import annotations

from typing import Any

from ._algorithm import algorithm
from ._call import Call
from ._dtypes import DTypeLike
from ._members import Folding, add_segments, converted
from ._operators import OperatorLike
from ._plan import Plan
from ._types import ArrayT, Composite, Determinism, Items, Scalar, Segments


def _add_start(call: Call, folding: Folding, exclusive: Any, device_init: Any, length: int, items: Any) -> None:
    """Adds what comes before the first item. `length` is the number of inits."""
    is_exclusive = folding.members["exclusive"] = bool(call.number("exclusive", exclusive))
    if device_init is None:
        if is_exclusive and not folding.start_from_identity():
            raise ValueError("init is needed for an exclusive scan, since op has no known identity")
        return
    if folding.members["init"] is not None:
        raise ValueError("init and device_init are both given")
    inits, fold = call.take_beside("device_init", device_init, length), folding.fold
    if inits.dtype is not items.dtype and inits.dtype is not fold.accumulator:
        inits.require_dtype(fold.result)
    folding.members["device_init"] = converted(call, inits, fold.accumulator)


@algorithm
def scan(
    call: Call,
    values: ArrayT | Composite,
    op: OperatorLike = "sum",
    *,
    exclusive: bool = False,
    init: Scalar | None = None,
    device_init: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Item i of the result is `init op values[0] op ... op values[i]`. An `exclusive` scan stops before `values[i]`.

    `op` and `dtype` are as in `reduce`. An exclusive scan with an operator of your own needs an init. `device_init` is
    an array of one item in the place of `init`, with the dtype of the values or of the result. `out` may be `values`
    itself.
    """
    source, given = call.take("values", values), call.take_output("out", out)
    folding, count = Folding(call, source, op, call.wanted(dtype, given), init), call.count(source)
    _add_start(call, folding, exclusive, device_init, 1, source)
    result = folding.output("out", given, (count,))
    call.launch("scan", folding.members | {"count": count}, determinism)
    return result.result


@algorithm
def segmented_scan(
    call: Call,
    values: ArrayT | Composite,
    segments: Segments,
    op: OperatorLike = "sum",
    *,
    exclusive: bool = False,
    init: Scalar | None = None,
    device_init: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Scans each segment as `scan` does. `segments` is as in `segmented_reduce`, but they must not overlap.

    `device_init` has an item for each segment. Items in no segment are not written, and are 0 in a new array.
    """
    source, given = call.take("values", values), call.take_output("out", out)
    folding = Folding(call, source, op, call.wanted(dtype, given), init)
    _add_start(call, folding, exclusive, device_init, add_segments(call, folding.members, segments, source), source)
    result = folding.output("out", given, (call.count(source),), zeroed="segments.begins" in folding.members)
    call.launch("segmented_scan", folding.members, determinism)
    return result.result
