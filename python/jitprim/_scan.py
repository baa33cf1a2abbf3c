"""The scans."""

from __future__ import annotations

import math
from numbers import Number
from typing import Any

from ._algorithm import algorithm
from ._arguments import Lazy
from ._binding import from_python
from ._call import Call, Operand
from ._dtypes import DTypeLike, struct
from ._gaps import output_by_item
from ._layouts import Shape, zipped
from ._lines import Lines, along, in_segments
from ._members import Folding, converted
from ._mirror import mirrored
from ._operators import OperatorLike
from ._outline import RESULT
from ._plan import Plan
from ._promotion import common_type, in_32_bits, promote, widened
from ._sizes import is_size
from ._specification import Iterator, Members
from ._types import ArrayT, Composite, Determinism, Items, Scalar, Segments


def _add_start(call: Call, folding: Folding, exclusive: Any, device_init: Any, lines: Lines, items: Operand) -> None:
    """Adds what comes before the first item of each line."""
    is_exclusive = folding.members["exclusive"] = bool(call.number("exclusive", exclusive))
    if folding.is_mean and (is_exclusive or device_init is not None):
        raise ValueError("a running mean has nothing before its first item: it is inclusive, and takes no init")
    if device_init is None:
        if is_exclusive and not folding.start_from_identity():
            raise ValueError("init is needed for an exclusive scan, since op has no known identity")
        return
    if folding.members["init"] is not None:
        raise ValueError("init and device_init are both given")
    inits, fold = call.take_beside("device_init", device_init, math.prod(lines.result_shape)), folding.fold
    lines.require_fit(call, inits, lines.result_shape)
    if inits.dtype is not items.dtype and inits.dtype is not fold.accumulator:
        inits.require_dtype(fold.result)
    folding.members["device_init"] = lines.totals(converted(call, inits, fold.accumulator))


def _along_one_axis(call: Call, values: Operand, axis: Any) -> Lines:
    return along(call, values, None if axis is None else call.integer("axis", axis))


def _result_shape(call: Call, values: Operand, lines: Lines, out: Operand | None) -> Shape:
    """A scan that takes the values as flat items gives a flat result."""
    lines.require_fit(call, out, lines.shape)
    is_flat = not lines.axes and len(lines.result_shape) <= 1
    return (call.count(values),) if is_flat else lines.shape


def _launch(call: Call, lines: Lines, members: Members, reverse: Any, determinism: str) -> None:
    members = members | lines.members
    for name in ("in", "out"):
        items = members[name]
        assert type(items) is Iterator
        members[name] = lines.items(items)
    if call.number("reverse", reverse):
        members = mirrored(call, members, lines.rows, lines.segments)
    call.launch(lines.algorithm("scan"), members, determinism)


@algorithm
def scan(
    call: Call,
    values: ArrayT | Composite,
    op: OperatorLike = "sum",
    *,
    axis: int | None = None,
    reverse: bool = False,
    exclusive: bool = False,
    init: Scalar | None = None,
    device_init: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Item i of the result is `init op values[0] op ... op values[i]`. An `exclusive` scan stops before `values[i]`.

    With an `axis`, the result has the shape of `values`, and each line along that axis is scanned by itself. `reverse`
    scans from the end, as if `values` were flipped before and the result after.

    `op` and `dtype` are as in `reduce`. An exclusive scan with an operator of your own needs an init. `device_init` is
    an array in place of `init`, with an item for each line and the dtype of the values or of the result. `out` may be
    `values` itself.
    """
    source, given = call.take("values", values), call.take_output("out", out)
    folding, lines = Folding(call, source, op, call.wanted(dtype, given), init), _along_one_axis(call, source, axis)
    _add_start(call, folding, exclusive, device_init, lines, source)
    result = folding.output("out", given, _result_shape(call, source, lines, given))
    _launch(call, lines, folding.members, reverse, determinism)
    return result.result


@algorithm
def segmented_scan(
    call: Call,
    values: ArrayT | Composite,
    segments: Segments,
    op: OperatorLike = "sum",
    *,
    axis: int | None = None,
    reverse: bool = False,
    exclusive: bool = False,
    init: Scalar | None = None,
    device_init: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Scans each segment as `scan` does. `segments` and `axis` are as in `segmented_reduce`.

    Segments must not overlap. `device_init` has an item for each segment, or a row if the values are rows. Items in no
    segment are not written, and are 0 in a new array.
    """
    source, given = call.take("values", values), call.take_output("out", out)
    folding, lines = (
        Folding(call, source, op, call.wanted(dtype, given), init),
        in_segments(call, source, segments, axis),
    )
    _add_start(call, folding, exclusive, device_init, lines, source)
    shape = _result_shape(call, source, lines, given)
    result = folding.writes_to(output_by_item(call, lines, source, given, folding.fold.result, shape))
    _launch(call, lines, folding.members, reverse, determinism)
    return result.result


def _then(first: Any, second: Any) -> Any:
    """Composes two steps h -> a * h + b into one."""
    return first.a * second.a, second.a * first.b + second.b


@algorithm
def recurrence(
    call: Call,
    a: Items | float,
    b: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    axis: int | None = None,
    reverse: bool = False,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Gives `h[t] = a[t] * h[t - 1] + b[t]`, where the first h of each line is its b. `reverse` takes `h[t + 1]`.

    `a` may be a number, and broadcasts with `b` as in `transform`: one factor for each row of [T, D] has the shape
    [T, 1]. `segments` and `axis` are as in the scans, so with neither, all items are one line. The result has `dtype`:
    by default that of `out`, else that of `a * b`. 16-bit floats work in float32.

    Like every parallel form of the recurrence, this multiplies runs of `a` first. Such a product can overflow where h
    does not.
    """
    terms, given = call.take("b", b), call.take_output("out", out)
    number = call.number("a", a) if isinstance(a, Number) or is_size(a) else None
    is_weak = type(number) in (int, float, complex)
    factors = call.take("a", a if number is None else Lazy("constant", number, None, type(number), is_weak))
    for operand in (factors, terms):
        if operand.dtype.kind == "V":
            raise TypeError(f"{operand.name} has dtype {operand.dtype}, and needs numbers")
    shape = call.paired(terms, factors)
    natural = common_type([terms.dtype, type(number).__name__ if is_weak else factors.dtype])
    wanted = call.outline.dtypes[RESULT] = call.wanted(dtype, given) or (natural if call.x64 else in_32_bits(natural))
    step = struct(a=(working := widened(promote(wanted, natural))), b=working)
    if number is not None and working.kind in "iu":
        working.checked_pack("a", number)
    steps = Operand("b", zipped(a=converted(call, factors, working), b=converted(call, terms, working)), shape)

    lines = _along_one_axis(call, steps, axis) if segments is None else in_segments(call, steps, segments, axis)
    result = output_by_item(call, lines, steps, given, wanted, _result_shape(call, steps, lines, given))
    join = call.function("a step", None, from_python(_then, (step, step), step, "recurrence"))
    state = call.function("a conversion", None, from_python(lambda steps: steps.b, (step,), wanted, "recurrence"))
    results = Iterator("map_output", step, (result.items,), function=state)
    _launch(call, lines, {"in": steps.items, "op": join, "out": results}, reverse, "run_to_run")
    return result.result
