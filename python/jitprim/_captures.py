"""Separates a Python function from the numbers that it captures, so that new values compile nothing.

The sure way is to trace the function on every call, and to take each number that meets a stand-in as state. Tracing
every call is skipped only if everything that the function reads is a number, something that cannot change, or another
such function. The function is then traced once, with stand-ins for the captured numbers too, and later calls only
collect their values.
"""

from __future__ import annotations

import builtins
import functools
import operator
import sys
from collections.abc import Callable, Hashable
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any, NamedTuple, NoReturn

from ._dtypes import NUMBERS, TYPE_NAMES, DType, Number, typed_number
from ._reads import Opaque, reads_of
from ._tracing import (
    ARITHMETIC,
    FUNCTIONS,
    OTHER_OPERATORS,
    Deferred,
    StandIn,
    Step,
    Traced,
    cast,
    operand_count,
    record,
)

# This limit stops functions that call each other in a cycle.
_DEEPEST = 8
_MOST_RECIPES = 4096

_PURE = "abs bool complex dict divmod enumerate float int len list max min pow range reversed round sum tuple zip"
_UNCHANGING: dict[int, object] = {
    id(known): known for known in (None, functools.reduce, *(getattr(builtins, name) for name in _PURE.split()))
}
_NUMBER_CLASSES: set[type] = set(TYPE_NAMES)


def _is_number_class(given: object) -> bool:
    """Whether it is one of NumPy's scalar classes, such as np.float32. If so, NumPy is already imported."""
    numpy = sys.modules.get("numpy")
    is_scalar = numpy is not None and isinstance(given, type) and issubclass(given, numpy.generic)
    return is_scalar and getattr(given, "__name__", None) in NUMBERS


def _is_unchanging(value: Any) -> bool:
    """Whether it is the same on every run, and what it returns depends on its arguments alone."""
    if type(value) is BuiltinFunctionType and value.__module__ in ("math", "_operator"):
        return not value.__name__.startswith("is_")
    if isinstance(value, DType) or _is_number_class(value):
        return True
    numpy = sys.modules.get("numpy")
    if numpy is None or type(value) not in (numpy.ufunc, type(numpy.where)):
        return False
    name = getattr(value, "__name__", "")
    return vars(numpy).get(name) is value and (type(value) is numpy.ufunc or name in FUNCTIONS)


def _parts_of(partial: functools.partial[Any]) -> list[Any]:
    return [partial.func, *partial.args, *partial.keywords.values()]


def _survey(value: Any, shape: list[Any], numbers: list[Any], depth: int = 0) -> None:
    """Appends the numbers within `value` to `numbers`, and a description of all the rest to `shape`."""
    kind = type(value)
    if kind is FunctionType and depth < _DEEPEST and (reads := reads_of(value.__code__)):
        parts = reads.values(value)
        shape += reads, len(parts), tuple(value.__kwdefaults__ or ())
    elif kind is functools.partial:
        parts = _parts_of(value)
        shape += kind, len(parts), tuple(value.keywords)
    elif kind is tuple:
        parts = value
        shape += kind, len(parts)
    elif kind is str or id(value) in _UNCHANGING:
        return shape.append(value)
    elif kind in _NUMBER_CLASSES or _is_number_class(kind):
        _NUMBER_CLASSES.add(kind)
        shape.append(Deferred)
        return numbers.append(value)
    elif _is_unchanging(value):
        return shape.append(_UNCHANGING.setdefault(id(value), value))
    else:
        raise Opaque
    for part in parts:
        _survey(part, shape, numbers, depth + 1)


def _rebuilt(value: Any, replace: Callable[[Any], Any], depth: int = 0) -> Any:
    """`value` with `replace` applied to its contents, in the order of `_survey`. It is copied only if they change."""
    make: Callable[[list[Any]], Any]
    kind: type = type(value)
    if kind is FunctionType and depth < _DEEPEST and (reads := reads_of(value.__code__)):
        try:
            parts = reads.values(value)
        except Opaque:
            return value
        make = functools.partial(reads.replaced, value)
    elif kind is functools.partial:
        parts = _parts_of(value)
        make = functools.partial(_partial_like, value)
    elif kind is tuple:
        parts = list(value)
        make = tuple
    elif kind is MethodType:
        parts = [value.__func__]
        make = functools.partial(_method_like, value)
    else:
        return _casting(value) if _is_number_class(value) else replace(value)
    new_parts = [_rebuilt(part, replace, depth + 1) for part in parts]
    return value if all(map(operator.is_, parts, new_parts)) else make(new_parts)


def _method_like(model: MethodType, parts: list[Any]) -> MethodType:
    return MethodType(parts[0], model.__self__)


def _partial_like(model: functools.partial[Any], parts: list[Any]) -> functools.partial[Any]:
    positional = 1 + len(model.args)
    return functools.partial(
        parts[0], *parts[1:positional], **dict(zip(model.keywords, parts[positional:], strict=True))
    )


@functools.cache
def _casting(number_class: Any) -> type:
    """A twin of a class such as np.float32 that also takes stand-ins, for which NumPy itself has no hook."""

    class Twin(type):
        dtype = sys.modules["numpy"].dtype(number_class)

        def __call__(cls, *arguments: Any) -> Any:
            if arguments and type(arguments[0]) is StandIn:
                return cast(arguments[0]._recording, arguments[0], number_class)
            if arguments and type(arguments[0]) is _Captured:
                return arguments[0].apply(number_class, *arguments)
            return number_class(*arguments)

        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, number_class)

        def __eq__(cls, other: object) -> bool:
            return other is cls or bool(number_class == other)

        def __hash__(cls) -> int:
            return hash(number_class)

    return Twin(number_class.__name__, (), {})


