"""Finds all that a Python function reads from outside itself, and makes a copy of it that reads other values."""

from __future__ import annotations

import dis
import functools
import itertools
from collections.abc import Iterator, Sequence
from types import CellType, CodeType, FunctionType, SimpleNamespace
from typing import Any

Path = tuple[str, ...]
"""A variable and the attributes that are taken of it, such as ("np", "maximum")."""

# With these instructions, a function reads from outside in ways that are not followed here, or could tell a stand-in
# from a real number.
_OPAQUE = (
    *("IMPORT_", "LOAD_NAME", "LOAD_BUILD_CLASS", "LOAD_SUPER_ATTR", "LOAD_FROM_"),
    *("MATCH_", "PUSH_EXC_INFO", "SETUP_FINALLY", "SETUP_WITH"),
)


class Opaque(Exception):
    """What the function reads cannot be told without running it."""


def _paths(code: CodeType, outer_variables: frozenset[str]) -> Iterator[tuple[bool, Path]]:
    """Each path that `code` or code nested in it reads, and whether that starts at a global variable."""
    instructions = list(dis.get_instructions(code))
    for place, instruction in enumerate(instructions):
        operation, name = instruction.opname, instruction.argval
        is_outer = operation.endswith("DEREF") and name in outer_variables
        before = instructions[place - 1]
        if operation == "IS_OP" and (before.opname, before.argval) != ("LOAD_CONST", None):
            raise Opaque
        is_read = is_outer or "GLOBAL" in operation
        if operation.startswith(_OPAQUE) or (is_read and operation not in ("LOAD_DEREF", "LOAD_GLOBAL")):
            raise Opaque
        if is_read:
            following = instructions[place + 1 :]
            attributes = itertools.takewhile(lambda load: load.opname in ("LOAD_ATTR", "LOAD_METHOD"), following)
            yield not is_outer, (name, *(attribute.argval for attribute in attributes))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _paths(constant, outer_variables.intersection(constant.co_freevars))


class Reads:
    """What the functions with one code object read: global variables, cells of their closure, and default values."""

    def __init__(self, code: CodeType) -> None:
        found = dict.fromkeys(_paths(code, frozenset(code.co_freevars)))
        # A later Python may read variables in a way that is not known here. A value that was missed would go stale.
        named = {path[0] for is_global, path in found if not is_global}
        if named != set(code.co_freevars):
            raise Opaque
        # If a value is used whole, the paths to its attributes are left out.
        self.paths = [
            (None if is_global else code.co_freevars.index(path[0]), path[0], path[1:])
            for is_global, path in found
            if not any((is_global, path[:length]) in found for length in range(1, len(path)))
        ]

    def values(self, function: Any) -> list[Any]:
        """What `function` would read if it ran now."""
        values = []
        try:
            for cell, name, attributes in self.paths:
                if cell is not None:
                    value = function.__closure__[cell].cell_contents
                else:
                    variables = function.__globals__
                    value = variables[name] if name in variables else function.__builtins__[name]
                for attribute in attributes:
                    value = getattr(value, attribute)
                values.append(value)
        except Exception as error:
            # The function may never reach that read, so this is no error of the caller's.
            raise Opaque from error
        if function.__defaults__:
            values += function.__defaults__
        if function.__kwdefaults__:
            values += function.__kwdefaults__.values()
        return values

    def replaced(self, function: FunctionType, values: Sequence[Any]) -> FunctionType:
        """A copy of `function` that reads `values` in place of those that `values()` gives."""
        remaining = iter(values)
        global_roots, closure_roots = SimpleNamespace(), SimpleNamespace()
        for cell, name, attributes in self.paths:
            owner = global_roots if cell is None else closure_roots
            *leading, last = name, *attributes
            for attribute in leading:
                owner = vars(owner).setdefault(attribute, SimpleNamespace())
            vars(owner)[last] = next(remaining)
        code = function.__code__
        closure = tuple(CellType(vars(closure_roots).get(name)) for name in code.co_freevars)
        defaults = tuple(next(remaining) for _ in function.__defaults__ or ())
        copy = FunctionType(code, vars(global_roots), function.__name__, defaults, closure)
        copy.__kwdefaults__ = {name: next(remaining) for name in function.__kwdefaults__ or ()}
        return copy


@functools.lru_cache(maxsize=4096)
def reads_of(code: CodeType) -> Reads | None:
    """None if what the function reads cannot be told from its code."""
    try:
        return Reads(code)
    except Opaque:
        return None
