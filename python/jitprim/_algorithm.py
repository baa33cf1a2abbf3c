"""The decorator `@algorithm`, which makes a public function out of a body that only specifies its call."""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from . import _core
from ._arguments import RULES, Keywords, Kind, Positional, StandIns, replaced
from ._call import Call
from ._eager import program_of
from ._launches import NativeLaunches, digest
from ._libraries import Library
from ._plan import Plan
from ._sizes import Formulas
from ._specification import Specification
from ._tracers import is_in_dynamo

P = ParamSpec("P")
T = TypeVar("T")


class Algorithm:
    """The ways to run one function. A call that has a program goes through `dispatcher` alone."""

    public: Callable[..., Any]
    """The function that users call. `function` is its body."""

    complete: Callable[[Positional, Keywords], Keywords] | None = None
    """Adds the keywords that only the contents of an argument can tell."""

    differentiate: Callable[[Positional, Keywords], Any] | None = None
    """Set by the function's gradient rule, if it has one: see _rules.py."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name = function, function.__name__
        self.dispatcher = _core.Dispatcher(RULES, self._prepare, self._fall_back)

    def specify(self, arguments: StandIns, is_compiling: bool = False) -> Specification:
        call = Call(arguments, is_compiling)
        try:
            return call.finish(self.function(call, *arguments.positional, **arguments.keywords))
        except TypeError as error:
            if error.__traceback__ is not None and error.__traceback__.tb_next is None:
                # The arguments did not fit the signature. Python's own message would count `call` among them.
                try:
                    inspect.signature(functools.partial(self.function, call)).bind(
                        *arguments.positional, **arguments.keywords
                    )
                except TypeError as mismatch:
                    raise TypeError(f"{self.name}() {mismatch}") from None
            raise

    def _prepare(self, positional: Positional, keywords: Keywords, sizes: list[int]) -> _core.Program:
        formulas = Formulas()
        arguments = StandIns(positional, keywords, formulas)
        is_walked_alike = formulas.values == sizes
        specification = self.specify(arguments)
        assert is_walked_alike
        return program_of(specification, arguments)

    def _fall_back(self, positional: Positional, keywords: Keywords, results: list[Any] | None) -> Any:
        """For a call that is traced, needs a gradient, or has an argument that is unusual or wrong."""
        if results is None and self.differentiate is not None:
            result = self.differentiate(positional, keywords)
            if result is not NotImplemented:
                return result
        leaves: list[tuple[Any, Kind]] = []
        replaced(positional, keywords, lambda given, kind: leaves.append((given, kind)))
        arrays = [(given, kind) for given, kind in leaves if isinstance(kind, Library)]
        for array, library in arrays:
            if results is None and library.is_traced(array):
                tracer = importlib.import_module(f"{__package__}.{library.tracer}")
                return tracer.record(self, positional, keywords)

        def materialized(given: Any, kind: Kind) -> Any:
            return kind.materialized(given) if isinstance(kind, Library) else given

        plain = replaced(positional, keywords, materialized)
        arguments = StandIns(*plain, Formulas())
        written = self.specify(arguments).written
        pairs = [(array, copy) for (array, _), copy in zip(arrays, arguments.arrays, strict=True)]
        if all(copy is array for array, copy in pairs):
            raise TypeError(f"{self.name}() has an argument that is neither an array, an operator nor a plain value")
        result = self.dispatcher.call(*plain, results)
        for array, copy in (pairs[place] for place in written):
            if copy is not array:
                array.copy_(copy)
                result = array if result is copy else result
        return result


ALGORITHMS: dict[str, Algorithm] = {}


def gives(kind: Callable[..., Any]) -> Callable[[T], T]:
    """Goes below `@algorithm`, for a function that returns a named tuple. The runners know only plain tuples."""

    def marked(function: T) -> T:
        vars(function)["result_kind"] = kind
        return function

    return marked


def algorithm(function: Callable[Concatenate[Call, P], T]) -> Callable[P, T]:
    """Makes a public function. `function` gets a `Call` and stand-ins, and returns what stands for its result.

    `function` runs only for the first call of each kind. It must take `plan` as a keyword, which the `Call` handles.
    """
    name = function.__name__
    known = ALGORITHMS[name] = Algorithm(function)

    @functools.wraps(function)
    def public(*positional: Any, **keywords: Any) -> Any:
        if is_in_dynamo():
            from . import _dynamo

            return _dynamo.call(name, positional, keywords)
        if known.complete is not None:
            keywords = known.complete(positional, keywords)
        return known.dispatcher.call(positional, keywords, None)

    if kind := vars(function).get("result_kind"):
        plain = public
        public = functools.wraps(function)(lambda *positional, **keywords: kind(*plain(*positional, **keywords)))

    signature = inspect.signature(function)
    vars(public)["__signature__"] = signature.replace(parameters=list(signature.parameters.values())[1:])
    del public.__wrapped__
    known.public = public
    return public


def completed_by(complete: Callable[[Positional, Keywords], Keywords]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Goes above `@algorithm`: see `Algorithm.complete`."""

    def register(public: Callable[P, T]) -> Callable[P, T]:
        ALGORITHMS[public.__name__].complete = complete
        return public

    return register


def compile(function: Callable[..., Any], /, *args: Any, target: int | None = None, **kwargs: Any) -> Plan:
    """Compiles what `function(*args, **kwargs)` would run, and runs nothing.

    `function` is one of jitprim's, or a `functools.partial` of one. Only types, operators and kinds of iterators
    matter, so an array may be a `placeholder`. With a `target`, a compute capability such as 90, no GPU is needed. The
    GIL is released while it compiles.
    """
    if not isinstance(target, int | None):
        raise TypeError(f"target is a compute capability as one number, such as 90, not {target!r}")
    while isinstance(function, functools.partial):
        args, kwargs = (*function.args, *args), function.keywords | kwargs
        function = function.func
    known = next((known for known in ALGORITHMS.values() if known.public is function), None)
    if known is None:
        raise TypeError(f"{function!r} is not one of jitprim's algorithms, nor a functools.partial of one")

    formulas = Formulas()
    arguments = StandIns(args, kwargs, formulas)
    specification = known.specify(arguments, is_compiling=True)
    if not target:
        leaders = [(arguments.libraries[place], arguments.arrays[place]) for place in specification.used[:1]]
        target = _core.compute_capability(_core.Description(*leaders[0]).device if leaders else None)
    native = NativeLaunches(specification, formulas)
    native.compile(target, None)
    pairs = zip(specification.launches, native.launches, strict=True)
    return Plan._of(specification.outline, {digest(launch): compiled.plan for launch, compiled in pairs})
