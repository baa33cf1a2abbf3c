"""The gradients of the functions that give a result for each item: copies, running sums, recurrences and softmaxes."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

from ._arguments import KIND_OF, Lazy
from ._layouts import Shape, paired_shape
from ._lazy import counting, gather
from ._libraries import Library
from ._reduce import segmented_reduce
from ._reduce_rules import name_of, one_length
from ._rules import Gradients, Pullback, rule
from ._scan import recurrence, scan, segmented_scan
from ._segmented import log_softmax, repeat, segmented_transform, softmax
from ._targets import Target, dtype_of, expression, formula, reshaped, shaped, target_of, working_type
from ._transform import transform


def _copied(gradient: Any, values: Target) -> Gradients:
    return {"values": values.gradient(gradient)}


@rule(transform, "values")
def _transform(wanted: Collection[str], result: Any, values: Any, op: Any, **_: Any) -> Pullback:
    """A copy is how a gather becomes an array."""
    name_of(op, "transform", ("identity",))
    return _copied, (target_of(values),)


def _repeated(gradient: Any, values: Target, segments: Any) -> Gradients:
    if gradient.shape[0] == 0:
        return {"values": values.zeros(gradient)}
    return {"values": values.gradient(segmented_reduce(gradient, segments, axis=0))}


@rule(repeat, "values")
def _repeat(wanted: Collection[str], result: Any, values: Any, segments: Any, **_: Any) -> Pullback:
    return _repeated, (target_of(values), segments)


def _scan_lines(values: Any, segments: Any, op: Any, **options: Any) -> Any:
    return scan(values, op, **options) if segments is None else segmented_scan(values, segments, op, **options)


def _summed_back(gradient: Any, values: Target, segments: Any, options: dict[str, Any]) -> Gradients:
    sums = _scan_lines(reshaped(gradient, values.shape), segments, "sum", **options)
    return {"values": values.gradient(sums)}


@rule(scan, "values")
@rule(segmented_scan, "values")
def _scan(
    wanted: Collection[str], result: Any, values: Any, segments: Any = None, op: Any = "sum", **options: Any
) -> Pullback:
    name_of(op, "a scan", ("sum",))
    kept = {name: options[name] for name in ("axis", "exclusive", "determinism") if name in options}
    return _summed_back, (target_of(values), segments, kept | {"reverse": not options.get("reverse", False)})


def _has_items(given: Any) -> bool:
    return type(given) is Lazy or isinstance(KIND_OF[type(given)], Library)


def _broadcast_axes(own: Shape, shape: Shape) -> tuple[int, ...]:
    if math.prod(own) == math.prod(shape):
        return ()
    padded = (1,) * (len(shape) - len(own)) + own
    return tuple([axis for axis, length in enumerate(shape) if padded[axis] != length])


def _recurred_back(
    gradient: Any,
    targets: dict[str, Target],
    a: Any,
    states: Any,
    shape: Shape,
    segments: Any,
    axis: Any,
    reverse: bool,
) -> Gradients:
    """The gradient of b is the same recurrence, run the other way over the gradients, with each a moved by one step."""
    gradient, lines = reshaped(gradient, shape), {"segments": segments, "axis": axis}
    if _has_items(a):
        counts_rows = axis is not None or (segments is not None and one_length(segments) is None)
        cut = int(axis or 0) % len(shape) + 1 if counts_rows else len(shape)
        rows, width = math.prod(shape[:cut]), math.prod(shape[cut:])
        # The factor that wraps around falls on the first step of a line, which uses none.
        moved = counting(rows, first=-1 if reverse else 1 - rows)
        a = shaped(gather(shaped(a, shape, (rows, width)), moved), shape)
    has_more_steps = list(targets) != ["b"] or _broadcast_axes(targets["b"].shape, shape)
    working = working_type(dtype_of(gradient))
    carried = recurrence(a, gradient, **lines, reverse=not reverse, dtype=working if has_more_steps else None)

    terms = {"b": reshaped(carried, shape)}
    if "a" in targets:
        options = {"axis": axis, "reverse": reverse, "exclusive": True, "init": 0}
        before = _scan_lines(reshaped(states, shape), segments, expression("b"), **options)
        terms["a"] = formula("a.carried * a.before", working, {"carried": terms["b"], "before": before.reshape(shape)})
    return {
        name: each.summed_gradient(terms[name], _broadcast_axes(each.shape, shape)) for name, each in targets.items()
    }


@rule(recurrence, "a", "b")
def _recurrence(
    wanted: Collection[str],
    result: Any,
    a: Any,
    b: Any,
    segments: Any = None,
    axis: Any = None,
    reverse: bool = False,
    **_: Any,
) -> Pullback:
    count = math.prod(result.shape)
    given = {name: target_of(each, count) for name, each in (("b", b), ("a", a)) if _has_items(each)}
    shape = tuple(result.shape)
    if len(shape) == 1 and len(given) == 2:
        # A call that takes its operands as flat items gives a flat result, which hides how they broadcast.
        shape = paired_shape(given["b"].shape, given["a"].shape) or shape
    targets = {name: given[name] for name in wanted}
    return _recurred_back, (targets, a, result if "a" in wanted else None, shape, segments, axis, bool(reverse))


def _softmax_back(gradient: Any, values: Target, result: Any, segments: Any, axis: Any, is_log: bool) -> Gradients:
    working = working_type(values.dtype, dtype_of(result))
    if is_log:
        term, then = (lambda a: a.gradient.astype(working)), "a.gradient - exp(a.output) * b"
    else:
        term, then = (lambda a: a.gradient.astype(working) * a.output.astype(working)), "a.output * (a.gradient - b)"
    if segments is None and axis is None and values.shape:
        axis = -1
    items = {"gradient": gradient, "output": result}
    slopes = segmented_transform(
        items, segments, "sum", expression(then), axis=axis, transform=term, dtype=values.dtype
    )
    return {"values": values.gradient(slopes)}


@rule(softmax, "values")
def _softmax(
    wanted: Collection[str], result: Any, values: Any, segments: Any = None, axis: Any = None, **_: Any
) -> Pullback:
    return _softmax_back, (target_of(values), result, segments, axis, False)


@rule(log_softmax, "values")
def _log_softmax(
    wanted: Collection[str], result: Any, values: Any, segments: Any = None, axis: Any = None, **_: Any
) -> Pullback:
    return _softmax_back, (target_of(values), result, segments, axis, True)
