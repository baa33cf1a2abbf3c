"""Gives a rule to PyTorch's autograd. torch.compile traces through this, and so gets the backward pass too."""

from __future__ import annotations

from typing import Any

import torch

from ._arguments import Keywords
from ._libraries import NoGradient
from ._rules import Rule, with_arrays, with_source, without_arrays


class Jitprim(torch.autograd.Function):  # type: ignore[misc]
    """Ties a result that exists already to the arrays that it was made of."""

    @staticmethod
    def forward(context: Any, call: tuple[Any, ...], *sources: Any) -> Any:
        result, context.function, context.shapes, (context.pull_back, kept) = call
        context.kept, arrays = without_arrays(kept, torch.Tensor)
        context.save_for_backward(*arrays)
        return result

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
        try:
            # A sum's gradient comes as a broadcast view, which would need other kernels, and slower ones.
            gradients = context.pull_back(gradient.contiguous(), *with_arrays(context.kept, context.saved_tensors))
        except NoGradient:
            raise NotImplementedError(f"this call of jitprim.{context.function} has no second derivative") from None
        whole = []
        for name, shape in context.shapes:
            part = gradients[name]
            whole.append(part if part.shape == shape else part.expand(shape))
        return None, *whole


def differentiate(rule: Rule, arguments: Keywords, sources: dict[str, Any]) -> Any:
    if (output := rule.given_output(arguments)) is not None:
        raise NoGradient(f"{next(iter(sources))} requires a gradient, which cannot flow through {output}=")
    if rule.record is not None and (torch.compiler.is_exporting() or torch._C._are_functorch_transforms_active()):
        raise NoGradient(f"{next(iter(sources))} requires a gradient, which torch.export and torch.func cannot record")

    # The call runs outside the Function, with gradients still on. So it refuses any other tensor that requires one.
    detached = {name: with_source(arguments[name], source.detach()) for name, source in sources.items()}
    result = rule.algorithm.dispatcher.call((), arguments | detached, None)
    first = result[0] if type(result) is tuple else result
    if rule.record is None:
        return result
    if type(first) is dict:
        raise NoGradient(f"{next(iter(sources))} requires a gradient, which cannot flow through a struct")
    if not first.is_floating_point() or any(source.is_complex() for source in sources.values()):
        if first.is_complex() or first.is_floating_point():
            raise rule.refuse_complex()
        return result
    shapes = [(name, source.shape) for name, source in sources.items()]
    first = Jitprim.apply((first, rule.name, shapes, rule.record(sources, result, **arguments)), *sources.values())
    return (first, *result[1:]) if type(result) is tuple else first
