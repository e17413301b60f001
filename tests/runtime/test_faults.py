"""Wrong kernels and damaged device code get the GPU's error and a message, on both engines."""

import functools
import re
import signal
import struct
from collections.abc import Callable
from pathlib import Path

from tests.support.harness import (
    ENGINES,
    NVCC,
    ProgramTest,
    make,
    margay_run,
)

SOURCES = Path(__file__).resolve().with_name("programs")
FATBIN_MAGIC = struct.pack("<I", 0xBA55ED50)
FATBIN_HEADER_BYTES = 16
GUILTY_THREAD = r"  thread \(5,0,0\) of block \(1,0,0\) "


@functools.cache
def mistakes(compressed: bool = False) -> Path:
    packing = ["-Xfatbin", "-compress-all"] if compressed else ["--no-compress"]
    target = "-gencode=arch=compute_90a,code=compute_90a"
    return make("mistakes", NVCC, "-w", target, *packing, SOURCES / "faults.cu")


def ptx_fatbin(program: bytearray) -> int:
    """The offset of the fatbin whose first entry is PTX. The linker adds one that has none."""
    found = re.search(re.escape(FATBIN_MAGIC) + rb"\x01\0\x10\0.{8}\x01\0", program, re.DOTALL)
    assert found
    return found.start()


class BadInput(ProgramTest):
    def check(
        self, program: Path, mistake: str, error: str, message: str, lasting: bool = True
    ) -> None:
        """Both engines give this error and message; unless it is lasting, the next kernel runs."""
        then, stored = (error, 0) if lasting else ("cudaSuccess", 42)
        for engine in ENGINES:
            with self.subTest(mistake=mistake, engine=engine):
                result = margay_run(program, mistake, engine=engine)
                self.assertEqual(
                    result.stdout, f"first: {error}\nthen: {then}\nstored: {stored}\nhost: 7\n"
                )
                self.assertRegex(result.stderr, message)
                self.assertEqual(result.stderr.count("margay: "), error != "cudaSuccess")
                self.assertEqual(result.returncode, 0)


class WrongKernels(BadInput):
    def check_fault(self, mistake: str, error: str, headline: str, instruction: str) -> None:
        message = rf"^margay: {re.escape(headline)}.*\n{GUILTY_THREAD}.*\n  .*{instruction}"
        self.check(mistakes(), mistake, error, message)

    def test_a_correct_kernel_is_left_alone(self) -> None:
        self.check(mistakes(), "none", "cudaSuccess", "^$", lasting=False)

    def test_writing_through_a_host_or_wild_pointer(self) -> None:
        headline = "invalid 4-byte global write in store(int*)"
        for mistake in ("write-host", "null", "wild", "far-past-end"):
            self.check_fault(mistake, "cudaErrorIllegalAddress", headline, r"st\.global")

    def test_reading_through_a_host_pointer(self) -> None:
        headline = "invalid 4-byte global read in load(int const*, int*)"
        self.check_fault("read-host", "cudaErrorIllegalAddress", headline, r"ld\.global")

    def test_wild_shared_address(self) -> None:
        headline = "invalid 4-byte shared write in storeShared(int)"
        self.check_fault("wild-shared", "cudaErrorIllegalAddress", headline, r"st\..*shared")

    def test_misaligned_pointer(self) -> None:
        headline = "misaligned 4-byte global write in store(int*)"
        self.check_fault("misaligned", "cudaErrorMisalignedAddress", headline, r"st\.global")

    def test_stack_overflow(self) -> None:
        headline = "stack overflow in recurse(int*, int)"
        self.check_fault("overflow", "cudaErrorIllegalAddress", headline, "descend")

    def test_an_unsupported_instruction_fails_only_its_kernel(self) -> None:
        message = r"kernel multisample\(\).*a multisample texture"
        self.check(mistakes(), "unsupported", "cudaErrorNotSupported", message, lasting=False)

    def test_the_host_faults_on_device_memory(self) -> None:
        for engine in ENGINES:
            result = margay_run(mistakes(), "host-reads-device", engine=engine)
            self.assertEqual(result.returncode, -signal.SIGSEGV)


class DamagedCode(BadInput):
    def damaged(self, damage: Callable[[bytearray], None], compressed: bool = False) -> Path:
        contents = bytearray(mistakes(compressed).read_bytes())
        damage(contents)
        program = self.scratch() / "damaged"
        program.write_bytes(contents)
        program.chmod(0o755)
        return program

    def test_truncated_fatbin(self) -> None:
        def shorten(program: bytearray) -> None:
            struct.pack_into("<Q", program, ptx_fatbin(program) + 8, 200)

        message = r"damaged.*bad fatbin at offset 24: an entry declares \d+ bytes"
        self.check(self.damaged(shorten), "none", "cudaErrorInvalidKernelImage", message)

    def test_corrupt_fatbin(self) -> None:
        def overwrite_payload(program: bytearray) -> None:
            entry = ptx_fatbin(program) + FATBIN_HEADER_BYTES
            payload = entry + struct.unpack_from("<I", program, entry + 4)[0]
            program[payload : payload + 64] = b"\xff" * 64

        program = self.damaged(overwrite_payload, compressed=True)
        message = r"damaged.*bad fatbin at offset 16: the entry's (zstd|LZ4) data is corrupt"
        self.check(program, "none", "cudaErrorInvalidKernelImage", message)

    def test_truncated_ptx(self) -> None:
        def cut(program: bytearray) -> None:
            start = program.index(b"ld.global", ptx_fatbin(program))
            end = program.index(b"\0", start)
            program[start:end] = bytes(end - start)

        message = r"damaged.*\.ptx:\d+:\d+: "
        self.check(self.damaged(cut), "none", "cudaErrorInvalidPtx", message)

    def test_corrupt_ptx_fails_only_its_kernel(self) -> None:
        def misspell(program: bytearray) -> None:
            at = program.index(b"ld.global", ptx_fatbin(program))
            program[at : at + len(b"ld.global")] = b"ld.glibal"

        contents = mistakes().read_bytes()
        text = contents[: contents.index(b"ld.global")]
        line = text[text.rindex(b"\0", 0, text.rindex(b".version")) :].count(b"\n") + 1
        message = rf"damaged.*\.ptx:{line}:\d+: .*glibal"
        self.check(self.damaged(misspell), "read-host", "cudaErrorInvalidPtx", message, False)
