"""What a gradient rule is, and the parts of recording one that PyTorch and JAX share.

A rule gets a call that has run, and gives a `Pullback`: a function for the backward pass, and what to keep for it. Both
see real or traced arrays, and use only jitprim's functions and `reshape`. So one rule serves every framework and tracer.
"""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ._algorithm import ALGORITHMS, Algorithm
from ._arguments import FUNCTION, KIND_OF, LAZY, MAPPING, SEQUENCE, Keywords, Lazy, Positional, split
from ._libraries import Library

Gradients = dict[str, Any]
"""By the name of the parameter. Each broadcasts to the shape of its array."""

Pullback = tuple[Callable[..., Gradients], tuple[Any, ...]]
"""The backward pass calls the function with the result's gradient, and then the members of the tuple."""

Recorder = TypeVar("Recorder", bound=Callable[..., Pullback])


def source_of(argument: Any) -> Any:
    """The array that gets the gradient of an argument: the argument itself, or what it gathers from."""
    while type(argument) is Lazy and argument._parts[0] == "gather":
        argument = argument._parts[1]
    return argument


def with_source(argument: Any, source: Any) -> Any:
    if type(argument) is not Lazy:
        return source
    kind, base, *others = argument._parts
    return Lazy(kind, with_source(base, source), *others)


_module = functools.cache(lambda name: importlib.import_module(f"{__package__}.{name}"))


class Rule:
    """The gradients of one function, for its `parameters`. With no `record`, its result holds only indices."""

    def __init__(self, algorithm: Algorithm, parameters: tuple[str, ...], record: Callable[..., Pullback] | None):
        self.algorithm, self.name, self.parameters, self.record = algorithm, algorithm.name, parameters, record
        everything = inspect.signature(algorithm.public).parameters.values()
        self._positional = [each.name for each in everything if each.kind is each.POSITIONAL_OR_KEYWORD]
        self._outputs = [each.name for each in everything if each.name.endswith("out")]

    def differentiate(self, positional: Positional, keywords: Keywords) -> Any:
        """Makes the call and records its gradient. Gives NotImplemented for a call that needs none."""
        arguments = dict(zip(self._positional, positional, strict=False), **keywords)
        if len(arguments) != len(positional) + len(keywords):
            return NotImplemented
        sources, framework = {}, None
        for name in self.parameters:
            library = KIND_OF[type(source := source_of(arguments.get(name)))]
            if isinstance(library, Library) and library.may_need_gradient(source):
                sources[name], framework = source, library.differentiator
        return _module(framework).differentiate(self, arguments, sources) if sources else NotImplemented

    def given_output(self, arguments: Keywords) -> str | None:
        for name in self._outputs:
            if arguments.get(name) is not None:
                return name
        return None

    def refuse_complex(self) -> ValueError:
        return ValueError(f"{self.name} records no gradient of complex numbers: give it their two parts as reals")


def rule(function: Callable[..., Any], *parameters: str) -> Callable[[Recorder], Recorder]:
    """Registers the rule of `function`.

    The rule gets the names of those `parameters` that need a gradient, the result, and the call's arguments by name. Of
    a result that is a tuple, only the first member has a gradient.
    """

    def register(record: Recorder) -> Recorder:
        algorithm = ALGORITHMS[function.__name__]
        algorithm.differentiate = Rule(algorithm, parameters, record).differentiate
        return record

    return register


def gives_indices(function: Callable[..., Any], parameter: str) -> None:
    """Lets `function` take an array that needs a gradient. None flows through indices, so none is lost."""
    algorithm = ALGORITHMS[function.__name__]
    algorithm.differentiate = Rule(algorithm, (parameter,), None).differentiate


class Blank(NamedTuple):
    """Stands for an array that a framework holds meanwhile."""

    place: int


def _mapped(tree: Any, change: Callable[[Any, Any], Any]) -> Any:
    kind = KIND_OF[type(tree)]
    if kind is SEQUENCE and type(tree) is not Blank:
        return getattr(tree, "_make", tuple if isinstance(tree, tuple) else list)([_mapped(x, change) for x in tree])
    if kind is LAZY:
        return Lazy(*[_mapped(part, change) for part in tree._parts])
    if kind is MAPPING:
        return {name: _mapped(part, change) for name, part in tree.items()}
    return change(tree, kind)


def without_arrays(tree: Any, array_class: Any) -> tuple[Any, list[Any]]:
    """`tree` with a `Blank` for each array of the framework, and those arrays."""
    arrays: list[Any] = []

    def blanked(leaf: Any, kind: Any) -> Any:
        if isinstance(kind, Library) and isinstance(leaf, array_class):
            arrays.append(leaf)
            return Blank(len(arrays) - 1)
        # What an operator captures may have changed by the time of the backward pass.
        return split(leaf) if kind is FUNCTION else leaf

    return _mapped(tree, blanked), arrays


def with_arrays(tree: Any, arrays: Any) -> Any:
    return _mapped(tree, lambda leaf, kind: arrays[leaf.place] if type(leaf) is Blank else leaf)
