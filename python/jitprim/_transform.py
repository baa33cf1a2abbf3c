"""The algorithms that treat each item by itself."""

from __future__ import annotations

from typing import Any

from ._call import IN_PLACE, WRITTEN, Call, Items, Operand
from ._dtypes import DType, DTypeLike, bool_
from ._members import require_array, shape_of, widened
from ._operators import GIVE_BOOL, OperatorLike
from ._plan import Plan
from ._replay import replayable


def _default_dtype(op: OperatorLike, operands: list[Operand]) -> DType:
    if op in GIVE_BOOL:
        return bool_
    if operands[0].dtype is not operands[-1].dtype:
        raise TypeError(f"dtype is needed, since values has {operands[0].dtype} and other has {operands[-1].dtype}")
    return operands[0].dtype


@replayable
def transform(
    values: Items,
    op: OperatorLike,
    other: Items | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """Gives `op(values[i])`, or `op(values[i], other[i])`, in the shape of `values`.

    The result has `dtype`: by default that of `out`, else bool for a built-in comparison, else that of the operands.
    A built-in works in that type if it is the wider, and an expression in those of its operands. `out` may be one of
    them, if it is a contiguous array.
    """
    call = Call(plan)
    operands = [call.take("values", values, IN_PLACE)]
    if other is not None:
        operands.append(call.take_pair(operands[0], "other", other, IN_PLACE))
    count = call.count(operands[0])
    shape, other_shape = shape_of(operands[0], count), shape_of(operands[-1], count)
    if len(shape) > 1 and len(other_shape) > 1 and other_shape != shape:
        raise ValueError(f"other has the shape {other_shape}, and values has {shape}")
    result = call.typed_output(out, dtype, lambda: _default_dtype(op, operands), shape, IN_PLACE)
    function = call.operator("op", op, tuple(operand.dtype for operand in operands), result.dtype)
    inputs = dict(zip(("in", "in2"), (widened(operand, op, result.dtype) for operand in operands), strict=False))
    call.run("transform", {**inputs, "count": count, "out": result.native, "op": function})
    return result.given


def for_each(values: Any, op: OperatorLike, *, plan: Plan | None = None) -> None:
    """Calls `op` once on each item of a contiguous array or of `records`, and keeps what it changes: `op("a *= 2")`."""
    call = Call(plan)
    items = call.take("values", values, WRITTEN)
    # Through any other iterator, op would change a copy.
    require_array("values", items.native)
    call.run(
        "for_each",
        {"items": items.native, "count": call.count(items), "op": call.operator("op", op, (items.dtype,), None)},
    )
