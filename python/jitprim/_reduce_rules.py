"""The gradients of the reductions. Whole, by axis, segmented or scattered, they differ only in their `Grouping`."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

from ._arguments import Keywords, Lazy
from ._dtypes import DType, is_short_float
from ._layouts import shape_of_weights
from ._lazy import constant, gather
from ._reduce import argmax, argmin, nanargmax, nanargmin, reduce, segmented_reduce
from ._rules import Gradients, Rule, Wanted, operator_name, rule
from ._scatter import scatter_reduce
from ._spreading import Axes, Grouped, Grouping, Scattered, Segments, end_to_end, flat_segments, one_length
from ._targets import BY_COUNT, as_array, dtype_of, expression, formula, in_one_axis, shaped, target_of, working_type
from ._transform import transform

_LINEAR = ("sum", "mean")
_DIFFERENTIABLE = (*_LINEAR, "min", "max", "logsumexp")

for _function in (argmin, argmax, nanargmin, nanargmax):
    Rule(_function, ("values",))


def _needs(wanted: Wanted, arguments: Keywords) -> Collection[str]:
    if operator_name(arguments.get("op", "sum"), _DIFFERENTIABLE) in _LINEAR:
        return ("values", "weights") if "weights" in wanted else ()
    is_plain = arguments.get("weights") is None and arguments.get("init") is None
    return ("values", "result") if is_plain else ("values", "weights")


def _slope(
    lines: Grouping, op: str, totals: Any, init: Any, working: DType, operands: dict[str, Any]
) -> tuple[str, dict[str, Any]]:
    """The gradient of each term of a minimum, a maximum or a logsumexp, as a formula and its operands."""
    term = "result(a.value) * result(a.weight)" if "weight" in operands else "result(a.value)"
    if totals is None:
        totals = lines.reduce(formula(term, working, operands), op, init=init)
    operands = operands | {"total": lines.spread(totals)}
    if op == "logsumexp":
        # An unused total may be -inf, and must not turn the gradient into NaN.
        slope = f"(a.share == 0 ? 0 : a.share * exp({term} - a.total))"
        return slope, operands | {"share": lines.spread(lines.gradient)}
    # Equal extremes share the gradient, and init takes its part as one of them.
    parts = {"gradient": lines.gradient, "ties": lines.reduce(formula(f"{term} == a.total", working, operands), "sum")}
    if init is None:
        share = formula("a.gradient / a.ties", working, parts)
    else:
        parts |= {"total": totals, "init": constant(init, dtype=working)}
        share = formula("a.gradient / (a.ties + (a.total == a.init))", working, parts)
    return f"a.share * ({term} == a.total)", operands | {"share": lines.spread(as_array(share, working))}


def _shared_in_one_pass(lines: Grouping, op: str, values: Any, working: DType) -> Any:
    """The gradient of a minimum or a maximum of an array.

    One pass finds each extreme, counts its ties, and shares the gradient out. On an H100 that is a third quicker
    than the passes of `_slope`, except over rows.
    """

    def alone(item: Any) -> dict[str, Any]:
        value = item.value.astype(working)
        return {"best": value, "ties": (value == item.value).astype(working)}

    # A NaN ties with nothing, and gives NaN to all items of its total.
    wins = ">=" if op == "max" else "<="
    best = f"a.best {wins} b.best || a.best != a.best ? a.best : b.best"
    join = f"{{{best}, (a.best {wins} b.best ? a.ties : 0) + (b.best {wins} a.best ? b.ties : 0)}}"
    then = "a.value == b.best ? a.gradient / b.ties : b.ties == 0 ? NAN : 0"
    return lines.transform_runs(values, expression(join), expression(then), transform=alone, dtype=dtype_of(values))


def _pull_back(
    lines: Grouping,
    wanted: Wanted,
    weights_axis: int,
    /,
    values: Any,
    op: Any = "sum",
    weights: Any = None,
    init: Any = None,
    result: Any = None,
    **_: Any,
) -> Gradients:
    op, shape, share = operator_name(op, _DIFFERENTIABLE), lines.shape, lines.gradient
    targets = {"values": target_of(values, math.prod(shape))}
    if weights is not None:
        targets["weights"] = target_of(weights, (shape or (1,))[weights_axis])
    if 0 in share.shape:
        return {name: targets[name].zeros(share) for name in wanted}
    working = working_type(dtype_of(share), *[target.dtype for target in targets.values()])
    if op == "mean":
        share = transform(share, expression(BY_COUNT), lines.counts(), dtype=working)
    if op in _LINEAR and weights is None:
        return {"values": lines.gradient_of_sum(share, targets["values"])}

    if op in ("min", "max") and weights is None and init is None and type(values) is not Lazy and lines.has_runs:
        return {"values": targets["values"].gradient(_shared_in_one_pass(lines, op, values, working))}

    value = {"value": shaped(values, shape)}
    one_a_place = (
        () if weights is None or not shape else shape_of_weights(targets["weights"].shape, shape, weights_axis)
    )
    weight = {} if weights is None else {"weight": shaped(weights, one_a_place, shape)}
    if op in _LINEAR:
        slope, operands = "result(a.share)", {"share": lines.spread(share)}
    else:
        # A rounded result cannot serve as the total: it would equal no value, or shift every exponent.
        dtype = targets["values"].dtype
        is_exact = dtype_of(share) is dtype and not (op == "logsumexp" and is_short_float(dtype))
        init = None if init is None else float(init)
        slope, operands = _slope(lines, op, result if is_exact else None, init, working, value | weight)

    gradients = {}
    if "values" in wanted:
        text = f"{slope} * result(a.weight)" if weight else slope
        gradients["values"] = targets["values"].gradient(lines.masked(text, working, operands | weight))
    if "weights" in wanted:
        products = lines.masked(f"{slope} * result(a.value)", working, operands | value)
        others = tuple([axis for axis, length in enumerate(one_a_place) if length == 1])
        gradients["weights"] = targets["weights"].summed_gradient(products, others)
    return gradients


@rule(reduce, "values", "weights", needs=_needs)
def _reduce(gradient: Any, wanted: Wanted, axis: Any = None, **call: Any) -> Gradients:
    shape = target_of(call["values"]).shape
    given = range(len(shape)) if axis is None else axis if type(axis) in (tuple, list) else (axis,)
    axes = tuple([int(each) % len(shape) for each in given])
    return _pull_back(Axes(shape, gradient, shape, axes), wanted, axes[0] if axes else 0, **call)


@rule(segmented_reduce, "values", "weights", needs=_needs)
def _segmented_reduce(gradient: Any, wanted: Wanted, segments: Any, **call: Any) -> Gradients:
    shape = target_of(call["values"]).shape
    if (length := one_length(segments)) is not None:
        view = (gradient.shape[0], length, *gradient.shape[1:])
        return _pull_back(Axes(shape, gradient, view, (1,)), wanted, 0, **call)
    if type(segments := flat_segments(segments)) is tuple:
        # Segments with begins and ends may overlap. So treat the call as one over a gather that lays their rows end to
        # end.
        segments, rows = end_to_end(segments[0], segments[1], shape[0], gradient)
        if call.get("weights") is not None:
            weights = call["weights"]
            call["weights"] = gather(weights if "weights" in wanted else shaped(weights, shape[:1]), rows)
        call["values"], shape = gather(call["values"], rows), (rows.shape[0], *shape[1:])
    return _pull_back(Segments(shape, gradient, segments), wanted, 0, **call)


@rule(scatter_reduce, "values", "weights", needs=_needs)
def _scatter_reduce(gradient: Any, wanted: Wanted, index: Any, **call: Any) -> Gradients:
    if type(index) is tuple:
        lines: Grouping = Grouped((*target_of(index[2]).shape, *gradient.shape[1:]), gradient, index)
    else:
        shape = target_of(index).shape
        lines = Scattered((math.prod(shape), *gradient.shape[1:]), gradient, in_one_axis(index, shape))
    return _pull_back(lines, wanted, 0, **call)
