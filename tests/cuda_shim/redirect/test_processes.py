"""Children, pytest's workers and MPI's ranks inherit Margay and its options."""

import shutil
import unittest
from pathlib import Path

from tests.cuda_shim.redirect.test_reach import kernel_object, library, program
from tests.support.harness import MARGAY, ProgramTest, Word, nvcc, run

SOURCES = Path(__file__).resolve().with_name("programs")
SYSTEM_PYTHON = "/usr/bin/python3"
HAS_XDIST = (
    shutil.which(SYSTEM_PYTHON) and run([SYSTEM_PYTHON, "-c", "import xdist"]).returncode == 0
)
# Two ranks on this host, which talk over loopback alone.
MPIRUN = """mpirun --allow-run-as-root --oversubscribe -n 2 --host localhost:2 --mca pml ob1
    --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo""".split()
SUITE = """
import ctypes, os, pytest

@pytest.mark.parametrize("count", range(1, 7))
def test_triangle(count):
    assert ctypes.CDLL(os.environ["KERNELS"]).triangle(count) == count * (count + 1) // 2
"""


class Processes(ProgramTest):
    def test_grandchildren_in_other_folders(self) -> None:
        script = 'cd /; "$0" & sh -c \'"$0"\' "$0"; wait'
        result = run([MARGAY, "run", "--isa=sass", "--stats", "sh", "-c", script, program()])
        self.assertEqual((result.stdout, result.stderr.count("isa=sass")), ("55\n55\n", 2))

    @unittest.skipUnless(HAS_XDIST, "there is no pytest-xdist")
    def test_pytest_with_two_workers(self) -> None:
        suite = self.scratch() / "test_kernels.py"
        suite.write_text(SUITE)
        command: list[Word] = [MARGAY, "run", "--", SYSTEM_PYTHON, "-m", "pytest", "-n", "2", suite]
        result = run(command, {"KERNELS": library("triangle")})
        self.assertIn(" 6 passed ", result.stdout)

    @unittest.skipUnless(shutil.which("mpicxx"), "there is no Open MPI")
    def test_two_ranks(self) -> None:
        flags = run(["mpicxx", "--showme:compile"]).stdout + run(["mpicxx", "--showme:link"]).stdout
        usable = [flag for flag in flags.split() if flag[:2] in ("-I", "-L", "-l")]
        ranks = nvcc("ranks", SOURCES / "ranks.cpp", kernel_object(), *usable)
        outside = run([MARGAY, "run", "--devices=2", "--", *MPIRUN, ranks])
        self.assert_prints(outside, "265 on 2 device(s)\n")
        self.assert_prints(run([*MPIRUN, MARGAY, "run", "--", ranks]), "265 on 1 device(s)\n")
