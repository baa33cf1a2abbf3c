"""The gradients of `top_k` and `sort`. Each item of the result sends its gradient back to where it came from."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

from ._arguments import Keywords
from ._dtypes import int64
from ._lazy import constant, counting, gather
from ._rules import Gradients, Rule, Wanted, rule
from ._scatter import scatter_reduce
from ._segmented import repeat
from ._sort import argsort, sort
from ._spreading import flat_segments, one_length, placed
from ._targets import Target, dtype_of, formula, shaped, target_of
from ._top_k import top_k

_FROM_NOWHERE = "a.index < 0 || a.start < 0"

Rule(argsort, ("keys",))


def _sent_back(gradient: Any, target: Target, indices: Any, starts: Any, step: int, may_overlap: bool = False) -> Any:
    """An item came from the flat place `start + index * step`, or from nowhere if start or index is negative."""
    flat, count = (math.prod(gradient.shape),), math.prod(target.shape)
    if count == 0:
        return target.zeros(gradient)
    origins = {"index": shaped(indices, flat), "start": shaped(starts, flat)}
    numbers = {"own": counting(), "step": constant(step, dtype=int64), "count": constant(count, dtype=int64)}
    # An item from nowhere adds 0. Atomics on one place would queue up, so those items go to different places.
    places = formula(f"{_FROM_NOWHERE} ? a.own % a.count : a.start + a.index * a.step", int64, origins | numbers)
    items = formula(f"{_FROM_NOWHERE} ? 0 : a.share", target.item_type, origins | {"share": shaped(gradient, flat)})
    if may_overlap:
        return target.gradient(scatter_reduce(items, places, count, dtype=target.item_type))
    return target.gradient(placed(items, places, count, target.item_type))


def _along_axis(gradient: Any, target: Target, indices: Any, segments: Any, axis: Any) -> Any:
    """For lines of one length."""
    shape = target.shape
    if segments is not None:
        shape, axis = (math.prod(shape) // (length := one_length(segments) or 1), length), 1
    elif axis is None:
        shape, axis = (math.prod(shape),), 0
    axis = int(axis) % len(shape)
    outer, length, inner = math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])
    taken = outer, math.prod(gradient.shape) // max(outer * inner, 1), inner
    starts = shaped(counting(outer, step=length * inner), (outer, 1, 1), taken)
    if inner != 1:
        columns = shaped(counting(inner), (1, 1, inner), taken)
        starts = formula("a.block + a.column", int64, {"block": starts, "column": columns})
    return _sent_back(gradient, target, indices, starts, inner)


def _has_offsets(segments: Any) -> bool:
    return segments is not None and one_length(segments) is None


def _begins(segments: Any) -> Any:
    return flat_segments(segments[0] if type(segments) is tuple else segments)


def _needs_indices(wanted: Wanted, arguments: Keywords) -> Collection[str]:
    return ("indices",)


@rule(top_k, "values", needs=_needs_indices)
def _top_k(
    gradient: Any, wanted: Wanted, values: Any, indices: Any, segments: Any = None, axis: Any = -1, **_: Any
) -> Gradients:
    if not _has_offsets(segments):
        return {"values": _along_axis(gradient, target_of(values), indices, segments, axis)}
    count, k = gradient.shape
    starts = shaped(gather(_begins(segments), counting(count)), (count, 1), (count, k))
    return {"values": _sent_back(gradient, target_of(values), indices, starts, 1, may_overlap=type(segments) is tuple)}


@rule(sort, "keys", needs=_needs_indices, switch="return_index")
def _sort(
    gradient: Any, wanted: Wanted, keys: Any, indices: Any, segments: Any = None, axis: Any = -1, **_: Any
) -> Gradients:
    if not _has_offsets(segments):
        return {"keys": _along_axis(gradient, target_of(keys), indices, segments, axis)}
    # repeat() gives 0 to items in no segment. So repeat each segment's start plus 1, which lets 0 mean "no segment".
    begins = _begins(segments)
    count = target_of(begins).shape[0] - (0 if type(segments) is tuple else 1)
    marks = formula("a.begin + 1", dtype_of(indices), {"begin": gather(begins, counting(count))})
    marks = repeat(shaped(marks, beside=gradient), segments, length=gradient.shape[0])
    starts = formula("a.mark - 1", int64, {"mark": marks})
    return {"keys": _sent_back(gradient, target_of(keys), indices, starts, 1)}
