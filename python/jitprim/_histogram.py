"""Histogram."""

from __future__ import annotations

import numbers
from typing import Any

from ._call import Call, Determinism, Items, Operand
from ._dtypes import DTypeLike, float32, float64, int64, is_float, uint64
from ._members import Members
from ._plan import Plan
from ._replay import replayable


def _bins(call: Call, samples: Operand, bins: int | Items, bounds: tuple[float, float] | None) -> tuple[Members, int]:
    if not isinstance(bins, numbers.Integral):
        if bounds is not None:
            raise ValueError("range is for a number of bins, and bins has edges")
        edges = call.take("bins", bins)
        return {"edges": edges.native}, max(call.count(edges) - 1, 0)
    if bounds is None or int(bins) < 1:
        raise ValueError("bins must be edges, or a positive number together with a range")
    lower, upper = bounds
    is_exact = not is_float(samples.dtype) and all(
        -(2**63) <= bound < 2**64 and bound == int(bound) for bound in bounds
    )
    dtype = float64 if not is_exact else uint64 if upper >= 2**63 else int64
    return {"lower": dtype.value("range", lower), "upper": dtype.value("range", upper)}, int(bins)


@replayable
def histogram(
    values: Items,
    bins: int | Items,
    range: tuple[float, float] | None = None,
    *,
    weights: Items | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> Any:
    """Counts the values, or adds their `weights`, in `bins` even bins over `range`, or between the edges `bins`.

    No bin holds its upper edge, not even the last. Values in no bin, and NaNs, are left out. The counters have `dtype`,
    of 32 or 64 bits: by default that of `out`, else a float for float weights, else an integer. The last bits of floats
    vary from run to run, so they need `determinism="not_guaranteed"`. Even bins are exact for integers and whole
    bounds. Otherwise rounding may put a value that lies on an edge into the bin below, which giving the edges avoids.
    """
    call = Call(plan)
    samples = call.take("values", values)
    count = call.count(samples)
    members, length = _bins(call, samples, bins, range)
    default = call.index_dtype()
    if weights is not None:
        amounts = call.take_beside("weights", weights, count)
        members["weights"] = amounts.native
        if is_float(amounts.dtype):
            default = float64 if amounts.dtype is float64 else float32
    result = call.typed_output(out, dtype, lambda: default, (length,))
    if is_float(default) and not is_float(result.dtype):
        raise TypeError(f"weights are floats, and counters of {result.dtype} would cut each of them off")
    if is_float(result.dtype) and determinism != "not_guaranteed":
        raise ValueError(f'counters of {result.dtype} add in an order that varies: give determinism="not_guaranteed"')
    members |= {"in": samples.native, "count": count, "bins": length, "out": result.native}
    call.run("histogram", members, determinism)
    return result.given
