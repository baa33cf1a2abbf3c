"""The gradients of the reductions. Whole, by axis, segmented or scattered, they differ only in their `Grouping`."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any, NamedTuple

from ._arguments import Lazy, split
from ._dtypes import DType, is_short_float
from ._lazy import constant, gather
from ._libraries import NoGradient
from ._reduce import argmax, argmin, nanargmax, nanargmin, reduce, segmented_reduce
from ._rules import Gradients, Pullback, gives_indices, rule
from ._scatter import scatter_reduce
from ._spreading import Axes, Grouping, Scattered, Segments, column, end_to_end, is_grouping
from ._targets import Target, as_array, dtype_of, expression, formula, in_one_axis, shaped, target_of, working_type
from ._transform import transform

_LINEAR = ("sum", "mean")
_DIFFERENTIABLE = (*_LINEAR, "min", "max", "logsumexp")

for _function in (argmin, argmax, nanargmin, nanargmax):
    gives_indices(_function, "values")


def name_of(op: Any, function: str, known: tuple[str, ...]) -> str:
    name = "sum" if (code := op if type(op) is str else split(op).code) == "add" else code
    if not isinstance(name, str) or name not in known:
        raise NoGradient(f"values requires a gradient, which {function} has only where op is {' or '.join(known)}")
    return name


class Operand(NamedTuple):
    target: Target
    needs_gradient: bool
    items: Any
    """None if no gradient depends on them."""

    def gathered(self, rows: Any, count: int) -> Operand:
        items = None if self.items is None else gather(self.items, rows)
        return Operand(self.target.gathered(rows, count), self.needs_gradient, items)


class Reduction(NamedTuple):
    op: str
    values: Operand
    weights: Operand | None
    weights_axis: int
    init: Any
    totals: Any
    """The result, if the gradient depends on it and it has lost nothing to rounding."""
    working: DType


def _reduction(
    function: str,
    wanted: Collection[str],
    result: Any,
    values: Any,
    target: Target,
    rows: int,
    weights_axis: int = 0,
    /,
    op: Any = "sum",
    weights: Any = None,
    init: Any = None,
    **_: Any,
) -> Reduction:
    op = name_of(op, function, _DIFFERENTIABLE)
    is_linear, result_type = op in _LINEAR, dtype_of(result)
    init = None if is_linear or init is None else float(init)
    own = Operand(target, "values" in wanted, None if is_linear and "weights" not in wanted else values)
    if weights is not None:
        factors = target_of(weights, rows)
        weighting = Operand(factors, "weights" in wanted, weights)
        working = working_type(target.dtype, factors.dtype, result_type)
        return Reduction(op, own, weighting, weights_axis, init, None, working)
    is_exact = init is None and result_type is target.dtype and not (op == "logsumexp" and is_short_float(result_type))
    totals = result if is_exact and not is_linear else None
    return Reduction(op, own, None, 0, init, totals, working_type(target.dtype, result_type))


def _slope(call: Reduction, lines: Grouping, share: Any, term: str, operands: dict[str, Any]) -> tuple[str, Any]:
    """The gradient of each term of a minimum, a maximum or a logsumexp, as a formula and its operands."""
    working, totals = call.working, call.totals
    if totals is None:
        totals = lines.reduce(formula(term, working, operands), call.op, init=call.init)
    operands = operands | {"total": lines.spread(totals)}
    if call.op == "logsumexp":
        # A total that nothing uses may be -inf, and must give no NaN.
        return f"(a.share == 0 ? 0 : a.share * exp({term} - a.total))", operands | {"share": lines.spread(share)}
    # Equal extremes share the gradient, and init takes its part as one of them.
    ties = lines.reduce(formula(f"{term} == a.total", working, operands), "sum")
    parts = {"share": share, "ties": ties}
    if call.init is None:
        share = as_array(formula("a.share / a.ties", working, parts), working)
    else:
        parts |= {"total": totals, "init": constant(call.init, dtype=working)}
        share = as_array(formula("a.share / (a.ties + (a.total == a.init))", working, parts), working)
    return f"a.share * ({term} == a.total)", operands | {"share": lines.spread(share)}


def _pull_back(call: Reduction, lines: Grouping) -> Gradients:
    values, weights, working, shape, share = call.values, call.weights, call.working, lines.shape, lines.gradient
    if call.op == "mean":
        share = transform(share, expression("result(a) / result(b)"), lines.counts(), dtype=working)
    if call.op in _LINEAR and weights is None:
        return {"values": lines.gradient_of_sum(share, values.target)}

    value, weight = {"value": shaped(values.items, shape)}, {}
    if weights is not None:
        weight = {"weight": shaped(weights.items, column(shape, call.weights_axis), shape)}
    if call.op in _LINEAR:
        slope, operands = "result(a.share)", {"share": lines.spread(share)}
    else:
        term = "result(a.value) * result(a.weight)" if weight else "result(a.value)"
        slope, operands = _slope(call, lines, share, term, value | weight)

    gradients = {}
    if values.needs_gradient:
        text = f"{slope} * result(a.weight)" if weight else slope
        gradients["values"] = values.target.gradient(lines.masked(text, working, operands | weight))
    if weights is not None and weights.needs_gradient:
        products = lines.masked(f"{slope} * result(a.value)", working, operands | value)
        others = tuple([axis for axis in range(len(shape)) if axis != call.weights_axis])
        gradients["weights"] = weights.target.summed_gradient(products, others)
    return gradients


def _zeros(call: Reduction, beside: Any) -> Gradients:
    """For a call with no totals, of which nothing can be spread."""
    operands = {"values": call.values, "weights": call.weights}
    return {name: each.target.zeros(beside) for name, each in operands.items() if each and each.needs_gradient}


def _along_axes(gradient: Any, call: Reduction, view: tuple[int, ...], axes: tuple[int, ...]) -> Gradients:
    return _pull_back(call, Axes(call.values.target.shape, gradient, view, axes))


def _in_segments(gradient: Any, call: Reduction, segments: Any) -> Gradients:
    shape = call.values.target.shape
    if gradient.shape[0] == 0:
        return _zeros(call, gradient)
    if type(segments) is tuple:
        segments, rows, count = end_to_end(segments[0], segments[1], shape[0], gradient)
        weights = call.weights and call.weights.gathered(rows, count)
        call, shape = call._replace(values=call.values.gathered(rows, count), weights=weights), (count, *shape[1:])
    return _pull_back(call, Segments(shape, gradient, segments))


def _scattered(gradient: Any, call: Reduction, index: Any, count: int) -> Gradients:
    if gradient.shape[0] == 0:
        return _zeros(call, gradient)
    return _pull_back(call, Scattered((count, *gradient.shape[1:]), gradient, index))


def one_length(segments: Any) -> int | None:
    """The length of every segment, if `segments` gives it."""
    if type(segments) in (tuple, Lazy) or getattr(segments, "ndim", 0) != 0:
        return None
    return int(segments) if hasattr(segments, "ndim") else segments


def axes_in(axis: Any, rank: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(rank))
    return tuple([int(each) % rank for each in (axis if type(axis) in (tuple, list) else (axis,))])


@rule(reduce, "values", "weights")
def _reduce(wanted: Collection[str], result: Any, values: Any, axis: Any = None, **options: Any) -> Pullback:
    target = target_of(values)
    axes = axes_in(axis, len(target.shape))
    weights_axis = axes[0] if axes else 0
    rows = (target.shape or (1,))[weights_axis]
    call = _reduction("reduce", wanted, result, values, target, rows, weights_axis, **options)
    return _along_axes, (call, target.shape, axes)


@rule(segmented_reduce, "values", "weights")
def _segmented_reduce(wanted: Collection[str], result: Any, values: Any, segments: Any, **options: Any) -> Pullback:
    target = target_of(values)
    call = _reduction("segmented_reduce", wanted, result, values, target, (target.shape or (1,))[0], **options)
    if (length := one_length(segments)) is None:
        return _in_segments, (call, segments)
    return _along_axes, (call, (result.shape[0], length, *result.shape[1:]), (1,))


@rule(scatter_reduce, "values", "weights")
def _scatter_reduce(wanted: Collection[str], result: Any, values: Any, index: Any, **options: Any) -> Pullback:
    shape = target_of(index[2] if is_grouping(index) else index).shape
    count, index = math.prod(shape), index if is_grouping(index) else in_one_axis(index, shape)
    totals = result[0] if type(result) is tuple else result
    call = _reduction("scatter_reduce", wanted, totals, values, target_of(values, count), count, **options)
    return _scattered, (call, index, count)
