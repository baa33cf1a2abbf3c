"""The first step of a call. An algorithm's function tells a `Call` what to read, to make and to launch."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from . import _operators
from ._arguments import Array, Lazy, Slot, Split, StandIns
from ._binding import Bound, conversion
from ._dtypes import DType, DTypeLike, Struct, as_dtype, int32, int64, is_integer, uint8
from ._layouts import (
    Shape,
    bounded,
    broadcast,
    common_shape,
    differ_beyond_ones,
    is_one_line,
    may_repeat_items,
    merged_axes,
    paired_shape,
    viewed,
    zipped,
)
from ._operators import Code, Written
from ._outline import DETERMINISM, RESULT, SWITCHES, Outline, input_fact
from ._plan import Plan
from ._promotion import in_32_bits
from ._rows import over_gathered_rows
from ._sizes import Size, is_size, surely
from ._specification import Buffer, Counts, Function, Given, Iterator, Launch, Members, Place, Specification, Value
from ._tracers import require_constant

Zeroed = bool | Iterator
"""Whether a new array starts as zeros. With an iterator, only as many items do as its count on the device says."""


@dataclass(slots=True)
class Operand:
    """An argument that has items, or an array that the call makes."""

    name: str
    items: Iterator
    shape: Shape | None
    """None if it has no end, and for a placeholder."""
    result: Any = None
    """What stands for it in the result of the call."""
    is_weak: bool = False
    """Whether it is a Python number that was given no dtype."""
    shown_as: DType | None = None
    """The dtype that decides that of a fold's result, if the items are wider only to save a rounding."""

    @property
    def dtype(self) -> DType:
        return self.items.dtype

    @property
    def length(self) -> int | None:
        return None if self.shape is None else math.prod(self.shape)

    def require_dtype(self, dtype: DType) -> None:
        if self.dtype is not dtype:
            raise TypeError(f"{self.name} has dtype {self.dtype}, and needs {dtype}")

    def require_reals(self, advice: str = "") -> None:
        if self.dtype.kind in "cV":
            raise TypeError(f"{self.name} has dtype {self.dtype}, and needs bools, integers or real floats{advice}")

    def require_integers(self) -> None:
        if not is_integer(self.dtype):
            raise TypeError(f"{self.name} has dtype {self.dtype}, and needs an integer one")


