"""Operators: the built-in ones by name, C++ expressions, whole functions in source, and LTO-IR."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import _core, _toolkit
from ._dtypes import DType, Primitive, Struct, declarations_of, dtype_of_scalar, identifier, struct


class Signature(NamedTuple):
    operands: tuple[DType, ...]
    result: DType | None
    """None for an operator that changes its operand."""


class Bound(NamedTuple):
    """An operator for one signature, as the library takes it."""

    native: _core.Operator
    options: tuple[str, ...] = ()


_NAMES = (
    "sum subtract product divide remainder equal not_equal greater less greater_equal less_equal "
    "all any logical_not bit_and bit_or bit_xor bit_not identity negate min max"
).split()
_ALIASES = {"add": "sum", "multiply": "product", "prod": "product", "logical_and": "all", "logical_or": "any"}
_FIRST_BUILT_IN_KIND = 2
BUILT_INS = {name: Bound(_core.builtin(kind)) for kind, name in enumerate(_NAMES, _FIRST_BUILT_IN_KIND)}
BUILT_INS |= {alias: BUILT_INS[name] for alias, name in _ALIASES.items()}
GIVE_BOOL = frozenset(
    "equal not_equal greater less greater_equal less_equal all any logical_and logical_or logical_not".split()
)


@dataclass(frozen=True, eq=False)
class Operator:
    """Device code of your own. `op`, `source` and `ltoir` make one, and it can be pickled."""

    name: str | None
    """That of the function. An expression has none."""
    code: str | bytes
    options: tuple[str, ...]
    state_type: Struct | None
    state: bytes
    _bound: dict[Signature, Bound] = field(default_factory=dict, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Operator, (self.name, self.code, self.options, self.state_type, self.state)

    def _bind(self, signature: Signature) -> Bound:
        return self._bound.get(signature) or self._bound.setdefault(signature, self._make(signature))

    def _make(self, signature: Signature) -> Bound:
        name, code, options = self.name, self.code, self.options
        if name is None:
            name, code = _spell_expression(code, signature, self.state_type)
        if isinstance(code, str) and re.search(r"#\s*include\s*.cuda_(fp|bf)16", code):
            options += (_toolkit.include_option(),)
        native = _core.function(name.encode(), code.encode() if isinstance(code, str) else code, isinstance(code, str))
        if self.state_type is not None:
            native = _core.with_state(native, _core.value(self.state, self.state_type.native))
        return Bound(native, options)


# Pickles name it by this.
Operator.__module__ = "jitprim"


# The first three have a meaning in an expression. The others are kept for keywords of `op`, `source` and `ltoir`.
_RESERVED_NAMES = {"a", "b", "result", "options", "dtype", "name", "headers"}


def _state_of(constants: Mapping[str, Any]) -> tuple[Struct | None, bytes]:
    if taken := constants.keys() & _RESERVED_NAMES:
        raise ValueError(f"{min(taken)} is a reserved name: give the constant another")
    if not constants:
        return None, b""
    dtype = struct(**{name: dtype_of_scalar(value, name) for name, value in constants.items()})
    return dtype, dtype.checked_pack("the constants", constants)


OperatorLike = str | Operator
"""The name of a built-in operator, or an operator of your own."""


def _widened(dtype: DType) -> str:
    """16-bit floats are floats in an expression, since their own arithmetic with literals is ambiguous."""
    return "float" if isinstance(dtype, Primitive) and dtype.declarations else dtype.spelling


# NVRTC has no <math.h>.
_MATH_CONSTANTS = """#ifndef INFINITY
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#endif"""


@functools.lru_cache(maxsize=1024)
def _spell_expression(text: str, signature: Signature, state: Struct | None) -> tuple[str, str]:
    """The name and the source of a function that evaluates `text`."""
    name = "op_" + hashlib.sha256(repr((text, signature, state)).encode()).hexdigest()[:16]
    operands = list(zip("ab", signature.operands, strict=False))
    constants = state.fields.items() if state else ()
    lines = [f"const {_widened(dtype)} {constant} = jitprim_state->{constant};" for constant, dtype in constants]
    parameters = [f"const {state.spelling}* jitprim_state"] if state else []
    # The text has lines of its own, so that a comment in it ends there and the compiler's messages point into it.
    quoted = f'\n#line 1 "expression"\n{text}\n;'
    if (result := signature.result) is None:
        parameters += [f"{dtype.spelling}* jitprim_{operand}" for operand, dtype in operands]
        lines += [f"auto& {operand} = *jitprim_{operand};" for operand, _ in operands] + [quoted]
    else:
        parameters += [f"const {dtype.spelling}* jitprim_{operand}" for operand, dtype in operands]
        parameters += [f"{result.spelling}* jitprim_result"]
        lines += [f"const {_widened(dtype)} {operand} = *jitprim_{operand};" for operand, dtype in operands]
        lines += [f"using result = {_widened(result)};", f"*jitprim_result = [&]() -> result {{ return{quoted} }}();"]
    used = (dtype for dtype in (*signature.operands, result, state) if dtype is not None)
    head = f'extern "C" __device__ void {name}({", ".join(parameters)}) {{'
    return name, "\n".join((*declarations_of(*used), _MATH_CONSTANTS, head, *lines, "}\n"))


def op(expression: str, /, **state: Any) -> Operator:
    """An operator from a CUDA C++ expression of the operands `a` and `b`, such as `op("a > limit", limit=3)`.

    It takes its types from the call. Each keyword is a constant of the expression, and another `op` that differs only
    in their values compiles nothing. A NumPy scalar keeps its type, and a Python number is a bool, a long long or a
    double: compare float32 items with `np.float32(0.1)`, not with `0.1`.

    Braces make a struct, as in `op("{a.sum + b.sum, a.count + b.count}")`, and `result` names its type.
    """
    if not expression.strip():
        raise ValueError("the expression is empty")
    return Operator(None, expression, (), *_state_of(state))


def source(name: str, text: str, /, *, options: Sequence[str] = (), **state: Any) -> Operator:
    """The function `name` in the CUDA C++ `text`, compiled with the NVRTC `options` of all operators in the call.

    It is `extern "C" __device__ void`, and takes pointers: to a struct of the keywords if there are any, to each
    operand, and to the result. Nothing checks that their types are those of the call.
    """
    if isinstance(options, str):
        raise TypeError("options is a list of strings, one for each option")
    return Operator(identifier(name), text, tuple(options), *_state_of(state))


def ltoir(name: str, code: bytes, /, **state: Any) -> Operator:
    """The function `name` in the LTO-IR `code`. Its form is as for `source`."""
    return Operator(identifier(name), bytes(code), (), *_state_of(state))


def bind(name: str, operator: OperatorLike, operands: tuple[DType, ...], result: DType | None) -> Bound:
    """`operator` for these types, or an error that names the argument `name`."""
    if isinstance(operator, Operator):
        return operator._bind(Signature(operands, result))
    if not isinstance(operator, str):
        raise TypeError(f"{name} must be a name, or come from jitprim.op, source or ltoir, not {operator!r}")
    if operator not in BUILT_INS:
        raise ValueError(f"{name}: {operator!r} is none of {', '.join(BUILT_INS)}. An expression goes in jitprim.op()")
    if not isinstance(operands[0], Primitive):
        raise TypeError(f"{name}: {operator!r} is not defined for {operands[0]}. Write it with jitprim.op()")
    return BUILT_INS[operator]
