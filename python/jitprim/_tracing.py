"""Runs a Python function on stand-ins for its operands, and records what it does with them.

The record knows no dtypes, so one serves every call. `_lowering` gives it types and turns it into C++.
"""

from __future__ import annotations

import dis
import functools
import inspect
import operator
import sys
from collections.abc import Callable, Iterator
from types import FunctionType, MethodType
from typing import Any, NamedTuple, NoReturn

from ._dtypes import as_dtype, identifier, typed_number
from ._ufuncs import PAIRS, UFUNCS

Step = tuple[str, tuple[int, ...], str]
"""An operation, the places of the earlier steps that it takes, and a detail such as the name of a field."""


class Traced(NamedTuple):
    """The code of a Python function."""

    steps: tuple[Step, ...]
    """The last one is the result."""
    types: tuple[str, ...] = ()
    """The types of the numbers that its "state" steps refer to, as `typed_number` names them."""


class Deferred:
    """A number whose value will be known only when the operator is used."""

    __slots__ = ()


class Recording:
    def __init__(self, name: str, has_literals: bool) -> None:
        """With `has_literals`, every plain number is known to be the same on each run, and goes into the code."""
        self.name, self.has_literals = name, has_literals
        self.steps: list[Step] = []
        self.state: list[Any] = []

    def refuse(self, reason: str) -> NoReturn:
        raise TypeError(f"{self.name}: {reason}")

    def add(self, operation: str, *arguments: Any, detail: str = "") -> StandIn:
        step = operation, tuple([self._place_of(argument) for argument in arguments]), detail
        self.steps.append(step)
        return StandIn(self, len(self.steps) - 1)

    def _place_of(self, value: Any) -> int:
        if type(value) is StandIn:
            if value._recording is not self:
                self.refuse("the function uses a value that it kept from an earlier run")
            return value._place
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            value = value._asdict()
        if isinstance(value, (tuple, list)):
            value = {f"f{index}": field for index, field in enumerate(value)}
        if isinstance(value, dict):
            if not value or not all(isinstance(key, str) for key in value):
                self.refuse("a tuple or a dict needs at least one field, and the keys of a dict are field names")
            return self.add("struct", *value.values(), detail=" ".join(map(identifier, value)))._place
        if not isinstance(value, Deferred):
            if value is None:
                self.refuse("the function gives None where a value is needed. It must return its result")
            if any(length != 1 for length in getattr(value, "shape", ())):
                self.refuse("the function uses an array. Give that to the call, through jitprim.zip or jitprim.gather")
            type_name, number = typed_number(value, self.name)
            if self.has_literals:
                parts = f"{number.real!r} {number.imag!r}" if isinstance(number, complex) else repr(number)
                return self.add("literal", detail=f"{type_name} {parts}")._place
        self.state.append(value)
        return self.add("state", detail=str(len(self.state) - 1))._place


def operand_count(function: Any) -> int:
    """The number of parameters that have no default value. A function of any number, such as max, gets two."""
    if type(function) is FunctionType and function.__code__.co_argcount:
        return max(function.__code__.co_argcount - len(function.__defaults__ or ()), 1)
    if type(function) is MethodType and type(function.__func__) is FunctionType:
        return max(operand_count(function.__func__) - 1, 1)
    if type(function) is functools.partial and hasattr(function.func, "nin"):
        return operand_count(function.func) - len(function.args)
    if isinstance(function, type) or hasattr(function, "nin"):
        return getattr(function, "nin", 1)
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return 2
    return sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters) or 2


def record(function: Callable[..., Any], operands: int, name: str, has_literals: bool) -> Recording:
    recording = Recording(name, has_literals)
    stand_ins = [recording.add("operand", detail=str(index)) for index in range(operands)]
    try:
        result = function(*stand_ins)
    except TypeError as error:
        # If the traceback has no frame below this one, the function never started, so its signature did not fit.
        if error.__traceback__ is not None and error.__traceback__.tb_next is None:
            recording.refuse(f"the function does not take {operands} operand{'s' * (operands > 1)} ({error})")
        raise
    recording.add("result", result)
    return recording


