"""Converts the numbers in a traced function, on the host, to the types in which the function meets them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ._dtypes import Complex, DType, Primitive, float64, limits_of

Conversion = Callable[[Any], Any]


def rounding(dtype: DType) -> Conversion:
    """To a float or a complex number. What is too large becomes infinity, as in NumPy."""
    if isinstance(dtype, Complex):
        part = rounding(dtype.part)
        return lambda number: complex(part(number.real), part(number.imag))
    if dtype is float64:
        return float
    assert isinstance(dtype, Primitive)
    pack, unpack = dtype.pack, dtype.unpack

    def convert(number: Any) -> Any:
        real = float(number)
        try:
            return unpack(pack(real))
        except OverflowError:
            return math.copysign(math.inf, real)

    return convert


def fitting(dtype: DType, name: str) -> Conversion:
    """To an integer type, which must hold the number. Errors name the argument `name`."""
    low, high = limits_of(dtype)

    def convert(number: int) -> int:
        if not low <= number <= high:
            raise OverflowError(f"{name}: the Python integer {number} is out of bounds for {dtype}. Use astype()")
        return number

    return convert


def exponent(dtype: DType, name: str) -> Conversion:
    """As `fitting`, for the power to which an integer is raised."""
    fit = fitting(dtype, name)

    def convert(number: int) -> Any:
        if number < 0:
            raise ValueError(f"{name}: an integer cannot be raised to the negative power {number}. Use astype()")
        return fit(number)

    return convert


def nearest(dtype: DType) -> Conversion:
    """To the nearest value of an integer type."""
    low, high = limits_of(dtype)
    return lambda number: low if number < low else min(number, high)


def excess(dtype: DType) -> Conversion:
    """To -1 if the number is below all values of an integer type, to 1 if it is above them, and else to 0."""
    low, high = limits_of(dtype)
    return lambda number: (number > high) - (number < low)


def bound(dtype: DType, is_lower: bool, name: str) -> Conversion:
    """As `fitting`, for a bound of np.clip. A bound outside the type's range is allowed if it clips nothing."""
    (low, high), fit = limits_of(dtype), fitting(dtype, name)
    return lambda number: fit(max(number, low) if is_lower else min(number, high))
