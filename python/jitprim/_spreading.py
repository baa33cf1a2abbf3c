"""The ways in which a reduction groups its values, as its gradient needs them.

Each can reduce other items in the same way, and can spread a number for each total back over the items of that total.
"""

from __future__ import annotations

import functools
import math
from typing import Any

from ._arguments import Lazy
from ._dtypes import DType, int32, int64
from ._layouts import Shape
from ._lazy import constant, counting, gather
from ._length import last_offset
from ._reduce import reduce, segmented_reduce
from ._scan import scan
from ._scatter import scatter_reduce
from ._segmented import repeat, segmented_transform
from ._targets import Target, as_array, dtype_of, formula, in_one_axis, reshaped, shaped, target_of, working_type
from ._transform import transform


def column(shape: Shape) -> Shape:
    """The shape in which an item for each row broadcasts to `shape`."""
    return shape[:1] + (1,) * (len(shape) - 1)


def one_length(segments: Any) -> int | None:
    """The length of every segment, if `segments` gives it."""
    if type(segments) in (tuple, Lazy) or getattr(segments, "ndim", 0) != 0:
        return None
    return int(segments) if hasattr(segments, "ndim") else segments


def flat_segments(segments: Any) -> Any:
    """Offsets, or begins and ends, with one axis each. A gather would otherwise take them for rows."""
    if type(segments) is tuple:
        return flat_segments(segments[0]), flat_segments(segments[1])
    shape = target_of(segments, 0).shape
    return segments if len(shape) == 1 else in_one_axis(segments, shape)


def placed(items: Any, places: Any, length: int, dtype: DType) -> Any:
    """Puts each item at its place in an array of zeros. Nonzero items never share a place, so the bits repeat."""
    return scatter_reduce(items, places, length, dtype=dtype, determinism="not_guaranteed")


class Grouping:
    """`shape` is that of the values, and `gradient` has an item for each total."""

    def __init__(self, shape: Shape, gradient: Any) -> None:
        self.shape, self.gradient = shape, gradient

    def reduce(self, items: Any, op: str, **options: Any) -> Any:
        raise NotImplementedError

    def counts(self) -> Any:
        """The number of items in each total. The numbers broadcast to the totals."""
        raise NotImplementedError

    def spread(self, totals: Any) -> Any:
        """Lazy items in the shape of the values. Those of an item that is in no total mean nothing: see `masked`."""
        raise NotImplementedError

    def masked(self, text: str, dtype: DType, operands: dict[str, Any]) -> Lazy:
        """A formula of the items, which gives 0 for one that is in no total."""
        return formula(text, dtype, operands)

    def gradient_of_sum(self, totals: Any, values: Target) -> Any:
        """The gradient of `values`, if `totals` is the gradient of their plain sums."""
        return values.gradient(self.spread(totals))

    @property
    def has_runs(self) -> bool:
        """Whether the items of each total lie side by side."""
        return False

    def transform_runs(self, values: Any, op: Any, then: Any, **options: Any) -> Any:
        """Where it `has_runs`: a `segmented_transform` of each `value`, paired with the `gradient` of its total."""
        raise NotImplementedError


class Axes(Grouping):
    """The values are seen in the shape `view`, and reduced along `axes` of that."""

    def __init__(self, shape: Shape, gradient: Any, view: Shape, axes: tuple[int, ...]) -> None:
        super().__init__(shape, gradient)
        self.view, self.axes = view, axes
        self.kept = tuple([1 if axis in axes else length for axis, length in enumerate(view)])

    def reduce(self, items: Any, op: str, **options: Any) -> Any:
        return reduce(shaped(items, self.view), op, axis=self.axes, **options).reshape(self.gradient.shape)

    def counts(self) -> Any:
        return constant(math.prod([self.view[axis] for axis in self.axes]), dtype=int64)

    def spread(self, totals: Any) -> Any:
        return shaped(totals, self.kept, self.view, self.shape)

    def gradient_of_sum(self, totals: Any, values: Target) -> Any:
        if values.base is not None or len(self.view) != len(self.shape) or self.view != self.shape:
            return super().gradient_of_sum(totals, values)
        # The framework broadcasts it, which takes no kernel.
        return reshaped(as_array(totals, values.dtype), self.kept)

    @property
    def has_runs(self) -> bool:
        return bool(self.axes) and min(self.axes) == len(self.view) - len(self.axes)

    def transform_runs(self, values: Any, op: Any, then: Any, **options: Any) -> Any:
        items = {"value": shaped(values, self.view), "gradient": shaped(self.gradient, self.kept, self.view)}
        return segmented_transform(items, None, op, then, axis=self.axes, **options)


