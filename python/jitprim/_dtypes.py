"""The types of items, and host values of those types."""

from __future__ import annotations

import functools
import operator
import struct as packing
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from ._tracers import is_in_dynamo, require_constant

DTypeLike = Any
"""A `DType`, a name such as "float32", or a dtype of NumPy, PyTorch, CuPy or JAX."""

Number = bool | int | float | complex


class DType:
    """The type of an item. There is one object for each type, so `is` compares them."""

    name: str
    kind: str
    """NumPy's letter: b, i, u, f or c for a number, and V for a struct."""
    size: int
    alignment: int
    enumerator: str = "CCCL_STORAGE"
    """Its name in the C API."""

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return dtype, (self.name,)

    def pack(self, value: Any) -> bytes:
        """The bytes of a host value."""
        raise NotImplementedError

    def checked_pack(self, name: str, value: Any) -> bytes:
        """The same, or an error that names the argument `name`."""
        if type(value) not in TYPE_NAMES:
            require_constant(value, name)
        try:
            return self.pack(value)
        except (TypeError, ValueError, OverflowError, packing.error) as error:
            raise ValueError(f"{name}: {value!r} is not a value of {self} ({error})") from None


class Primitive(DType):
    """A bool, an integer or a real float: the types that the C API has built-in operators for."""

    def __init__(self, name: str, kind: str, code: str) -> None:
        self.name, self.kind = name, kind
        self.enumerator = "CCCL_BOOLEAN" if kind == "b" else f"CCCL_{name.upper()}"
        self._format = packing.Struct(f"<{code}")
        self.size = self.alignment = self._format.size

    def pack(self, value: Any) -> bytes:
        if self.kind == "f":
            return self._format.pack(value)
        if self.kind == "b":
            return self._format.pack((False, True).index(value))
        # 2.0 is an integer, and 2.5 must not become one.
        return self._format.pack(operator.index(int(value) if value == int(value) else value))

    def unpack(self, data: bytes) -> Any:
        return self._format.unpack(data)[0]


class _BFloat16(Primitive):
    """The upper half of a float32. Python cannot pack it by itself."""

    def pack(self, value: Any) -> bytes:
        bits = int.from_bytes(float32.pack(value), "little")
        is_nan = bits & 0x7FFFFFFF > 0x7F800000
        return self._format.pack(0x7FC0 if is_nan else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)

    def unpack(self, data: bytes) -> Any:
        return float32.unpack(bytes(2) + data)


class Complex(DType):
    """A real and an imaginary part. It is aligned to its whole size, as CUDA's own complex types are."""

    def __init__(self, part: Primitive) -> None:
        self.name, self.kind, self.part = f"complex{16 * part.size}", "c", part
        self.size = self.alignment = 2 * part.size

    def pack(self, value: Any) -> bytes:
        if isinstance(value, str):
            raise TypeError("text is not a number")
        number = complex(value)
        return self.part.pack(number.real) + self.part.pack(number.imag)


bool_ = Primitive("bool", "b", "?")
int8 = Primitive("int8", "i", "b")
int16 = Primitive("int16", "i", "h")
int32 = Primitive("int32", "i", "i")
int64 = Primitive("int64", "i", "q")
uint8 = Primitive("uint8", "u", "B")
uint16 = Primitive("uint16", "u", "H")
uint32 = Primitive("uint32", "u", "I")
uint64 = Primitive("uint64", "u", "Q")
float16 = Primitive("float16", "f", "e")
bfloat16: Primitive = _BFloat16("bfloat16", "f", "H")
float32 = Primitive("float32", "f", "f")
float64 = Primitive("float64", "f", "d")
complex64 = Complex(float32)
complex128 = Complex(float64)

NUMBERS: dict[str, DType] = {
    number.name: number
    for number in (
        *(bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64),
        *(float16, bfloat16, float32, float64, complex64, complex128),
    )
}
_BY_NAME = NUMBERS | {"bool_": bool_}

PYTHON_NUMBERS: dict[str, DType] = {"int": int64, "float": float64, "complex": complex128}
"""The types that Python's numbers have when nothing else gives them one."""


class Struct(DType):
    """Named fields, laid out as C lays them out. `jitprim.struct` makes one."""

    kind = "V"

    def __init__(self, fields: tuple[tuple[str, DType], ...]) -> None:
        self.fields = dict(fields)
        self.name = "struct({})".format(", ".join(f"{name}={dtype}" for name, dtype in fields))
        self.alignment = max(dtype.alignment for _, dtype in fields)
        self.offsets: list[int] = []
        end, layout = 0, ""
        for _, dtype in fields:
            padding = -end % dtype.alignment
            self.offsets.append(end + padding)
            end += padding + dtype.size
            layout += f"{padding}x{dtype.size}s"
        self.size = end + -end % self.alignment
        self._layout = packing.Struct(f"{layout}{self.size - end}x")
        self._packers = [dtype.pack for _, dtype in fields]

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(struct, **self.fields), ()

    def pack(self, value: Any) -> bytes:
        if isinstance(value, Mapping) and value.keys() == self.fields.keys():
            value = [value[name] for name in self.fields]
        if not isinstance(value, Sequence) or len(value) != len(self.fields):
            raise ValueError("give a tuple or a dict of its fields")
        return self.pack_fields(value)

    def pack_fields(self, values: Iterable[Any]) -> bytes:
        """As `pack`, for a value that is known to have the right form."""
        return self._layout.pack(*[pack(value) for pack, value in zip(self._packers, values)])  # noqa: B905


