"""The lazy iterators."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any

from . import _core
from ._call import WRITTEN, Call, Items, Lazy, Operand
from ._dtypes import DType, DTypeLike, Primitive, as_dtype, dtype_of_scalar, identifier, is_float, primitives_of
from ._members import widened
from ._operators import OperatorLike


def _checked_length(length: int | None) -> int | None:
    if length is not None and operator.index(length) < 0:
        raise ValueError(f"length cannot be {length}")
    return length


def _require_input(name: str, access: int) -> None:
    if access & WRITTEN:
        raise TypeError(f"{name} is computed, and cannot be written")


@dataclass(frozen=True, eq=False)
class _Counting(Lazy):
    length: int | None
    first: int
    step: int
    dtype: DType

    def _lower(self, call: Call, name: str, access: int) -> Operand:
        _require_input(name, access)
        return Operand(name, _core.counting(self.first, self.step, self.dtype.native), self.dtype, self.length, self)


def counting(length: int | None = None, *, first: int = 0, step: int = 1, dtype: DTypeLike = "int64") -> Lazy:
    """Item i is `first + i * step`. With no `length`, it is as long as the input that it goes with."""
    if not isinstance(items := as_dtype(dtype), Primitive):
        raise TypeError(f"dtype: {items} cannot count")
    # The library counts modulo 2^64.
    first, step = ((operator.index(number) + 2**63) % 2**64 - 2**63 for number in (first, step))
    return _Counting(_checked_length(length), first, step, items)


@dataclass(frozen=True, eq=False)
class _Constant(Lazy):
    value: _core.Value
    length: int | None
    dtype: DType

    def _lower(self, call: Call, name: str, access: int) -> Operand:
        _require_input(name, access)
        return Operand(name, _core.constant(self.value), self.dtype, self.length, self)


def constant(value: Any, length: int | None = None, *, dtype: DTypeLike | None = None) -> Lazy:
    """Every item is `value`. With no `length`, it is as long as the input that it goes with."""
    items = dtype_of_scalar(value, "value") if dtype is None else as_dtype(dtype)
    return _Constant(items.value("value", value), _checked_length(length), items)


@dataclass(frozen=True, eq=False)
class _Map(Lazy):
    base: Items
    op: OperatorLike
    dtype: DType | None

    def _lower(self, call: Call, name: str, access: int) -> Operand:
        base, is_output = call.take(f"{name}.base", self.base, access), access & WRITTEN != 0
        dtype = self.dtype or base.dtype
        operand, result = (dtype, base.dtype) if is_output else (base.dtype, dtype)
        op = call.operator(f"{name}.op", self.op, (operand,), result)
        items = base.native if is_output else widened(base, self.op, dtype)
        return Operand(name, _core.map(items, op, dtype.native, is_output), dtype, base.length, self)


def map(base: Items, op: OperatorLike, dtype: DTypeLike | None = None) -> Lazy:
    """Item i is `op(base[i])`, of `dtype`: by default that of `base`.

    As an output it takes values of `dtype`, and writes `op` of them to `base`. `op` must have no side effects.
    """
    return _Map(base, op, None if dtype is None else as_dtype(dtype))


@dataclass(frozen=True, eq=False)
class _Gather(Lazy):
    base: Items
    indices: Items

    def _lower(self, call: Call, name: str, access: int) -> Operand:
        base, indices = call.take(f"{name}.base", self.base, access), call.take(f"{name}.indices", self.indices)
        indices.require_integers()
        return Operand(name, _core.gather(base.native, indices.native), base.dtype, indices.length, self)


def gather(base: Items, indices: Items) -> Lazy:
    """Item i is `base[indices[i]]`. As an output it scatters. Nothing checks that the indices are in range."""
    return _Gather(base, indices)


def zip(**fields: Items) -> dict[str, Items]:
    """Item i is a struct of each field's item i, as an input or an output. Any dict does the same."""
    return {identifier(name): items for name, items in fields.items()}


@dataclass(frozen=True, eq=False)
class _Records(Lazy):
    array: Any
    dtype: DType

    def _lower(self, call: Call, name: str, access: int) -> Operand:
        if isinstance(self.array, _Placeholder):
            return call.take(name, _Placeholder(self.dtype), access)
        operand = call.take(name, self.array, access)
        if not isinstance(array := operand.native, _core.Array):
            raise TypeError(f"{name}: only an array can be viewed as records")
        if is_float(operand.dtype) and operand.dtype not in primitives_of(self.dtype):
            raise TypeError(f"{name} has dtype {operand.dtype}, which is no part of {self.dtype}. Raw bytes are uint8")
        array.reinterpret(self.dtype.native)
        return Operand(name, array, self.dtype, array.length, self)


def records(array: Any, dtype: DTypeLike) -> Lazy:
    """The bytes of a contiguous array as items of `dtype`, such as the rows of an (n, 3) matrix as points."""
    return _Records(array, as_dtype(dtype))


@dataclass(frozen=True, eq=False)
class _Discard(Lazy):
    dtype: DType

    def _lower(self, call: Call, name: str, access: int) -> Operand:
        if not access & WRITTEN:
            raise TypeError(f"{name} discards, and cannot be read")
        return Operand(name, _core.discard(self.dtype.native), self.dtype, None, self)


def discard(dtype: DTypeLike) -> Lazy:
    """An output that drops what it gets."""
    return _Discard(as_dtype(dtype))


@dataclass(frozen=True, eq=False)
class _Placeholder(Lazy):
    dtype: DType

    def _lower(self, call: Call, name: str, access: int) -> Operand:
        if not call.is_compiling:
            raise TypeError(f"{name} is a placeholder, which only jitprim.compile takes")
        return Operand(name, _core.null_array(self.dtype.native), self.dtype, None, self)


def placeholder(dtype: DTypeLike) -> Lazy:
    """Stands for a contiguous array of any length in `jitprim.compile`."""
    return _Placeholder(as_dtype(dtype))
