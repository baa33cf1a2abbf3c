"""Gives a rule to JAX. A traced call may be differentiated later, so each one that has a rule becomes a custom_vjp."""

from __future__ import annotations

import dataclasses
from typing import Any

import jax
from jax.custom_derivatives import SymbolicZero

from ._arguments import Keywords
from ._jax import record
from ._libraries import NoGradient
from ._rules import Rule, source_of, with_arrays, with_source, without_arrays


@jax.tree_util.register_static
@dataclasses.dataclass(frozen=True, eq=False)
class _Kept:
    """All that the backward pass needs besides traced arrays."""

    wanted: list[str]
    skeleton: Keywords


def _is_inexact(array: Any) -> bool:
    return bool(jax.numpy.issubdtype(array.dtype, jax.numpy.inexact))


def differentiate(rule: Rule, arguments: Keywords, sources: dict[str, Any]) -> Any:
    # A call that may write goes straight to the primitive, which refuses to be differentiated.
    has_output = any(arguments.get(name) is not None for name in rule.outputs)
    if has_output or without_arrays(arguments, getattr(jax, "Ref", ()))[1]:
        return NotImplemented
    if rule.pull_back is None:
        stopped = {name: with_source(arguments[name], jax.lax.stop_gradient(each)) for name, each in sources.items()}
        return record(rule.algorithm, (), arguments | stopped)

    # JAX must see every traced array as an operand, and not only those that have a gradient.
    skeleton, operands = without_arrays(arguments, jax.core.Tracer)
    places = {name: source_of(skeleton[name]).place for name in sources}
    shapes = [operand.shape for operand in operands]

    @jax.custom_vjp
    def call(*arrays: Any) -> Any:
        return record(rule.algorithm, (), with_arrays(skeleton, arrays))

    def forward(*primals: Any) -> tuple[Any, Any]:
        varying = [place for place, each in enumerate(primals) if each.perturbed and _is_inexact(each.value)]
        if not set(varying) <= set(places.values()):
            raise NoGradient(
                f"{rule.name} has a gradient only for {' and '.join(rule.parameters)}, as arrays or gathers"
            )
        given = with_arrays(skeleton, [each.value for each in primals])
        result, items, indices = rule.run(given)
        if not varying or not _is_inexact(items):
            return result, None
        if any(array.dtype.kind == "c" for array in (items, *(primals[place].value for place in varying))):
            raise rule.refuse_complex()
        wanted = [name for name, place in places.items() if place in varying]
        kept, arrays = without_arrays(rule.kept(wanted, given, items, indices), jax.core.Tracer)
        return result, (_Kept(wanted, kept), arrays)

    def backward(residuals: Any, gradient: Any) -> tuple[Any, ...]:
        gradient, whole = gradient[0] if type(gradient) is tuple else gradient, [None] * len(shapes)
        if residuals is not None and type(gradient) is not SymbolicZero:
            kept, arrays = residuals
            gradients = rule.backward(gradient, kept.wanted, with_arrays(kept.skeleton, arrays))
            for name in kept.wanted:
                whole[places[name]] = jax.numpy.broadcast_to(gradients[name], shapes[places[name]])
        return tuple(whole)

    call.defvjp(forward, backward, symbolic_zeros=True)
    return call(*operands)
