"""Takes a call through Dynamo, the front end of torch.compile.

Dynamo interprets Python, and can neither run a specification nor trace an operator as jitprim does. So the code that it
interprets here only takes the arguments apart, into tuples of tensors, numbers and strings. Reading them makes Dynamo
guard on each one, including all that a Python operator captures. One opaque node of the graph puts the arguments
together again, and makes the call. The compiler's later stages then record that call as any other tracer would.
"""

from __future__ import annotations

import builtins
import functools
import sys
import threading
import types
from typing import Any

import torch
from torch._dynamo.comptime import comptime
from torch._dynamo.variables import NestedUserFunctionVariable, TupleVariable, VariableTracker
from torch.fx.experimental.symbolic_shapes import guard_scalar

from . import _dtypes
from ._algorithm import ALGORITHMS
from ._arguments import Keywords, Lazy, Positional, Varying
from ._dtypes import NUMBERS, DType
from ._operators import Operator, Written
from ._plan import Plan
from ._reads import reads_of

# This limit stops functions that call each other in a cycle.
_DEEPEST = 32
_UNCHANGING = (type, types.CodeType, types.BuiltinFunctionType, bytes, complex)

# Dynamo has imported NumPy if it is installed.
numpy: Any = sys.modules.get("numpy")
_NUMPY_VALUES = (numpy.ndarray, numpy.generic) if numpy else ()


class _Untraceable(Exception):
    pass


# Objects that pass through Dynamo by a name. A graph may run at any later time, so none is ever dropped.
# They are attributes of a module, since Dynamo reads those only when they are asked for, and can guard on them.
_held = types.ModuleType("held")


def _hold(given: Any) -> str:
    setattr(_held, name := f"object_{id(given)}", given)
    return name


def _hold_if_unchanging(context: Any) -> None:
    """Runs while Dynamo interprets `_constant`, and sets that function's variable `name`."""
    if not (variable := context.get_local("given")).is_python_constant():
        return
    given = variable.as_python_constant()
    is_numpys = type(given).__module__.partition(".")[0] == "numpy" and not hasattr(given, "__array__")
    if is_numpys or isinstance(given, _UNCHANGING):
        tracer = context._i_will_not_complain_if_bc_breaks_InstructionTranslator()
        tracer.symbolic_locals["name"] = VariableTracker.build(tracer, _hold(given))


def _constant(given: Any) -> tuple[str, str]:
    name = ""
    comptime(_hold_if_unchanging)
    if not name:
        raise _Untraceable
    return "constant", name


@torch.compiler.assume_constant_result
def _hold_plan(name: str) -> str:
    return _hold(Plan._by_name[name])


@torch.compiler.assume_constant_result
def _hold_dtype(function: str, apart: Any) -> str:
    positional, keywords = _together(apart)
    return _hold(getattr(_dtypes, function)(*positional, **keywords))


def make_dtype(function: str, /, *positional: Any, **keywords: Any) -> Any:
    """Calls `struct` or `dtype` for Dynamo, which cannot interpret them."""
    return getattr(_held, _hold_dtype(function, _apart((positional, keywords))))


@torch.compiler.assume_constant_result
def _paths_of(code: types.CodeType) -> tuple[Any, ...] | None:
    reads = reads_of(code)
    return None if reads is None else tuple(reads.paths)


def _reveal_scope(context: Any) -> None:
    """Dynamo shows neither the closure nor the globals of a function that the traced code itself defines."""
    tracer = context._i_will_not_complain_if_bc_breaks_InstructionTranslator()
    function = tracer.symbolic_locals["function"]
    if isinstance(function, NestedUserFunctionVariable):
        cells = function.closure.items if function.closure else ()
        tracer.symbolic_locals["scope"] = TupleVariable(
            [
                TupleVariable([tracer.output.side_effects.load_cell(cell) for cell in cells]),
                VariableTracker.build(tracer, _hold(function.f_globals)),
                function.defaults or TupleVariable([]),
                function.kwdefaults or VariableTracker.build(tracer, None),
            ]
        )


def _scope_of(function: Any) -> Any:
    scope: Any = None
    comptime(_reveal_scope)
    if scope is not None:
        return scope[0], getattr(_held, scope[1]), scope[2], scope[3]
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return cells, function.__globals__, function.__defaults__ or (), function.__kwdefaults__


def _function_apart(function: Any, depth: int) -> tuple[Any, ...]:
    paths = _paths_of(function.__code__)
    if paths is None:
        raise _Untraceable
    cells, variables, defaults, keyword_defaults = _scope_of(function)
    values = []
    for cell, name, attributes in paths:
        if cell is not None:
            value = cells[cell]
        else:
            value = variables[name] if name in variables else getattr(builtins, name)
        for attribute in attributes:
            value = getattr(value, attribute)
        values.append(value)
    parts = tuple(values), tuple(defaults), keyword_defaults or {}
    return "function", _constant(function.__code__), *[_apart(part, depth + 1) for part in parts]


def scalar_apart(scalar: Any) -> tuple[str, Any]:
    """The type's name and the value of a NumPy scalar. Dynamo sees an array, and knows the value only of a literal."""
    tensor = torch.as_tensor(scalar)
    return str(tensor.dtype).removeprefix("torch."), guard_scalar(tensor.item())