class Call:
    lazy_kinds: ClassVar[dict[str, Callable[..., Operand]]] = {}
    """The function that takes each kind of lazy iterator. _lazy.py fills it."""

    def __init__(self, arguments: StandIns, is_compiling: bool) -> None:
        self._arguments, self.is_compiling = arguments, is_compiling
        self.x64 = all(library.has_64_bits() for library in arguments.libraries[:1])
        self.plan: Plan | None = arguments.keywords.get("plan")
        if self.plan is not None and not isinstance(self.plan, Plan):
            raise TypeError(f"plan must come from jitprim.compile, not {self.plan!r}")
        self.outline = Outline()
        self.counts: Counts | None = None
        self._launches: list[Launch] = []
        self._buffers: list[Buffer] = []
        self._used: list[tuple[str, Array]] = []
        self._written: list[int] = []
        self._options: tuple[str, ...] = ()
        self._identities: tuple[object, ...] = ()
        self._is_reusable = True

    def finish(self, result: Any) -> Specification:
        if not self._used and not self.is_compiling:
            raise ValueError("no argument is an array, so nothing tells which GPU to run on")
        used = [array.place for _, array in self._used]
        return Specification(
            *(self._launches, self._buffers, used, self._written, result, self.counts),
            *(self._options, self._identities, self.outline, self._is_reusable),
        )

    # ---- Arguments that have items ----

    def take(self, name: str, given: Any, written: bool = False) -> Operand:
        if type(given) is Operand:
            return given
        if type(given) is Array:
            return self.take_array(name, given, written)
        if isinstance(given, Lazy):
            operand = self.lazy_kinds[given._parts[0]](self, name, written, *given._parts[1:])
        elif isinstance(given, dict):
            parts = {key: self.take(f"{name}[{key!r}]", part, written) for key, part in given.items()}
            operand = self._zipped(name, parts if written else self._broadcast(parts))
        else:
            what = "int" if is_size(given) else "an operator" if type(given) is Slot else type(given).__name__
            advice = ". jitprim.constant() makes one of a number" if what in ("int", "float") and not written else ""
            raise TypeError(f"{name} must be a GPU array or a lazy iterator, not {what}{advice}")
        operand.result = self._as_given(given) if written else None
        return operand

    def take_array(self, name: str, array: Array, written: bool) -> Operand:
        if array.why_unusable:
            raise array.why_unusable[0](f"{name} {array.why_unusable[1]}")
        self._used.append((name, array))
        first_name, first = self._used[0]
        if array.device != first.device:
            raise ValueError(f"{name} is on GPU {array.device}, but {first_name} is on GPU {first.device}")
        items = Iterator("array", array.dtype, place=array.place, name=name)
        axes = None if array.strides is None else merged_axes(array.shape, array.strides)
        if written:
            if array.why_read_only:
                raise ValueError(f"{name} {array.why_read_only}")
            if axes and may_repeat_items(axes):
                raise ValueError(f"{name} is a view whose items share their memory, such as a broadcast one")
            self._written.append(array.place)
        items = viewed(items, axes) if axes else bounded(items, math.prod(array.shape))
        return Operand(name, items, array.shape, Place(array.place))

    def _broadcast(self, parts: dict[str, Operand]) -> dict[str, Operand]:
        sized = [part for part in parts.values() if part.shape is not None]
        if len(sized) < 2:
            return parts
        shape = self.shape(sized[0])
        for part in sized[1:]:
            if (wider := paired_shape(shape, self.shape(part))) is None:
                if self.is_compiling or len(shape) == len(self.shape(part)) == 1:
                    return parts
                raise ValueError(f"{part.name} has the shape {part.shape}, and the fields before it have {shape}")
            shape = wider
        for part in sized:
            part.items, part.shape = broadcast(part.items, self.shape(part), shape), shape
        return parts

    def _zipped(self, name: str, parts: dict[str, Operand]) -> Operand:
        sized = [part for part in parts.values() if part.shape is not None]
        for part in sized[1:]:
            self.require_paired(part, sized[0])
        shape = sized[0].shape if sized else None
        items = zipped(**{field: part.items for field, part in parts.items()})
        return Operand(name, items, shape, {field: part.result for field, part in parts.items()})

    def _as_given(self, output: Any) -> Given | None:
        for keyword, given in self._arguments.keywords.items():
            for member, candidate in enumerate(given) if type(given) in (tuple, list) else [(None, given)]:
                if candidate is output:
                    return Given(keyword, member)
        return None

    def shape(self, operand: Operand) -> Shape:
        if operand.shape is None and not self.is_compiling:
            raise ValueError(f"{operand.name} has no end: give it a length")
        return (0,) if operand.shape is None else operand.shape

    def count(self, operand: Operand) -> int:
        return math.prod(self.shape(operand))

    def paired(self, first: Operand, second: Operand) -> Shape:
        """The shape of the result. The two operands are broadcast to it, if they need that."""
        if first.shape is None or second.shape is None:
            return self.shape(first if second.shape is None else second)
        shape = paired_shape(first.shape, second.shape)
        if shape is None and self.is_compiling:
            return first.shape
        if shape is None:
            advice = "" if common_shape(first.shape, second.shape) is None else ": give the flat one two axes"
            raise ValueError(f"{second.name} has the shape {second.shape}, and {first.name} has {first.shape}{advice}")
        first.items, second.items = (
            broadcast(first.items, first.shape, shape),
            broadcast(second.items, second.shape, shape),
        )
        return shape

    def take_paired(self, name: str, given: Any, partner: Operand) -> Operand:
        """An argument that has an item for each of `partner`."""
        self.require_paired(operand := self.take(name, given), partner)
        return operand

    def require_paired(self, operand: Operand, partner: Operand) -> None:
        """One of the two may be flat. Otherwise a transposed array would pair the wrong items."""
        self.require_length(operand, self.count(partner))
        own, other = operand.shape or (), self.shape(partner)
        if not (self.is_compiling or is_one_line(own) or is_one_line(other)) and differ_beyond_ones(own, other):
            raise ValueError(f"{operand.name} has the shape {own}, and {partner.name} has {other}")

    def take_beside(self, name: str, given: Any, length: int, written: bool = False) -> Operand:
        """An argument that has an item for each of `length` others."""
        operand = self.take(name, given, written)
        self.require_length(operand, length)
        return operand

    def require_length(self, operand: Operand, length: int, at_least: bool = False) -> None:
        own = operand.length
        if own is not None and not self.is_compiling and surely(own < length if at_least else own != length):
            raise ValueError(f"{operand.name} has {own} items, and needs {'room for ' * at_least}{length}")

    # ---- Outputs ----

    def take_output(self, name: str, given: Any) -> Operand | None:
        return None if given is None else self.take(name, given, True)

    def wanted(self, dtype: DTypeLike | None, out: Operand | None) -> DType | None:
        """The result type that the caller chose: by `dtype=`, else by `out=`, else by the plan."""
        if dtype is not None:
            return as_dtype(dtype)
        return out.dtype if out is not None else self.planned(RESULT)

    def planned(self, key: str) -> DType | None:
        return None if self.plan is None else self.plan._outline.dtypes.get(key)

    def output(
        self, name: str, given: Any, dtype: DType, shape: Shape, *, at_least: bool = False, zeroed: Zeroed = False
    ) -> Operand:
        """The caller's output, which must fit, or else a new one. Pass `zeroed` if the algorithm may leave gaps."""
        if given is None:
            return self._new(name, dtype, shape, zeroed)
        operand = self.take(name, given, True)
        operand.require_dtype(dtype)
        self.require_length(operand, math.prod(shape), at_least)
        return operand

    def index_output(self, name: str, given: Any, shape: Shape, *, zeroed: Zeroed = False) -> Operand:
        """An output of any integer type."""
        if given is None:
            return self._new(name, self.index_dtype, shape, zeroed)
        operand = self.take_beside(name, given, math.prod(shape), True)
        operand.require_integers()
        return operand

    @property
    def index_dtype(self) -> DType:
        return int64 if self.x64 else int32

    def _new(self, name: str, dtype: DType, shape: Shape, zeroed: Zeroed) -> Operand:
        if isinstance(dtype, Struct):
            return self._zipped(name, {key: self._new(name, part, shape, zeroed) for key, part in dtype.fields.items()})
        if not self._arguments.arrays and not self.is_compiling:
            raise ValueError(f"{name} is needed, since no argument is an array that tells what kind to make")
        if not self.x64 and in_32_bits(dtype) is not dtype:
            raise TypeError(f"{name}: JAX has no {dtype} unless jax_enable_x64 is set")
        result = self._buffer(name, Buffer(dtype, shape, zeroed is True, is_result=True), dtype, shape)
        if isinstance(zeroed, Iterator):
            zeros = Iterator("constant", dtype, value=self.value("a zero", 0, dtype))
            self.copy(zeros.counted_like(zeroed), result.items, math.prod(shape))
        return result

    def temporary(self, dtype: DType, length: int) -> Operand:
        """A contiguous array that lasts for the call."""
        return self._buffer("a temporary", Buffer(uint8, (length * dtype.size,), False, False), dtype, (length,))

    def _buffer(self, name: str, buffer: Buffer, dtype: DType, shape: Shape) -> Operand:
        place = len(self._arguments.arrays) + len(self._buffers)
        self._buffers.append(buffer)
        items = bounded(Iterator("array", dtype, place=place, name=name), math.prod(shape))
        return Operand(name, items, shape, Place(place))

    # ---- Numbers and operators ----

    def integer(self, name: str, given: Any) -> Any:
        """An int, or what stands for one."""
        if type(given) is bool:
            raise TypeError(f"{name} must be an integer, not {given}")
        try:
            return given if is_size(given) else operator.index(self.number(name, given))
        except TypeError:
            raise TypeError(f"{name} must be an integer, not {given!r}") from None

    def number(self, name: str, given: Any) -> Any:
        """The actual value of a number, for code that branches on it. Another value gets another specification."""
        if type(given) is not Array:
            return operator.index(given) if is_size(given) else given
        if self._arguments.formulas is None:
            raise ValueError(f"{name} must be a Python number in a call that is traced, not an array")
        self._is_reusable = False
        require_constant(array := self._arguments.arrays[given.place], name)
        return array.item()

    def value(self, name: str, given: Any, dtype: DType) -> Value:
        if type(given) is not Slot:
            return Value(dtype, None, dtype.checked_pack(name, given))
        return Value(dtype, given.place, functools.partial(dtype.checked_pack, name))

    def code(self, name: str, given: Any, operands: int) -> Code:
        """The code of an operator argument. Bind that with _binding.py, and pass the `Bound` to `function`."""
        if type(given) is Slot and given.operator is not None:
            code = given.operator.code
            self._identities += (given.operator.identity,) * (given.operator.identity is not None)
        elif type(given) in (Array, Size):
            raise TypeError(f"{name} must be an operator, not {'an array' if type(given) is Array else given}")
        else:
            code = given.code if type(given) is Split else _operators.split(given, operands, name)[0]
        if isinstance(code, Written) and not code.code and self.plan is not None:
            code = self.plan._completed(code)
        self.outline.add_operator(code)
        return code

    def function(self, name: str, given: Any, bound: Bound) -> Function:
        for option in bound.options:
            macro = option.partition("=")[0] if option.startswith("-D") else None
            if rivals := [known for known in self._options if known.partition("=")[0] == macro and known != option]:
                raise ValueError(f"{name}: all operators of a call share their options, and {option} meets {rivals[0]}")
        # An option may be several words, such as "--ftz", "true". So repeats are found as whole sequences, and not word
        # by word.
        starts = range(len(self._options) + 1)
        if not any(self._options[start : start + len(bound.options)] == bound.options for start in starts):
            self._options += bound.options
        if bound.state is None:
            return Function(bound)
        if type(given) is not Slot:
            return Function(bound, Value(bound.state, None, bound.pack(())))
        return Function(bound, Value(bound.state, given.place, bound.pack))

    # ---- Launches ----

    def launch(self, algorithm: str, members: Members, determinism: str = "run_to_run") -> None:
        if determinism not in DETERMINISM:
            raise ValueError(f"determinism: {determinism!r} is none of {', '.join(DETERMINISM)}")
        self.outline.determinism = determinism
        self.outline.facts |= {algorithm, *(switch for switch in SWITCHES if members.get(switch) is True)}
        for member, content in members.items():
            if type(content) is Iterator and not member.endswith("out"):
                self._outline_input(content)
        if self.plan is not None:
            determinism = max(determinism, self.plan._outline.determinism, key=DETERMINISM.index)
        self._launches.append(Launch(algorithm, members, determinism))

    def _outline_input(self, items: Iterator) -> None:
        if items.kind not in ("bounded", "map_input"):
            self.outline.facts.add(input_fact(items.kind, items.dtype))
        for part in items.parts:
            self._outline_input(part)

    def serve(self, algorithm: str, members: Members) -> None:
        """A helper launch that serves another one. It is left out of a plan's outline."""
        self._launches.append(Launch(algorithm, members))

    def copy(self, source: Iterator, target: Iterator, count: int) -> None:
        same = self.function("a copy", None, conversion(source.dtype, source.dtype))
        self.serve("transform", over_gathered_rows({"in": source, "out": target, "count": count, "op": same}))
