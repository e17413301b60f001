"""margay doctor: how a program is reached, what it holds, and what will not work."""

import shutil
import sys

from tests.cuda_shim.redirect.test_reach import (
    NO_TOOLKITS,
    host_program,
    library,
    of_unknown_layout,
    program,
    toolkit_libraries,
)
from tests.support.harness import (
    LIBRARY,
    MARGAY,
    TESTS,
    Word,
    make,
    nvcc,
    run,
    stripped,
)
from tests.support.tool_harness import ToolTest

SOURCES = TESTS / "cuda_shim" / "redirect" / "programs"
PTX = """.version 8.0
.target sm_90
.address_size 64
.entry fine() { ret; }
.entry odd() { frobnicate; }
"""
KERNELS = """
template <int kValue> __global__ void store(int* x) { *x = kValue; }
void* kernels[] = {(void*)store<1>, (void*)store<2>, (void*)store<0x12345678>, (void*)store<3>};
"""


class Doctor(ToolTest):
    def check(self, arguments: list[Word], problems: int, *parts: str, **variables: str) -> None:
        result = run([MARGAY, "doctor", *arguments], variables)
        self.assert_in_order(result.stdout, *parts, f"\n{problems or 'No'} problem")
        self.assertEqual((result.returncode, result.stderr), (min(problems, 1), ""))

    def test_the_machine(self) -> None:
        parts = [str(LIBRARY), "2 of sm_80", "MARGAY_ARCH=sm_80", "interpreter ran a test kernel"]
        self.check(["--arch", "sm_80", "--devices=2"], 0, *parts, "libcudart_static.a")

    def test_a_broken_installation(self) -> None:
        (folder := self.scratch() / "bin").mkdir()
        result = run([shutil.copy(MARGAY, folder), "doctor"])
        self.assertRegex(result.stdout, "problem: .*libmargay.so is missing")
        self.assertEqual(result.returncode, 1)

    def test_a_default_build(self) -> None:
        parts = ["static CUDA runtime", "its symbols", "PTX for sm_75, SASS for sm_75", "runs:"]
        self.check([program()], 0, *parts, "PTX for sm_75", "1 of 1 kernel(s)")
        self.check(["--isa=sass", "--", program(), "--its-own"], 0, "runs:     SASS for sm_75")

    def test_a_stripped_program(self) -> None:
        self.check([stripped(program())], 0, "through an installed libcudart_static.a")
        self.check([stripped(program())], 0, "the names that its functions load", **NO_TOOLKITS)
        unknown = of_unknown_layout(program())
        self.check([unknown], 1, "it is stripped", "MARGAY_TOOLKITS", **NO_TOOLKITS)

    def test_a_shared_runtime_and_a_library(self) -> None:
        self.check([program("-cudart=shared")], 0, "imports the shared CUDA runtime")
        self.check([host_program(library("triangle"))], 0, "libtriangle.so", "static CUDA runtime")

    def test_unsupported_calls(self) -> None:
        source, calls = SOURCES / "unsupported_calls.cpp", ["cuGetExportTable", "cuGraphics"]
        link = [f"-L{LIBRARY.parent / 'margay'}", "-lcuda"]
        for built in (nvcc("app", source, *link), nvcc("app", source, *link, "-cudart=shared")):
            for form in (built, stripped(built)):
                self.check([form], 3, "the driver API", *calls, "cudaGraphicsUnregisterResource")

    def test_unsupported_and_missing_libraries(self) -> None:
        messages = {
            "cudnn": "version of cuDNN",
            "cublas": "version of cuBLAS",
            "absent": "cannot find",
        }
        for name, message in messages.items():
            flags = ["-shared", f"-Wl,-soname,lib{name}.so.11", "-xc", "/dev/null"]
            needed = make("needed.so", "cc", *flags)
            built = host_program(library("triangle"), "-Wl,--no-as-needed", needed)
            self.check([built], 1, message, LD_LIBRARY_PATH=str(toolkit_libraries()))

    def test_a_library_that_margay_supplies(self) -> None:
        link = [f"-L{LIBRARY.parent / 'margay'}", "-l:libcusolver.so.12"]
        for call, problems, message in (
            ("cusolverDnCreate", 0, "imports cuSOLVER, which Margay supplies"),
            ("cusolverRfSolve", 1, "can call cusolverRfSolve, which is not supported"),
        ):
            source = self.write("main.c", f"int {call}(); int main() {{ return {call}(); }}")
            self.check([make("solver", "cc", source, *link)], problems, message)

    def test_an_unsupported_instruction(self) -> None:
        parts = ["1 of 2 kernel(s)", "odd cannot run", "frobnicate"]
        self.check([self.write("two.ptx", PTX)], 1, *parts)

    def test_programs_without_cuda(self) -> None:
        self.check(["sh"], 0, "neither it nor its libraries use CUDA")
        self.check(
            [self.write("a\033[2J\nb", "#!/bin/sh\n")], 0, r"a\x1b[2J\x0ab", "it is a script"
        )
        static = make("static", "cc", "-static", self.write("main.c", "int main() {}"))
        self.check([static], 1, "fully static")

    def test_what_a_command_loads(self) -> None:
        flags = ["-shared", "-Xcompiler=-fPIC", "-Xfatbin=-compress=false", "-arch=compute_90"]
        source = self.write("stores.cu", KERNELS)
        image = bytearray(nvcc("stores.so", *flags, "-code=sm_90", source).read_bytes())
        # The instruction that has this number gets an opcode that none has.
        start = image.index(bytes.fromhex("78563412"), image.index(b"\x50\xed\x55\xba")) - 4
        image[start : start + 2] = b"\xff\x7f"
        plugin = self.write("a plugin.so", bytes(image))
        load = [sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", str(plugin)]
        parts = ["it is run", str(plugin), "3 of 4 kernel(s)", "taken to run", "store<305419896>"]
        self.check(["--", "sh", "-c", '"$@"; true', "sh", *load], 1, *parts, "unknown")

    def test_a_command_that_loads_no_cuda_or_fails(self) -> None:
        self.check(["--", "sh", "-c", "true"], 0, "none of which uses CUDA")
        self.check(["--", "sh", "-c", "exit 3"], 1, "it ended with status 3")
        self.check(["sh", "--", "-c", "exit 3"], 1, "it ended with status 3")

    def test_damaged_files(self) -> None:
        whole, cut = program().read_bytes(), self.scratch() / "cut"
        for size in (0, 4, 70, 5000, len(whole) // 2):
            cut.write_bytes(whole[:size])
            self.check([cut], 1, "problem:")

    def test_mistakes(self) -> None:
        cases = {"absent": "no such file", "/": "not a regular file", "-x": "unexpected argument"}
        for word, message in cases.items():
            result = run([MARGAY, "doctor", word])
            self.assertIn(message, result.stderr)
            self.assertEqual(result.returncode, 2)
