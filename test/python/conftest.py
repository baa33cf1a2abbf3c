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


@pytest.fixture
def torch_arrays(plain, monkeypatch):
    return libraries.HostTorch(monkeypatch) if plain.is_emulated else libraries.Torch()


@pytest.fixture
def jax_arrays(plain, monkeypatch):
    return libraries.HostJax(monkeypatch) if plain.is_emulated else libraries.Jax()