class StandIn:
    """An operand of a function that is being traced, or something computed from one."""

    __slots__ = ("_place", "_recording")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, recording: Recording, place: int) -> None:
        self._recording, self._place = recording, place

    def __repr__(self) -> str:
        return "<a value on the GPU>"

    # A struct's field may have the name of a method. So every attribute counts as a field until it is called.
    def __getattr__(self, name: str) -> StandIn:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._recording.add("field", self, detail=name)

    def __call__(self, *arguments: Any, **keywords: Any) -> StandIn:
        owner, name = _as_attribute(self)
        if name not in _METHODS:
            self._recording.refuse(f"a value has no method {name}(). Use NumPy's functions, as in np.exp(a)")
        return _METHODS[name](self._recording, owner, *arguments, **keywords)

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        self._recording.refuse("the function cannot change a field. Return a tuple or a dict of the new fields")

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.__slots__:
            self[name] = value
        object.__setattr__(self, name, value)

    def __getitem__(self, key: str | int) -> StandIn:
        if type(key) not in (str, int):
            self._recording.refuse(f"a field is chosen by its name or its number, not by {key!r}")
        return self._recording.add("field" if isinstance(key, str) else "field_at", self, detail=str(key))

    def __iter__(self) -> Iterator[StandIn]:
        """Serves `low, high = a`. The struct is not known yet, so only the assignment tells how many fields it has."""
        caller = sys._getframe(1)
        opcode, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        if dis.opname[opcode] != "UNPACK_SEQUENCE":
            self._recording.refuse("the function cannot loop over a value. Take its fields as a.x, a[0] or x, y = a")
        whole = self._recording.add("unpack", self, detail=str(count))
        return (whole[index] for index in range(count))

    def __bool__(self) -> NoReturn:  # noqa: PLE0304
        self._recording.refuse(
            "the function branches on a value that only the GPU will know. Write np.where(condition, x, y) for an if, "
            "np.minimum and np.maximum for min and max, and &, | and ~ for and, or and not"
        )

    def __float__(self) -> NoReturn:
        self._recording.refuse(
            "the function needs a Python number for a value that only the GPU will know. Write np.sqrt(a) for "
            'math.sqrt(a) and its kin, and a.astype("float64") for float(a) and its kin'
        )

    __int__ = __complex__ = __trunc__ = __float__

    def __index__(self) -> NoReturn:  # noqa: PLE0305
        self._recording.refuse(
            "the function indexes or counts with a value that only the GPU will know. Use np.where or jitprim.gather"
        )

    def __array__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        self._recording.refuse('the function cannot make an array of a value. To convert it, write a.astype("float32")')

    def __divmod__(self, other: Any) -> tuple[StandIn, StandIn]:
        return _pair(self._recording, "divmod", self, other)

    def __rdivmod__(self, other: Any) -> tuple[StandIn, StandIn]:
        return _pair(self._recording, "divmod", other, self)

    def __round__(self, decimals: int = 0) -> StandIn:
        return _round(self._recording, self, decimals)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **keywords: Any) -> Any:
        name = ufunc.__name__
        if method != "__call__" or keywords:
            self._recording.refuse(f"np.{name} can only be called, with no keywords. Convert with astype()")
        if name in PAIRS:
            return _pair(self._recording, name, *operands)
        if name not in UFUNCS:
            self._recording.refuse(f"np.{name} cannot be traced. Write the operator with jitprim.op()")
        return self._recording.add(name, *operands)

    @classmethod
    def __torch_function__(cls, function: Any, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(
            f"an operator cannot call PyTorch's {function.__name__}. Use NumPy's functions, as in np.exp(a)"
        )

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> StandIn:
        if function.__name__ not in FUNCTIONS:
            self._recording.refuse(f"np.{function.__name__} cannot be traced. Ufuncs can, and {', '.join(FUNCTIONS)}")
        return FUNCTIONS[function.__name__](self._recording, *arguments, **keywords)


def _as_attribute(value: StandIn) -> tuple[StandIn, str]:
    """What `value` is an attribute of, and its name."""
    operation, arguments, name = value._recording.steps[value._place]
    if operation != "field":
        value._recording.refuse("a value is neither a function nor a dtype")
    return StandIn(value._recording, arguments[0]), name


def apply_ufunc(name: str, first: StandIn, *others: StandIn) -> StandIn:
    """As calling NumPy's ufunc `name`, which need not be installed."""
    return first._recording.add(name, first, *others)


def cast(recording: Recording, value: Any, dtype: Any) -> StandIn:
    if type(dtype) is not StandIn:
        return recording.add("cast", value, detail=as_dtype(dtype, recording.name).name)
    model, name = _as_attribute(dtype)
    if name != "dtype":
        recording.refuse(f"astype() needs a dtype, such as a.dtype, and not .{name}")
    return recording.add("cast_like", value, model)


def _pair(recording: Recording, ufunc: str, *operands: Any) -> tuple[StandIn, StandIn]:
    first, second = PAIRS[ufunc]
    return recording.add(first, *operands), recording.add(second, *operands)


def _round(recording: Recording, value: Any, decimals: int = 0) -> StandIn:
    return recording.add("round", value, detail=str(operator.index(decimals)))


def _clip(recording: Recording, value: Any, a_min: Any = None, a_max: Any = None, **bounds: Any) -> StandIn:
    low, high = bounds.pop("min", a_min), bounds.pop("max", a_max)
    if bounds:
        recording.refuse(f"clip() takes no {min(bounds)}= here")
    above = value if low is None else recording.add("clip", value, low, detail="maximum")
    return above if high is None else recording.add("clip", above, high, detail="minimum")


def _full_like(recording: Recording, model: Any, fill_value: Any, dtype: Any = None) -> StandIn:
    return cast(recording, fill_value, model.dtype if dtype is None else dtype)


_METHODS: dict[str, Callable[..., StandIn]] = {
    "astype": cast,
    "clip": _clip,
    "round": _round,
    "conj": lambda recording, value: recording.add("conjugate", value),
    "conjugate": lambda recording, value: recording.add("conjugate", value),
}

FUNCTIONS: dict[str, Callable[..., StandIn]] = {
    "where": lambda recording, condition, x, y: recording.add("where", condition, x, y),
    "clip": _clip,
    "round": _round,
    "around": _round,
    "astype": cast,
    "real": lambda recording, value: value.real,
    "imag": lambda recording, value: value.imag,
    "angle": lambda recording, value: recording.add("arctan2", value.imag, value.real),
    "full_like": _full_like,
    "zeros_like": lambda recording, model, dtype=None: _full_like(recording, model, 0, dtype),
    "ones_like": lambda recording, model, dtype=None: _full_like(recording, model, 1, dtype),
}
"""NumPy's functions that are no ufuncs, and can be traced."""

ARITHMETIC = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "power",
    "lshift": "left_shift",
    "rshift": "right_shift",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
}
"""Python's operators that have a reflected form, and their ufuncs."""

OTHER_OPERATORS = {
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "eq": "equal",
    "ne": "not_equal",
    "neg": "negative",
    "pos": "positive",
    "abs": "absolute",
    "invert": "invert",
}


def _define_operator(special: str, ufunc: str) -> None:
    setattr(StandIn, f"__{special}__", lambda self, *other: self._recording.add(ufunc, self, *other))
    if special in ARITHMETIC:
        setattr(StandIn, f"__r{special}__", lambda self, other: self._recording.add(ufunc, other, self))


for _special, _ufunc in (ARITHMETIC | OTHER_OPERATORS).items():
    _define_operator(_special, _ufunc)
