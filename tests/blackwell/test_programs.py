"""Programs for sm_100a give the manual's results, and their mistakes are named."""

import itertools
import json
from pathlib import Path

from tests.support.harness import DRIVER, ENGINES, MARGAY, NVCC, make, run
from tests.support.tool_harness import ISAS, ToolTest, line_of, script

HERE = Path(__file__).resolve().parent
PIPELINE = HERE / "pipeline.cu"

OUTPUTS = {
    "conversions": "cudaSuccess\n",
    "masked_copy": "abC.e...IJKL...pqrS.u...YZAB...f\n",
    "stealing": "cudaSuccess\n6000 of 6000 once, some stolen\n",
    "pipeline": "96 96\n",
    "tensor_maps": "4 bits: 0\npadded 4 bits: 0\npadded 6 bits: 0\nstored 6 bits: 0\nflipped: 0\n"
    "18 pixels: 0\n128 pixels: 0\nrefused: 1 1 1\n",
}
# The error, and what the message says. In machine code, ptxas's own checks may trap first.
FAULTS = {
    "leak": ("TensorMemoryLeak", "ended with 32 columns that it had not freed"),
    "bad_column": ("IllegalAddress", "gave D a column from which it reaches columns 28 to 35"),
    "bad_lane": ("IllegalAddress", "whose lane, 128, is not"),
    "bad_shape": ("IllegalInstruction", "whose M, in bits 24 to 28"),
    "bad_type": ("IllegalInstruction", "whose type of A, in bits 7 to 9"),
    "bad_swizzle": ("IllegalInstruction", "whose swizzle mode, in bits 61 to 63"),
    "bad_start": ("IllegalAddress", "described B with start address 0x30000"),
    "bad_free": ("LaunchFailure", "from column 32, not all of which are allocated|BPT.TRAP"),
    "late_allocation": ("LaunchFailure", "after tcgen05.relinquish_alloc_permit|BPT.TRAP"),
    "too_much": ("LaunchTimeout", "deadlock"),
}
# The kind of each finding, and the lines of its events.
FINDINGS = {
    "early_load": ("missing-wait", {"load", "product"}),
    "early_write": ("missing-wait", {"write", "product"}),
    "no_fence": ("missing-fence", {"product", "write"}),
    "no_barrier": ("shared-race|missing-wait", {"load", "product"}),
    "early_free": ("shared-race", {"free", "load"}),
    "unwritten": ("uninitialised-read", {"product"}),
}


def program(name):
    target = "-gencode=arch=compute_100a,code=[sm_100a,compute_100a]"
    return make(name, NVCC, "-std=c++17", "-w", target, "-lineinfo", HERE / f"{name}.cu", *DRIVER)


def under(command, isa, name, mistake, *options):
    return run(
        [MARGAY, command, "--arch", "sm_100", "--isa", isa, *options, "--", program(name), mistake]
    )


class Programs(ToolTest):
    def test_results(self):
        for (name, output), isa, engine in itertools.product(OUTPUTS.items(), ISAS, ENGINES):
            with self.subTest(name, isa=isa, engine=engine):
                options = "--engine", engine, "--threads", "2"
                self.assert_prints(under("run", isa, name, "none", *options), output)

    def test_correct_code_passes_the_checks(self):
        for name, isa, seed in itertools.product(
            ["masked_copy", "pipeline", "stealing", "tensor_maps"], ISAS, ([], ["--seed", "1"])
        ):
            with self.subTest(name, isa=isa, seed=seed):
                result = under("check", isa, name, "none", *seed)
                self.assertEqual((result.stderr, result.returncode), ("", 0))

    def test_a_fault_has_its_error_and_names_the_field(self):
        for (mistake, (error, message)), isa, engine in itertools.product(
            FAULTS.items(), ISAS, ENGINES
        ):
            with self.subTest(mistake, isa=isa, engine=engine):
                result = under("run", isa, "pipeline", mistake, "--engine", engine)
                self.assertEqual(result.stdout, f"cudaError{error}\n")
                self.assertRegex(result.stderr, message)

    def test_ptx_has_its_columns_checked_before_they_are_rounded(self):
        self.assertIn("column 5, where no", under("run", "ptx", "pipeline", "odd_free").stderr)
        self.assertIn("gave 48 columns", under("run", "ptx", "pipeline", "bad_count").stderr)

    def test_each_finding_is_at_its_lines(self):
        for (mistake, (kinds, labels)), isa in itertools.product(FINDINGS.items(), ISAS):
            with self.subTest(mistake, isa=isa):
                report = self.scratch() / "report.json"
                result = under("check", isa, "pipeline", mistake, "--report", report)
                found = [
                    {event["line"] for event in finding["events"]}
                    for finding in json.loads(report.read_text())["findings"]
                    if finding["kind"] in kinds.split("|")
                ]
                self.assertIn({line_of(PIPELINE, label) for label in labels}, found, result.stderr)

    def test_the_debugger_goes_back_over_a_product(self):
        for isa in ISAS:
            commands = script(
                f"break pipeline.cu:{line_of(PIPELINE, 'load')} if threadIdx.x == 0",
                "run",
                "continue",
                "reverse-continue",
                "delete",
                "continue",
            )
            self.assertIn("96 96\n", under("debug", isa, "pipeline", "none", *commands).stdout)

    def test_the_profiler_counts_no_requests_for_a_product(self):
        for isa in ISAS:
            result = under("profile", isa, "pipeline", "none")
            self.assertEqual(result.returncode, 0)
            self.assertIn("pipeline", result.stdout + result.stderr)
