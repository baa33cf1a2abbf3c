"""The C++ that expressions and traced functions share: types, loads, stores, and the frame of a device function.

It includes no header, since a header costs more time to compile than a whole kernel. What C++ lacks comes from the
files in device/, each of which holds one namespace and is pasted in only where that is used.
"""

from __future__ import annotations

import functools
import hashlib
import math
import pathlib
import re
from collections.abc import Iterable, Iterator

from ._dtypes import Complex, DType, Number, Struct, is_short_float

_PRIMITIVES = {
    "bool": "bool",
    "int8": "signed char",
    "int16": "short",
    "int32": "int",
    "int64": "long long",
    "uint8": "unsigned char",
    "uint16": "unsigned short",
    "uint32": "unsigned",
    "uint64": "unsigned long long",
    "float16": "float",
    "bfloat16": "float",
    "float32": "float",
    "float64": "double",
}
_HELPERS = ("memory", "short_floats", "integers", "floats", "complexes", "expressions")


def digest(meaning: object) -> str:
    return hashlib.sha256(repr(meaning).encode()).hexdigest()[:16]


def spell_type(dtype: DType) -> str:
    """The type of a variable that holds `dtype`. A 16-bit float is held in a float."""
    if isinstance(dtype, Struct):
        return f"structs::struct_{digest(dtype)}"
    return f"complexes::Complex<{spell_type(dtype.part)}>" if isinstance(dtype, Complex) else _PRIMITIVES[dtype.name]


def spell_number(value: Number, dtype: DType) -> str:
    """`value`, which `dtype` holds exactly."""
    if isinstance(dtype, Complex):
        return f"{spell_type(dtype)}({spell_number(value.real, dtype.part)}, {spell_number(value.imag, dtype.part)})"
    if not isinstance(value, float):
        digits = f"{value:d}ull" if value.real >= 0 else f"-{-value:d}ull"
    elif math.isfinite(value):
        digits = repr(value)
    else:
        sign = "-" if math.copysign(1, value) < 0 else ""
        digits = f"{sign}__builtin_bit_cast(float, {'0x7fc00000' if math.isnan(value) else '0x7f800000'})"
    return f"static_cast<{spell_type(dtype)}>({digits})"


def spell_rounded(value: str, dtype: DType) -> str:
    """The float or double `value`, with no more precision than `dtype` has."""
    return f"short_floats::round_to_{dtype}({value})" if is_short_float(dtype) else value


def spell_load(dtype: DType, pointer: str, offset: int = 0) -> str:
    if isinstance(dtype, Struct):
        fields = zip(dtype.fields.values(), dtype.offsets, strict=True)
        return f"{spell_type(dtype)}{{{', '.join(spell_load(field, pointer, offset + at) for field, at in fields)}}}"
    if is_short_float(dtype):
        return f"short_floats::load_{dtype}(memory::at<unsigned short>({pointer}, {offset}))"
    return f"memory::at<{spell_type(dtype)}>({pointer}, {offset})"


def spell_store(dtype: DType, pointer: str, value: str, offset: int = 0) -> str:
    if isinstance(dtype, Struct):
        fields = zip(dtype.fields.items(), dtype.offsets, strict=True)
        return "\n".join(spell_store(field, pointer, f"{value}.{name}", offset + at) for (name, field), at in fields)
    if is_short_float(dtype):
        return f"memory::at<unsigned short>({pointer}, {offset}) = short_floats::to_{dtype}({value});"
    return f"memory::at<{spell_type(dtype)}>({pointer}, {offset}) = {value};"


def _declarations(dtypes: Iterable[DType]) -> Iterator[str]:
    """Those of the structs among `dtypes`, with inner structs first."""
    for dtype in dtypes:
        if isinstance(dtype, Struct):
            yield from _declarations(dtype.fields.values())
            members = " ".join(f"{spell_type(field)} {name};" for name, field in dtype.fields.items())
            yield f"struct struct_{digest(dtype)} {{ {members} }};"


@functools.cache
def _helper(namespace: str) -> str:
    """Its text without comments, which would only make every stored plan larger."""
    text = (pathlib.Path(__file__).parent / "device" / f"{namespace}.cuh").read_text(encoding="utf-8")
    return re.sub(r"\n+", "\n", re.sub(r" *//.*", "", text)).strip()


def spell_function(name: str, pointers: Iterable[str], body: Iterable[str], structs: Iterable[DType] = ()) -> str:
    """The source of the function `name`. `structs` has the types whose names the body uses."""
    text = "\n".join(body)
    declarations = "\n".join(dict.fromkeys(_declarations(structs)))
    helpers = [_helper(namespace) for namespace in _HELPERS if f"{namespace}::" in text + declarations]
    if declarations:
        helpers.append(f"namespace structs {{\n{declarations}\n}}")
    # The library may join several operators' texts into one file, so each keeps its helpers to itself.
    lines = (
        *(f"namespace {name}_helpers {{", *helpers, "}"),
        f'extern "C" __device__ void {name}({", ".join(f"void* {pointer}" for pointer in pointers)}) {{',
        *(f"using namespace {name}_helpers;", text, "}\n"),
    )
    return "\n".join(lines)
