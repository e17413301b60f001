"""`--isa` chooses between a program's PTX and its machine code."""

from pathlib import Path

from tests.support.harness import (
    ENGINES,
    MARGAY,
    NVCC,
    ProgramTest,
    make,
    margay_run,
    run,
)

SOURCES = Path(__file__).resolve().with_name("programs")
TOTAL = 2998 * 3 + 2999 * 5


def build(code: str) -> Path:
    flags = ["-w", "-rdc=true", f"-gencode=arch=compute_80,code={code}"]
    return make("machine_code", NVCC, *flags, SOURCES / "machine_code.cu")


class Isa(ProgramTest):
    def test_machine_code_of_another_architecture_runs(self) -> None:
        for engine in ENGINES:
            result = margay_run(build("sm_80"), engine=engine)
            self.assertEqual(result.stdout, f"cudaSuccess {TOTAL} sm_80\n")
            self.assertRegex(result.stderr, r"\Amargay: .*running its machine code for sm_80\n\Z")

    def test_missing_ptx_is_named(self) -> None:
        result = run([MARGAY, "run", "--isa", "ptx", "--", build("sm_80")])
        self.assertIn("holds no PTX, which --isa ptx asks for", result.stderr)
        self.assertEqual(result.stdout, "cudaErrorNoKernelImageForDevice\n")

    def test_each_choice(self) -> None:
        program = build("[sm_80,compute_80]")
        for flag, isa, version in [("auto", "ptx", 90), ("ptx", "ptx", 90), ("sass", "sass", 80)]:
            with self.subTest(flag):
                result = run([MARGAY, "run", "--stats", f"--isa={flag}", "--", program])
                self.assertIn(f"pick(Large, int): isa={isa} ", result.stderr)
                self.assertEqual(result.stdout, f"cudaSuccess {TOTAL} sm_{version}\n")

    def test_dump_shows_linked_code_once_and_finds_the_ptx(self) -> None:
        program = build("[sm_80,compute_80]")
        listed = run([MARGAY, "dump", "--resources", "--kernel=pick", program])
        self.assertEqual(listed.stdout.count("parameters=12004"), 1)
        self.assertIn(".entry _Z4pick", run([MARGAY, "dump", "--ptx", program]).stdout)
