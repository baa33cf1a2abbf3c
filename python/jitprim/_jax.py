"""Records a call while JAX traces, as one primitive that serves every algorithm.

Tracing needs no GPU. The kernels are compiled when JAX lowers the primitive, and native/xla.cpp runs them. XLA
allocates the results, the temporaries and the scratch.
"""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import re
from typing import Any, NoReturn

import jax
from jax.extend.core import Primitive
from jax.interpreters import ad, mlir

from . import _core
from ._algorithm import Algorithm
from ._arguments import Keywords, Positional, StandIns
from ._eager import used_devices
from ._launches import NativeLaunches
from ._libraries import Jax, NoGradient
from ._plan import Plan
from ._sizes import Formulas
from ._specification import Specification, assembled

_TARGET = "jitprim"


@dataclasses.dataclass(frozen=True)
class _Recorded:
    """Equal calls have equal numbers in every process, so that the caches of JAX and XLA serve them."""

    number: int
    name: str
    specification: Specification = dataclasses.field(compare=False)
    native: NativeLaunches = dataclasses.field(compare=False)
    sizes: list[int] = dataclasses.field(compare=False)
    values: list[bytes] = dataclasses.field(compare=False)
    plan: Plan | None

    def __repr__(self) -> str:
        return self.name


def _made_by(*arrays: Any, call: _Recorded) -> list[Any]:
    """The types of the primitive's results: the buffers, and then the new contents of each array that is written."""
    buffers = [
        jax.core.ShapedArray(buffer.shape, jax.numpy.dtype(buffer.dtype.name)) for buffer in call.specification.buffers
    ]
    return buffers + [
        jax.core.ShapedArray(arrays[place].shape, arrays[place].dtype) for place in call.specification.written
    ]


@functools.cache
def _register_handler() -> None:
    jax.ffi.register_ffi_target(_TARGET, _core.XLA_HANDLER, platform="CUDA")


def _custom_call(*arrays: Any, call: _Recorded) -> list[Any]:
    specification, device = call.specification, jax.local_devices()[0].local_hardware_id or 0
    _register_handler()
    call.native.compile(_core.compute_capability(device), call.plan)
    used_devices.add(device)

    # An array whose contents must survive is passed as an operand, and aliased to a result.
    made, operands, aliases = _made_by(*arrays, call=call), list(arrays), {}
    for result, place in enumerate(specification.written, len(specification.buffers)):
        aliases[place] = result
    for result, buffer in enumerate(specification.buffers):
        if buffer.is_zeroed:
            aliases[len(operands)] = result
            operands.append(jax.numpy.zeros(made[result].shape, made[result].dtype))
    places = [len(operands) + aliases[place] if place in aliases else place for place in range(len(arrays))]
    places += [len(operands) + result for result in range(len(specification.buffers))]

    scratch_bytes = _core.register_xla_call(call.number, call.native.launches, call.sizes, call.values, places, device)
    scratch = jax.ShapeDtypeStruct((scratch_bytes,), "uint8")
    results = jax.ffi.ffi_call(_TARGET, [*made, scratch], input_output_aliases=aliases)(*operands, call=call.number)
    return list(results[:-1])


def _refuse_gradient(*_: Any, call: _Recorded) -> NoReturn:
    """A call that has a rule never gets here, since _jax_gradients.py wraps it."""
    raise NoGradient(
        f"an array requires a gradient, which this call of {call.name} cannot give it. If a backward pass made the call, "
        "its function has no second derivative"
    )


_primitive = Primitive("jitprim")
_primitive.multiple_results = True
_primitive.def_abstract_eval(_made_by)
_primitive.def_impl(jax.jit(lambda *arrays, call: _primitive.bind(*arrays, call=call), static_argnames="call"))
ad.primitive_jvps[_primitive] = _refuse_gradient
_lowering = mlir.lower_fun(_custom_call, multiple_results=True)
mlir.register_lowering(_primitive, _lowering, platform="cuda")


def _number_of(specification: Specification, values: list[bytes]) -> int:
    launches = re.sub(r"(<[\w <>.]+) at 0x\w+>", r"\1>", repr(specification.launches))
    whole = repr((launches, specification.buffers, specification.written, values, [*map(id, specification.identities)]))
    return int.from_bytes(hashlib.sha256(whole.encode()).digest()[:7], "little")


def record(algorithm: Algorithm, positional: Positional, keywords: Keywords) -> Any:
    arguments = StandIns(positional, keywords, None)
    specification = algorithm.specify(arguments)
    libraries = [library for library in arguments.libraries if isinstance(library, Jax)]
    if len(libraries) != len(arguments.arrays):
        raise TypeError(f"{algorithm.name}: all arrays must be JAX's in a call that it traces")
    if specification.counts is not None:
        raise ValueError(f"{specification.counts.name} is needed, since JAX cannot trace a wait: give a jax.new_ref()")

    formulas = Formulas()
    native = NativeLaunches(specification, formulas)
    values = native.packed_values(arguments.values)
    number = _number_of(specification, values)
    call = _Recorded(number, algorithm.name, specification, native, formulas.values, values, keywords.get("plan"))
    # Each ref is read once. Two operands that share a count must get it at one address.
    refs = {id(array): array for array in arguments.arrays if libraries[0].is_ref(array)}
    read = {key: ref[...] for key, ref in refs.items()}
    contents = [read.get(id(array), array) for array in arguments.arrays]
    results = _primitive.bind(*contents, call=call)
    for place, result in zip(specification.written, results[len(specification.buffers) :], strict=True):
        arguments.arrays[place][...] = result
    return assembled(specification.result, [*arguments.arrays, *results], keywords)
