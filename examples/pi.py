"""Estimates pi by the midpoint rule, with the intervals dealt out among the PEs.

With oshcc on PATH, `pip install shmem4py` builds against Ferrite. Then:

    oshrun -np 4 python3 examples/pi.py
"""

import math
import sys

import numpy as np
from shmem4py import shmem

INTERVALS = 1_000_000


def main() -> int:
    me, npes = shmem.my_pe(), shmem.n_pes()
    midpoints = (np.arange(me, INTERVALS, npes) + 0.5) / INTERVALS

    # These NumPy arrays live in the symmetric heap.
    part = shmem.full(1, np.sum(4 / (1 + midpoints**2)) / INTERVALS)
    total = shmem.zeros(1)
    shmem.sum_reduce(total, part)

    correct = math.isclose(total[0], math.pi, abs_tol=1e-9)
    if me == 0:
        print(f"pi: {total[0]:.9f} from {npes} PEs: {'correct' if correct else 'WRONG'}")

    shmem.free(part)
    shmem.free(total)
    return 0 if correct else 1


if __name__ == "__main__":
    sys.exit(main())
