"""The runtime's calls, and the driver's that share their rules, give each program's NAME.out."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.recordings.programs import build, expected_output, expected_sections
from tests.support.harness import (
    ENGINES,
    ProgramTest,
    margay_run,
    nvcc,
)

SOURCES = Path(__file__).resolve().with_name("programs")
TWO_DEVICES = {"MARGAY_DEVICES": "2"}
BAD_WRITE = r"margay: invalid 1-byte global write in poke\(.*"
# The sections in which Margay has something to say.
MESSAGES = {
    "devices.peers": r"margay: invalid 4-byte global read in add\(.*",
    "devices.staleHandles": r"margay: a graph copies or fills memory that has been freed\n",
    "devices.limits": r"margay: nesting graphs more than 64 deep is not supported\n",
    "nested.memory": r"margay: cudaMemsetAsync in device code writes zeros.*",
    "services.registeringProtectedPages": BAD_WRITE,
    "services.registeringPartsOfPages": BAD_WRITE,
    "services.resetAfterFault": BAD_WRITE,
    "services.fullPrintfBuffer": r"margay: device printf has filled .*cudaLimitPrintfFifoSize.*",
    "services.missingTextures": r"margay: a kernel uses handle 0x0, .*invalid texture object.*",
    "services.faultInAnotherContext": r"margay: trap in trap\(.*",
}
# The attributes that docs/call-rules.md says are not an H100's, by number, with Margay's values.
UNSUPPORTED = dict.fromkeys([96, 110, 112, 114, 116, 117, 118, 121, 124, 128, 129], 0) | {119: 1}
# Where a card is plugged in, and who built it.
OF_THE_BOARD = {33, 34, 50, 140}


class ApiPrograms(ProgramTest):
    def check(
        self,
        name: str,
        variables: Mapping[str, str] = {},
        engines: Sequence[str] = ENGINES,
    ) -> None:
        """Each section of the program prints what follows its heading in the .out file."""
        source = next(SOURCES.rglob(f"{name}.cu"))
        program, sections = build(source), expected_sections(source)
        self.assertEqual(margay_run(program).stdout.split(), list(sections))
        for section, expected in sections.items():
            for engine in engines:
                with self.subTest(section=section, engine=engine):
                    result = margay_run(program, section, engine=engine, variables=variables)
                    self.assertEqual(result.stdout, expected)
                    message = MESSAGES.get(f"{name}.{section}", "")
                    self.assertRegex(result.stderr, rf"(?s)\A{message}\Z")
                    self.assertEqual(result.returncode, 0)

    def test_graphs(self) -> None:
        self.check("graphs")

    def test_pools_advice_and_other_processes(self) -> None:
        self.check("memory")

    def test_nested_launches_on_one_worker(self) -> None:
        self.check("nested", variables={"MARGAY_THREADS": "1"})

    def test_nested_launches_from_machine_code(self) -> None:
        self.check("nested", variables={"MARGAY_ISA": "sass"})

    def test_copies_and_fills(self) -> None:
        self.check("copies", engines=["auto"])

    def test_arguments(self) -> None:
        self.check("arguments", engines=["auto"])

    def test_updates_of_graphs(self) -> None:
        self.check("updates", engines=["auto"])

    def test_limits_services_and_faults(self) -> None:
        self.check("services")

    def test_pending_launches(self) -> None:
        for variables in ({"MARGAY_THREADS": "1"}, {"MARGAY_ISA": "sass"}):
            self.check("pending", variables=variables, engines=["auto"])

    def test_launches_that_are_spread_out(self) -> None:
        self.check("staggered", engines=["auto"])

    def test_dependencies_of_captured_joins(self) -> None:
        self.check("joins", engines=["auto"])

    def test_when_printf_is_written(self) -> None:
        self.check("output", engines=["auto"])

    def test_attributes_are_an_h100s(self) -> None:
        source = SOURCES / "attributes.cu"
        printed = margay_run(build(source)).stdout.splitlines()
        recorded = expected_output(source).splitlines()
        for number, (line, on_gpu) in enumerate(zip(printed, recorded, strict=True), 1):
            if number in UNSUPPORTED:
                answer = f"{UNSUPPORTED[number]} with status 0"
                self.assertEqual(line, f"{number}: {answer}, {answer}")
            elif number not in OF_THE_BOARD:
                self.assertEqual(line, on_gpu)

    def test_attributes_promise_only_what_calls_deliver(self) -> None:
        result = margay_run(build(SOURCES / "promises.cu"))
        self.assertEqual(result.stdout, "24 promises checked\n")
        self.assertNotIn("POSIX file descriptor", result.stderr)  # PyTorch tries a fabric's handle.

    def test_two_devices_and_mistakes(self) -> None:
        self.check("devices", variables=TWO_DEVICES)

    def test_cuda_11(self) -> None:
        result = margay_run(sys.executable, SOURCES / "cuda11.py", variables=TWO_DEVICES)
        self.assert_prints(result, "checked\n")

    def test_eight_threads(self) -> None:
        program = nvcc("threads", SOURCES / "threads.cpp", "-std=c++20")
        self.assert_prints(margay_run(program, "20", variables=TWO_DEVICES), "")
