"""Histogram."""

from __future__ import annotations

import math
from typing import Any

from ._algorithm import algorithm
from ._call import Call, Operand
from ._dtypes import DType, DTypeLike, bool_, float32, float64, int32, int64, is_float, uint8, uint64
from ._members import contiguous, converted, is_one_integer
from ._outline import RESULT
from ._plan import Plan
from ._sizes import surely
from ._specification import Iterator, Members
from ._types import ArrayT, Composite, Determinism, Items


def _take_real(call: Call, name: str, given: Any) -> Operand:
    operand = call.take(name, given)
    operand.require_reals()
    return operand


def _as_numbers(call: Call, operand: Operand) -> Iterator:
    return converted(call, operand, uint8) if operand.dtype is bool_ else operand.items


def _bounds(call: Call, given: Any) -> tuple[Any, Any]:
    if type(given) not in (tuple, list) or len(given) != 2:
        raise ValueError(f"range is {given}, and a number of bins needs a range of two numbers")
    # A NumPy scalar would compare in its own type.
    lower, upper = (
        bound.item() if hasattr(bound, "item") else bound for bound in (call.number("range", x) for x in given)
    )
    try:
        is_valid = math.isfinite(lower) and math.isfinite(upper) and lower <= upper
    except TypeError:
        is_valid = False
    if not is_valid:
        raise ValueError(f"range is {(lower, upper)}, and must be two finite numbers in rising order")
    return (lower - 0.5, upper + 0.5) if lower == upper else (lower, upper)


def _type_of_bounds(samples: DType, lower: Any, upper: Any, bins: int) -> DType:
    """An integer type if that gives the same bins as NumPy's float edges, or if floats would lose digits."""
    if is_float(samples) or lower != int(lower) or upper != int(upper):
        return float64
    whole = int64 if -(2**63) <= lower and upper < 2**63 else uint64 if 0 <= lower and upper < 2**64 else float64
    if -(2**31) <= lower and upper < 2**31:
        whole = int32  # The kernel finds the bins in the width of the bounds.
    return whole if max(-lower, upper) > 2**53 or surely((int(upper) - int(lower)) % bins == 0) else float64


def _add_bins(call: Call, members: Members, samples: Operand, bins: Any, bounds: Any) -> int:
    """Gives the number of bins."""
    if not is_one_integer(bins):
        if bounds is not None:
            raise ValueError("range is for a number of bins, and bins has edges")
        edges = _take_real(call, "bins", bins)
        if edges.length is not None and surely(edges.length < 2):
            raise ValueError(f"bins has {edges.length} edges, and needs at least 2")
        inner = edges.items.parts[0] if edges.items.kind == "bounded" else edges.items
        if inner.kind == "counting" and surely(inner.numbers[1] < 0):
            raise ValueError("bins has edges that fall, and they must rise")
        members["edges"] = edges.items
        return max(call.count(edges) - 1, 0)
    count: int = call.integer("bins", bins)
    if count < 1:
        raise ValueError(f"bins is {count}, and must be edges or a positive number")
    lower, upper = _bounds(call, bounds)
    dtype = _type_of_bounds(samples.dtype, lower, upper, count)
    members["lower"], members["upper"] = call.value("range", lower, dtype), call.value("range", upper, dtype)
    return count


@algorithm
def histogram(
    call: Call,
    values: ArrayT | Composite,
    bins: int | Items,
    range: tuple[float, float] | None = None,
    *,
    weights: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Counts the values, or adds their `weights`, in `bins` even bins over `range`, or between the edges `bins`.

    The bins are NumPy's: each holds its lower edge, and the last one its upper edge too. Values in no bin, and NaNs,
    are left out. Edges that decrease raise an error, which may come later: see `check`.

    The counters are floats, or integers of 32 or 64 bits. Their `dtype` is by default that of `out`, else that of the
    plan, else a float for float weights, else an integer. Floats add in float64 and are rounded once, and their bits
    repeat. If the bins do not fit in shared memory, that takes a sort, which `determinism="not_guaranteed"` avoids.
    """
    samples, given = _take_real(call, "values", values), call.take_output("out", out)
    count = call.count(samples)
    samples.items = _as_numbers(call, samples)
    members: Members = {"in": samples.items, "count": count, "includes_upper": True}
    length = members["bins"] = _add_bins(call, members, samples, bins, range)
    default = call.index_dtype
    if weights is not None:
        amounts = _take_real(call, "weights", weights)
        call.require_paired(amounts, samples)
        members["weights"] = _as_numbers(call, amounts)
        if is_float(amounts.dtype):
            default = float64 if amounts.dtype is float64 else float32
        elif amounts.dtype is uint64:
            default = uint64
    counter = call.outline.dtypes[RESULT] = call.wanted(dtype, given) or default
    if is_float(default) and not is_float(counter):
        raise TypeError(f"weights are floats, and counters of {counter} would cut each of them off")
    result = call.output("out", given, counter, (length,))
    members["out"] = result.items
    with contiguous(call, members, length, (), ("out",)):
        call.launch("histogram", members, determinism)
    return result.result
