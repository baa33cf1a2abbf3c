import libraries
import numpy as np
import pytest


@pytest.fixture(params=["Plain", "Torch", "CuPy", "Jax"])
def xp(request):
    return getattr(libraries, request.param)()


@pytest.fixture
def writable(xp):
    if not xp.is_writable:
        pytest.skip("its arrays are immutable")
    return xp


@pytest.fixture
def plain():
    return libraries.Plain()


@pytest.fixture
def rng():
    return np.random.default_rng(7)
