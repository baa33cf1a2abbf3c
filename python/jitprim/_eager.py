"""Makes a native program of a specification. The program then runs each such call with no Python in between."""

from __future__ import annotations

import functools
import re
import struct
from collections.abc import Callable, Sequence
from typing import Any

from . import _core
from ._arguments import Keywords, StandIns
from ._dtypes import int64
from ._launches import NativeLaunches
from ._libraries import Library
from ._sizes import Size
from ._specification import Counts, Iterator, Launch, Place, Specification, assembled

used_devices: set[int] = set()


def check() -> None:
    """Waits for the GPUs that jitprim has run on, and raises IndexError if an offset or an index was out of range.

    Offsets and indices are on the device, so only a kernel can see such a mistake. It then touches nothing outside the
    arrays. Without this function, the error comes from the next call that starts after that kernel has run. A
    histogram's edges that decrease, and an empty segment that has no result, are reported in the same way.
    """
    for device in sorted(used_devices):
        _core.wait(device, None)


def program_of(specification: Specification, arguments: StandIns) -> _core.Program:
    formulas, first = arguments.formulas, specification.used[0]
    assert formulas is not None
    leader, like = arguments.libraries[first], arguments.arrays[first]
    device = _core.Description(leader, like).device
    native = NativeLaunches(specification, formulas)
    # Pack the values first, so that a mistake in one is reported before the kernels compile.
    native.packed_values(arguments.values)
    native.compile(_core.compute_capability(device), arguments.keywords.get("plan"))
    used_devices.add(device)

    program = _core.Program()
    program.launches, program.is_reusable = native.launches, specification.is_reusable
    program.values = [_core.Packing(*value) for value in native.values]
    program.knows_graphs = leader.knows_graphs
    program.library, program.allocate_scratch = leader, leader.allocator(like, "uint8", False)
    program.buffers = [
        _core.Buffer(
            [*map(formulas.place_of, shape)],
            is_result,
            leader.allocator(like, dtype.name, is_zeroed),
            None if is_zeroed else leader.quick_allocator(like, dtype.name),
        )
        for dtype, shape, is_zeroed, is_result in specification.buffers
    ]
    program.written = [(place, arguments.libraries[place].note_written) for place in specification.written]
    program.explain = functools.partial(_explain, specification.launches)

    others = list(dict.fromkeys(arguments.libraries[place] for place in specification.used))[1:]
    program.stream = leader.stream(device) if not others else _joined_stream(device, leader, others)
    if type(specification.result) is Place and leader.has_streams and not others:
        program.result = specification.result.index_
    if (counts := specification.counts) is None:
        program.finish = _finisher(specification.result, device, leader, others)
    else:
        program.counts, program.counts_name = counts.place, counts.name
        program.finish = _cutter(specification.result, counts)
    program.steps = formulas.steps
    return program


def _are_apart(device: int, stream: int, library: Library) -> bool:
    return not library.has_streams or library.stream(device)() != stream


def _joined_stream(device: int, leader: Library, others: list[Library]) -> Callable[[], int]:
    """Nothing orders the streams of two libraries, so the host waits for the others."""

    def stream() -> int:
        own = leader.stream(device)()
        for library in others:
            if _are_apart(device, own, library):
                _core.wait(device, library.stream(device)())
        return own

    return stream


def _finisher(
    result: Any, device: int, leader: Library, others: list[Library]
) -> Callable[[list[Any], Keywords, int], Any]:
    """The function that makes the result of a call from its arrays, once all is enqueued."""

    def finish(arrays: list[Any], keywords: Keywords, stream: int) -> Any:
        if not leader.has_streams or any(_are_apart(device, stream, library) for library in others):
            _core.wait(device, stream)
        return assembled(result, arrays, keywords)

    return finish


def _cutter(result: Any, counts: Counts) -> Callable[[list[Any], Keywords, list[int], bytes], Any]:
    """The same for a call that has waited for its counts, and gets their bytes."""
    unpack = struct.Struct(f"{counts.length}{'q' if counts.dtype is int64 else 'i'}").unpack_from

    def finish(arrays: list[Any], keywords: Keywords, sizes: list[int], data: bytes) -> Any:
        return assembled(result, arrays, keywords, unpack(data), value_of=lambda total: _value_of(total, sizes))

    return finish


def _value_of(number: int | Size, sizes: list[int]) -> int:
    return sizes[number.place] if isinstance(number, Size) else number


def _array_names(path: str, items: Iterator) -> dict[str, str]:
    """What Python calls each array in `items`, by the path that the library's messages give it."""
    if items.kind == "array":
        return {path: items.name}
    if items.kind == "first":
        return _array_names(path, items.parts[0]) | {f"{path}.count": items.parts[1].name}
    if items.kind == "bounded":
        return _array_names(path, items.parts[0])
    steps = [f"parts[{index}]" for index in range(len(items.parts))] if items.kind == "zip" else ["base", "indices"]
    inner = [_array_names(f"{path}.{step}", part) for step, part in zip(steps, items.parts, strict=False)]
    names = {path: name for part in inner for path, name in part.items()}
    return {path: next(iter(names.values())), **names} if names else {}


def _explain(launches: Sequence[Launch], index: int, message: str) -> None:
    """If the library's `message` is about an overlap, raises an error that uses the Python arguments' names."""
    if found := re.search(r"([\w.\[\]]+) overlaps ([\w.\[\]]*[\w\]])", message):
        names: dict[str, str] = {}
        for member, content in launches[index].members.items():
            if type(content) is Iterator:
                names |= _array_names(member.removeprefix("segments."), content)
        first, second = (names.get(path.removeprefix("segments."), path) for path in found.groups())
        raise ValueError(f"{first} shares memory with {second}")
