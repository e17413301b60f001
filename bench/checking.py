#!/usr/bin/env python3
"""Measure what `margay check` costs over `margay run`, in the time of kernels and in memory.

Arguments go to both commands, as in: bench/checking.py --isa sass
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
MARGAY = BUILD / "bin/margay"
KERNELS = BUILD / "bin/cuda_kernels"
SPARSE = BUILD / "bin/cuda_sparse"
MODES = [["run"], ["run", "--engine", "interp"], ["check", "--tool", "memcheck"], ["check"]]
TOUCHED_MIB = [16, 64, 256]


def milliseconds(mode: list[str], kernel: str) -> float:
    """The benchmark's own time for a round, which leaves out start-up and the host's work."""
    flags = [
        f"--benchmark_filter=^{kernel}$",
        "--benchmark_min_time=0.1",
        "--benchmark_format=json",
    ]
    report = json.loads(subprocess.check_output([MARGAY, *mode, "--", KERNELS, *flags]))
    return float(report["benchmarks"][0]["real_time"])


def mebibytes(mode: list[str], touched: int) -> float:
    """The peak of the whole process."""
    command: list[str | Path] = [MARGAY, *mode, "--", SPARSE, str(touched)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return usage.ru_maxrss / 1024


def main(options: list[str]) -> None:
    targets = ["margay", "build_cuda_kernels", "build_cuda_sparse"]
    subprocess.run(["cmake", "--build", BUILD, "--target", *targets], check=True)
    listed = subprocess.check_output([KERNELS, "--benchmark_list_tests"], text=True).split()

    print(f"{'kernel':<14}{'run ms':>8}{'interp':>10}{'memcheck':>10}{'all':>10}")
    rows = []
    for name in listed:
        plain, *others = (milliseconds(mode + options, name) for mode in MODES)
        rows.append([time / plain for time in others])
        print(f"{name.split('/')[0]:<14}{plain:>8.2f}", *(f"{ratio:>9.1f}" for ratio in rows[-1]))
    means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
    print(f"{'geomean':<22}", *(f"{ratio:>9.1f}" for ratio in means))

    print(f"\n{'touched MiB':<14}{'memcheck':>10}{'all':>8}   (more MiB than margay run)")
    for touched in TOUCHED_MIB:
        plain, _, memcheck, every = (mebibytes(mode + options, touched) for mode in MODES)
        print(f"{touched:<14}{memcheck - plain:>10.0f}{every - plain:>8.0f}")


if __name__ == "__main__":
    main(sys.argv[1:])