_structs: dict[tuple[tuple[str, DType], ...], Struct] = {}


def _struct_of(fields: tuple[tuple[str, DType], ...]) -> Struct:
    # Unlike functools.cache, setdefault gives the same object to all threads that race.
    return _structs.get(fields) or _structs.setdefault(fields, Struct(fields))


def struct(**fields: DTypeLike) -> Struct:
    """A struct type, such as `struct(low="float32", high="float32")`.

    Structs with the same fields in the same order are one type. A value is a tuple or a dict of its fields, and a
    result is a dict with an array for each field.
    """
    if not fields:
        raise ValueError("a struct needs a field")
    if is_in_dynamo():
        from . import _dynamo

        return cast(Struct, _dynamo.make_dtype("struct", **fields))
    return _struct_of(tuple((identifier(name), as_dtype(dtype, name)) for name, dtype in fields.items()))


def as_dtype(dtype: DTypeLike, name: str = "dtype") -> DType:
    if isinstance(dtype, DType):
        return dtype
    # Only the classes are accepted. The names "int" and "float" would mean one size to Python and another to C++.
    if dtype is int or dtype is float or dtype is complex:
        return PYTHON_NUMBERS[dtype.__name__]
    spelled = dtype.__name__ if isinstance(dtype, type) else str(dtype).removeprefix("torch.")
    if spelled not in _BY_NAME:
        raise TypeError(f"{name}: {dtype!r} is neither a jitprim.struct nor one of {', '.join(NUMBERS)}")
    return _BY_NAME[spelled]


def dtype(like: DTypeLike, /) -> DType:
    """jitprim's type for a name such as "float32", or for a dtype of NumPy, PyTorch, CuPy or JAX."""
    if is_in_dynamo():
        from . import _dynamo

        return cast(DType, _dynamo.make_dtype("dtype", like))
    return as_dtype(like)


# Pickles find these two functions under the package's name.
dtype.__module__ = struct.__module__ = "jitprim"


def dtype_of_scalar(value: Any, name: str) -> DType:
    """A NumPy scalar has its own type. Python's numbers are bool, int64 (or uint64), float64 and complex128."""
    if type(value) is int:
        return uint64 if value >= 2**63 else int64
    if is_symbolic_integer(value):
        return int64
    if is_in_dynamo():
        return NUMBERS[typed_number(value, name)[0]]
    return as_dtype(getattr(value, "dtype", type(value)), name)


TYPE_NAMES: dict[type, str] = {bool: "bool", int: "int", float: "float", complex: "complex"}
"""Python's numbers. All but bool are weak: they take the type of what they meet."""


def is_symbolic_integer(value: object) -> bool:
    """Whether it is a size that PyTorch's compiler keeps symbolic. Asking for its value would make it a constant."""
    return type(value).__name__ == "SymInt"


def typed_number(value: Any, name: str) -> tuple[str, Number]:
    """The name of a scalar's type, which is a key of PYTHON_NUMBERS or of NUMBERS, and its value in Python."""
    if type(value) in TYPE_NAMES:
        return TYPE_NAMES[type(value)], value
    if is_symbolic_integer(value):
        return "int", value
    if is_in_dynamo():
        from . import _dynamo

        return _dynamo.scalar_apart(value)
    if hasattr(value, "dtype") and hasattr(value, "item") and all(length == 1 for length in value.shape):
        # NumPy takes microseconds to print a dtype, and its scalars' classes have the same names.
        if type(value).__name__ in NUMBERS:
            return type(value).__name__, value.item()
        require_constant(value, name)
        return as_dtype(value.dtype, name).name, value.item()
    base: Any
    for base, type_name in TYPE_NAMES.items():
        if isinstance(value, base):
            return type_name, base(value)
    raise TypeError(f"{name}: a {type(value).__name__} is neither a Python number nor a NumPy scalar")


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f"


def is_short_float(dtype: DType) -> bool:
    return dtype is float16 or dtype is bfloat16


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "iu"


def limits_of(integer: DType) -> tuple[int, int]:
    """The lowest and the highest value."""
    span = 1 << 8 * integer.size
    return (0, span - 1) if integer.kind == "u" else (-span // 2, span // 2 - 1)


def primitives_of(dtype: DType) -> set[DType]:
    """The types of the numbers in `dtype`, at any depth."""
    return set().union(*map(primitives_of, dtype.fields.values())) if isinstance(dtype, Struct) else {dtype}


def identifier(name: str) -> str:
    """`name`, if it can be put into source as a name and as nothing else."""
    if not (name.isascii() and name.isidentifier()):
        raise ValueError(f"{name!r} is not a C++ identifier")
    return name
