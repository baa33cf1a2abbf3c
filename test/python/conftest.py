import libraries
import numpy as np
import pytest


def pytest_addoption(parser):
    parser.addoption("--part", default="1/1", help="such as 2/8, to run the second of eight parts of the tests")


def pytest_collection_modifyitems(config, items):
    part, parts = map(int, config.getoption("--part").split("/"))
    items[:] = items[part - 1 :: parts]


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
