"""The types of items, and host values of those types."""

from __future__ import annotations

import functools
import hashlib
import operator
import struct as packing
from collections.abc import Mapping, Sequence
from typing import Any

from . import _core

DTypeLike = Any
"""A `DType`, a name such as "float32", or a dtype of NumPy, PyTorch, CuPy or JAX."""


class DType:
    """The type of an item. There is one object for each type, so `is` compares them."""

    name: str
    size: int
    alignment: int
    spelling: str
    """Its name in CUDA C++."""
    declarations: tuple[str, ...]
    """The lines of CUDA C++ that must come before that name."""
    native: _core.Type

    def __repr__(self) -> str:
        return self.name

    def pack(self, value: Any) -> bytes:
        """The bytes of a host value."""
        raise NotImplementedError

    def checked_pack(self, name: str, value: Any) -> bytes:
        """The same, or an error that names the argument `name`."""
        try:
            return self.pack(value)
        except (TypeError, ValueError, OverflowError, packing.error) as error:
            raise ValueError(f"{name}: {value!r} is not a value of {self} ({error})") from None

    def value(self, name: str, value: Any) -> _core.Value:
        return _core.value(self.checked_pack(name, value), self.native)


class Primitive(DType):
    def __init__(self, name: str, kind: int, code: str, spelling: str, header: str | None = None) -> None:
        self.name, self.kind, self.spelling = name, kind, spelling
        self.declarations = (f"#include <{header}>",) if header else ()
        self.native = _core.primitive(kind)
        self.size = self.alignment = self.native.size
        self.is_float = code in "efd"
        self._format = packing.Struct(f"<{code}")

    def __reduce__(self) -> tuple[Any, ...]:
        return dtype, (self.name,)

    def pack(self, value: Any) -> bytes:
        if self.is_float:
            packed = self._format.pack(value)
            return _round_to_top_half(packed) if self is bfloat16 else packed
        if self is bool_:
            return self._format.pack((False, True).index(value))
        # 2.0 is an integer, and 2.5 must not become one.
        return self._format.pack(operator.index(int(value) if value == int(value) else value))


def _round_to_top_half(single: bytes) -> bytes:
    bits = int.from_bytes(single, "little")
    is_nan = bits & 0x7FFFFFFF > 0x7F800000
    return (0x7FC0 if is_nan else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16).to_bytes(2, "little")


bool_ = Primitive("bool", 12, "?", "bool")
uint8 = Primitive("uint8", 4, "B", "unsigned char")
int32 = Primitive("int32", 2, "i", "int")
int64 = Primitive("int64", 3, "q", "long long")
uint64 = Primitive("uint64", 7, "Q", "unsigned long long")
float32 = Primitive("float32", 9, "f", "float")
float64 = Primitive("float64", 10, "d", "double")
bfloat16 = Primitive("bfloat16", 13, "f", "__nv_bfloat16", "cuda_bf16.h")
_PRIMITIVES = (
    *(bool_, uint8, int32, int64, uint64, float32, float64, bfloat16),
    Primitive("int8", 0, "b", "signed char"),
    Primitive("int16", 1, "h", "short"),
    Primitive("uint16", 5, "H", "unsigned short"),
    Primitive("uint32", 6, "I", "unsigned"),
    Primitive("float16", 8, "e", "__half", "cuda_fp16.h"),
)
BY_KIND = {primitive.kind: primitive for primitive in _PRIMITIVES}
_BY_NAME = {primitive.name: primitive for primitive in _PRIMITIVES} | {"bool_": bool_}
# As names, "int" and "float" would mean one size to Python and another to C++.
_BY_CLASS = {int: int64, float: float64}


