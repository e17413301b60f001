"""Pins the JIT's AVX2 code for the benchmark's kernels, from sm_90 machine code, without timing it.

The counts are of the hot code, which is all that runs while every check passes. When a change
lowers one, lower it here too.
"""

import re
from typing import NamedTuple

from tests.support.harness import MARGAY, ROOT, ProgramTest, Word, nvcc, run

KERNELS = ROOT / "bench" / "kernels" / "cuda.cu"
# Another ptxas makes other machine code.
SLACK = 1.1
WITHOUT_AVX512 = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F"}


class Counts(NamedTuple):
    instructions: int
    spills: int  # Vector loads and stores in the frame.
    slow_calls: int  # Of the interpreter's handlers.


PINNED = {
    ("scanRuns", "256"): Counts(566, 0, 0),
    ("sortRuns", "512"): Counts(8397, 1167, 0),
    ("squareDoubles", "16,16"): Counts(6392, 939, 0),
    ("squareHalves", "32,4"): Counts(10430, 2389, 10),
    ("transposeTiles", "32,8"): Counts(108, 0, 0),
    ("convolve", "16,16"): Counts(2271, 22, 0),
    ("turnAndSmear", "16,16"): Counts(558, 180, 8),
    ("assignPoints", "256"): Counts(1905, 504, 0),
    ("walk", "128"): Counts(2301, 337, 0),
}


class GeneratedCode(ProgramTest):
    def dump(self, *words: Word) -> str:
        cubin = nvcc("kernels.cubin", "-cubin", "-arch=sm_90", f"-I{ROOT}", KERNELS)
        result = run([MARGAY, "dump", *words, cubin], WITHOUT_AVX512)
        self.assertEqual((result.stderr, result.returncode), ("", 0))
        return result.stdout

    def counts(self, kernel: str, block: str) -> Counts:
        chosen = ("--kernel", f"bench::(anonymous namespace)::{kernel}", "--block", block)
        hot = self.dump("--x86", *chosen).partition("cold:")[0]
        self.assertNotIn("(unknown)", hot)
        low_level = re.sub(r": cold\n.*?  Jump ", "", self.dump("--lir", *chosen), flags=re.DOTALL)
        return Counts(
            len(re.findall(r"^  [0-9a-f]{4,}  \w", hot, re.MULTILINE)),
            len(re.findall(r"ymm.*\[rbp|\[rbp.*ymm", hot)),
            low_level.count("Call "),
        )

    def test_no_kernel_gets_worse(self) -> None:
        for (kernel, block), pinned in PINNED.items():
            actual = self.counts(kernel, block)
            for name, count, most in zip(Counts._fields, actual, pinned, strict=True):
                with self.subTest(kernel=kernel, count=name):
                    self.assertLessEqual(count, most * SLACK)
                    self.assertGreaterEqual(count, most / 2)

    def test_a_block_is_refused_if_no_gpu_has_it(self) -> None:
        for block in ("0", "1025", "32,33", "4294967295,4294967295,4294967295", "x"):
            result = run([MARGAY, "dump", "--x86", "--block", block, KERNELS])
            self.assertEqual(result.returncode, 2)
            self.assertIn("at most 1024 threads", result.stderr)