def _apart(given: Any, depth: int = 0) -> Any:
    """Takes `given` apart. Each tuple in the result begins with a word that tells `_together` what it was."""
    if given is None or isinstance(given, (torch.Tensor, torch.dtype, int, str)):
        return given
    if isinstance(given, float):
        return guard_scalar(given)  # An operator takes no symbolic floats, so the graph holds for this value alone.
    if depth > _DEEPEST:
        raise _Untraceable
    if isinstance(given, (tuple, list)):
        return "tuple" if isinstance(given, tuple) else "list", *[_apart(part, depth + 1) for part in given]
    if isinstance(given, dict):
        return "dict", *[_apart((name, part), depth + 1) for name, part in given.items()]
    if isinstance(given, Lazy):
        return "lazy", _apart(given._parts, depth + 1)
    if isinstance(given, Varying):
        return "varying", _apart(given.value, depth + 1)
    if isinstance(given, Operator):
        if not isinstance(given.code, Written):
            raise _Untraceable
        name, code, options, constants = given.code
        text = code if isinstance(code, str) else _constant(code)
        return "operator", ("written", name, text, _apart(options), _apart(constants)), _apart(given.values)
    if isinstance(given, functools.partial):
        return (
            "partial",
            _apart(given.func, depth + 1),
            _apart(given.args, depth + 1),
            _apart(given.keywords, depth + 1),
        )
    if isinstance(given, types.FunctionType):
        return _function_apart(given, depth)
    if isinstance(given, _NUMPY_VALUES) and given.ndim == 0:
        return "scalar", *scalar_apart(given)
    if isinstance(given, Plan):
        return "constant", _hold_plan(given._name)
    return ("dtype", given.name) if isinstance(given, DType) else _constant(given)


def _function_together(code: Any, values: tuple[Any, ...], defaults: tuple[Any, ...], keywords: Keywords) -> Any:
    model = types.FunctionType(code, {}, None, defaults, tuple(types.CellType() for _ in code.co_freevars))
    model.__kwdefaults__ = keywords
    reads = reads_of(code)
    assert reads is not None
    return reads.replaced(model, [*values, *defaults, *keywords.values()])


def _dtype_named(name: str) -> DType:
    return NUMBERS.get(name) or next(made for made in list(_dtypes._structs.values()) if made.name == name)


_MAKERS: dict[str, Any] = {
    "tuple": lambda *parts: parts,
    "list": lambda *parts: list(parts),
    "dict": lambda *pairs: dict(pairs),
    "dtype": _dtype_named,
    "scalar": lambda name, value: numpy.dtype(name).type(value),
    "lazy": lambda parts: Lazy(*parts),
    "varying": Varying,
    "written": Written,
    "operator": Operator,
    "partial": lambda function, positional, keywords: functools.partial(function, *positional, **keywords),
    "function": _function_together,
    "constant": functools.partial(getattr, _held),
}


def _together(apart: Any) -> Any:
    return _MAKERS[apart[0]](*map(_together, apart[1:])) if isinstance(apart, tuple) else apart


_latest = threading.local()


def _form_of(result: Any, keywords: Keywords, tensors: list[Any]) -> Any:
    """`result` as nested tuples of strings and ints. Its new tensors go to `tensors`."""
    for keyword, given in keywords.items():
        for member, candidate in enumerate(given) if type(given) in (tuple, list) else [(None, given)]:
            if candidate is result and result is not None:
                return "given", keyword, member
    if isinstance(result, torch.Tensor):
        tensors.append(result)
        return "tensor", len(tensors) - 1
    if isinstance(result, dict):
        return "dict", *[(name, _form_of(part, keywords, tensors)) for name, part in result.items()]
    return result and ("tuple", *[_form_of(part, keywords, tensors) for part in result])


def _result_of(form: Any, keywords: Keywords, tensors: tuple[Any, ...]) -> Any:
    if form is None:
        return None
    if form[0] == "given":
        return keywords[form[1]] if form[2] is None else keywords[form[1]][form[2]]
    if form[0] == "tensor":
        return tensors[form[1]]
    if form[0] == "dict":
        return {name: _result_of(part, keywords, tensors) for name, part in form[1:]}
    return tuple([_result_of(part, keywords, tensors) for part in form[1:]])


@torch.compiler.disable
def _call_unseen(name: str, positional: Positional, keywords: Keywords) -> Any:
    return ALGORITHMS[name].dispatcher.call(positional, keywords, None)


@torch.compiler.disable
def _call_apart(name: str, apart: Any) -> tuple[Any, ...]:
    positional, keywords = _together(apart)
    tensors: list[Any] = []
    _latest.form = _form_of(_call_unseen(name, positional, keywords), keywords, tensors)
    return tuple(tensors)


@torch.compiler.allow_in_graph
def _node(name: str, apart: Any) -> tuple[Any, ...]:
    """A node can return only tensors. Dynamo runs it on fake ones, and then asks `_latest_form` for the rest."""
    return _call_apart(name, apart)  # type: ignore[no-any-return]


@torch.compiler.assume_constant_result
def _latest_form() -> Any:
    return _latest.form


def call(name: str, positional: Positional, keywords: Keywords) -> Any:
    try:
        apart = _apart((positional, keywords))
    except _Untraceable:
        # This breaks the graph, which is an error under fullgraph=True.
        return _call_unseen(name, positional, keywords)
    tensors = _node(name, apart)
    return _result_of(_latest_form(), keywords, tensors)
