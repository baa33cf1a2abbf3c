"""The scans."""

from __future__ import annotations

from typing import Any

from ._call import IN_PLACE, Call, Determinism, Items
from ._dtypes import DType, DTypeLike
from ._members import Members, Segments, add_segments, folding
from ._operators import OperatorLike
from ._plan import Plan
from ._replay import replayable


def _add_device_init(call: Call, members: Members, given: Items | None, total: DType, length: int) -> None:
    if given is not None:
        inits = call.take_beside("device_init", given, length)
        inits.require_dtype(total)
        members["device_init"] = inits.native


@replayable
def scan(
    values: Items,
    op: OperatorLike = "sum",
    *,
    exclusive: bool = False,
    init: Any = None,
    device_init: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> Any:
    """Item i of the result is `init op values[0] op ... op values[i]`. An `exclusive` scan stops before `values[i]`.

    `op` and `dtype` are as in `reduce`, but only an exclusive scan with an operator of your own needs an init.
    `device_init` is an array of one item in the place of `init`. `out` may be `values` itself, if that is
    contiguous.
    """
    call = Call(plan)
    source = call.take("values", values, IN_PLACE)
    count = call.count(source)
    members, total = folding(call, source, op, dtype, init)
    _add_device_init(call, members, device_init, total, 1)
    result = call.output("out", out, total, (count,), access=IN_PLACE)
    members["count"], members["exclusive"], members["out"] = count, bool(exclusive), result.native
    call.run("scan", members, determinism)
    return result.given


@replayable
def segmented_scan(
    values: Items,
    segments: Segments,
    op: OperatorLike = "sum",
    *,
    exclusive: bool = False,
    init: Any = None,
    device_init: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> Any:
    """Scans each segment as `scan` does. `segments` is as in `segmented_reduce`, but they must not overlap.

    `device_init` has an item for each segment. Items in no segment are not written, and are 0 in a new array.
    """
    call = Call(plan)
    source = call.take("values", values, IN_PLACE)
    members, total = folding(call, source, op, dtype, init)
    _add_device_init(call, members, device_init, total, add_segments(call, members, segments, source))
    may_leave_gaps = "segments.size" not in members
    result = call.output("out", out, total, (call.count(source),), access=IN_PLACE, zeroed=may_leave_gaps)
    members["exclusive"], members["out"] = bool(exclusive), result.native
    call.run("segmented_scan", members, determinism)
    return result.given
