"""Blackwell's arithmetic and accesses give what the manual says, from PTX and machine code."""

from itertools import product
from pathlib import Path

from tests.support.harness import ENGINES, ProgramTest, margay_run, nvcc

SOURCE = Path(__file__).resolve().parent / "programs" / "blackwell.cu"
# Each device, the flags that build for it, and the number of forms that it has.
BUILDS = [
    ("sm_100", ["-arch=compute_100a", "-code=sm_100a,compute_100a", "-DWITH_REDUX"], 22),
    ("sm_120", ["-arch=sm_120"], 18),
]


class Blackwell(ProgramTest):
    def test_each_form(self) -> None:
        for (device, flags, forms), engine, isa in product(BUILDS, ENGINES, ["ptx", "sass"]):
            program = nvcc("blackwell", SOURCE, "-Xcompiler=-frounding-math", *flags)
            variables = {"MARGAY_ARCH": device, "MARGAY_ISA": isa}
            with self.subTest(device=device, engine=engine, isa=isa):
                result = margay_run(program, engine=engine, variables=variables)
                self.assert_prints(result, f"0 of {forms} are wrong\n")
                for access, word in ("load", "read"), ("store", "write"):
                    result = margay_run(program, access, engine=engine, variables=variables)
                    self.assertEqual(result.stdout, "cudaErrorMisalignedAddress\n")
                    self.assertIn(f"misaligned 32-byte global {word}", result.stderr)