_Arithmetic = list[tuple[Callable[..., Any], list[int]]]
"""Calls on the host. Each takes the numbers at some places of a list, and appends its result to that list."""


class _Captured(Deferred):
    """Stands for a captured number, or for one that the function computes from those, such as `1 - decay`.

    Any other use of it raises, and the function is then traced on every call.
    """

    __slots__ = ("_arithmetic", "_first", "_place")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, arithmetic: _Arithmetic, first: int, place: int) -> None:
        """The result of the first call in `arithmetic` has the place `first`."""
        self._arithmetic, self._first, self._place = arithmetic, first, place

    def apply(self, function: Callable[..., Any], *operands: Any) -> Any:
        if not all(type(x) is _Captured or type(x) in TYPE_NAMES or _is_number_class(type(x)) for x in operands):
            return NotImplemented
        places = [(x if type(x) is _Captured else self.apply(lambda x=x: x))._place for x in operands]
        self._arithmetic.append((function, places))
        return _Captured(self._arithmetic, self._first, self._first + len(self._arithmetic) - 1)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **keywords: Any) -> Any:
        return NotImplemented if method != "__call__" or keywords or ufunc.nout != 1 else self.apply(ufunc, *operands)

    def __bool__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise Opaque

    __repr__ = __format__ = __array__ = __bool__


def _define_operator(special: str) -> None:
    function = getattr(operator, f"__{special}__")
    setattr(_Captured, f"__{special}__", lambda self, *other: self.apply(function, self, *other))
    if special in ARITHMETIC:
        setattr(_Captured, f"__r{special}__", lambda self, other: self.apply(function, other, self))


for _special in ARITHMETIC | OTHER_OPERATORS:
    _define_operator(_special)


class _Recipe(NamedTuple):
    """How to get a function's code and state from the numbers that it captures."""

    steps: tuple[Step, ...]
    arithmetic: _Arithmetic
    state_places: list[int]


def _recipe_of(function: Callable[..., Any], count: int, operands: int | None, name: str) -> _Recipe | None:
    """None if what the function does depends on the values of its `count` numbers."""
    arithmetic: _Arithmetic = []
    stand_ins = (_Captured(arithmetic, count, place) for place in range(count))
    try:
        copy = _rebuilt(function, lambda value: next(stand_ins) if type(value) in _NUMBER_CLASSES else value)
        recording = record(copy, operands or operand_count(function), name, has_literals=True)
    except Exception:  # noqa: BLE001
        # If the function itself has a mistake, that shows again when it runs on the real numbers.
        return None
    return _Recipe(tuple(recording.steps), arithmetic, [number._place for number in recording.state])


_recipes: dict[tuple[Hashable, ...], _Recipe | None] = {}


def _known_recipe(function: Callable[..., Any], numbers: list[Any], operands: int | None, name: str) -> _Recipe | None:
    shape: list[Any] = [operands]
    try:
        _survey(function, shape, numbers)
    except Opaque:
        return None
    try:
        return _recipes[tuple(shape)]
    except KeyError:
        if len(_recipes) >= _MOST_RECIPES:
            _recipes.clear()
        return _recipes.setdefault(tuple(shape), _recipe_of(function, len(numbers), operands, name))


# A quick path for a function that reads only Python's numbers and things that cannot change, and does no arithmetic on
# the numbers alone. Each entry has the function's code, and the places of its state among what it reads. Most lambdas
# are of this kind, and each call may bring a new one.
_shortcuts: dict[tuple[Hashable, ...], tuple[Traced, list[int]]] = {}


def split_function(function: Callable[..., Any], operands: int | None, name: str) -> tuple[Traced, tuple[Number, ...]]:
    if type(function) is not FunctionType or not (reads := reads_of(function.__code__)):
        return _split_in_full(function, operands, name)
    try:
        parts = reads.values(function)
    except Opaque:
        return _split_in_full(function, operands, name)
    key: tuple[Any, ...] = reads, operands
    for part in parts:
        key += (type(part) if type(part) in TYPE_NAMES else id(part),)
    if shortcut := _shortcuts.get(key):
        return shortcut[0], tuple([parts[place] for place in shortcut[1]]) if shortcut[1] else ()

    code, values = _split_in_full(function, operands, name)
    if not function.__kwdefaults__ and all(type(part) in TYPE_NAMES or id(part) in _UNCHANGING for part in parts):
        recipe = _known_recipe(function, [], operands, name)
        if recipe and not recipe.arithmetic and len(_shortcuts) < _MOST_RECIPES:
            places = [place for place, part in enumerate(parts) if type(part) in TYPE_NAMES]
            _shortcuts[key] = code, [places[number] for number in recipe.state_places]
    return code, values


def _split_in_full(function: Callable[..., Any], operands: int | None, name: str) -> tuple[Traced, tuple[Number, ...]]:
    numbers: list[Any] = []
    if recipe := _known_recipe(function, numbers, operands, name):
        for compute, places in recipe.arithmetic:
            numbers.append(compute(*[numbers[place] for place in places]))
        steps, state = recipe.steps, [numbers[place] for place in recipe.state_places]
    else:
        copy = _rebuilt(function, lambda value: value)
        recording = record(copy, operands or operand_count(function), name, has_literals=False)
        steps, state = tuple(recording.steps), recording.state
    if not state:
        return Traced(steps), ()
    types, values = zip(*[typed_number(value, name) for value in state])  # noqa: B905
    return Traced(steps, types), values
