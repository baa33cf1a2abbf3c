"""What the package must know of the frameworks' tracers, without importing any of them."""

import sys
from collections.abc import Mapping


def is_in_dynamo() -> bool:
    return False


# Dynamo interprets this function in the other's place. Its public test would need PyTorch to be imported, and a look
# into sys.modules fails under Dynamo, which imports more while it reads that.
vars(is_in_dynamo)["_torchdynamo_inline"] = lambda: True


def require_constant(value: object, name: str) -> None:
    """For a value that is read as a number, or a struct of such. Reading it would drop its derivative without a word."""
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    if isinstance(value, (tuple, list, Mapping)):
        for field in value.values() if isinstance(value, Mapping) else value:
            if not isinstance(field, (int, float)):
                require_constant(field, name)
    elif jax and isinstance(value, jax.core.Tracer):
        raise TypeError(f"{name}: a number is needed, and JAX is tracing this one. Give it to the call as an array")
    elif torch and isinstance(value, torch.Tensor):
        has_tangent = torch.autograd.forward_ad.unpack_dual(value).tangent is not None
        if has_tangent or (value.requires_grad and torch.is_grad_enabled()):
            raise TypeError(f"{name}: no gradient flows to a tensor that is read as a number. Give it as x.item()")
