"""Orders that include NaNs. A plain `<` does not order them, and a merge sort under it gives no useful result."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ._tracing import Step, Traced


def _complex_before(a: Any, b: Any) -> Any:
    """NumPy's order of complex numbers: by their parts, with those that have a NaN last."""
    ranks = [2 * (x.real != x.real) + (x.imag != x.imag) for x in (a, b)]
    by_parts = (a.real < b.real) | (~(a.real > b.real) & (a.imag < b.imag))
    return (ranks[0] < ranks[1]) | ((ranks[0] == ranks[1]) & by_parts)


NAMED_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "less": _complex_before,
    "less_equal": lambda a, b: ~_complex_before(b, a),
    "greater": lambda a, b: _complex_before(b, a),
    "greater_equal": lambda a, b: ~_complex_before(a, b),
}
"""Each name that is an order, and what it means for complex numbers. The C API has it for the other numbers."""


def _minds_nans(step: Step, sources: list[frozenset[str]]) -> bool:
    operation, arguments, _ = step
    if operation in ("equal", "not_equal"):
        return len(sources[arguments[0]]) == 1 and sources[arguments[0]] == sources[arguments[1]]
    return operation in ("isnan", "isfinite")


def with_nans_on_top(order: Traced) -> Traced:
    """`order`, with NaN above infinity in each comparison between a part of one operand and a part of the other.

    A function that may be looking for NaNs itself, as with `np.isnan(a)` or `a != a`, is left as it is.
    """
    steps: list[Step] = []
    # For each step, the operands that it depends on.
    sources: list[frozenset[str]] = []
    for step in order.steps:
        operation, arguments, detail = step
        if _minds_nans(step, sources):
            return order
        sides = [sources[argument] for argument in arguments]
        sources.append(frozenset([detail]) if operation == "operand" else frozenset().union(*sides))
        is_between_operands = operation in NAMED_ORDERS and all(sides) and not sides[0] & sides[1]
        steps.append((f"sorts_{operation}", arguments, detail) if is_between_operands else step)
    return order._replace(steps=tuple(steps))
