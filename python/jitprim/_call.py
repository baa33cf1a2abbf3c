"""One call of an algorithm: it borrows the arguments, makes the results, and runs in the caller's stream."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from . import _core, _operators
from ._dtypes import BY_KIND, DType, DTypeLike, Struct, as_dtype, struct
from ._libraries import LIBRARY_OF, Library
from ._operators import OperatorLike
from ._plan import Compiling, Plan
from ._replay import Recording, Run

Items = Any
"""A GPU array, a lazy iterator, or a dict of those, which is a `zip`."""

Determinism = Literal["run_to_run", "not_guaranteed", "gpu_to_gpu"]
_DETERMINISM = {"run_to_run": 0, "not_guaranteed": 1, "gpu_to_gpu": 2}

WRITTEN, IN_PLACE = _core.WRITTEN, _core.IN_PLACE


@dataclass(slots=True)
class Operand:
    """An argument that has items, as the library takes it."""

    name: str
    native: _core.Iterator
    dtype: DType
    length: int | None
    """None if it has no end."""
    given: Any
    """What the caller passed, or gets back."""

    def require_length(self, length: int, at_least: bool = False) -> None:
        if self.length is not None and (self.length < length if at_least else self.length != length):
            raise ValueError(f"{self.name} has {self.length} items, and needs {'room for ' * at_least}{length}")

    def require_dtype(self, dtype: DType) -> None:
        if self.dtype is not dtype:
            raise TypeError(f"{self.name} has dtype {self.dtype}, and needs {dtype}")

    def require_integers(self) -> None:
        if "int" not in self.dtype.name or isinstance(self.dtype, Struct):
            raise TypeError(f"{self.name} has dtype {self.dtype}, and needs an integer one")


class Lazy:
    """Items that are computed or moved as a kernel reaches them, and take no memory of their own."""

    def _lower(self, call: Call, name: str, access: int) -> Operand:
        raise NotImplementedError


def zipped(name: str, parts: dict[str, Operand], given: Any) -> Operand:
    length = next((part.length for part in parts.values() if part.length is not None), None)
    if length is not None:
        for part in parts.values():
            part.require_length(length)
    dtype = struct(**{field: part.dtype for field, part in parts.items()})
    return Operand(name, _core.Zip([part.native for part in parts.values()]), dtype, length, given)


class Call:
    __slots__ = ("arrays", "libraries", "options", "plan", "recording", "sources")

    def __init__(self, plan: Plan | Compiling | Recording | None) -> None:
        self.recording = plan if isinstance(plan, Recording) else None
        self.plan = plan.plan if isinstance(plan, Recording) else plan
        self.arrays: list[_core.Array] = []
        # What each array was borrowed from. The first decides on the stream and on the kind of the results.
        self.sources: list[Any] = []
        self.libraries: list[Library] = []
        self.options: tuple[str, ...] = ()

    def take(self, name: str, given: Items, access: int = 0) -> Operand:
        if isinstance(given, (Lazy, dict)):
            return self._take_lazy(name, given, access & ~IN_PLACE)
        library = LIBRARY_OF[type(given)]
        array = _core.Array(name, library.export(name, given, access & WRITTEN != 0), access)
        if library not in self.libraries:
            self.libraries.append(library)
        self.arrays.append(array)
        self.sources.append(given)
        return Operand(name, array, BY_KIND[array.kind], array.length, given)

    def _take_lazy(self, name: str, given: Lazy | dict[str, Items], access: int) -> Operand:
        if isinstance(given, Lazy):
            return given._lower(self, name, access)
        return zipped(name, {key: self.take(f"{name}[{key!r}]", part, access) for key, part in given.items()}, given)

    def count(self, operand: Operand) -> int:
        if operand.length is None and not self.is_compiling:
            raise ValueError(f"{operand.name} has no end: give it a length")
        return operand.length or 0

    def take_pair(self, first: Operand, name: str, given: Items, access: int = 0) -> Operand:
        """An input that is as long as `first`. Either may have no end, and then gets the other's."""
        second = self.take(name, given, access)
        first.length = second.length if first.length is None else first.length
        self.require_length(second, self.count(first))
        return second

    def take_beside(self, name: str, given: Items, length: int, access: int = 0) -> Operand:
        """An input that has an item for each of `length` others."""
        operand = self.take(name, given, access)
        self.require_length(operand, length)
        return operand

    def require_length(self, operand: Operand, length: int, at_least: bool = False) -> None:
        if operand.length != length and not self.is_compiling:
            operand.require_length(length, at_least)

    def output(
        self,
        name: str,
        given: Items | None,
        dtype: DType,
        shape: tuple[int, ...],
        *,
        access: int = 0,
        at_least: bool = False,
        zeroed: bool = False,
    ) -> Operand:
        """The caller's output, if it fits, or else a new one. One that the algorithm may leave gaps in is `zeroed`."""
        if given is None:
            return self._allocate(name, dtype, shape, zeroed)
        operand = self.take(name, given, access | WRITTEN)
        operand.require_dtype(dtype)
        self.require_length(operand, math.prod(shape), at_least)
        return operand

    def typed_output(
        self,
        given: Items | None,
        dtype: DTypeLike | None,
        default: Callable[[], DType],
        shape: tuple[int, ...],
        access: int = 0,
    ) -> Operand:
        """The output `out`, which has `dtype`, or else its own type, or else is made with the default."""
        if given is not None and dtype is None:
            return self.take_beside("out", given, math.prod(shape), access | WRITTEN)
        return self.output("out", given, default() if dtype is None else as_dtype(dtype), shape, access=access)

    def index_output(self, name: str, given: Items | None, shape: tuple[int, ...]) -> Operand:
        """An output of any integer type."""
        if given is None:
            return self._allocate(name, self.index_dtype(), shape, False)
        operand = self.take(name, given, WRITTEN)
        operand.require_integers()
        self.require_length(operand, math.prod(shape))
        return operand

    def index_dtype(self) -> DType:
        return as_dtype(self.libraries[0].index_dtype() if self.libraries else "int64")

    def _allocate(self, name: str, dtype: DType, shape: tuple[int, ...], zeroed: bool) -> Operand:
        if isinstance(dtype, Struct):
            parts = {key: self._allocate(name, field, shape, zeroed) for key, field in dtype.fields.items()}
            return zipped(name, parts, {key: part.given for key, part in parts.items()})
        if self.is_compiling:
            return Operand(name, _core.null_array(dtype.native), dtype, None, None)
        if not self.libraries:
            raise ValueError(f"{name} is needed, since no argument is an array that tells what kind to make")
        # Nothing else can share its memory, and so it need not be checked as an output.
        return self.take(name, self.libraries[0].allocate(self.sources[0], shape, dtype.name, zeroed))

    def operator(
        self, name: str, given: OperatorLike, operands: tuple[DType, ...], result: DType | None
    ) -> _core.Operator:
        native, options = _operators.bind(name, given, operands, result)
        for option in options:
            macro = option.partition("=")[0] if option.startswith("-D") else None
            if rivals := [known for known in self.options if known.partition("=")[0] == macro and known != option]:
                raise ValueError(f"{name}: all operators of a call share their options, and {option} meets {rivals[0]}")
            self.options += (option,) * (option not in self.options)
        return native

    @property
    def is_compiling(self) -> bool:
        return isinstance(self.plan, Compiling)

    def run(self, algorithm: str, members: dict[str, object], determinism: Determinism = "run_to_run") -> None:
        """`members` are those of the algorithm's struct in the C API."""
        plan, arrays, level = self.plan, self.arrays, _DETERMINISM.get(determinism)
        if level is None:
            raise ValueError(f"determinism: {determinism!r} is none of {', '.join(_DETERMINISM)}")
        if isinstance(plan, Compiling):
            plan.plan = Plan(_core.compile(algorithm, members, self.options, level, arrays, plan.target))
            return
        if plan is not None and not isinstance(plan, Plan):
            raise TypeError(f"plan must come from jitprim.compile, not {plan!r}")
        if not arrays:
            raise ValueError("no argument is an array, so nothing tells which GPU to run on")

        device, leader = arrays[0].device, self.libraries[0]
        stream = leader.stream(device)
        must_wait = not leader.has_streams
        for library in self.libraries[1:]:
            if not library.has_streams or library.stream(device) != stream:
                _core.synchronize(device, library.stream(device))
                must_wait = True
        launch = _core.Launch(algorithm, members, self.options, level, arrays, plan._native if plan else None)
        launch.run(stream)
        if must_wait:
            _core.synchronize(device, stream)
        elif self.recording is not None and len(self.libraries) == 1:
            self.recording.run = Run(launch, members, arrays, self.sources, leader)

    def _idle_array(self, operand: Operand) -> _core.Array:
        assert isinstance(operand.native, _core.Array)
        _core.synchronize(operand.native.device, self.libraries[0].stream(operand.native.device))
        return operand.native

    def download(self, operand: Operand) -> bytes:
        """Waits for the stream, and gives the bytes of a contiguous array."""
        return self._idle_array(operand).download()

    def upload(self, operand: Operand, data: bytes) -> None:
        """Waits for the stream, and fills a contiguous array."""
        self._idle_array(operand).upload(data)
