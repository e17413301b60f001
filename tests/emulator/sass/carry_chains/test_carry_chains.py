"""The cases of cases.py give the host's results, from each architecture on both engines."""

import random
import struct
import tarfile
from functools import cache
from pathlib import Path

from tests.emulator.sass.carry_chains.cases import CONSTANTS, INPUTS, THREADS, kernels
from tests.emulator.sass.carry_chains.record import ARCHIVE, KEPT, PTX_NAME
from tests.support.exec_harness import margay_exec
from tests.support.harness import ENGINES, NVCC, ProgramTest, make

EDGES = [0, 0, 1, 0xFFFF, 0xFFFF0000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF]
KERNELS = kernels()


@cache
def operands(kernel: str) -> list[dict[str, int]]:
    """For each thread. The share of words that are edges grows from none to all."""
    rng = random.Random(kernel)

    def value(edges: float) -> int:
        low, high = (
            rng.choice(EDGES) if rng.random() < edges else rng.getrandbits(32) for _ in "lh"
        )
        return high << 32 | low

    constants = {name: value(0.3) for name in CONSTANTS}
    rows = [{name: value(1.5 * thread / THREADS) for name in INPUTS} for thread in range(THREADS)]
    # So that comparisons meet equal numbers, and equal high words.
    for row, other in zip(rows[::5], 4 * ["c", "c", "k", "c", "k"], strict=True):
        row["a"] = (row | constants)[other] ^ rng.choice([0, 1, 1 << 31, 1 << 32])
    return [row | constants for row in rows]


@cache
def expected(kernel: str) -> list[tuple[str, list[str]]]:
    """Each row of the output, with the text of its case."""
    return [
        (case.text, list(map(str, row)))
        for case in KERNELS[kernel]
        for row in zip(*map(case.evaluate, operands(kernel)), strict=True)
    ]


class CarryChains(ProgramTest):
    def wrong_cases(self, image: Path, kernel: str, engine: str) -> list[str]:
        threads, rows = operands(kernel), expected(kernel)
        inputs = self.scratch() / "inputs"
        inputs.write_bytes(
            b"".join(struct.pack("Q", row[name]) for row in threads for name in INPUTS)
        )
        result = margay_exec(
            image,
            *(f"--kernel={kernel}", f"--engine={engine}", f"--block={THREADS}", "--print=0"),
            f"--arg=u64[{len(rows) * THREADS}]",
            f"--arg=u64[{len(INPUTS) * THREADS}]=@{inputs}",
            *(f"--arg=u64={threads[0][name]}" for name in CONSTANTS),
        )
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        printed = result.stdout.split()
        return [
            text
            for number, (text, row) in enumerate(rows)
            if printed[number * THREADS : (number + 1) * THREADS] != row
        ]

    def check(self, image: Path) -> None:
        for engine in ENGINES:
            with self.subTest(image=image.name, engine=engine):
                wrong = [text for name in KERNELS for text in self.wrong_cases(image, name, engine)]
                self.assertEqual(wrong, [])

    def kept(self, name: str) -> Path:
        with tarfile.open(ARCHIVE) as archive:
            member = archive.extractfile(name)
            assert member
            path = self.scratch() / name
            path.write_bytes(member.read())
        return path

    def test_ptx(self) -> None:
        self.check(self.kept(PTX_NAME))

    def test_kepler_to_pascal(self) -> None:
        for sm in KEPT:
            self.check(self.kept(f"sm_{sm}.cubin"))

    def test_turing_and_later(self) -> None:
        ptx = self.kept(PTX_NAME)
        for sm in (75, 90, 120):
            self.check(make(f"sm_{sm}.cubin", NVCC, "-cubin", f"-arch=sm_{sm}", ptx))
