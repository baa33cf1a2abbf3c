"""Tells whether Dynamo, the front end of torch.compile, is interpreting the caller."""


def is_in_dynamo() -> bool:
    return False


# Dynamo interprets this function in the other's place. Its public test would need PyTorch to be imported, and a look
# into sys.modules fails under Dynamo, which imports more while it reads that.
vars(is_in_dynamo)["_torchdynamo_inline"] = lambda: True
