"""The gradients of the functions that give a result for each item: copies, running sums, recurrences and softmaxes."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection
from typing import Any

from ._arguments import KIND_OF, Keywords, Lazy, split
from ._layouts import Shape, paired_shape
from ._lazy import counting, gather
from ._libraries import Library
from ._reduce import segmented_reduce
from ._rules import Gradients, Rule, Wanted, operator_name, rule
from ._scan import recurrence, scan, segmented_scan
from ._segmented import log_softmax, repeat, segmented_transform, softmax
from ._spreading import one_length
from ._targets import BY_COUNT, dtype_of, expression, formula, reshaped, shaped, target_of, working_type
from ._transform import transform


def _needs_op(name: str, wanted: Wanted, arguments: Keywords) -> Collection[str]:
    operator_name(arguments.get("op", name), (name,))
    return ()


def _needs_copy(wanted: Wanted, arguments: Keywords) -> Collection[str]:
    divides = type(op := arguments["op"]) is not str and split(op).code == expression(BY_COUNT).code
    return () if divides else _needs_op("identity", wanted, arguments)


@rule(transform, "values", needs=_needs_copy)
def _copy(gradient: Any, wanted: Wanted, values: Any, other: Any = None, **_: Any) -> Gradients:
    """A copy is how a gather becomes an array. With `other`, the call is the division in the backward pass of a mean."""
    target = target_of(values)
    if other is not None:
        gradient = transform(gradient, expression(BY_COUNT), other, dtype=working_type(target.dtype))
    return {"values": target.gradient(gradient)}


@rule(repeat, "values")
def _repeat(gradient: Any, wanted: Wanted, values: Any, segments: Any, **_: Any) -> Gradients:
    if gradient.shape[0] == 0:
        return {"values": target_of(values, 0).zeros(gradient)}
    sums = segmented_reduce(gradient, segments, axis=0, dtype=target_of(values, 0).item_type)
    return {"values": target_of(values, sums.shape[0]).gradient(sums)}


def _scan_lines(values: Any, segments: Any, op: Any, **options: Any) -> Any:
    return scan(values, op, **options) if segments is None else segmented_scan(values, segments, op, **options)


@rule(scan, "values", needs=functools.partial(_needs_op, "sum"))
@rule(segmented_scan, "values", needs=functools.partial(_needs_op, "sum"))
def _scan(gradient: Any, wanted: Wanted, values: Any, segments: Any = None, **call: Any) -> Gradients:
    """The same scan, run the other way over the gradients."""
    target = target_of(values, math.prod(gradient.shape))
    options: Keywords = {name: call[name] for name in ("axis", "exclusive", "determinism") if name in call}
    options |= {"reverse": not call.get("reverse"), "dtype": target.item_type}
    sums = _scan_lines(reshaped(gradient, target.shape), segments, "sum", **options)
    return {"values": target.gradient(sums)}


def _broadcast_axes(own: Shape, shape: Shape) -> tuple[int, ...]:
    if math.prod(own) == math.prod(shape):
        return ()
    padded = (1,) * (len(shape) - len(own)) + own
    return tuple([axis for axis, length in enumerate(shape) if padded[axis] != length])


def _of_next_step(items: Any, shape: Shape, segments: Any, axis: Any, reverse: bool) -> Lazy:
    """Each item gets the value of the step after it. The last item of a line gets an arbitrary value."""
    counts_rows = axis is not None or (segments is not None and one_length(segments) is None)
    cut = int(axis or 0) % len(shape) + 1 if counts_rows else len(shape)
    rows, width = math.prod(shape[:cut]), math.prod(shape[cut:])
    return shaped(gather(shaped(items, shape, (rows, width)), counting(rows, first=-1 if reverse else 1 - rows)), shape)


@rule(recurrence, "a", "b", needs=lambda wanted, arguments: ("a", "result") if "a" in wanted else ())
def _recurrence(
    gradient: Any,
    wanted: Wanted,
    a: Any,
    b: Any,
    segments: Any = None,
    axis: Any = None,
    reverse: bool = False,
    result: Any = None,
    **_: Any,
) -> Gradients:
    """The gradient of b is the same recurrence, run the other way over the gradients, with the a of the next step."""
    count = math.prod(gradient.shape)
    targets = {"b": target_of(b, count)}
    # The result is flat if all items are one line, and b is flat if it has no end.
    shape = tuple(gradient.shape) if gradient.ndim > 1 else targets["b"].shape
    if type(a) is Lazy or isinstance(KIND_OF[type(a)], Library):
        targets["a"] = target_of(a, count)
        shape = paired_shape(shape, targets["a"].shape) or shape
        a = _of_next_step(a, shape, segments, axis, reverse)
    axes = {name: _broadcast_axes(targets[name].shape, shape) for name in wanted}
    working = working_type(dtype_of(gradient))
    dtype = working if "a" in wanted or axes["b"] else targets["b"].item_type
    carried = recurrence(a, reshaped(gradient, shape), segments=segments, axis=axis, reverse=not reverse, dtype=dtype)

    terms = {"b": reshaped(carried, shape)}
    if "a" in wanted:
        # An exclusive scan that keeps its later operand moves each state on by one step.
        options = {"axis": axis, "reverse": reverse, "exclusive": True, "init": 0}
        before = reshaped(_scan_lines(reshaped(result, shape), segments, expression("b"), **options), shape)
        terms["a"] = formula("a.carried * a.before", working, {"carried": terms["b"], "before": before})
    return {name: targets[name].summed_gradient(terms[name], axes[name]) for name in wanted}


def _softmax(
    is_log: bool,
    gradient: Any,
    wanted: Wanted,
    values: Any,
    result: Any,
    segments: Any = None,
    axis: Any = None,
    **_: Any,
) -> Gradients:
    target = target_of(values)
    working = working_type(target.dtype, dtype_of(result))
    if is_log:
        term, then = (lambda a: a.gradient.astype(working)), "a.gradient - exp(a.output) * b"
    else:
        term, then = (lambda a: a.gradient.astype(working) * a.output.astype(working)), "a.output * (a.gradient - b)"
    if segments is None and axis is None and target.shape:
        axis = -1
    items = {"gradient": gradient, "output": result}
    options = {"axis": axis, "transform": term, "dtype": target.item_type}
    return {"values": target.gradient(segmented_transform(items, segments, "sum", expression(then), **options))}


for _function in (softmax, log_softmax):
    Rule(_function, ("values",), functools.partial(_softmax, _function is log_softmax), lambda *_: ("result",))
