"""What a call will do, as plain data: a few launches over its arguments, its results and some temporaries.

A specification holds no array, address or stream. So it serves eager calls, `compile`, PyTorch's tracers and XLA alike.
Its numbers are ints or stand for ints: see _sizes.py.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ._arguments import Keywords
from ._binding import Bound
from ._dtypes import DType
from ._outline import Outline


class Value(NamedTuple):
    """Bytes in host memory that a kernel gets a copy of."""

    dtype: DType
    place: int | None
    """The index, among the call's values, of the one that `source` packs. If None, `source` is the bytes."""
    source: Callable[[Any], bytes] | bytes


class Function(NamedTuple):
    bound: Bound
    state: Value | None = None


class Iterator(NamedTuple):
    """`kind` names a helper of <jitprim/helpers.h>, and the rest are its arguments."""

    kind: str
    dtype: DType
    parts: tuple[Iterator, ...] = ()
    numbers: tuple[int, ...] = ()
    value: Value | None = None
    function: Function | None = None
    place: int | None = None
    """For an array, its index among the call's arrays. The arguments come first, and then the buffers."""
    name: str = ""
    """What messages call an array."""

    @property
    def is_contiguous(self) -> bool:
        if self.kind == "first":
            return self.parts[0].is_contiguous
        return (self.parts[0] if self.kind == "bounded" else self).kind == "array"

    @property
    def counted(self) -> Iterator | None:
        """The iterator of the kind "first" that gives this one a count on the device, if there is one."""
        if self.kind == "first":
            return self
        parts = self.parts[1:] if self.kind == "gather" else self.parts
        return next((found for part in parts if (found := part.counted)), None)

    @property
    def uncounted(self) -> Iterator:
        """The same iterator without its count on the device: all items up to the bound."""
        if self.kind == "first":
            return self.parts[0].uncounted
        return self._replace(parts=tuple(part.uncounted for part in self.parts))

    def counted_like(self, *others: object) -> Iterator:
        """With the count on the device that one of the iterators among `others` has, if any does."""
        first = next((found for other in others if type(other) is Iterator and (found := other.counted)), None)
        return self if first is None else first._replace(dtype=self.dtype, parts=(self, first.parts[1]))


Members = dict[str, Iterator | Function | Value | DType | int | None]
"""The members of an algorithm's struct in the C API, by name. None leaves one zeroed."""


class Launch(NamedTuple):
    algorithm: str
    members: Members
    determinism: str = "run_to_run"


class Buffer(NamedTuple):
    """An array that the call makes: a result, or else a temporary."""

    dtype: DType
    shape: tuple[int, ...]
    is_zeroed: bool
    is_result: bool


class Place(NamedTuple):
    """In a result, the array at this place."""

    index_: int


class Given(NamedTuple):
    """In a result, a keyword argument itself, or one of its members."""

    keyword: str
    member: int | None = None


class Cut(NamedTuple):
    """Stands in a result for the first items of `whole`.

    Their number is the count with the index `which`. If `which` is None, it is `total` minus all counts.
    """

    whole: Any
    which: int | None
    total: int
    extra: int = 0
    """This many items more than the count, as CSR offsets have."""


class Counts(NamedTuple):
    """The buffer that a call must wait for, to cut its results. It may lie in host memory, which kernels read slowly."""

    name: str
    place: int
    dtype: DType
    length: int


class Specification(NamedTuple):
    launches: list[Launch]
    buffers: list[Buffer]
    used: list[int]
    """The places of the arguments' arrays. The first decides on the stream and on the kind of the results."""
    written: list[int]
    result: Any
    """None, a `Place`, a `Given`, a `Cut`, or a tuple or a dict of those."""
    counts: Counts | None
    options: tuple[str, ...]
    identities: tuple[object, ...]
    """The operator objects whose source includes files. A new object compiles again, since a file may have changed."""
    outline: Outline
    is_reusable: bool
    """False if an array was read as a number."""


def assembled(
    result: Any,
    arrays: Sequence[Any],
    keywords: Keywords,
    counts: Sequence[int] = (),
    cut: Callable[[Any, int], Any] = lambda whole, length: whole[:length],
    value_of: Callable[[int], int] = lambda size: size,
) -> Any:
    """What the caller gets for a specification's `result`."""
    if type(result) is Place:
        return arrays[result.index_]
    if type(result) is Given:
        return keywords[result.keyword] if result.member is None else keywords[result.keyword][result.member]
    if type(result) is Cut:
        length = value_of(result.total) - sum(counts) if result.which is None else counts[result.which] + result.extra
        return _first(assembled(result.whole, arrays, keywords), length, cut)
    if type(result) is dict:
        return {name: assembled(part, arrays, keywords) for name, part in result.items()}
    return result and tuple([assembled(part, arrays, keywords, counts, cut, value_of) for part in result])


def _first(items: Any, length: int, cut: Callable[[Any, int], Any]) -> Any:
    if isinstance(items, dict):
        return {name: _first(part, length, cut) for name, part in items.items()}
    return cut(items, length)
