"""Usage: record.py CASE SEED FILE. Saves what a case gives, with whichever library cuda.compute has."""

import sys

import numpy as np
from cases import run_case

name, seed, file = sys.argv[1:]
np.savez(file, *(actual for actual, _ in run_case(name, int(seed), rounds=24)))
