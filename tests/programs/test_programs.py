"""Each FOLDER/NAME.cu prints what an H100 printed, which is in NAME.out.

It is built for sm_90 and for sm_120, and once more for each line `// also: FLAGS` in its source.
Each build runs on both engines, from its PTX and from its machine code, and then on `auto`,
which takes the code that the JIT left in the disk cache. Margay must say nothing, unless a line
`// reports: WORDS` says what.
"""

from collections.abc import Callable
from itertools import product
from pathlib import Path

from tests.recordings.programs import build, directives, expected_output
from tests.support.harness import (
    ENGINES,
    OTHER_NVCC,
    TESTS,
    ProgramTest,
    make,
    margay_run,
    needs_other_nvcc,
)

# The default device runs the code of older architectures, but not of these.
NEWER = {"-arch=sm_100": "sm_100", "-arch=sm_120": "sm_120"}
# For sm_120, ptxas reconverges after loops where it does not for sm_90, so the masks are others.
UNLIKE_AN_H100 = [("active_masks", ["-arch=sm_120"], "sass")]
# Those that the old architectures can build, that have no race, and that need no `suq`.
MAXWELL = "active_masks calls divergence grid3d math one_address printf_heap shared symbols wideint"
PRE_VOLTA = {
    "sm_52": MAXWELL.split(),
    "sm_61": [*MAXWELL.split(), "half", "intrinsics", "textures"],
}
SOURCES = {source.stem: source for source in (TESTS / "programs").glob("*/*.cu")}


class Programs(ProgramTest):
    """Has a test for each program, so that `-k NAME` runs one."""

    @needs_other_nvcc
    def test_machine_code_before_volta(self) -> None:
        for architecture, names in PRE_VOLTA.items():
            for name, engine in product(names, ENGINES):
                with self.subTest(name, architecture=architecture, engine=engine):
                    flags = ["-std=c++17", "-w", f"-arch={architecture}"]
                    program = make(name, OTHER_NVCC, *flags, SOURCES[name])
                    result = margay_run(program, engine=engine, variables={"MARGAY_ISA": "sass"})
                    self.assert_prints(result, expected_output(SOURCES[name]))


def program_test(source: Path) -> Callable[[Programs], None]:
    def test(self: Programs) -> None:
        for flags in [[], ["-arch=sm_120"], *directives(source, "also")]:
            program = build(source, *flags)
            device = {"MARGAY_ARCH": NEWER[flag] for flag in flags if flag in NEWER}
            for engine, isa in product([*ENGINES, "auto"], ["ptx", "sass"]):
                if (source.stem, flags, isa) in UNLIKE_AN_H100:
                    continue
                with self.subTest(flags=flags, engine=engine, isa=isa):
                    variables = device | {"MARGAY_ISA": isa}
                    result = margay_run(program, engine=engine, variables=variables)
                    for words in directives(source, "reports"):
                        self.assertIn(" ".join(words), result.stderr)
                        result.stderr = ""
                    self.assert_prints(result, expected_output(source))

    return test


for name, path in SOURCES.items():
    setattr(Programs, f"test_{name}", program_test(path))
