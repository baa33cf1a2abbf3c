"""NumPy's rules for the type in which two numbers meet. bfloat16, which NumPy lacks, is a sibling of float16."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable

from ._dtypes import (
    NUMBERS,
    PYTHON_NUMBERS,
    Complex,
    DType,
    Struct,
    bool_,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int32,
    int64,
    is_short_float,
    struct,
    uint32,
    uint64,
)

RANKS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
"""A number of a lower rank converts to one of a higher rank without changing its nature."""


def _float_size(dtype: DType) -> int:
    """The size of the smallest float that NumPy takes to hold every value, or every part, of `dtype`."""
    if isinstance(dtype, Complex):
        return dtype.part.size
    return dtype.size if dtype.kind == "f" else min(2 * dtype.size, 8)


def as_inexact(dtype: DType) -> DType:
    """The type in which NumPy takes the sine of `dtype`."""
    return dtype if dtype.kind in "fc" else promote(dtype, float16)


def promote(first: DType, second: DType) -> DType:
    """As `numpy.promote_types`. Structs must have the same field names."""
    if first is second:
        return first
    if isinstance(first, Struct) and isinstance(second, Struct) and list(first.fields) == list(second.fields):
        return struct(**{name: promote(field, second.fields[name]) for name, field in first.fields.items()})
    if isinstance(first, Struct) or isinstance(second, Struct):
        raise TypeError(f"{first} and {second} have no common type")

    low, high = sorted((first, second), key=lambda dtype: (RANKS[dtype.kind], dtype.size))
    if low is bool_:
        return high
    if high.kind in "iu":
        if low.kind == high.kind or (high.kind == "i" and high.size > low.size):
            return high
        return NUMBERS.get(f"int{16 * high.size}", float64)
    size = max(_float_size(low), _float_size(high))
    if high.kind == "c":
        return complex128 if size == 8 else complex64
    if size == 2:
        return float32 if is_short_float(low) else high
    return float64 if size == 8 else float32


def common_type(types: Iterable[DType | str]) -> DType:
    """As `numpy.result_type`. A key of PYTHON_NUMBERS is a weak number, which adds a kind but no precision."""
    types = list(types)
    weak = [PYTHON_NUMBERS[name] for name in types if isinstance(name, str)]
    strong: list[DType] = [bool_, *(dtype for dtype in types if isinstance(dtype, DType))]
    common = functools.reduce(promote, strong)
    for default in weak:
        if RANKS[default.kind] > RANKS[common.kind]:
            common = promote(common, complex64) if common.kind == "f" else default
    return common


def _for_each_number(change: Callable[[DType], DType], dtype: DType) -> DType:
    if isinstance(dtype, Struct):
        return struct(**{name: _for_each_number(change, field) for name, field in dtype.fields.items()})
    return change(dtype)


def widened(dtype: DType) -> DType:
    """`dtype` with float32 in place of each 16-bit float."""
    return _for_each_number(lambda number: float32 if is_short_float(number) else number, dtype)


_IN_32_BITS: dict[DType, DType] = {int64: int32, uint64: uint32, float64: float32, complex128: complex64}


def in_32_bits(dtype: DType) -> DType:
    """What JAX makes of `dtype` unless its 64-bit types are switched on."""
    return _for_each_number(lambda number: _IN_32_BITS.get(number, number), dtype)


def loses_kind(source: DType, target: DType) -> bool:
    """Whether converting would cut off a fraction or an imaginary part, in any field."""
    if isinstance(source, Struct) and isinstance(target, Struct):
        return any(map(loses_kind, source.fields.values(), target.fields.values()))
    return source.kind in "fc" and RANKS[source.kind] > RANKS[target.kind]
