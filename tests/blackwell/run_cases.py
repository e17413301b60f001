"""Runs the cases for a target, and prints what is wrong and how many there were.

The arguments are the target and, to run machine code, ptxas and a folder for its output.
"""

import sys

import numpy as np

from tests.blackwell import moves, products, warp_products
from tests.blackwell.machine import Machine

if __name__ == "__main__":
    target, machine, count = sys.argv[1], Machine(*sys.argv[2:]), 0
    for family in [warp_products] if target == "sm_120a" else [moves, products]:
        for case in family.cases(np.random.default_rng(1), target):
            machine.check(case)
            count += 1
    print(count, "cases")
