"""Blackwell's tensor instructions give a model's bits, from both ISAs and on both engines."""

import sys

from tests.libraries.record import VARIABLES
from tests.support.harness import ENGINES, MARGAY, TOOLKIT, ProgramTest, need_nvcc, run

CASES = {100: 149, 103: 10, 120: 21}


class Model(ProgramTest):
    def check(self, way, number, *words):
        command = [sys.executable, "-B", "-m", "tests.blackwell.run_cases", f"sm_{number}a", *words]
        with self.subTest(way, arch=number):
            result = run([MARGAY, *way, "--arch", f"sm_{number}", "--", *command], VARIABLES)
            self.assert_prints(result, f"{CASES[number]} cases\n")

    def test_ptx(self):
        for number in CASES:
            for engine in ENGINES:
                self.check(["run", "--engine", engine], number)

    def test_machine_code(self):
        need_nvcc()
        for number in CASES:
            folder = self.scratch()
            for engine in ENGINES:
                self.check(["run", "--engine", engine], number, TOOLKIT / "bin/ptxas", folder)