class Segments(Grouping):
    """CSR offsets, or a pair (begins, ends) of segments that do not overlap."""

    def __init__(self, shape: Shape, gradient: Any, segments: Any) -> None:
        super().__init__(shape, gradient)
        self.segments, self.count = segments, gradient.shape[0]

    def reduce(self, items: Any, op: str, **options: Any) -> Any:
        return segmented_reduce(items, self.segments, op, **options)

    def counts(self) -> Any:
        if type(self.segments) is tuple:
            begins, ends = self.segments
        else:
            begins, ends = (gather(self.segments, counting(self.count, first=first)) for first in (0, 1))
        return shaped(formula("a.end - a.begin", int64, {"begin": begins, "end": ends}), column(self.gradient.shape))

    def _numbers_in_order(self) -> Any:
        """Each row's segment, counted from the end and so negative. That leaves 0 for a row that is in none."""
        numbers = counting(self.count, first=-self.count, dtype=int32 if self.count < 2**31 else int64)
        return repeat(shaped(numbers, beside=self.gradient), self.segments, length=self.shape[0])

    @functools.cached_property
    def _numbers(self) -> Any:
        return self._numbers_in_order()

    def spread(self, totals: Any) -> Any:
        return gather(totals, self._numbers)

    def masked(self, text: str, dtype: DType, operands: dict[str, Any]) -> Lazy:
        numbers = shaped(self._numbers, column(self.shape), self.shape)
        return formula(f"a.segment < 0 ? {text} : 0", dtype, operands | {"segment": numbers})

    def _masked_gradient_of_sum(self, totals: Any, values: Target) -> Any:
        return values.gradient(self.masked("a.share", working_type(values.dtype), {"share": self.spread(totals)}))

    def gradient_of_sum(self, totals: Any, values: Target) -> Any:
        if values.base is not None:
            return self._masked_gradient_of_sum(totals, values)
        return repeat(as_array(totals, values.dtype), self.segments, length=self.shape[0])

    @property
    def has_runs(self) -> bool:
        return len(self.shape) == 1

    def transform_runs(self, values: Any, op: Any, then: Any, **options: Any) -> Any:
        spread = repeat(self.gradient, self.segments, length=self.shape[0])
        return segmented_transform({"value": values, "gradient": spread}, self.segments, op, then, **options)


def end_to_end(begins: Any, ends: Any, rows: int, beside: Any) -> tuple[tuple[Any, Any], Any]:
    """Lays segments that may overlap end to end. Gives their new bounds, and the row at each new place.

    A call that cannot wait makes room for `rows`. If the segments need more, that is reported as offsets out of range.
    """
    bounds = {"begin": shaped(begins, beside=beside), "end": ends}
    lengths = formula("a.end > a.begin ? a.end - a.begin : 0", int64, bounds)
    laid = scan(lengths, exclusive=True), scan(lengths)
    count = max(last_offset(laid) or 0, rows)
    shifts = formula("a.begin - a.start", dtype_of(laid[0]), {"begin": begins, "start": laid[0]})
    return laid, transform(repeat(shifts, laid, length=count), "sum", counting(count))


class Grouped(Segments):
    """The `Groups` of `group_by`: segments of the rows in another order."""

    def __init__(self, shape: Shape, gradient: Any, groups: Any) -> None:
        super().__init__(shape, gradient, groups[1])
        self.groups = groups

    def reduce(self, items: Any, op: str, **options: Any) -> Any:
        return scatter_reduce(items, self.groups, op=op, **options)

    @functools.cached_property
    def _numbers(self) -> Any:
        # After the last group, the order may hold garbage. So the zeros there are left in their own places.
        numbers = self._numbers_in_order()
        parts = {"number": numbers, "position": self.groups[2], "own": counting()}
        places = formula("a.number < 0 ? a.position : a.own", int64, parts)
        return placed(numbers, places, self.shape[0], dtype_of(numbers))

    def gradient_of_sum(self, totals: Any, values: Target) -> Any:
        return self._masked_gradient_of_sum(totals, values)

    @property
    def has_runs(self) -> bool:
        return False


class Scattered(Grouping):
    """`index` is flat, and says which total each row goes to."""

    def __init__(self, shape: Shape, gradient: Any, index: Any) -> None:
        super().__init__(shape, gradient)
        self.index = index

    def reduce(self, items: Any, op: str, **options: Any) -> Any:
        return scatter_reduce(items, self.index, self.gradient.shape[0], op, **options)

    def counts(self) -> Any:
        # This empty array of bools is on the gradient's GPU, but never needs a gradient of its own.
        ones = shaped(constant(1), self.shape[:1], beside=self.gradient[:0] == 0)
        return shaped(self.reduce(ones, "sum"), column(self.gradient.shape))

    def spread(self, totals: Any) -> Any:
        return gather(totals, self.index)
