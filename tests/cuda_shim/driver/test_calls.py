"""The calls of the driver API."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

from tests.recordings.programs import build, expected_output
from tests.support.harness import (
    ENGINES,
    NVCC,
    TOOLKIT,
    ProgramTest,
    make,
    margay_run,
    needs_nvjitlink,
    nvcc,
)

SOURCES = Path(__file__).resolve().with_name("programs")
TOOLKIT_LIBRARIES = TOOLKIT / "lib"
LINKED = "linked: 10f\n"


def program(name: str) -> Path:
    return build(SOURCES / f"{name}.cpp")


def compiled(name: str) -> Path:
    return nvcc(f"{name}.o", "-dc", SOURCES / f"{name}.cu")


class Programs(ProgramTest):
    def check(self, name: str, *messages: str) -> None:
        """The program prints its .out file, and Margay's messages match these, in order."""
        for engine in ENGINES:
            result = margay_run(program(name), engine=engine)
            self.assertEqual(result.stdout, expected_output(SOURCES / f"{name}.cpp"))
            said = re.findall(r"^margay: .*", result.stderr, re.MULTILINE)
            self.assertEqual(len(said), len(messages), result.stderr)
            for line, pattern in zip(said, messages, strict=True):
                self.assertRegex(line, pattern)
            self.assertEqual(result.returncode, 0)

    def test_contexts(self) -> None:
        self.check("contexts")

    def test_memory(self) -> None:
        self.check("memory")

    def test_virtual_memory(self) -> None:
        self.check("virtual_memory")

    def test_textures(self) -> None:
        self.check("textures")

    def test_waits_for_values_and_writes_are_captured(self) -> None:
        self.check("captured_values")

    def test_graphs_and_pools(self) -> None:
        self.check("graphs")

    def test_modules_launches_and_look_up(self) -> None:
        self.check(
            "code",
            *["not PTX"] * 2,
            "<module>:4:16: ",
            "'%undeclared'",
            "link input input.*not PTX",
            "no input defines 'bias, scale'",
            "'bias' is already defined",
        )

    def test_mistakes(self) -> None:
        self.check("mistakes", "link input a: .*bad size")

    def test_a_fault_outlasts_its_context(self) -> None:
        self.check("fault", "invalid 4-byte .* in add")

    def test_null_pointers(self) -> None:
        self.check("null_pointers")


class Linking(ProgramTest):
    def test_nvcc_links_two_sources(self) -> None:
        self.assert_prints(margay_run(nvcc("app", compiled("caller"), compiled("callee"))), LINKED)

    def test_an_object_with_archives(self) -> None:
        archive = self.scratch() / "callee.a"
        subprocess.run(["ar", "rc", archive, compiled("callee")], check=True)
        inputs = [compiled("caller"), archive, TOOLKIT_LIBRARIES / "libcudadevrt.a"]
        self.assert_prints(margay_run(program("linking"), *inputs), LINKED)

    @needs_nvjitlink
    def test_machine_code(self) -> None:
        flags = ["-w", "-arch=sm_90", "-cubin", "-rdc=true"]
        inputs = [compiled("caller"), make("callee.cubin", NVCC, *flags, SOURCES / "callee.cu")]
        variables = {"LD_LIBRARY_PATH": TOOLKIT_LIBRARIES}
        self.assert_prints(margay_run(program("linking"), *inputs, variables=variables), LINKED)


class Libraries(ProgramTest):
    @unittest.skipUnless(any(TOOLKIT_LIBRARIES.glob("libcudnn_graph.so.*")), "there is no cuDNN")
    def test_a_sub_library_of_cudnn_is_named(self) -> None:
        script = (
            "import ctypes, sys; handle = ctypes.c_void_p();"
            "print(ctypes.CDLL(sys.argv[1]).cudnnCreate(ctypes.byref(handle)) != 0)"
        )
        library = next(TOOLKIT_LIBRARIES.glob("libcudnn_graph.so.*"))
        result = margay_run(sys.executable, "-c", script, library)
        self.assertEqual((result.stdout, result.returncode), ("True\n", 0))
        self.assertIn("margay: a sub-library of cuDNN is not supported", result.stderr)
