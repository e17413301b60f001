#!/usr/bin/env python3
"""Measure how the cost of loading, compiling and running a kernel grows with its size.

Each shape of large_kernels.py runs at sizes that grow tenfold. The figures are the CPU time and
the peak memory of the whole process, less those for a tiny kernel. It needs GNU time.
"""

import argparse
import itertools
import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
KERNELS = HERE / "large_kernels.py"
ENGINES = ["interp", "jit"]
#: Ratios to less than this much are mostly noise.
LEAST_SECONDS, LEAST_MEBIBYTES = 0.002, 0.5


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def write_kernel(options: argparse.Namespace, folder: Path, shape: str, size: int) -> Path:
    ptx, cubin = folder / "kernel.ptx", folder / "kernel.cubin"
    with ptx.open("w") as file:
        subprocess.run([KERNELS, shape, str(size)], stdout=file, check=True)
    if not options.sass:
        return ptx
    subprocess.run(["ptxas", "-w", f"-arch={options.sass}", ptx, "-o", cubin], check=True)
    return cubin


def measure(options: argparse.Namespace, kernel: Path, engine: str) -> Cost:
    command = [options.margay, "exec", kernel, "--engine", engine, "--block", "32"]
    command += ["--arg=u32[1024]=iota", "--arg=u32[32]"]
    peak = kernel.with_name("peak")
    costs = []
    for _ in range(options.runs):
        # The peak of a child of this process would start at Python's own.
        with subprocess.Popen(["time", "-f", "%M", "-o", peak, *command]) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"{command} failed")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, int(peak.read_text()) / 1024))
    return min(costs)


def describe(costs: list[Cost], least: Cost) -> str:
    """The cost at the largest size, and the ratio for each step up to it."""
    times = [max(cost.seconds - least.seconds, LEAST_SECONDS) for cost in costs]
    sizes = [max(cost.mebibytes - least.mebibytes, LEAST_MEBIBYTES) for cost in costs]
    time, size = (
        "".join(f"{b / a:>6.1f}" for a, b in itertools.pairwise(row)) for row in (times, sizes)
    )
    return f"{times[-1]:>8.2f} s{time}{sizes[-1]:>7.0f} MiB{size}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help="all by default")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--sass", metavar="ARCH", help="run what ptxas makes of each kernel")
    parser.add_argument("--runs", type=int, default=3, help="take the fastest of this many")
    parser.add_argument("--margay", default=HERE.parent / "build/bin/margay")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tiny = write_kernel(options, folder, "straight", 1)
        least = {engine: measure(options, tiny, engine) for engine in ENGINES}
        for shape in options.shapes or subprocess.check_output([KERNELS], text=True).split():
            costs: dict[str, list[Cost]] = {engine: [] for engine in ENGINES}
            for size in options.sizes:
                kernel = write_kernel(options, folder, shape, size)
                for engine in ENGINES:
                    costs[engine].append(measure(options, kernel, engine))
            columns = (f"  {engine}{describe(costs[engine], least[engine])}" for engine in ENGINES)
            print(f"{shape:<16}{''.join(columns)}", flush=True)


if __name__ == "__main__":
    main()