class Struct(DType):
    """Named fields, laid out as C lays them out. `jitprim.struct` makes one."""

    def __init__(self, fields: tuple[tuple[str, DType], ...]) -> None:
        self.fields = dict(fields)
        self.name = "struct({})".format(", ".join(f"{name}={dtype}" for name, dtype in fields))
        self.spelling = "struct_" + hashlib.sha256(self.name.encode()).hexdigest()[:16]
        members = " ".join(f"{dtype.spelling} {name};" for name, dtype in fields)
        # The library may join several operators' texts into one file.
        guard = self.spelling.upper()
        declaration = f"#ifndef {guard}\n#define {guard}\nstruct {self.spelling} {{ {members} }};\n#endif"
        self.declarations = (*declarations_of(*self.fields.values()), declaration)
        self.alignment = max(dtype.alignment for _, dtype in fields)
        self.offsets: list[int] = []
        end = 0
        for _, dtype in fields:
            self.offsets.append(end + -end % dtype.alignment)
            end = self.offsets[-1] + dtype.size
        self.size = end + -end % self.alignment
        self.native = _core.struct(self.size, self.alignment)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(struct, **self.fields), ()

    def pack(self, value: Any) -> bytes:
        if isinstance(value, Mapping) and value.keys() == self.fields.keys():
            value = [value[name] for name in self.fields]
        if not isinstance(value, Sequence) or len(value) != len(self.fields):
            raise ValueError("give a tuple or a dict of its fields")
        packed = bytearray(self.size)
        for offset, dtype, field in zip(self.offsets, self.fields.values(), value, strict=True):
            packed[offset : offset + dtype.size] = dtype.pack(field)
        return bytes(packed)


_structs: dict[tuple[tuple[str, DType], ...], Struct] = {}


def _struct_of(fields: tuple[tuple[str, DType], ...]) -> Struct:
    # Unlike functools.cache, setdefault gives threads that race the same object.
    return _structs.get(fields) or _structs.setdefault(fields, Struct(fields))


def struct(**fields: DTypeLike) -> Struct:
    """A struct type, such as `struct(low="float32", high="float32")`.

    Structs with the same fields in the same order are one type. A value is a tuple or a dict of its fields, and a
    result is a dict with an array for each field.
    """
    if not fields:
        raise ValueError("a struct needs a field")
    return _struct_of(tuple((identifier(name), as_dtype(dtype, name)) for name, dtype in fields.items()))


def as_dtype(dtype: DTypeLike, name: str = "dtype") -> DType:
    if isinstance(dtype, DType):
        return dtype
    if dtype is int or dtype is float:
        return _BY_CLASS[dtype]
    spelled = dtype.__name__ if isinstance(dtype, type) else str(dtype).removeprefix("torch.")
    if spelled not in _BY_NAME:
        known = ", ".join(sorted(primitive.name for primitive in _PRIMITIVES))
        raise TypeError(f"{name}: {dtype!r} is neither a jitprim.struct nor one of {known}")
    return _BY_NAME[spelled]


def dtype(like: DTypeLike, /) -> DType:
    """jitprim's type for a name such as "float32", or for a dtype of NumPy, PyTorch, CuPy or JAX."""
    return as_dtype(like)


# Pickles name them by this.
dtype.__module__ = struct.__module__ = "jitprim"


def dtype_of_scalar(value: Any, name: str) -> DType:
    """A NumPy scalar has its own type. Python's numbers are bool, int64 and float64."""
    return as_dtype(getattr(value, "dtype", type(value)), name)


def is_float(dtype: DType) -> bool:
    return isinstance(dtype, Primitive) and dtype.is_float


def primitives_of(dtype: DType) -> set[DType]:
    return set().union(*map(primitives_of, dtype.fields.values())) if isinstance(dtype, Struct) else {dtype}


def declarations_of(*dtypes: DType) -> tuple[str, ...]:
    """What all of `dtypes` need, once each. Headers come first, since what follows the last gets a namespace."""
    lines = dict.fromkeys(line for dtype in dtypes for line in dtype.declarations)
    return tuple(sorted(lines, key=lambda line: not line.startswith("#include")))


def identifier(name: str) -> str:
    """`name`, if it can be put into source as a name and as nothing else."""
    if not (name.isascii() and name.isidentifier()):
        raise ValueError(f"{name!r} is not a C++ identifier")
    return name
