"""What a gradient rule is, and the parts of recording one that PyTorch and JAX share.

A rule is the backward pass of one function. It sees real or traced arrays, and uses only jitprim's functions and
`reshape`. So one rule serves every framework and tracer. The forward pass only keeps the call's arguments for it.
"""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from ._algorithm import ALGORITHMS
from ._arguments import FUNCTION, KIND_OF, LAZY, MAPPING, SEQUENCE, Keywords, Lazy, Positional, split
from ._libraries import Library, NoGradient

Wanted = Collection[str]
"""The names of the parameters that need a gradient."""

Gradients = dict[str, Any]
"""By the name of the parameter. Each broadcasts to the shape of its array."""

Needs = Callable[[Wanted, Keywords], Collection[str]]
"""Names what the backward pass of a call reads: some of the rule's parameters, "result", or "indices", which are the
second member of the result. It raises NoGradient for a call that the rule does not cover."""


class Absent:
    """Stands for an array whose items the backward pass does not read, so that they need not be kept."""

    __slots__ = ("dtype", "shape")

    def __init__(self, array: Any) -> None:
        self.dtype, self.shape = array.dtype, array.shape


def is_gather(argument: Any) -> bool:
    return type(argument) is Lazy and argument._parts[0] == "gather"


def source_of(argument: Any) -> Any:
    """The array that gets the gradient of an argument: the argument itself, or what it gathers from."""
    while is_gather(argument):
        argument = argument._parts[1]
    return argument


def with_source(argument: Any, source: Any) -> Any:
    if type(argument) is not Lazy:
        return source
    kind, base, *others = argument._parts
    return Lazy(kind, with_source(base, source), *others)


def _has_count(given: Any) -> bool:
    """Whether `first` gives any part of an argument a count on the device."""
    if type(given) is Lazy and given._parts[0] == "first" and isinstance(KIND_OF[type(given._parts[2])], Library):
        return True
    parts = given._parts if type(given) is Lazy else given.values() if isinstance(given, dict) else given
    return any(_has_count(part) for part in parts if isinstance(part, (Lazy, dict, tuple)))


_module = functools.cache(lambda name: importlib.import_module(f"{__package__}.{name}"))


class Rule:
    """The gradients of one function for its `parameters`. With no `pull_back`, its result holds only indices."""

    def __init__(
        self,
        function: Callable[..., Any],
        parameters: tuple[str, ...],
        pull_back: Callable[..., Gradients] | None = None,
        needs: Needs = lambda wanted, arguments: (),
        switch: str = "",
    ) -> None:
        """`switch` is a keyword that makes the function give its indices too."""
        self.algorithm = ALGORITHMS[function.__name__]
        self.name, self.parameters, self.pull_back = function.__name__, parameters, pull_back
        self._needs, self._switch = needs, switch
        everything = inspect.signature(function).parameters.values()
        self._positional = [each.name for each in everything if each.kind is each.POSITIONAL_OR_KEYWORD]
        self.outputs = [each.name for each in everything if each.name.endswith("out")]
        self.algorithm.differentiate = self._differentiate

    def _differentiate(self, positional: Positional, keywords: Keywords) -> Any:
        arguments = dict(zip(self._positional, positional, strict=False), **keywords)
        if len(arguments) != len(positional) + len(keywords):
            return NotImplemented
        sources, framework = {}, None
        for name in self.parameters:
            if name in arguments:
                library = KIND_OF[type(source := source_of(arguments[name]))]
                if isinstance(library, Library) and library.may_need_gradient(source):
                    sources[name], framework = source, library.differentiator
        return _module(framework).differentiate(self, arguments, sources) if sources else NotImplemented

    def run(self, arguments: Keywords) -> tuple[Any, Any, Any]:
        """Gives the result, the member of it that has a gradient, and its indices if it has any."""
        is_switched = self._switch and not arguments.get(self._switch)
        result = self.algorithm.dispatcher.call(
            (), arguments | {self._switch: True} if is_switched else arguments, None
        )
        items, indices = result if type(result) is tuple else (result, None)
        if type(items) is dict:
            raise NoGradient(f"{self.name} has no gradient for a result that is a struct")
        return items if is_switched else result, items, indices

    def kept(self, wanted: Wanted, arguments: Keywords, items: Any, indices: Any) -> Keywords:
        """The keywords for `pull_back`."""
        if _has_count(arguments):
            raise NoGradient(f"{self.name} has no gradient where an argument has a count on the device")
        needed, kept = self._needs(wanted, arguments), arguments.copy()
        for name in wanted:
            if name not in needed:
                kept[name] = with_source(arguments[name], Absent(source_of(arguments[name])))
        if "result" in needed:
            kept["result"] = items
        if "indices" in needed:
            kept["indices"] = indices
        return kept

    def backward(self, gradient: Any, wanted: Wanted, kept: Keywords) -> Gradients:
        assert self.pull_back is not None
        try:
            return self.pull_back(gradient, wanted, **kept)
        except NoGradient:
            raise NoGradient(f"this call of {self.name} has no second derivative") from None

    def refuse_complex(self) -> NoGradient:
        return NoGradient(f"{self.name} has no gradient for complex numbers: give it their two parts as reals")


def rule(function: Callable[..., Any], *parameters: str, **options: Any) -> Callable[[Any], Any]:
    """Goes above the backward pass of `function`. The `options` are those of `Rule`.

    The backward pass gets the result's gradient, `Wanted`, and by name the call's arguments and what else it `needs`.
    """
    return lambda pull_back: Rule(function, parameters, pull_back, **options).pull_back


def operator_name(op: Any, known: tuple[str, ...]) -> str:
    """Raises unless `op` is one of the `known` ones."""
    code = op if type(op) is str else split(op).code
    if (name := "sum" if code == "add" else code) not in known:
        raise NoGradient(f"values requires a gradient, which this call has only for the operators: {', '.join(known)}")
    return str(name)


class Blank(NamedTuple):
    """Stands for an array that a framework holds meanwhile."""

    place: int


def _blanked(given: Any, array_class: Any, arrays: list[Any]) -> Any:
    kind = KIND_OF[type(given)]
    if kind is LAZY:
        return Lazy(*[_blanked(part, array_class, arrays) for part in given._parts])
    if kind is SEQUENCE:
        parts = [_blanked(part, array_class, arrays) for part in given]
        return tuple(parts) if isinstance(given, tuple) else parts
    if kind is MAPPING:
        return {name: _blanked(part, array_class, arrays) for name, part in given.items()}
    if kind is FUNCTION:
        # What an operator captures may have changed by the time of the backward pass.
        return split(given)
    if type(kind) is not int and isinstance(given, array_class):
        arrays.append(given)
        return Blank(len(arrays) - 1)
    return given


def without_arrays(arguments: Keywords, array_class: Any) -> tuple[Keywords, list[Any]]:
    """`arguments` with a `Blank` for each array of that class, and those arrays."""
    arrays: list[Any] = []
    return _blanked(arguments, array_class, arrays), arrays


def with_arrays(given: Any, arrays: Any) -> Any:
    """Undoes `without_arrays`."""
    kind = type(given)
    if kind is Blank:
        return arrays[given.place]
    if kind is dict:
        return {name: with_arrays(part, arrays) for name, part in given.items()}
    if kind is Lazy:
        return Lazy(*[with_arrays(part, arrays) for part in given._parts])
    return tuple([with_arrays(part, arrays) for part in given]) if kind is tuple else given
