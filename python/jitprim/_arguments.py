"""The arguments of a call as a tree, and the stand-ins that a specification sees in place of its leaves.

native/arguments.cpp walks the same tree in the same order, to find the program of a call that has one.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NamedTuple

from . import _core, _operators
from ._captures import split_function
from ._dtypes import NUMBERS, DType
from ._libraries import Library, library_of
from ._operators import Code, Operator, Written
from ._sizes import Formulas

Positional = tuple[Any, ...]
Keywords = dict[str, Any]


class Lazy:
    """Items that are computed or moved as a kernel reaches them, and take no memory of their own."""

    __slots__ = ("_parts",)

    def __init__(self, *parts: Any) -> None:
        """`parts` are the name of a kind of iterator, and then its arguments."""
        self._parts = parts


class Varying:
    """A value that goes to the kernel as it is, so that a call with another value needs no new specification."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


VARYING_KEYWORDS = frozenset({"init", "empty"})


@dataclass(frozen=True, slots=True)
class Split:
    """An operator, taken apart into what is compiled and the numbers that are not."""

    code: Code
    numbers: tuple[Any, ...] = ()
    identity: object = None
    """Tells two operators with the same code apart, if they may include different files."""


@functools.lru_cache(maxsize=1024)
def _may_include_own_files(code: Written) -> bool:
    """With no options, an include in angle brackets can only find the toolkit's headers."""
    if isinstance(code.code, bytes):
        return False
    text = " ".join((code.code, *code.options))
    return bool(re.search(r"include" if code.options else r"include(?!\s*<\w)", text))


def _key_and_numbers(given: Any) -> tuple[Any, tuple[Any, ...]]:
    """Runs in every call. The key is the operator's code, or a pair of the code and the operator's identity."""
    if type(given) is FunctionType:
        return split_function(given, None, "op")
    if type(given) is Split:
        return (given.code if given.identity is None else (given.code, given.identity)), given.numbers
    code, numbers = (given.code, given.values) if type(given) is Operator else _operators.split(given)
    has_identity = type(code) is Written and code.name is not None and _may_include_own_files(code)
    return ((code, given) if has_identity else code), numbers


def split(given: Any) -> Split:
    key, numbers = _key_and_numbers(given)
    return Split(key[0], numbers, key[1]) if type(key) is tuple else Split(key, numbers)


FIXED, INTEGER, SEQUENCE, MAPPING, LAZY, VARYING, FUNCTION, UNUSUAL = (
    _core.Kind[name].value for name in "FIXED INTEGER SEQUENCE MAPPING LAZY VARYING FUNCTION UNUSUAL".split()
)
Kind = int | Library


class _Kinds(dict[type, Kind]):
    def __missing__(self, given: type) -> Kind:
        return self.setdefault(given, library_of(given) or self._plain_kind(given))

    @staticmethod
    def _plain_kind(given: type) -> int:
        for classes, kind in (
            ((tuple, list), SEQUENCE),
            (Mapping, MAPPING),
            (Lazy, LAZY),
            (Varying, VARYING),
            (type, FIXED),
            ((Operator, Split, Callable), FUNCTION),
        ):
            if issubclass(given, classes):  # type: ignore[arg-type]
                return kind
        return UNUSUAL if given.__hash__ is None else FIXED


KIND_OF = _Kinds({int: INTEGER})
RULES = _core.Rules(KIND_OF, VARYING_KEYWORDS, _key_and_numbers)


def _replaced(given: Any, replace: Callable[[Any, Kind], Any]) -> Any:
    kind = KIND_OF[type(given)]
    if kind is SEQUENCE:
        parts = [_replaced(part, replace) for part in given]
        return tuple(parts) if isinstance(given, tuple) else parts
    if kind is MAPPING:
        return {name: _replaced(part, replace) for name, part in given.items()}
    if kind is LAZY:
        return Lazy(*[_replaced(part, replace) for part in given._parts])
    return replace(given, kind)


def replaced(
    positional: Positional, keywords: Keywords, replace: Callable[[Any, Kind], Any]
) -> tuple[Positional, Keywords]:
    """The arguments, with `replace(leaf, kind)` in place of each leaf."""

    def keyword(name: str, given: Any) -> Any:
        if name not in VARYING_KEYWORDS or given is None:
            return _replaced(given, replace)
        new = replace(Varying(given), VARYING)
        return new.value if type(new) is Varying else new

    return _replaced(positional, replace), {name: keyword(name, given) for name, given in keywords.items()}


class Array(NamedTuple):
    """Stands for an array."""

    place: int
    dtype: DType = NUMBERS["uint8"]
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] | None = None
    """In items. None if the array is contiguous."""
    device: object = None
    why_unusable: tuple[type[Exception], str] | None = None
    why_read_only: str | None = None


class Slot(NamedTuple):
    """Stands for a `Varying`, or for an operator, whose numbers vary."""

    place: int
    """Its index among the values of the call."""
    operator: Split | None = None


class StandIns:
    """The arguments of a call as a specification sees them, and the leaves that they stand for.

    With `formulas`, the call runs at once, and its integers become `Size` objects. Without them, it is being traced.
    """

    def __init__(self, positional: Positional, keywords: Keywords, formulas: Formulas | None) -> None:
        self.formulas = formulas
        self.arrays: list[Any] = []
        self.libraries: list[Library] = []
        self.values: list[Any] = []
        self.positional, self.keywords = replaced(positional, keywords, self._stand_in)

    def _stand_in(self, given: Any, kind: Kind) -> Any:
        if isinstance(kind, Library):
            self.arrays.append(given)
            self.libraries.append(kind)
            return self._array(len(self.arrays) - 1, given, kind)
        if kind is INTEGER and self.formulas and abs(given) <= _core.LARGEST_SIZE:
            return self.formulas.given(given)
        if kind is VARYING:
            self.values.append(given.value)
            return Slot(len(self.values) - 1)
        if kind is FUNCTION:
            try:
                operator = split(given)
            except Exception:  # noqa: BLE001 (the specification raises it again, and knows the argument's name)
                return given
            self.values.append(operator.numbers)
            return Slot(len(self.values) - 1, operator)
        return given

    def _array(self, place: int, given: Any, library: Library) -> Array:
        try:
            seen = library.describe(given) if self.formulas else library.describe_traced(given)
        except (TypeError, ValueError) as error:
            # With no axes, the array would be taken for an integer, and the error would name the wrong cause.
            return Array(place, shape=(0,), why_unusable=(type(error), str(error)))
        shape, strides = seen.shape, seen.strides
        if self.formulas:
            shape = tuple(map(self.formulas.given, shape))
            strides = strides and tuple(map(self.formulas.given, strides))
        why_unusable = None
        if not seen.is_on_gpu:
            why_unusable = TypeError, "is not in GPU memory: move it to a CUDA device first"
        elif seen.dtype not in NUMBERS:
            why_unusable = TypeError, f"has a dtype that jitprim lacks, {seen.dtype}. It takes {', '.join(NUMBERS)}"
        dtype = NUMBERS.get(seen.dtype, NUMBERS["uint8"])
        return Array(place, dtype, shape, strides, seen.device, why_unusable, seen.why_read_only)
