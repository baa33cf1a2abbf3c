"""Gives a rule to PyTorch's autograd. torch.compile traces through this, and so gets the backward pass too."""

from __future__ import annotations

from typing import Any

import torch

from ._arguments import Keywords
from ._libraries import NoGradient
from ._rules import Rule, source_of, with_arrays, with_source, without_arrays


class Jitprim(torch.autograd.Function):  # type: ignore[misc]
    """Ties a result that exists already to the arrays that it was made of."""

    @staticmethod
    def forward(context: Any, call: tuple[Any, Rule, tuple[str, ...], Keywords], *sources: Any) -> Any:
        result, rule, wanted, kept = call
        skeleton, arrays = without_arrays(kept, torch.Tensor)
        context.call = rule, wanted, skeleton
        context.save_for_backward(*arrays)
        return result

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
        rule, wanted, skeleton = context.call
        kept = with_arrays(skeleton, context.saved_tensors)
        # The gradient of a sum arrives as a broadcast view, which would need different and slower kernels.
        gradients = rule.backward(gradient.contiguous(), wanted, kept)
        whole: list[Any] = [None]
        for name in wanted:
            part, shape = gradients[name], source_of(kept[name]).shape
            whole.append(part if part.shape == shape else part.expand(shape))
        return tuple(whole)


# The `apply` of Function itself adds only what torch.func needs, and doubles the cost.
_attach = super(torch.autograd.Function, Jitprim).apply
_is_exporting, _is_in_functorch = torch.compiler.is_exporting, torch._C._are_functorch_transforms_active


def differentiate(rule: Rule, arguments: Keywords, sources: dict[str, Any]) -> Any:
    wanted, detached, is_complex = tuple(sources), arguments.copy(), False
    for output in rule.outputs:
        if arguments.get(output) is not None:
            raise NoGradient(f"{wanted[0]} requires a gradient, which cannot flow through {output}=")
    if rule.pull_back is not None and (_is_exporting() or _is_in_functorch()):
        raise NoGradient(f"{wanted[0]} requires a gradient, which torch.export and torch.func cannot record")

    # The call runs outside the Function, with gradients still on. So it refuses any other tensor that requires one.
    for name, source in sources.items():
        detached[name] = with_source(arguments[name], source.detach())
        is_complex |= source.dtype.is_complex
    result, items, indices = rule.run(detached)
    if rule.pull_back is None or not (items.dtype.is_floating_point or items.dtype.is_complex):
        return result
    if is_complex or items.dtype.is_complex:
        raise rule.refuse_complex()
    attached = _attach((items, rule, wanted, rule.kept(wanted, arguments, items, indices)), *sources.values())
    return attached if result is items else (attached, indices)
