"""Skips the Python half of a call that differs from an earlier one only in the addresses of its arrays.

All that half checks and decides follows from dtypes, shapes, devices and the other arguments. Overlaps and alignments,
which depend on addresses, are checked natively at every run.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

from . import _core
from ._dtypes import Primitive
from ._libraries import LIBRARY_OF, Library
from ._operators import Operator
from ._plan import Plan

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_REPLAYS = 256  # of each function
_PLAIN = frozenset({str, int, bool, float, type(None), Operator, Plan, Primitive})


class _Locators(dict[type, object]):
    def __missing__(self, kind: type) -> object:
        return self.setdefault(kind, None if kind in _PLAIN else LIBRARY_OF[kind].locator())


_LOCATOR_OF = _Locators()


class Run(NamedTuple):
    """What a call did, in one library and without waiting."""

    launch: _core.Launch
    members: Mapping[str, object]
    arrays: Sequence[_core.Array]
    sources: Sequence[Any]
    library: Library


@dataclass(slots=True)
class Recording:
    """Stands for the plan in a call that is to tell what it ran."""

    plan: Plan | None
    run: Run | None = None


class _Replay(NamedTuple):
    """Its numbers are places among the arguments."""

    launch: _core.Launch
    descriptors: list[object]
    """The launch points into these."""
    library: Library
    device: int
    written: list[int]
    results: int | tuple[int, ...]


def _record(run: Run, result: Any, arguments: Sequence[Any], names: Sequence[str]) -> _Replay | None:
    """None unless each array of the run, and each result, is one of the arguments as it stands."""
    places = {id(given): place for place, given in enumerate(arguments) if type(given) not in _PLAIN}
    # An array that was read as a number, such as an init, would not be read again.
    if len(run.sources) != sum(type(given) not in _PLAIN for given in arguments):
        return None
    # An output may be an input too, and the next call may give two views of that memory.
    outputs = {id(arguments[place]): place for place, name in enumerate(names, -len(names)) if name.endswith("out")}
    members = {id(member): name for name, member in run.members.items()}
    try:
        run.launch.make_movable(
            [members[id(array)] for array in run.arrays], [places[id(source)] for source in run.sources]
        )
        pairs = list(zip(run.arrays, run.sources, strict=True))
        return _Replay(
            run.launch,
            [member for member in run.members.values() if not isinstance(member, _core.Array)],
            run.library,
            run.arrays[0].device,
            [outputs[id(source)] for array, source in pairs if array.access & _core.WRITTEN],
            tuple(outputs[id(part)] for part in result) if isinstance(result, tuple) else outputs[id(result)],
        )
    except KeyError:
        return None


def replayable(function: Function) -> Function:
    """For an algorithm that makes one `Call` of its `plan`, and takes its outputs by keywords that end in `out`."""
    replays: dict[Hashable, _Replay | None] = {}

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        if not keywords:
            return function(*args)
        arguments = (*args, *keywords.values())
        if not (taken := _core.fingerprint(arguments, keywords, _LOCATOR_OF)):
            return function(*args, **keywords)
        key, addresses = taken
        if replay := replays.get(key):
            launch, _, library, device, written, results = replay
            for place in written:
                library.note_written(arguments[place])
            launch.run_at(addresses, library.stream(device))
            return arguments[results] if isinstance(results, int) else tuple(arguments[place] for place in results)
        if key in replays:
            return function(*args, **keywords)

        recording = Recording(keywords.get("plan"))
        result = function(*args, **keywords | {"plan": recording})
        if len(replays) >= _MOST_REPLAYS:
            replays.clear()
        replays[key] = recording.run and _record(recording.run, result, arguments, list(keywords))
        return result

    return cast(Function, call)
