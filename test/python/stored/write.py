"""Stores the plans of stored_calls.py, as the jitprim that is imported pickles them. It needs no GPU.

Run it once for each release: write.py FILE.xz
"""

import contextlib
import ctypes
import lzma
import pathlib
import pickle
import sys
import tempfile
import types

import numpy as np

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))
import plain_arrays
import stored_calls

import jitprim


def array_without_memory(values):
    host = np.array(values)
    return plain_arrays.Array(types.SimpleNamespace(host=host, address=ctypes.c_uint64(4096)), host)


def pickled_plan(*args, **keywords):
    return pickle.dumps(jitprim.compile(*args, **keywords, target=90))


with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    pathlib.Path(stored_calls.HEADERS).mkdir()
    pathlib.Path(stored_calls.HEADERS, "factor.h").write_text("#define FACTOR 3\n")
    pickles = {name: call(pickled_plan, array_without_memory)[0] for name, call in stored_calls.CALLS.items()}

pickles["an operator"] = pickle.dumps(jitprim.op("a > t && a < k", t=0.1, k=np.int32(3)))
pickles["a source"] = pickle.dumps(jitprim.source("shift", stored_calls.SHIFT, options=["-DSCALE=10"], k=np.int32(3)))
pickles["a struct"] = pickle.dumps(jitprim.struct(range=stored_calls.RANGE, count="int64"))
pathlib.Path(sys.argv[1]).write_bytes(lzma.compress(pickle.dumps(pickles), preset=9))
