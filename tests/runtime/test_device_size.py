"""The device has an H100's SMs on any host, and no more memory than the host can give."""

import re
import shutil
import sys
import unittest
from pathlib import Path

from tests.support.harness import (
    DRIVER,
    ENGINES,
    MARGAY,
    ProgramTest,
    Result,
    Word,
    nvcc,
    run,
)

SOURCES = Path(__file__).resolve().with_name("programs")
LIMITED = ["sh", "-c", 'ulimit -v 8000000 && exec "$@"', "sh"]
NVML_MEMORY = """
import ctypes as c
nvml, device, memory = c.CDLL("libnvidia-ml.so.1"), c.c_void_p(), (c.c_uint64 * 3)()
nvml.nvmlInit_v2(), nvml.nvmlDeviceGetHandleByIndex_v2(0, c.byref(device))
def show():
    nvml.nvmlDeviceGetMemoryInfo(device, memory)
    print(*(bytes >> 20 for bytes in memory))
show()
c.CDLL("libcudart.so.13").cudaMalloc(c.byref(c.c_void_p()), c.c_size_t(64 << 20))
show()
"""


def sms() -> Path:
    """For sm_75, so that every device can run it."""
    return nvcc("sms", SOURCES / "sms.cu", "-arch=sm_75")


def capacity() -> Path:
    return nvcc("capacity", SOURCES / "capacity.cu", *DRIVER)


def section(program: Path, name: str, *options: str, limited: bool = False) -> Result:
    prefix: list[Word] = [*LIMITED] if limited else []
    return run([*prefix, MARGAY, "run", *options, "--", program, name])


class Multiprocessors(ProgramTest):
    def test_registers_describe_the_device(self) -> None:
        cases = {
            "--threads=1": (132, 64),
            "--threads=200": (132, 64),
            "--sms=5": (5, 64),
            "--seed=1": (132, 64),
            "--arch=sm_86": (132, 48),
            "--arch=sm_75 --isa=sass": (132, 32),
        }
        for options, (count, warps) in cases.items():
            for engine in ENGINES:
                with self.subTest(options=options, engine=engine):
                    self.assert_prints(
                        section(sms(), "registers", f"--engine={engine}", *options.split()),
                        f"{count} SMs, nsmid {count}, nwarpid {warps}, "
                        f"{count} ids up to {count - 1}\n",
                    )

    def test_no_sm_has_more_blocks_than_fit(self) -> None:
        for engine in ENGINES:
            self.assertRegex(section(sms(), "occupancy", f"--engine={engine}").stdout, r" = 1\n$")

    def test_a_full_device_meets_at_a_barrier_within_limited_addresses(self) -> None:
        for engine in ENGINES:
            result = section(sms(), "barrier", f"--engine={engine}", "--threads=2", limited=True)
            self.assert_prints(result, "264 blocks met\n4224 blocks met\n")

    def test_a_cooperative_grid_fills_the_device(self) -> None:
        for option in [*(f"--engine={engine}" for engine in ENGINES), "--threads=1"]:
            self.assertRegex(
                section(sms(), "cooperative", option).stdout,
                r"\A.* = 3\n.* = 2\n.*: cudaErrorCooperativeLaunchTooLarge\n\Z",
            )

    def test_a_full_grids_barriers_order_it_for_the_checker(self) -> None:
        result = run([*LIMITED, MARGAY, "check", "--", sms(), "cooperative"])
        self.assertRegex(result.stdout, r"\A.* = 3\n.* = 2\n")
        self.assertEqual(result.returncode, 0, result.stderr)


class Memory(ProgramTest):
    def sizes(self, *options: str, limited: bool = False) -> tuple[int, int]:
        output = section(capacity(), "sizes", *options, limited=limited).stdout
        free, *totals = map(int, output.split())
        self.assertEqual(totals, totals[:1] * 3)
        return free, totals[0]

    def test_free_memory_is_the_hosts(self) -> None:
        host = dict(re.findall(r"(\w+): +(\d+)", Path("/proc/meminfo").read_text()))
        free, total = self.sizes()
        self.assertLessEqual(total, int(host["MemTotal"]) << 10)
        self.assertLess(free, total * 15 // 16)
        free, total = self.sizes("--memory=1T")
        self.assertEqual(total, 1 << 40)
        self.assertLess(free, int(host["MemTotal"]) << 10)

    def test_spellings_of_a_size(self) -> None:
        for size in ("268435456", "262144k", "256M", "256MB", "256 MiB", "0.25g"):
            self.assertEqual(self.sizes(f"--memory={size}"), (256 << 20, 256 << 20), size)

    def test_bad_sizes_and_counts(self) -> None:
        sizes = [f"--memory={size}" for size in ("", "8", "-1G", "1X", "G", "1e9", "2T", "1.2.3G")]
        for option in [*sizes, "--sms=0", "--sms=1025", "--sms=many"]:
            result = run([MARGAY, "run", option, "true"])
            self.assertRegex(result.stderr, r"is not a (size of memory|number of SMs): use ")
            self.assertEqual(result.returncode, 2)

    def statuses(self, result: Result) -> list[str]:
        self.assertEqual((result.stderr, result.returncode), ("", 0))
        return [line.split()[-1].removeprefix("cudaError") for line in result.stdout.splitlines()]

    def test_contexts_share_a_device_and_host_memory_is_apart(self) -> None:
        self.assertEqual(
            self.statuses(section(capacity(), "exhaustion", "--memory=256M")),
            ["56", *["MemoryAllocation"] * 2, *["cudaSuccess"] * 2, "2", "256"],
        )

    def test_devices_share_the_host(self) -> None:
        self.assertEqual(
            self.statuses(section(capacity(), "sharing", "--memory=1T", "--devices=2")),
            ["cudaSuccess", *["MemoryAllocation"] * 3, "cudaSuccess"],
        )

    def test_nvml(self) -> None:
        result = run([MARGAY, "run", "--memory=256M", sys.executable, "-c", NVML_MEMORY])
        self.assert_prints(result, "256 256 0\n256 192 64\n")

    def test_most_of_what_is_free_can_be_had_at_once(self) -> None:
        result = section(capacity(), "mostAtOnce", limited=True)
        self.assertEqual(self.statuses(result), ["cudaSuccess"])

    def test_reading_untouched_memory_frees_none(self) -> None:
        self.assertEqual(self.statuses(section(capacity(), "reading", "--memory=1T")), ["1"])

    def test_limited_addresses(self) -> None:
        self.assertLessEqual(self.sizes(limited=True)[1], 8000000 << 10)
        smaller = [word.replace("8000000", "2000000") for word in LIMITED]
        for engine in ENGINES:
            options = [f"--engine={engine}", "--threads=2"]
            result = run([*smaller, MARGAY, "run", *options, capacity(), "addresses"])
            self.assertEqual(self.statuses(result), ["1", "MemoryAllocation", "7"])

    @unittest.skipUnless(shutil.which("valgrind"), "there is no Valgrind")
    def test_valgrind(self) -> None:
        valgrind = ["valgrind", "--quiet", "--leak-check=full", "--show-possibly-lost=no"]
        for engine in ENGINES:
            options = [f"--engine={engine}", "--sms=2", "--threads=2"]
            result = run([MARGAY, "run", *options, "--", *valgrind, sms(), "barrier"])
            self.assert_prints(result, "4 blocks met\n64 blocks met\n")
