"""The least array library that jitprim takes, straight on the driver, so that it also works on the emulator."""

import contextlib
import ctypes as c
import functools
import importlib
import sys
import weakref

import numpy as np

for (
    _name
) in "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128".split():
    globals()[_name] = np.dtype(_name)
with contextlib.suppress(ImportError):
    bfloat16 = np.dtype(importlib.import_module("ml_dtypes").bfloat16)

CUDA_DEVICE = 2
CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6, "V": 4}


@functools.cache
def driver():
    library = c.CDLL("libcuda.so.1")
    context = c.c_void_p()
    if library.cuInit(0) or library.cuDevicePrimaryCtxRetain(c.byref(context), 0):
        raise OSError("there is no device")
    return library, context


def call(function, *arguments):
    """Leaves no context current, as in a thread that has not used CUDA."""
    library, context = driver()
    library.cuCtxPushCurrent_v2(context)
    result = getattr(library, function)(*arguments)
    library.cuCtxPopCurrent_v2(c.byref(c.c_void_p()))
    assert result == 0, f"{function} gave {result}"


class Exported(c.Structure):
    _fields_ = [
        *[("major", c.c_uint32), ("minor", c.c_uint32), ("owner", c.c_void_p), ("deleter", c.c_void_p)],
        *[("flags", c.c_uint64), ("data", c.c_void_p), ("device_type", c.c_int32), ("device", c.c_int32)],
        *[("ndim", c.c_int32), ("code", c.c_uint8), ("bits", c.c_uint8), ("lanes", c.c_uint16)],
        *[("shape", c.POINTER(c.c_int64)), ("strides", c.POINTER(c.c_int64)), ("byte_offset", c.c_uint64)],
    ]


new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(("PyCapsule_New", c.pythonapi))
CAPSULE_NAME = b"dltensor_versioned"
BORROWED = {}


@c.CFUNCTYPE(None, c.c_void_p)
def release(address):
    del BORROWED[address]


def forget_unused_capsules():
    """A capsule's destructor would do this, but one that is written in Python cannot run while an error is pending."""
    for address, (capsule, *_) in list(BORROWED.items()):
        if sys.getrefcount(capsule) <= 3:
            BORROWED.pop(address, None)


class Memory:
    """Device memory, and a host copy whose views tell the layout of views of it."""

    def __init__(self, host):
        self.host, self.address = host, c.c_uint64()
        call("cuMemAlloc_v2", c.byref(self.address), c.c_size_t(max(host.nbytes, 1)))
        weakref.finalize(self, call, "cuMemFree_v2", self.address).atexit = False
        call("cuMemcpyHtoD_v2", self.address, c.c_void_p(host.ctypes.data), c.c_size_t(host.nbytes))


class Array:
    major, flags = 1, 0  # of its capsules

    def __init__(self, memory, view, device=0):
        self.memory, self.view, self.device = memory, view, device
        self.shape, self.ndim, self.dtype = view.shape, view.ndim, view.dtype

    def viewed(self, function):
        return Array(self.memory, function(self.view))

    def __getitem__(self, index):
        return self.viewed(lambda view: view[index])

    def __array_namespace__(self):
        return sys.modules[__name__]

    def __dlpack_device__(self):
        return CUDA_DEVICE, self.device

    def __dlpack__(self, *, stream, max_version):
        view, sizes = self.view, c.c_int64 * self.ndim
        exported = Exported(
            major=self.major, flags=self.flags | (not view.flags.writeable), device_type=CUDA_DEVICE, device=self.device
        )
        exported.data, exported.byte_offset = self.memory.address.value, view.ctypes.data - self.memory.host.ctypes.data
        exported.code, exported.bits, exported.lanes = CODES[view.dtype.kind], 8 * view.itemsize, 1
        exported.ndim, exported.shape = view.ndim, sizes(*view.shape)
        # Unsigned, as CuPy divides them.
        exported.strides = sizes(*(stride % 2**64 // view.itemsize for stride in view.strides))
        exported.deleter = c.cast(release, c.c_void_p)
        forget_unused_capsules()
        capsule = new_capsule(c.addressof(exported), CAPSULE_NAME, None)
        BORROWED[c.addressof(exported)] = capsule, exported, self
        return capsule

    def item(self):
        return self.get().item()

    def get(self):
        host = self.memory.host
        call("cuMemcpyDtoH_v2", c.c_void_p(host.ctypes.data), self.memory.address, c.c_size_t(host.nbytes))
        return self.view.copy()


def asarray(values):
    host = np.array(values, order="C")
    return Array(Memory(host), host)


def empty(shape, dtype, device=0):
    return asarray(np.full(shape, 99, dtype))


def zeros(shape, dtype, device=0):
    return asarray(np.zeros(shape, dtype))
