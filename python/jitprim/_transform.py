"""The algorithms that treat each item by itself."""

from __future__ import annotations

import itertools
import math
from typing import Any

from ._algorithm import algorithm
from ._binding import bind_map, bind_update
from ._call import Call, Operand
from ._dtypes import DType, DTypeLike
from ._members import contiguous, converted
from ._operators import Code, OperatorLike, Written
from ._outline import RESULT
from ._plan import Plan
from ._promotion import common_type
from ._rows import over_gathered_rows
from ._specification import Members
from ._types import ArrayT, Composite, Items


def _meet_floats(call: Call, operands: list[Operand], code: Code, wanted: DType | None) -> None:
    """Converts a Python number to the type of the float operand, or to the result's if that is wider.

    Not for `source` and `ltoir`, whose operand types are written into their code.
    """
    for number, floats in itertools.permutations(operands, 2):
        if number.is_weak and floats.dtype.kind in "fc" and not (isinstance(code, Written) and code.name):
            types: list[DType | str] = [floats.dtype, "complex" if number.dtype.kind == "c" else "float"]
            wider = [wanted] if wanted is not None and wanted.kind in "fc" else []
            number.items = converted(call, number, common_type([*types, *wider]))


@algorithm
def transform(
    call: Call,
    values: ArrayT | Composite,
    op: OperatorLike,
    other: Items | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Gives `op(values[i])`, or `op(values[i], other[i])`, in the shape of `values`.

    Two operands broadcast as NumPy's do, with two exceptions for a flat operand: it pairs item by item with any operand
    that has as many items, and it never broadcasts against a column. The result has `dtype`: by default that of `out`,
    else that of the plan, else NumPy's. `out` may be one of the operands.
    """
    operands = [call.take("values", values), *([] if other is None else [call.take("other", other)])]
    shape = call.shape(operands[0]) if other is None else call.paired(*operands)
    given, code = call.take_output("out", out), call.code("op", op, len(operands))
    _meet_floats(call, operands, code, wanted := call.wanted(dtype, given))
    bound = bind_map(code, tuple(operand.dtype for operand in operands), wanted, "op", call.x64)
    assert bound.result is not None
    call.outline.dtypes[RESULT] = bound.result
    result = call.output("out", given, bound.result, shape)
    members: Members = {"count": math.prod(shape), "out": result.items, "op": call.function("op", op, bound)}
    for member, operand, working in zip(("in", "in2"), operands, bound.operands, strict=False):
        members[member] = converted(call, operand, working)
    call.launch("transform", over_gathered_rows(members))
    return result.result


@algorithm
def for_each(call: Call, values: Items, op: OperatorLike, *, plan: Plan | None = None) -> None:
    """Changes each item in place. A Python function returns the new item, and an expression assigns: `op("a *= 2")`."""
    items = call.take("values", values, written=True)
    function, count = call.function("op", op, bind_update(call.code("op", op, 1), items.dtype)), call.count(items)
    # Through any iterator but an array, the operator would change only a copy of the item.
    members: Members = {"values": items.items}
    with contiguous(call, members, count, ("values",), ("values",)):
        call.launch("for_each", {"items": members["values"], "count": count, "op": function})
