"""Groups of arguments that several algorithms share."""

from __future__ import annotations

import contextlib
from collections.abc import Generator
from typing import Any

from ._arguments import Array
from ._binding import Bound, Fold, bind_fold, bind_order, bind_test, conversion, from_python
from ._call import Call, Operand
from ._core import EMPTY_SEGMENT_MARK
from ._counts import for_each_segment
from ._dtypes import DType, Primitive, bool_, int64
from ._layouts import bounded, is_one_line, zipped
from ._names import STATISTICS
from ._outline import RESULT
from ._sizes import is_size, surely
from ._specification import Function, Iterator, Members, Value


def mapped(call: Call, items: Iterator, bound: Bound | None) -> Iterator:
    """`items` through one of the package's own operators, if there is one."""
    if bound is None:
        return items
    assert bound.result is not None
    return Iterator("map_input", bound.result, (items,), function=call.function("a conversion", None, bound))


def converted(call: Call, operand: Operand, dtype: DType) -> Iterator:
    return mapped(
        call, operand.items, None if operand.dtype is dtype else conversion(operand.dtype, dtype, operand.name)
    )


def predicate(call: Call, name: str, given: Any, dtype: DType, operands: int) -> Function:
    """A predicate or a test of equality."""
    return call.function(name, given, bind_test(call.code(name, given, operands), (dtype,) * operands, name))


def order(call: Call, given: Any, dtype: DType, *, is_strict: bool) -> Function:
    return call.function("op", given, bind_order(call.code("op", given, 2), dtype, is_strict))


def as_flags(call: Call, flags: Operand) -> Iterator:
    """Flags, which are true where they are not zero. The library takes no complex flags, so those are converted."""
    return converted(call, flags, bool_) if flags.dtype.kind == "c" else flags.items


def is_one_integer(given: Any) -> bool:
    if type(given) is Array:
        return given.shape == ()
    return is_size(given) or hasattr(given, "__index__")


def add_segments(call: Call, members: Members, segments: Any, items: Operand) -> int:
    """Gives the number of segments."""
    if is_one_integer(segments):
        size: int = call.integer("segments", segments)
        length = call.count(items)
        if surely(size <= 0) or surely(length % size != 0):
            raise ValueError(f"segments: {length} items cannot be cut into segments of {size}")
        members["segments.size"], count = size, length // size
    elif type(segments) is tuple:
        if len(segments) != 2:
            raise ValueError("segments: a tuple must be (begins, ends)")
        begins = call.take("begins", segments[0])
        count = call.count(begins)
        ends = call.take_paired("ends", segments[1], begins)
        begins.require_integers()
        ends.require_integers()
        members["segments.begins"], members["segments.ends"] = begins.items, ends.items
    else:
        offsets = call.take("offsets", segments)
        offsets.require_integers()
        if not is_one_line(offsets.shape):
            raise ValueError(
                f"offsets has the shape {offsets.shape}, and must have one axis. For pairs, give a tuple (begins, ends)"
            )
        if surely(offsets.length == 0):
            raise ValueError("offsets is empty, and needs one more entry than there are segments")
        members["segments.begins"], count = (
            offsets.items,
            0 if offsets.shape is None and call.is_compiling else call.count(offsets) - 1,
        )
    if "segments.begins" in members and items.shape is not None and len(items.shape) > 1:
        raise ValueError(
            f"{items.name} has the shape {items.shape}, and offsets would count its rows, which this function does not "
            "take. To count single items, give reshape(-1) of it"
        )
    members["segments.count"] = count
    return count


