"""Binary search."""

from __future__ import annotations

from typing import Any

from ._call import Call, Items
from ._dtypes import bool_
from ._members import Members, shape_of
from ._operators import OperatorLike
from ._plan import Plan
from ._replay import replayable


@replayable
def binary_search(
    sorted: Items,
    values: Items,
    *,
    op: OperatorLike = "less",
    upper: bool = False,
    out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """For each value, the first index of `sorted` at which it could be inserted, or with `upper` the last.

    `op` is the order of `sorted`, and `values` has its dtype.
    """
    call = Call(plan)
    haystack, needles = call.take("sorted", sorted), call.take("values", values)
    needles.require_dtype(haystack.dtype)
    result = call.index_output("out", out, shape_of(needles, call.count(needles)))
    members: Members = {"sorted": haystack.native, "count": call.count(haystack), "upper": bool(upper)}
    members |= {"values": needles.native, "value_count": call.count(needles), "out": result.native}
    call.run("binary_search", members | {"op": call.operator("op", op, (haystack.dtype,) * 2, bool_)})
    return result.given
