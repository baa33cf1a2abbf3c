"""The forms of an operator, and how each splits into code, which is compiled, and numbers, which are not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ._captures import split_function
from ._dtypes import NUMBERS, PYTHON_NUMBERS, Number, Struct, identifier, struct, typed_number
from ._names import name_of_ufunc
from ._tracing import Traced

_CONSTANT_TYPES = NUMBERS | PYTHON_NUMBERS | {"large int": NUMBERS["uint64"]}


class Written(NamedTuple):
    """The code of an operator from `op`, `source` or `ltoir`."""

    name: str | None
    """The function's name. An expression has none."""
    code: str | bytes
    options: tuple[str, ...]
    constants: tuple[tuple[str, str], ...]
    """The name of each keyword, and that of its type: as `typed_number` gives it, or "large int" from 2^63 on."""

    def state(self) -> Struct | None:
        fields = {name: _CONSTANT_TYPES[type_name] for name, type_name in self.constants}
        return struct(**fields) if fields else None


Code = str | Written | Traced
"""All that a kernel depends on. It is hashable, can be pickled, and is equal in every process."""


class Operator:
    """Device code of your own. `op`, `source` and `ltoir` make one, and it can be pickled."""

    __slots__ = ("code", "values")
    code: Written | Traced
    values: tuple[Number, ...]

    def __init__(self, *parts: Any) -> None:
        """Takes what `split` gives, or what a pickle holds."""
        self.code, self.values = parts if len(parts) == 2 else _unpickled(*parts)

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain values, so that no pickle names a class that may move.
        return Operator, (*self.code, self.values)

    def __repr__(self) -> str:
        if isinstance(self.code, Traced):
            return f"<a traced function with the numbers {self.values}>"
        name, code, _, constants = self.code
        form = f"op({code!r}" if name is None else f"{'source' if isinstance(code, str) else 'ltoir'}({name!r}, ..."
        keywords = (f", {keyword}={number!r}" for (keyword, _), number in zip(constants, self.values, strict=True))
        return f"jitprim.{form}{''.join(keywords)})"


# Pickles find the class under the package's name.
Operator.__module__ = "jitprim"

OperatorLike = str | Operator | Callable[..., Any]
"""The name of a built-in operator, a Python function, or an operator from `op`, `source` or `ltoir`."""


def _unpickled(*parts: Any) -> tuple[Written | Traced, tuple[Number, ...]]:
    *code, values = parts
    if not isinstance(values, bytes):
        return Written(*code) if len(code) == len(Written._fields) else Traced(*code), values
    # Version 0.1 kept the constants as a struct and its bytes, with Python's numbers as int64 and float64.
    name, text, options, state = code
    constants, numbers = [], []
    for (keyword, dtype), offset in zip(state.fields.items(), state.offsets, strict=True) if state else ():
        constants.append((keyword, {"float64": "float", "int64": "int"}.get(dtype.name, dtype.name)))
        numbers.append(dtype.unpack(values[offset : offset + dtype.size]))
    return Written(name, text, options, tuple(constants)), tuple(numbers)


# The first three have a meaning in an expression. The others are kept for keywords of `op`, `source` and `ltoir`.
_RESERVED_NAMES = frozenset(("a", "b", "result", "options", "dtype", "name", "headers"))


def _operator(name: str | None, code: str | bytes, options: Sequence[str], state: dict[str, Any]) -> Operator:
    if isinstance(options, str):
        raise TypeError("options is a list of strings, one for each option")
    constants, numbers = [], []
    for keyword, value in state.items():
        if keyword in _RESERVED_NAMES:
            raise ValueError(f"{keyword} is a reserved name: give the constant another")
        type_name, number = typed_number(value, identifier(keyword))
        if type(number) is int and type_name == "int" and not -(2**63) <= value < 2**63:
            if not 0 <= value < 2**64:
                raise ValueError(f"{keyword}: {value} fits neither int64 nor uint64")
            type_name = "large int"
        constants.append((keyword, type_name))
        numbers.append(number)
    return Operator(Written(name, code, tuple(options), tuple(constants)), tuple(numbers))


def op(expression: str, /, **state: Any) -> Operator:
    """An operator from a CUDA C++ expression of the operands `a` and `b`, such as `op("a > limit", limit=3)`.

    It takes its types from the call. Each keyword is a constant of the expression, and another `op` that differs only
    in their values compiles nothing. A NumPy scalar keeps its type, a Python float takes that of the float operands,
    and a Python int is a long long. Integers compare by value, whatever their signs.

    Braces make a struct, as in `op("{a.sum + b.sum, a.count + b.count}")`, and `result` names its type.
    """
    if not isinstance(expression, str):
        raise TypeError("expression must be C++ text. A Python function is an operator as it is, without op()")
    if not expression.strip():
        raise ValueError("the expression is empty")
    return _operator(None, expression, (), state)


def source(name: str, text: str, /, *, options: Sequence[str] = (), **state: Any) -> Operator:
    """The function `name` in the CUDA C++ `text`, compiled with the NVRTC `options` of all operators in the call.

    It is `extern "C" __device__ void`, and takes pointers: to a struct of the keywords if there are any, to each
    operand, and to the result. In that struct, Python's numbers are bool, long long and double, and a NumPy scalar
    keeps its type. So `k=2.0` needs a `double* k`, and `float* k` needs `k=np.float32(2)`.
    """
    if not isinstance(text, str):
        raise TypeError(f"text must be a str of CUDA C++, not a {type(text).__name__}")
    return _operator(identifier(name), text, options, state)


def ltoir(name: str, code: bytes, /, *, options: Sequence[str] = (), **state: Any) -> Operator:
    """The function `name` in the LTO-IR `code`. Its form is as for `source`.

    `options` are NVRTC's, as for `source`. Those that concern floats, such as `--fmad=false`, apply when it is linked.
    """
    return _operator(identifier(name), bytes(code), options, state)


def split(operator: OperatorLike, operands: int | None = None, name: str = "op") -> tuple[Code, tuple[Number, ...]]:
    """The code of an operator, and the numbers that it holds now. Errors name the argument `name`.

    `operands` is how many operands a function gets. By default that is one for each parameter that has no default
    value.
    """
    if isinstance(operator, str):
        return operator, ()
    if isinstance(operator, Operator):
        return operator.code, operator.values
    if not callable(operator):
        raise TypeError(
            f"{name} must be a name, a function, or come from jitprim.op, source or ltoir, not {operator!r}"
        )
    if known := name_of_ufunc(operator):
        return known, ()
    return split_function(operator, operands, name)
