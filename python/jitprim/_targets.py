"""What rules are written with: lazy formulas, and the path from an argument's items back to their array."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

from ._arguments import Lazy, StandIns
from ._call import Call, Operand
from ._dtypes import DType, as_dtype, float32, float64
from ._layouts import Shape, bounded, broadcast
from ._lazy import constant, gather, map
from ._operators import op
from ._reduce import reduce
from ._rules import is_gather
from ._scatter import scatter_reduce
from ._transform import transform

_dtype_of = functools.cache(as_dtype)
expression = functools.lru_cache(maxsize=256)(op)
BY_COUNT = "b == 0 ? 0 : result(a) / result(b)"


def formula(text: str, dtype: DType, operands: dict[str, Any]) -> Lazy:
    """The lazy items of an expression of the fields of `a`. It sees 16-bit floats as float32."""
    return map(operands, expression(text), dtype)


def shaped(items: Any, *shapes: Shape, beside: Any = None) -> Lazy:
    """Lazy `items` in each of `shapes` in turn. A shape with as many items reshapes them, and another broadcasts.

    The array `beside` is not read. It only tells a call that has no other array which GPU to run on.
    """
    return Lazy("shaped", items, shapes, beside)


def _take_shaped(call: Call, name: str, written: bool, given: Any, shapes: tuple[Shape, ...], beside: Any) -> Operand:
    if beside is not None:
        call.take(name, beside)
    operand = call.take(name, given)
    items, own = operand.items, operand.shape
    for shape in shapes:
        items, own = bounded(items, math.prod(shape)) if own is None else broadcast(items, own, shape), shape
    return Operand(name, items, own)


Call.lazy_kinds["shaped"] = _take_shaped


def working_type(*dtypes: DType) -> DType:
    return float64 if float64 in dtypes else float32


def dtype_of(array: Any) -> DType:
    return _dtype_of(array.dtype)


def as_array(items: Any, dtype: DType) -> Any:
    if type(items) is not Lazy and dtype_of(items) is dtype:
        return items
    return transform(items, "identity", dtype=dtype)


def reshaped(array: Any, shape: Shape) -> Any:
    return array if array.shape == shape else array.reshape(shape)


def in_one_axis(items: Any, shape: Shape) -> Any:
    return items if len(shape) == 1 and type(items) is not Lazy else shaped(items, (math.prod(shape),))


class Target(NamedTuple):
    """What a gradient needs to know of an argument. That does not include its values."""

    shape: Shape
    dtype: DType
    base: Target | None = None
    """What the argument gathers from, if it does."""
    indices: Any = None
    """The gather's indices, flattened; or their grouping, if the caller has kept one."""
    rows: int = 0
    """How many rows it gathers."""

    @property
    def item_type(self) -> DType:
        """The type for the gradients of its items. Gathered ones are still to be added up, and so are not rounded yet."""
        return self.dtype if self.base is None else working_type(self.dtype)

    def gradient(self, items: Any) -> Any:
        """The gradient of the array, from the gradients `items` of the argument. Gathered ones are never stored."""
        if self.base is None:
            return reshaped(as_array(items, self.dtype), self.shape)
        length, *row = self.base.shape or (1,)
        rows = (shaped if type(items) is Lazy else reshaped)(items, (self.rows, *row))
        return self.base.gradient(scatter_reduce(rows, self.indices, length, dtype=self.base.item_type))

    def zeros(self, beside: Any) -> Any:
        if self.base is not None:
            return self.base.zeros(beside)
        return as_array(shaped(constant(0, dtype=self.dtype), self.shape, beside=beside), self.dtype)

    def summed_gradient(self, items: Any, axes: tuple[int, ...]) -> Any:
        """The same for an argument that was broadcast along `axes`."""
        return self.gradient(reduce(items, axis=axes, dtype=self.item_type) if axes else items)


def target_of(argument: Any, endless: int | None = None) -> Target:
    """An argument that has no end counts as `endless` items."""
    if type(argument) is not Lazy:
        return Target(tuple(argument.shape), dtype_of(argument))
    if not is_gather(argument):
        call = Call(stand_ins := StandIns((argument,), {}, None), False)
        operand = call.take("values", stand_ins.positional[0])
        if operand.shape is not None:
            return Target(operand.shape, operand.dtype)
        if endless is None:
            raise ValueError("an iterator has no end, and the gradient of this call needs its length: give it one")
        return Target((endless,), operand.dtype)
    _, base, indices, *groups = argument._parts
    # Two gathers become one, so that the gradients of the rows between them are never stored.
    if is_gather(base) and not groups and target_of(inner := base._parts[2], 1).shape:
        return target_of(gather(base._parts[1], gather(inner, indices)), endless)
    table, shape = target_of(base), target_of(indices, endless).shape
    indices = groups[0] if groups else in_one_axis(indices, shape)
    return Target((*shape, *table.shape[1:]), table.dtype, table, indices, math.prod(shape))
