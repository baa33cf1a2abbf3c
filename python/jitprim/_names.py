"""The operators that go by a name. Each means what a ufunc of NumPy does."""

from __future__ import annotations

import sys
from typing import NamedTuple


class Named(NamedTuple):
    ufunc: str
    builtin: str | None
    """The C API's operator that does the same on bools, integers and real floats, if there is one."""
    operands: int = 2


NAMES = {
    "sum": Named("add", "CCCL_PLUS"),
    "subtract": Named("subtract", "CCCL_MINUS"),
    "product": Named("multiply", "CCCL_MULTIPLIES"),
    "divide": Named("divide", "CCCL_DIVIDES"),
    "floor_divide": Named("floor_divide", None),
    "remainder": Named("remainder", None),
    "min": Named("minimum", "JITPRIM_MINIMUM_OR_NAN"),
    "max": Named("maximum", "JITPRIM_MAXIMUM_OR_NAN"),
    "nanmin": Named("fmin", "CCCL_MINIMUM"),
    "nanmax": Named("fmax", "CCCL_MAXIMUM"),
    "equal": Named("equal", "CCCL_EQUAL_TO"),
    "not_equal": Named("not_equal", "CCCL_NOT_EQUAL_TO"),
    "greater": Named("greater", "CCCL_GREATER"),
    "less": Named("less", "CCCL_LESS"),
    "greater_equal": Named("greater_equal", "CCCL_GREATER_EQUAL"),
    "less_equal": Named("less_equal", "CCCL_LESS_EQUAL"),
    "all": Named("logical_and", "CCCL_LOGICAL_AND"),
    "any": Named("logical_or", "CCCL_LOGICAL_OR"),
    "bit_and": Named("bitwise_and", "CCCL_BIT_AND"),
    "bit_or": Named("bitwise_or", "CCCL_BIT_OR"),
    "bit_xor": Named("bitwise_xor", "CCCL_BIT_XOR"),
    "logical_not": Named("logical_not", "CCCL_LOGICAL_NOT", 1),
    "bit_not": Named("invert", "CCCL_BIT_NOT", 1),
    "negate": Named("negative", "CCCL_NEGATE", 1),
    "identity": Named("identity", "CCCL_IDENTITY", 1),
}
FOLDS = ("sum", "product", "min", "max", "nanmin", "nanmax", "all", "any", "bit_and", "bit_or", "bit_xor")
"""The names that are associative on every type. Each has an identity."""
STATISTICS = {"mean": "JITPRIM_MEAN", "logsumexp": "JITPRIM_LOGSUMEXP"}
"""The names that only fold, since their totals are more than one number."""

_BY_UFUNC = {named.ufunc: name for name, named in NAMES.items()}

_ALIASES = {"add": "sum", "multiply": "product", "prod": "product", "logical_and": "all", "logical_or": "any"}
NAMES |= {alias: NAMES[name] for alias, name in _ALIASES.items()}


def look_up(operator: str, operands: int, name: str) -> Named:
    """Errors name the argument `name`."""
    if operator in STATISTICS:
        raise ValueError(f"{name}: {operator!r} serves only in reductions and scans")
    if operator not in NAMES:
        raise ValueError(
            f"{name}: {operator!r} is none of {', '.join(NAMES | STATISTICS)}. An expression goes in jitprim.op()"
        )
    if NAMES[operator].operands != operands:
        mismatch = "one operand, and two are needed" if operands == 2 else "two operands, and one is needed"
        raise TypeError(f"{name}: {operator!r} takes {mismatch}")
    return NAMES[operator]


def is_fold(operator: str) -> bool:
    return any(NAMES[operator] is NAMES[fold] for fold in FOLDS)


def name_of_ufunc(function: object) -> str | None:
    """np.add is "sum", and so on. If `function` is a ufunc, NumPy is already imported."""
    numpy = sys.modules.get("numpy")
    return _BY_UFUNC.get(function.__name__) if numpy is not None and isinstance(function, numpy.ufunc) else None