def report_empty_segments(call: Call, members: Members, count: int) -> None:
    """Adds a launch that reports an empty segment without waiting, by the same path as an index out of range.

    The launch gathers from a table whose length no real array has. For an empty segment, it gathers past the end.
    native/error.hpp knows that length, and names the real cause in the message.
    """
    begins, ends = members["segments.begins"], members.get("segments.ends")
    assert type(begins) is Iterator
    begins = begins.uncounted
    if type(ends) is not Iterator:
        ends = Iterator("gather", begins.dtype, (begins, Iterator("counting", int64, numbers=(1, 1))))
    pairs = zipped(begin=begins, end=ends)
    place = from_python(lambda pair: (pair.end <= pair.begin) * EMPTY_SEGMENT_MARK, (pairs.dtype,), int64, "segments")
    table = bounded(Iterator("counting", int64, numbers=(0, 0)), EMPTY_SEGMENT_MARK)
    places = for_each_segment(call, members, mapped(call, pairs, place))
    call.copy(Iterator("gather", int64, (table, places)), Iterator("discard", int64), count)


class Folding:
    """The members of an algorithm that combines items, and the types that it works in."""

    def __init__(self, call: Call, values: Operand, op: Any, wanted: DType | None, init: Any = None) -> None:
        self._call = call
        code = call.code("op", op, 2)
        if wanted is None and values.shown_as is not None:
            wanted = bind_fold(code, values.shown_as, None, "op", call.x64).result
        self.fold: Fold = bind_fold(code, values.dtype, wanted, "op", call.x64)
        self.members: Members = {
            "in": mapped(call, values.items, self.fold.enter),
            "op": call.function("op", op, self.fold.op),
            "accumulator": self.fold.accumulator if isinstance(self.fold.accumulator, Primitive) else None,
            "init": None if init is None else call.value("init", init, self.fold.accumulator),
        }
        if init is not None and self.is_mean:
            raise ValueError("init is given, and a mean takes none. empty= is the result for no items")

    @property
    def is_mean(self) -> bool:
        return self.fold.op.builtin == STATISTICS["mean"]

    def start_from_identity(self) -> bool:
        """Uses the operator's identity if there is no init. Gives whether an empty input then has a result."""
        if self.members["init"] is None and self.fold.identity is not None:
            self.members["init"] = Value(self.fold.accumulator, None, self.fold.identity)
        return self.members["init"] is not None or self.fold.has_identity

    def output(self, name: str, given: Operand | None, shape: tuple[int, ...], **how: Any) -> Operand:
        return self.writes_to(self._call.output(name, given, self.fold.result, shape, **how))

    def writes_to(self, result: Operand) -> Operand:
        call, fold = self._call, self.fold
        call.outline.dtypes[RESULT] = fold.result
        self.members["out"] = result.items
        if fold.leave is not None:
            leave = call.function("a conversion", None, fold.leave)
            self.members["out"] = Iterator("map_output", fold.accumulator, (result.items,), function=leave)
        return result


def add_values(call: Call, members: Members, values: Any, out: Any, keys: Operand, **how: Any) -> Operand | None:
    """The optional values that go where their keys do. Gives their output."""
    if values is None:
        if out is not None:
            raise ValueError("values_out is given without values")
        return None
    source = call.take_paired("values", values, keys)
    result = call.output("values_out", out, source.dtype, (call.count(keys),), **how)
    members["values"], members["values_out"] = source.items, result.items
    return result


def _is_readable(items: Iterator) -> bool:
    return items.kind not in ("map_output", "discard") and all(map(_is_readable, items.parts))


@contextlib.contextmanager
def contiguous(
    call: Call, members: Members, count: int, read: tuple[str, ...], written: tuple[str, ...]
) -> Generator[None]:
    """For a launch that takes only contiguous arrays: any other of these members goes through a temporary."""
    originals: dict[str, tuple[Iterator, Iterator]] = {}
    given = [members.get(name) for name in read + written]
    for name in dict.fromkeys(read + written):
        if type(items := members.get(name)) is not Iterator or items.is_contiguous:
            continue
        members[name] = temporary = call.temporary(items.dtype, count).items.counted_like(*given)
        originals[name] = items, temporary
        if name in read:
            if not _is_readable(items):
                raise TypeError(f"{name} cannot be read, and this call must keep or change what it holds")
            call.copy(items, temporary, count)
    yield
    for name, (items, temporary) in originals.items():
        if name in written:
            call.copy(temporary, items, count)
