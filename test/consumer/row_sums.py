import numpy as np
from plain_arrays import asarray

import jitprim

values, offsets = asarray(np.arange(1, 9, dtype=np.float32)), asarray([0, 3, 3, 5, 8])
# A traced function needs the package's own C++ helpers, which the wheel must hold.
sums = jitprim.segmented_reduce(jitprim.map(values, lambda a: np.maximum(a, 0)), offsets, "sum")
print(*(f"{total:g}" for total in sums.get()))
