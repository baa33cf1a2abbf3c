"""NumPy's ufuncs: the types that each works in, and its C++."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ._dtypes import Complex, DType, bool_, float64, int8, int32, is_short_float, uint8
from ._promotion import as_inexact, common_type, promote


class Ufunc(NamedTuple):
    spellings: dict[str, str]
    """For each kind of number, C++ of the operands {0} and {1}. {U} is an unsigned type, in which integers wrap."""
    result: DType | None
    """None for the type that it works in."""


def _ufunc(result: DType | None = None, **spellings: str) -> Ufunc:
    """Each keyword lists the kinds that its spelling serves."""
    return Ufunc({kind: spelling for kinds, spelling in spellings.items() for kind in kinds}, result)


_SAME_IN_C = "sinh cosh tan tanh exp2 expm1 log2 log10 log1p cbrt rint fabs".split()
_INVERSES = "sin cos tan sinh cosh tanh".split()
COMPARISONS = {"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "==", "not_equal": "!="}
_LOGIC = {"logical_and": "{0} && {1}", "logical_or": "{0} || {1}", "logical_xor": "{0} != {1}", "logical_not": "!{0}"}
_RADIANS = _ufunc(f="floats::multiply({0}, decltype({0})(0.017453292519943295))")
_DEGREES = _ufunc(f="floats::multiply({0}, decltype({0})(57.29577951308232))")

UFUNCS: dict[str, Ufunc] = {
    "add": _ufunc(b="{0} || {1}", iu="({U}){0} + ({U}){1}", fc="{0} + {1}"),
    "subtract": _ufunc(iu="({U}){0} - ({U}){1}", fc="{0} - {1}"),
    "multiply": _ufunc(b="{0} && {1}", iu="({U}){0} * ({U}){1}", f="floats::multiply({0}, {1})", c="{0} * {1}"),
    "divide": _ufunc(fc="{0} / {1}"),
    "floor_divide": _ufunc(iu="integers::floor_divide({0}, {1})", f="floats::floor_divide({0}, {1})"),
    "remainder": _ufunc(iu="integers::remainder({0}, {1})", f="floats::remainder({0}, {1})"),
    "fmod": _ufunc(iu="integers::fmod({0}, {1})", f="::fmod({0}, {1})"),
    "power": _ufunc(iu="integers::power({0}, {1})", f="::pow({0}, {1})", c="complexes::power({0}, {1})"),
    "float_power": _ufunc(f="::pow({0}, {1})", c="complexes::power({0}, {1})"),
    "negative": _ufunc(iu="-({U}){0}", fc="-{0}"),
    "positive": _ufunc(iufc="{0}"),
    "absolute": _ufunc(bu="{0}", i="{0} < 0 ? -({U}){0} : {0}", f="::fabs({0})", c="complexes::abs({0})"),
    "sign": _ufunc(u="{0} != 0", i="({0} > 0) - ({0} < 0)", f="{0} != {0} ? {0} : ({0} > 0) - ({0} < 0)"),
    "square": _ufunc(iu="({U}){0} * ({U}){0}", f="floats::multiply({0}, {0})", c="{0} * {0}"),
    "reciprocal": _ufunc(iu="integers::reciprocal({0})", fc="1 / {0}"),
    "conjugate": _ufunc(iuf="{0}", c="complexes::conj({0})"),
    "gcd": _ufunc(iu="integers::gcd({0}, {1})"),
    "lcm": _ufunc(iu="integers::lcm({0}, {1})"),
    # The first of each pair keeps a NaN, and the second passes over it.
    "maximum": _ufunc(biufc="{0} >= {1} || {0} != {0} ? {0} : {1}"),
    "fmax": _ufunc(biufc="{0} >= {1} || {1} != {1} ? {0} : {1}"),
    "minimum": _ufunc(biufc="{0} <= {1} || {0} != {0} ? {0} : {1}"),
    "fmin": _ufunc(biufc="{0} <= {1} || {1} != {1} ? {0} : {1}"),
    **{name: _ufunc(bool_, biufc=f"{{0}} {sign} {{1}}") for name, sign in COMPARISONS.items()},
    # These four are not NumPy's. They compare as the sorts do, with NaN above infinity.
    "sorts_less": _ufunc(bool_, f="{0} == {0} && !({0} >= {1})"),
    "sorts_greater": _ufunc(bool_, f="{1} == {1} && !({0} <= {1})"),
    "sorts_less_equal": _ufunc(bool_, f="{0} <= {1} || {1} != {1}"),
    "sorts_greater_equal": _ufunc(bool_, f="{0} >= {1} || {0} != {0}"),
    **{name: _ufunc(b=spelling) for name, spelling in _LOGIC.items()},
    "bitwise_and": _ufunc(biu="{0} & {1}"),
    "bitwise_or": _ufunc(biu="{0} | {1}"),
    "bitwise_xor": _ufunc(biu="{0} ^ {1}"),
    "invert": _ufunc(b="!{0}", iu="~{0}"),
    "left_shift": _ufunc(iu="integers::left_shift({0}, {1})"),
    "right_shift": _ufunc(iu="integers::right_shift({0}, {1})"),
    "bitwise_count": _ufunc(uint8, iu="__popcll(integers::magnitude({0}))"),
    "isnan": _ufunc(bool_, biufc="{0} != {0}"),
    "isinf": _ufunc(bool_, biu="false", f="::isinf({0})", c="::isinf({0}.real) || ::isinf({0}.imag)"),
    "isfinite": _ufunc(bool_, biu="true", f="::isfinite({0})", c="::isfinite({0}.real) && ::isfinite({0}.imag)"),
    "signbit": _ufunc(bool_, f="::signbit({0})"),
    **{name: _ufunc(biu="{0}", f=f"::{name}({{0}})") for name in ("floor", "ceil", "trunc")},
    **{name: _ufunc(f=f"::{name}({{0}})") for name in _SAME_IN_C},
    **{f"arc{name}": _ufunc(f=f"::a{name}({{0}})") for name in _INVERSES},
    **{name: _ufunc(f=f"::{name}({{0}})", c=f"complexes::{name}({{0}})") for name in "sqrt exp log sin cos".split()},
    **{name: _ufunc(f=f"::{name}({{0}}, {{1}})") for name in ("hypot", "copysign", "nextafter")},
    **{name: _ufunc(f=f"floats::{name}({{0}}, {{1}})") for name in ("logaddexp", "logaddexp2")},
    "ldexp": _ufunc(f="::ldexp({0}, int(::fmax(-9999.0, ::fmin(9999.0, double({1})))))"),
    # One for each result of np.modf and of np.frexp.
    "fraction": _ufunc(f="::copysign(::isinf({0}) ? 0 : {0} - ::trunc({0}), {0})"),
    "whole": _ufunc(f="::trunc({0})"),
    "mantissa": _ufunc(f="floats::mantissa({0})"),
    "exponent": _ufunc(int32, f="floats::exponent({0})"),
    "arctan2": _ufunc(f="::atan2({0}, {1})"),
    "heaviside": _ufunc(f="{0} == 0 ? {1} : {0} != {0} ? {0} : {0} > 0"),
    "deg2rad": _RADIANS,
    "radians": _RADIANS,
    "rad2deg": _DEGREES,
    "degrees": _DEGREES,
}

PAIRS = {"divmod": ("floor_divide", "remainder"), "modf": ("fraction", "whole"), "frexp": ("mantissa", "exponent")}
"""The ufuncs that have two results."""

# NumPy refuses these for bools, and does the other integer arithmetic on them in int8.
_NOT_FOR_BOOLS = frozenset(("subtract", "negative", "positive", "sign", "gcd", "lcm"))


def working_type(name: str, types: Sequence[DType | str]) -> DType | None:
    """What the ufunc converts its operands to, or None if it does not take them. `types` is as for `common_type`."""
    if name in _LOGIC:
        return bool_
    if name == "ldexp":
        return working_type("fabs", types[:1]) if common_type(types[1:]).kind in "biu" else None
    kinds, common = UFUNCS[name].spellings, common_type(types)
    if name == "float_power" or (name == "divide" and common.kind in "biu"):
        return promote(common, float64)
    if common is bool_ and "b" not in kinds and "i" in kinds:
        return None if name in _NOT_FOR_BOOLS else int8
    if "f" in kinds and "i" not in kinds:
        # Each operand is promoted to a float by itself. So int8 and uint8 meet in float16, and not in int16.
        floats = [as_inexact(given) for given in types if isinstance(given, DType) and given.kind in "iu"]
        strong_only = all(isinstance(given, DType) for given in types)
        common = common_type(floats) if floats and strong_only and common.kind in "iu" else as_inexact(common)
    # A 16-bit float is held in a float, so nextafter would give the neighbour of the float.
    return common if common.kind in kinds and not (name == "nextafter" and is_short_float(common)) else None


def result_type(name: str, working: DType) -> DType:
    if name == "absolute" and isinstance(working, Complex):
        return working.part
    return UFUNCS[name].result or working
