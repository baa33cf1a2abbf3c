"""accelerate_cuda_compute(), on packages that are only a name and a version. scripts/check-client has the real ones."""

import os
import subprocess
import sys
import textwrap

import pytest

import jitprim

(MAJOR,) = {name.partition("-cu")[2][:-3] for name in os.listdir(jitprim.__path__[0]) if name.startswith("libcccl-")}

# Each ABI finds its target in other arguments, and the other one refuses the call.
WHICH_ABI = """
import ctypes
library = ctypes.CDLL("libcccl.c.parallel.so", mode=os.RTLD_NOLOAD)
library.jitprim_last_error.restype = ctypes.c_char_p
def struct(size):
    return type("Struct", (ctypes.Structure,), {"_fields_": [("words", ctypes.c_uint64 * (size // 8))]})()
build, iterator, op = struct(120), struct(256), struct(96)
for init, numbers in ((struct(32), (1, 9, 0)), (struct(24), (0, 1, 9, 0))):
    library.cccl_device_reduce_compile(ctypes.byref(build), iterator, iterator, op, init, *numbers, *[None] * 5)
    print(library.jitprim_last_error().decode())
"""


def run(folder, code, packages):
    """What a new process prints, in which only `packages` are installed as far as their versions go."""
    for name, version in packages.items():
        information = folder / f"{name.replace('-', '_')}-{version}.dist-info"
        information.mkdir()
        (information / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    path = [str(folder), os.path.dirname(os.__file__)]
    start = f"import ctypes, importlib.metadata, os, sys, jitprim\nsys.path[:] = {path!r}\n"
    done = subprocess.run(
        [sys.executable, "-c", start + textwrap.dedent(code)], capture_output=True, text=True, check=False
    )
    return done.stdout + done.stderr


@pytest.mark.parametrize(("release", "refused"), [("1.1.1", [False, True]), ("1.2.1", [True, False])])
def test_the_abi_of_the_installed_release_is_loaded(tmp_path, release, refused):
    code = "jitprim.accelerate_cuda_compute()\n" * 2 + WHICH_ABI
    messages = run(tmp_path, code, {"cuda-cccl": release, "cuda-bindings": f"{MAJOR}.0.1"}).splitlines()
    assert ["libcccl.c.parallel.so" in message for message in messages] == refused


@pytest.mark.parametrize(
    ("packages", "message"),
    [
        ({}, "ModuleNotFoundError: cuda.compute needs cuda-cccl"),
        ({"cuda-cccl": "1.2.1"}, "ModuleNotFoundError: cuda.compute needs cuda-bindings"),
        ({"cuda-cccl": "1.3.0"}, "RuntimeError: jitprim does not know the ABI of cuda-cccl 1.3.0"),
        ({"cuda-cccl": "1.2.1", "cuda-bindings": "11.8.0"}, "RuntimeError: cuda.compute would use CUDA 11"),
    ],
)
def test_a_package_that_cannot_be_served_is_refused(tmp_path, packages, message):
    assert message in run(tmp_path, "jitprim.accelerate_cuda_compute()", packages)


def test_a_call_after_the_library_was_loaded_is_refused(tmp_path):
    code = f"""
        ctypes.CDLL(jitprim.__path__[0] + "/libcccl-1.1-cu{MAJOR}.so")
        jitprim.accelerate_cuda_compute()
    """
    assert "RuntimeError: it is too late" in run(tmp_path, code, {"cuda-cccl": "1.2.1", "cuda-bindings": f"{MAJOR}.0"})


def test_the_package_imports_where_the_frameworks_are_blocked():
    program = "import sys; sys.modules.update(torch=None, jax=None, cupy=None); import jitprim"
    subprocess.run([sys.executable, "-c", program], check=True)
