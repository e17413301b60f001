"""Graphs, pools, nested launches, several devices and processes give their expected output."""

import re
from collections.abc import Mapping

from harness import ENGINES, HERE, ProgramTest, main, margay_run, nvcc

FOLDER = HERE / "api"
TWO_DEVICES = {"MARGAY_DEVICES": "2"}
# The sections in which Margay has something to say.
MESSAGES = {
    "peers": r"margay: invalid 4-byte global read in add\(.*",
    "staleHandles": r"margay: a graph copies or fills memory that has been freed\n",
    "limits": r"margay: nesting graphs more than 64 deep is not supported\n",
}


class ApiPrograms(ProgramTest):
    def check(self, name: str, *flags: str, variables: Mapping[str, str] = {}) -> None:
        """Each section of the program prints what follows its heading in the .out file."""
        program = nvcc(name, FOLDER / f"{name}.cu", *flags)
        parts = re.split(r"^== (\w+)\n", (FOLDER / f"{name}.out").read_text(), flags=re.MULTILINE)
        self.assertEqual(margay_run(program).stdout.split(), parts[1::2])
        for section, expected in zip(parts[1::2], parts[2::2], strict=True):
            for engine in ENGINES:
                with self.subTest(section=section, engine=engine):
                    result = margay_run(program, section, engine=engine, variables=variables)
                    self.assertEqual(result.stdout, expected)
                    self.assertRegex(result.stderr, rf"(?s)\A{MESSAGES.get(section, '')}\Z")
                    self.assertEqual(result.returncode, 0)

    def test_graphs(self) -> None:
        self.check("graphs")

    def test_pools_advice_and_other_processes(self) -> None:
        self.check("memory")

    def test_nested_launches_on_one_worker(self) -> None:
        self.check("nested", "-rdc=true", variables={"MARGAY_THREADS": "1"})

    def test_nested_launches_from_machine_code(self) -> None:
        self.check("nested", "-rdc=true", variables={"MARGAY_ISA": "sass"})

    def test_two_devices_and_mistakes(self) -> None:
        self.check("devices", variables=TWO_DEVICES)

    def test_eight_threads(self) -> None:
        program = nvcc("threads", FOLDER / "threads.cpp", "-std=c++20")
        self.assert_prints(margay_run(program, "20", variables=TWO_DEVICES), "")


if __name__ == "__main__":
    main()
