import numpy as np
from plain_arrays import asarray

import jitprim

sums = jitprim.segmented_reduce(asarray(np.arange(1, 9, dtype=np.float32)), asarray([0, 3, 3, 5, 8]), "sum")
print(*(f"{total:g}" for total in sums.get()))
