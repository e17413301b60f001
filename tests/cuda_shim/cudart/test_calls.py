"""The calls of both APIs give the output that was recorded on a GPU, or worked out."""

import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.support.harness import (
    ENGINES,
    STAND_INS,
    ProgramTest,
    margay_run,
    nvcc,
)

SOURCES = Path(__file__).resolve().with_name("programs")
TWO_DEVICES = {"MARGAY_DEVICES": "2"}
DRIVER = (f"-L{STAND_INS}", "-lcuda")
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


class ApiPrograms(ProgramTest):
    def check(
        self,
        name: str,
        *flags: str,
        variables: Mapping[str, str] = {},
        engines: Sequence[str] = ENGINES,
    ) -> None:
        """Each section of the program prints what follows its heading in the .out file."""
        source = next(SOURCES.rglob(f"{name}.cu"))
        program = nvcc(name, source, *flags)
        parts = re.split(r"^== (\w+)\n", source.with_suffix(".out").read_text(), flags=re.MULTILINE)
        self.assertEqual(margay_run(program).stdout.split(), parts[1::2])
        for section, expected in zip(parts[1::2], parts[2::2], strict=True):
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
        self.check("nested", "-rdc=true", variables={"MARGAY_THREADS": "1"})

    def test_nested_launches_from_machine_code(self) -> None:
        self.check("nested", "-rdc=true", variables={"MARGAY_ISA": "sass"})

    def test_copies_and_fills(self) -> None:
        self.check("copies", *DRIVER, engines=["auto"])

    def test_arguments(self) -> None:
        self.check("arguments", *DRIVER, engines=["auto"])

    def test_updates_of_graphs(self) -> None:
        self.check("updates", *DRIVER, engines=["auto"])

    def test_limits_services_and_faults(self) -> None:
        self.check("services", *DRIVER)

    def test_pending_launches(self) -> None:
        for variables in ({"MARGAY_THREADS": "1"}, {"MARGAY_ISA": "sass"}):
            self.check("pending", "-rdc=true", variables=variables, engines=["auto"])

    def test_launches_that_are_spread_out(self) -> None:
        self.check("staggered", "-rdc=true", engines=["auto"])

    def test_dependencies_of_captured_joins(self) -> None:
        self.check("joins", engines=["auto"])

    def test_when_printf_is_written(self) -> None:
        self.check("output", engines=["auto"])

    def test_attributes_promise_only_what_calls_deliver(self) -> None:
        result = margay_run(nvcc("promises", SOURCES / "promises.cu", *DRIVER))
        self.assertEqual(result.stdout, "24 promises checked\n")

    def test_two_devices_and_mistakes(self) -> None:
        self.check("devices", variables=TWO_DEVICES)

    def test_cuda_11(self) -> None:
        result = margay_run(sys.executable, SOURCES / "cuda11.py", variables=TWO_DEVICES)
        self.assert_prints(result, "checked\n")

    def test_eight_threads(self) -> None:
        program = nvcc("threads", SOURCES / "threads.cpp", "-std=c++20")
        self.assert_prints(margay_run(program, "20", variables=TWO_DEVICES), "")
