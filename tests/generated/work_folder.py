"""Writes and compiles batches of kernels. The work folder holds:

reference, runner                    the programs of support/
BATCH/launches                       a line for each launch
BATCH/independent.cu, converged.cu   the kernels for sm_70 and later, and for older GPUs
BATCH/independent.so, converged.so   the same for the host
BATCH/independent.expected, ...      what the reference printed for each launch
BATCH/compute_90.ptx, sm_90.cubin    and the other images
    BATCH/sm_90.left-out                 the kernels on which ptxas fails, if there are any
"""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.generated.kernels import KernelWriter, Recipe, launches

SUPPORT = Path(__file__).resolve().parent / "support"
HEADERS = sorted(SUPPORT.glob("*.h"))
FIRST_INDEPENDENT = 70
HOST_FLAGS = ["-std=c++20", "-w", "-fno-strict-aliasing", "-ffp-contract=off", f"-I{SUPPORT}"]
SANITIZER_FLAGS = ["-fsanitize=undefined", "-fno-sanitize-recover=all"]


class Failure(Exception):
    """What keeps the kernels from being compared at all."""


@dataclass(frozen=True)
class Image:
    is_ptx: bool
    architecture: int

    @staticmethod
    def named(name: str) -> "Image":
        prefix, number = name.split("_")
        if prefix not in ("compute", "sm"):
            raise ValueError(name)
        return Image(prefix == "compute", int(number))

    def __str__(self) -> str:
        return f"{'compute' if self.is_ptx else 'sm'}_{self.architecture}"

    @property
    def file(self) -> str:
        return f"{self}.{'ptx' if self.is_ptx else 'cubin'}"

    @property
    def left_out_file(self) -> str:
        return f"{self}.left-out"

    @property
    def dialect(self) -> str:
        return "independent" if self.architecture >= FIRST_INDEPENDENT else "converged"


def output_of(*command: str | Path, given: str = "") -> str:
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def update(path: Path, text: str) -> None:
    """A file that would not change keeps its time, so that nothing is compiled again."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def write_batch(
    batch: Path, seed: int, kinds: dict[int, str], launch_count: int, volatile: bool
) -> None:
    """`kinds` has the kind of each kernel, by its number."""
    batch.mkdir(parents=True, exist_ok=True)
    for dialect in ("independent", "converged"):
        kernels = [
            KernelWriter(Recipe(seed, number, kind, dialect == "independent", volatile)).text()
            for number, kind in kinds.items()
        ]
        update(batch / f"{dialect}.cu", "\n".join(['#include "prelude.h"\n', *kernels]))
    lines = [line for number in kinds for line in launches(seed, number, launch_count)]
    update(batch / "launches", "".join(f"{line}\n" for line in lines))


def is_stale(product: Path, *sources: Path) -> bool:
    newest = max(source.stat().st_mtime for source in sources)
    return not product.exists() or product.stat().st_mtime < newest


def make(product: Path, source: Path, *command: str | Path) -> None:
    if is_stale(product, source, *HEADERS):
        partial = product.with_name(f"partial-{product.name}")
        output_of(*command, source, "-o", partial)
        partial.rename(product)


def assemble(batch: Path, image: Image, ptx: Path, command: list[str | Path]) -> None:
    """ptxas crashes on a few kernels, which must not cost the batch its others."""

    def assembles(kernel: str) -> bool:
        alone = [*command, f"--entries={kernel}", ptx, "-o", os.devnull]
        return subprocess.run(alone, capture_output=True).returncode == 0

    left_out = batch / image.left_out_file
    left_out.unlink(missing_ok=True)
    try:
        make(batch / image.file, ptx, *command)
    except Failure:
        kernels = re.findall(r"\.entry (\w+)", ptx.read_text())
        kept = list(filter(assembles, kernels))
        if not kept:
            raise
        left_out.write_text("".join(f"{kernel}\n" for kernel in kernels if kernel not in kept))
        make(batch / image.file, ptx, *command, f"--entries={','.join(kept)}")


@cache
def targets_of(nvcc: Path) -> list[str]:
    return output_of(nvcc, "--list-gpu-code").split()


@dataclass(frozen=True)
class Builder:
    work: Path
    compilers: Sequence[Path]  # The nvcc of each toolkit. The first that can builds an image.
    debug: bool
    sanitize: bool

    def build_programs(self) -> None:
        reference = ["g++", *HOST_FLAGS, "-O1", "-rdynamic"]
        make(self.work / "reference", SUPPORT / "reference.cpp", *reference)
        make(self.work / "runner", SUPPORT / "runner.cpp", self.compilers[0], "-std=c++17", "-O1")

    def compiler_for(self, architecture: int) -> Path:
        for nvcc in self.compilers:
            if f"sm_{architecture}" in targets_of(nvcc):
                return nvcc
        raise Failure(f"no toolkit compiles for sm_{architecture}; add one with --nvcc")

    def build_image(self, batch: Path, image: Image) -> None:
        nvcc, number = self.compiler_for(image.architecture), image.architecture
        ptx = batch / Image(True, number).file
        command: list[str | Path] = [nvcc, "-std=c++17", "-w", f"-I{SUPPORT}", *["-G"] * self.debug]
        make(ptx, batch / f"{image.dialect}.cu", *command, "-ptx", f"-arch=compute_{number}")
        if not image.is_ptx and is_stale(batch / image.file, ptx):
            assemble(batch, image, ptx, [*command, "-cubin", f"-arch=sm_{number}"])

    def build_expectation(self, batch: Path, dialect: str) -> None:
        library, expected = batch / f"{dialect}.so", batch / f"{dialect}.expected"
        flags = [*HOST_FLAGS, *SANITIZER_FLAGS * self.sanitize, "-shared", "-fPIC", "-xc++"]
        make(library, batch / f"{dialect}.cu", "g++", *flags)
        reference, lines = self.work / "reference", batch / "launches"
        if is_stale(expected, library, reference, lines):
            expected.write_text(output_of(reference, library, given=lines.read_text()))

    def build_batch(self, batch: Path, images: Sequence[Image]) -> None:
        for image in images:
            self.build_expectation(batch, image.dialect)
            self.build_image(batch, image)
