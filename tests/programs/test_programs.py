"""Each FOLDER/NAME.cu prints NAME.out, which a Hopper GPU printed, on both engines, from its PTX
and from its machine code.

To add a test, add the two files. In the source, a line `// nvcc: FLAGS` adds flags to every build,
and each line `// also: FLAGS` asks for one more build. A line `// isa: ptx` leaves out the
machine code.
"""

import re
import shlex
from collections.abc import Callable
from itertools import product
from pathlib import Path

from tests.support.harness import ENGINES, TESTS, ProgramTest, margay_run, nvcc


def directives(source: Path, key: str) -> list[list[str]]:
    lines = re.findall(rf"^// {key}: (.+)$", source.read_text(), re.MULTILINE)
    return [shlex.split(line) for line in lines]


class Outputs(ProgramTest):
    """Has a test for each program, so that `-k NAME` runs one."""


def output_test(source: Path) -> Callable[[Outputs], None]:
    def test(self: Outputs) -> None:
        common = [flag for line in directives(source, "nvcc") for flag in line]
        isas = (directives(source, "isa") or [["ptx", "sass"]])[0]
        for flags in [[], *directives(source, "also")]:
            program = nvcc(source.stem, source, *common, *flags)
            for engine, isa in product(ENGINES, isas):
                with self.subTest(flags=flags, engine=engine, isa=isa):
                    result = margay_run(program, engine=engine, variables={"MARGAY_ISA": isa})
                    self.assert_prints(result, source.with_suffix(".out").read_text())

    return test


for path in (TESTS / "programs").glob("*/*.cu"):
    setattr(Outputs, f"test_{path.stem}", output_test(path))
