"""Lets one specification serve arrays of every length.

A specification sees each length, stride and integer argument as a `Size`. A `Size` acts as its value does, and records
the arithmetic and the comparisons that are done on it. The native module repeats those for a later call. If every
comparison comes out the same, the specification would have taken the same branches, and so it need not run.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, cast

from ._core import Operation, rows_class


class Formulas:
    """The sizes of one call, and the steps that lead from the given ones to the others."""

    def __init__(self) -> None:
        self.values: list[int] = []
        self.steps: list[tuple[Operation, int, int]] = []
        self._places: dict[tuple[Operation, int, int], int] = {}

    def given(self, value: int) -> int:
        """Registers one of the call's own sizes. All of them must be registered before the first step is recorded."""
        self.values.append(value)
        return cast(int, Size(self, len(self.values) - 1))

    def place_of(self, number: int | Size) -> int:
        return number.place if isinstance(number, Size) else self.step(Operation.CONSTANT, number, 0, number)

    def step(self, operation: Operation, left: int, right: int, value: int) -> int:
        """Gives the place of the step's result."""
        step = operation, left, right
        if step not in self._places:
            self._places[step] = len(self.values)
            self.steps.append(step)
            self.values.append(value)
        return self._places[step]


def _arithmetic(operation: Operation, compute: Callable[[int, int], int]) -> Callable[[Any, Any], Any]:
    def apply(left: Any, right: Any) -> Size:
        formulas = (left if isinstance(left, Size) else right).formulas
        places = formulas.place_of(left), formulas.place_of(right)
        value = compute(formulas.values[places[0]], formulas.values[places[1]])
        return Size(formulas, formulas.step(operation, *places, value))

    return apply


_add = _arithmetic(Operation.ADD, operator.add)
_subtract = _arithmetic(Operation.SUBTRACT, operator.sub)
_multiply = _arithmetic(Operation.MULTIPLY, operator.mul)
_floor_divide = _arithmetic(Operation.FLOOR_DIVIDE, operator.floordiv)
_rows_class = _arithmetic(Operation.ROWS_CLASS, rows_class)
_CONDITIONS = {
    operator.lt: (_arithmetic(Operation.NOT_LESS, operator.ge), _arithmetic(Operation.LESS, operator.lt)),
    operator.eq: (_arithmetic(Operation.NOT_EQUAL, operator.ne), _arithmetic(Operation.EQUAL, operator.eq)),
}


def _compare(test: Callable[[Any, Any], Any], left: Any, right: Any) -> bool:
    """Also records the outcome, as a condition that later calls must meet."""
    outcome = bool(test(*(side.value if isinstance(side, Size) else side for side in (left, right))))
    _CONDITIONS[test][outcome](left, right)
    return outcome


class Size:
    """An integer that may differ in the next call. Taking it as a real int ties the specification to its value."""

    __slots__ = ("formulas", "place")

    def __init__(self, formulas: Formulas, place: int) -> None:
        self.formulas, self.place = formulas, place

    @property
    def value(self) -> int:
        return self.formulas.values[self.place]

    def __repr__(self) -> str:
        """For messages alone, since it records nothing."""
        return repr(self.value)

    def __index__(self) -> int:
        _compare(operator.eq, self, self.value)
        return self.value

    def __hash__(self) -> int:
        return hash(operator.index(self))

    def __bool__(self) -> bool:
        return self != 0

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, (int, Size)) and _compare(operator.eq, self, other))

    def __lt__(self, other: int) -> bool:
        return _compare(operator.lt, self, other)

    def __gt__(self, other: int) -> bool:
        return _compare(operator.lt, other, self)

    def __le__(self, other: int) -> bool:
        return not self > other

    def __ge__(self, other: int) -> bool:
        return not self < other

    __add__ = __radd__ = _add
    __sub__ = _subtract
    __floordiv__ = _floor_divide

    def __mul__(self, other: int) -> Any:
        return self if type(other) is int and other == 1 else _multiply(self, other)

    __rmul__ = __mul__

    def __rsub__(self, other: int) -> Any:
        return _subtract(other, self)

    def __rfloordiv__(self, other: int) -> Any:
        return _floor_divide(other, self)

    def __mod__(self, other: int) -> Any:
        return self - self // other * other

    def __rmod__(self, other: int) -> Any:
        return other - other // self * self

    def __neg__(self) -> Any:
        return 0 - self

    def __abs__(self) -> Any:
        return -self if self < 0 else self


def class_of_rows(width_bytes: int, pitch_bytes: int) -> int:
    """Rows of one class share their kernels. It ties the specification to the class, and not to the two sizes."""
    are_known = not any(isinstance(size, Size) for size in (width_bytes, pitch_bytes))
    return operator.index((rows_class if are_known else _rows_class)(width_bytes, pitch_bytes))


def is_size(given: object) -> bool:
    """Whether it is an int or stands for one. PyTorch has a class of its own for that."""
    return isinstance(given, (int, Size)) or type(given).__name__ == "SymInt"


def surely(condition: Any) -> bool:
    """Whether a condition on sizes is known to hold. While PyTorch traces it may not be, but the run checks again."""
    if isinstance(condition, bool):
        return condition
    from torch.fx.experimental.symbolic_shapes import guard_or_false

    return bool(guard_or_false(condition))
