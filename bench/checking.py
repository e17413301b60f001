#!/usr/bin/env python3
"""Measure what `margay check` costs over `margay run`, in CPU time and in memory.

Arguments go to both commands, as in: bench/checking.py --isa sass
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

BUILD = Path(__file__).resolve().parent.parent / "build"
MARGAY = BUILD / "bin/margay"
KERNELS = BUILD / "bin/cuda_kernels"
SPARSE = BUILD / "bin/cuda_sparse"
MODES = {
    "run": ["run"],
    "interp": ["run", "--engine", "interp"],
    "memcheck": ["check", "--tool", "memcheck"],
    "all": ["check"],
}
TOUCHED_MIB = [16, 64, 256]


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def measure(options: list[str], *program: str | Path) -> dict[str, Cost]:
    """Run a program in each mode. The figures are those of its whole process."""
    costs = {}
    for mode, words in MODES.items():
        command = [MARGAY, *words, *options, "--", *program]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"{command} failed")
        costs[mode] = Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    return costs


def main(options: list[str]) -> None:
    targets = ["margay", "build_cuda_kernels", "build_cuda_sparse"]
    subprocess.run(["cmake", "--build", BUILD, "--target", *targets], check=True)
    listed = subprocess.check_output([KERNELS, "--benchmark_list_tests"], text=True).split()

    print(f"{'kernel':<14}{'run s':>8}{'interp':>10}{'memcheck':>10}{'all':>10}")
    rows = []
    for name in listed:
        flags = [f"--benchmark_filter=^{name}$", "--benchmark_min_time=0"]
        plain, *others = (cost.seconds for cost in measure(options, KERNELS, *flags).values())
        rows.append([seconds / plain for seconds in others])
        print(f"{name.split('/')[0]:<14}{plain:>8.2f}", *(f"{ratio:>9.1f}" for ratio in rows[-1]))
    means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
    print(f"{'geomean':<22}", *(f"{ratio:>9.1f}" for ratio in means))

    print(f"\n{'touched MiB':<14}{'memcheck':>10}{'all':>8}   (more MiB than margay run)")
    for touched in TOUCHED_MIB:
        plain, _, memcheck, every = (
            c.mebibytes for c in measure(options, SPARSE, str(touched)).values()
        )
        print(f"{touched:<14}{memcheck - plain:>10.0f}{every - plain:>8.0f}")


if __name__ == "__main__":
    main(sys.argv[1:])
