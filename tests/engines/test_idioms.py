"""What the JIT recognises in machine code gives the bits of the instructions themselves."""

import re
from pathlib import Path

from tests.support.harness import ENGINES, MARGAY, ProgramTest, nvcc, run

SOURCE = Path(__file__).resolve().with_name("programs") / "idioms.cu"


class Idioms(ProgramTest):
    def test_results_are_the_hosts_and_the_interpreters(self):
        for name, flags, words in ("idioms", [], []), ("idioms_ftz", ["-ftz=true"], ["flushes"]):
            program = nvcc(name, "-arch=sm_90", *flags, SOURCE)
            results = [
                run([MARGAY, "run", "--isa", "sass", "--engine", engine, "--", program, *words])
                for engine in ENGINES
            ]
            self.assertRegex(results[0].stdout, r"\A0 [0-9a-f]{16}\n\Z")
            for result in results:
                self.assert_prints(result, results[0].stdout)

    def test_no_newton_step_is_left(self):
        program = nvcc("idioms", "-arch=sm_90", SOURCE)
        for kernel in "floats<float>", "floats<double>":
            graph = run([MARGAY, "dump", "--ssa", "--isa", "sass", "--kernel", kernel, program])
            self.assertIn("FSqrt", graph.stdout)
            self.assertNotIn("Approximate", graph.stdout)

    def test_a_shared_sum_of_floats_is_one_atomic(self):
        program = nvcc("idioms", "-arch=sm_90", SOURCE)
        for kernel, kind in ("sharedSums<float>", "f32"), ("sharedSums<double>", "f64"):
            graph = run([MARGAY, "dump", "--ssa", "--isa", "sass", "--kernel", kernel, program])
            self.assertEqual(re.findall(r"Atomic\S*\.(\w+)", graph.stdout), [kind, kind])
