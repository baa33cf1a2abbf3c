"""Binary search."""

from __future__ import annotations

from typing import Any

from ._algorithm import algorithm
from ._call import Call
from ._members import converted, order
from ._operators import OperatorLike
from ._plan import Plan
from ._promotion import promote
from ._specification import Members
from ._types import ArrayT, Composite, Items


@algorithm
def binary_search(
    call: Call,
    sorted: ArrayT | Composite,
    values: Items,
    *,
    op: OperatorLike = "less",
    upper: bool = False,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """For each value, the first index of `sorted` at which it could be inserted, or with `upper` the last.

    `op` is the order of `sorted`. The named orders have NaNs above infinity, as the sorts do. Two dtypes are compared
    in the one that NumPy promotes them to.
    """
    haystack, needles = call.take("sorted", sorted), call.take("values", values)
    if "V" in (haystack.dtype.kind, needles.dtype.kind):
        needles.require_dtype(haystack.dtype)
    common = promote(haystack.dtype, needles.dtype)
    result = call.index_output("out", out, call.shape(needles))
    members: Members = {
        "sorted": converted(call, haystack, common),
        "count": call.count(haystack),
        "values": converted(call, needles, common),
        "value_count": call.count(needles),
        "op": order(call, op, common, is_strict=False),
        "upper": bool(call.number("upper", upper)),
        "out": result.items,
    }
    call.launch("binary_search", members)
    return result.result
