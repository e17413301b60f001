"""Tests Margay with random CUDA kernels, which go through nvcc and ptxas, against the host.

The steps are `write`, `build` and `run`; `test` is all three. The work folder keeps what they
make, a batch of kernels for each seed. The status is 1 if any launch goes wrong.
"""

import argparse
import os
import shlex
import sys
from pathlib import Path

from tests.generated.comparison import Comparison
from tests.generated.kinds import KINDS, MIXTURE
from tests.generated.work_folder import Builder, Failure, Image, write_batch

MARGAY = Path(__file__).resolve().parents[2] / "build" / "bin" / "margay"
IMAGES = [Image.named(name) for name in ("compute_90", "sm_75", "sm_90", "sm_120")]
ENGINES = os.environ.get("MARGAY_TEST_ENGINES", "interp jit").split()
KERNEL_SECONDS = 10


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("step", choices=["write", "build", "run", "test"])
    add("work", type=Path, help="the work folder")
    add("seeds", type=int, nargs="*", help="default: those in the work folder")
    add("--only", type=int, metavar="K", help="write or run only kernel K, and show wrong words")
    add("--images", type=Image.named, nargs="+", default=IMAGES, help="as sm_52 or compute_90")

    add = parser.add_argument_group("write").add_argument
    add("--kernels", type=int, default=len(MIXTURE), help="for each seed")
    add("--kinds", nargs="+", choices=KINDS, default=MIXTURE, help="kernels take these in turn")
    add("--launches", type=int, default=6, help="for each kernel, each with another block")
    add("--volatile", action="store_true", help="make half of the loads volatile")

    add = parser.add_argument_group("build").add_argument
    add("--nvcc", type=Path, nargs="+", default=[Path("nvcc")], help="newest first")
    add("--debug", action="store_true", help="compile with -G")
    add("--ubsan", action="store_true", help="check the kernels for undefined behaviour")

    add = parser.add_argument_group("run").add_argument
    add("--margay", type=Path, default=MARGAY)
    add("--engines", nargs="+", choices=["interp", "jit"], default=ENGINES)
    add("--options", type=shlex.split, default=[], help="for `margay run`: --options='--seed 3'")
    add("--gpu", action="store_true", help="run on this machine's GPU, and not under Margay")
    return parser.parse_args()


def write(arguments: argparse.Namespace, batches: list[Path]) -> None:
    numbers = range(arguments.kernels) if arguments.only is None else [arguments.only]
    kinds = {number: arguments.kinds[number % len(arguments.kinds)] for number in numbers}
    for batch in batches:
        write_batch(batch, int(batch.name), kinds, arguments.launches, arguments.volatile)


def build(arguments: argparse.Namespace, batches: list[Path]) -> None:
    builder = Builder(batches[0].parent, arguments.nvcc, arguments.debug, arguments.ubsan)
    builder.build_programs()
    for batch in batches:
        builder.build_batch(batch, arguments.images)


def prefixes(arguments: argparse.Namespace, image: Image) -> dict[str, list[str]]:
    if arguments.gpu:
        return {"gpu": []}
    command = [str(arguments.margay), "run", f"--arch=sm_{image.architecture}", "--threads=1"]
    command += [f"--timeout={KERNEL_SECONDS}", *arguments.options]
    return {engine: [*command, f"--engine={engine}", "--"] for engine in arguments.engines}


def run(arguments: argparse.Namespace, batches: list[Path]) -> bool:
    """Returns whether all launches were right."""
    kernels, wrong, launch_count = set(), set(), 0
    for batch in batches:
        for image in arguments.images:
            comparison = Comparison(batch, image, prefixes(arguments, image))
            launches = comparison.launches(arguments.only)
            for name in comparison.left_out():
                print(f"seed {batch.name} {name} {image}: not run, since ptxas fails on it")
            kernels |= {(batch, launch.kernel) for launch in launches}
            launch_count += len(launches) * len(comparison.prefixes)
            for kernel, problem in comparison.mismatches(launches, arguments.only is not None):
                wrong.add((batch, kernel))
                print(f"seed {batch.name} kernel {kernel} {problem}", flush=True)
    if not kernels:
        raise Failure("there is no such kernel")
    print(f"{len(kernels)} kernels in {launch_count} launches: {len(wrong)} went wrong")
    return not wrong


def main() -> int:
    arguments = parse_arguments()
    work = arguments.work.resolve()
    seeds = arguments.seeds or sorted(int(path.parent.name) for path in work.glob("*/launches"))
    if not seeds:
        raise Failure(f"name some seeds, since {work} has none")
    batches = [work / str(seed) for seed in seeds]
    if arguments.step in ("write", "test"):
        write(arguments, batches)
    if arguments.step in ("build", "test"):
        build(arguments, batches)
    return 0 if arguments.step in ("write", "build") or run(arguments, batches) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        print(f"generate.py: {error}", file=sys.stderr)
        sys.exit(2)
