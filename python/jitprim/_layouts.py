"""Turns the shape and the strides of a view into the simplest iterator that leads through its items."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from ._dtypes import struct
from ._sizes import surely
from ._specification import Iterator

Shape = tuple[int, ...]
Axis = tuple[int, int]
"""A length and a stride."""


def bounded(base: Iterator, length: int) -> Iterator:
    return Iterator("bounded", base.dtype, (base,), (length,))


def zipped(**fields: Iterator) -> Iterator:
    return Iterator("zip", struct(**{name: part.dtype for name, part in fields.items()}), tuple(fields.values()))


def merged_axes(shape: Shape, strides: Sequence[int]) -> list[Axis]:
    """The fewest axes that give the same items in the same order."""
    axes: list[Axis] = []
    for length, stride in zip(shape, strides, strict=True):
        if surely(length == 1):
            continue
        if axes and surely(axes[-1][1] == stride * length):
            length *= axes.pop()[0]
        axes.append((length, stride))
    return axes or [(1, 1)]


def viewed(base: Iterator, axes: list[Axis]) -> Iterator:
    if len(axes) > 1:
        return Iterator("view", base.dtype, (base,), tuple(number for axis in axes for number in axis))
    ((length, stride),) = axes
    return bounded(Iterator("strided", base.dtype, (base,), (stride,)), length)


def may_repeat_items(axes: list[Axis]) -> bool:
    """False if each stride is larger than the span of all smaller ones, as in every slice of a transposed array."""
    reach = 0
    for stride, length in sorted((abs(stride), length) for length, stride in axes):
        if stride <= reach:
            return True
        reach += stride * (length - 1)
    return False


def common_shape(first: Shape, second: Shape) -> Shape | None:
    """The shape that NumPy broadcasts the two to, if there is one."""
    rank = max(len(first), len(second))
    pairs = list(zip((1,) * (rank - len(first)) + first, (1,) * (rank - len(second)) + second, strict=True))
    if any(surely(left != right) and surely(left != 1) and surely(right != 1) for left, right in pairs):
        return None
    return tuple(right if surely(left == 1) else left for left, right in pairs)


def is_one_line(shape: Shape | None) -> bool:
    """Whether the items lie along one axis, as those of a row or a column do."""
    return shape is None or len(shape) < 2 or sum(surely(length > 1) for length in shape) < 2


def differ(first: Shape, second: Shape) -> bool:
    return any(surely(left != right) for left, right in zip(first, second, strict=True))


def differ_beyond_ones(first: Shape, second: Shape) -> bool:
    """Whether the shapes differ even without their axes of length 1."""
    lengths = ([length for length in each if not surely(length == 1)] for each in (first, second))
    return any(surely(left != right) for left, right in itertools.zip_longest(*lengths, fillvalue=1))


def broadcast(items: Iterator, shape: Shape, wider: Shape) -> Iterator:
    if surely(math.prod(shape) == math.prod(wider)):
        return items
    if (counted := items.counted) is not None:
        counts_rows = len(shape) == len(wider) and not differ(
            (shape[0], counted.numbers[0]), (wider[0], math.prod(shape[1:]))
        )
        if not counts_rows:
            raise ValueError(f"a count on the device must count the rows of the call, whose shape is {wider}")
        whole = broadcast(items.uncounted, shape, wider)
        return whole.counted_like(counted)._replace(numbers=(math.prod(wider[1:]),))
    strides = [0 if surely(length == 1) else math.prod(shape[axis + 1 :]) for axis, length in enumerate(shape)]
    return viewed(items, merged_axes(wider, [0] * (len(wider) - len(shape)) + strides))


def paired_shape(first: Shape, second: Shape) -> Shape | None:
    """The shape of two operands together, if they fit. It follows NumPy's broadcasting, except for a flat operand.

    A flat operand pairs item by item with any operand that has as many items. So it must not broadcast against a
    column, or the meaning of a call would depend on the lengths.
    """
    lower, higher = sorted((first, second), key=len)
    if len(lower) == 1 and surely(math.prod(first) == math.prod(second)):
        return higher if all(surely(length == 1) for length in higher[:-1]) else first
    if len(lower) == 1 < len(higher) and surely(higher[-1] == 1) and surely(lower[0] != 1):
        return None
    return common_shape(first, second)


def fits_weights(given: Shape, wanted: Shape) -> bool:
    """Flat weights need only the right length. Others must line up with `wanted`, from its first axis or its last."""
    if len(given) < 2:
        return not surely(math.prod(given) != math.prod(wanted))
    ones = (1,) * (len(wanted) - len(given))
    wanted += (1,) * (len(given) - len(wanted))
    return not differ(given + ones, wanted) or not differ(ones + given, wanted)


def shape_of_weights(given: Shape | None, values: Shape, axis: int) -> Shape:
    """The shape in which weights broadcast. They lie along `axis`, or along all axes up to it if given so."""
    leading = values[: axis + 1]
    if given is None or len(given) < len(leading) or differ(given[: axis + 1], leading):
        leading = (1,) * axis + (values[axis],)
    return leading + (1,) * (len(values) - len(leading))
