"""CUDA's environment variables do what they do on a GPU."""

import sys
from pathlib import Path

from tests.support.harness import (
    DRIVER,
    MARGAY,
    ProgramTest,
    Result,
    Word,
    nvcc,
    run,
)

SOURCES = Path(__file__).resolve().with_name("programs")
NO_DEVICE = "100 100 -1 100 100 100 3"
INVALID_DEVICE = "101 101 -1 101 101 101 3"
FIRST = "GPU-4d617267-6179-0000-0000-000000000000"
VISIBLE = {
    **dict.fromkeys(["0", " 0", "0 ", "0,", "00", "+0", "0abc", "0;1", "0,3,1", "0,-1,0"], "0"),
    **dict.fromkeys([FIRST, FIRST.upper(), FIRST + "x", "GPU-4", "0,GPU-5", "GPU-4,1"], "0"),
    **dict.fromkeys(["", " ", "-1", "3,0", ",0", "all", '"0"', "9" * 30, "GPU-"], NO_DEVICE),
    **dict.fromkeys([FIRST.lower(), FIRST[4:], "GPU-4dx", "MIG-" + FIRST], NO_DEVICE),
    **dict.fromkeys(["0,0", "1,2,1", f"{FIRST},GPU-4"], INVALID_DEVICE),
    "2,1": "21",
    "0, 2,-1,1": "02",
    "GPU-6d,GPU-4d617267-6": "20",
}
LOG_CALLBACK = """
import ctypes as c
cuda, handle = c.CDLL("libcuda.so.1"), c.c_void_p()
@c.CFUNCTYPE(None, c.c_int64, c.c_int, c.c_char_p, c.c_size_t)
def show(data, level, message, length): print(data, level, message[:length].decode())
print(cuda.cuLogsRegisterCallback(show, 7, c.byref(handle)), cuda.cudaSetDevice(9))
print(cuda.cuLogsUnregisterCallback(handle), cuda.cudaSetDevice(9), end=" ")
print(cuda.cudaLogsUnregisterCallback(handle))
"""
NVML = """
import ctypes as c
nvml, count, device = c.CDLL("libnvidia-ml.so.1"), c.c_int(), c.c_void_p()
memory = (c.c_uint64 * 3)()
c.CDLL("libcudart.so.13").cudaMalloc(c.byref(c.c_void_p()), c.c_size_t(64 << 20))
nvml.nvmlInit_v2(), nvml.nvmlDeviceGetCount_v2(c.byref(count))
for index in range(count.value):
    nvml.nvmlDeviceGetHandleByIndex_v2(index, c.byref(device))
    nvml.nvmlDeviceGetMemoryInfo(device, memory)
    print(memory[2] >> 20)
"""


def section(name: str, *prefix: Word, **variables: Word) -> Result:
    program = nvcc("variables", SOURCES / "variables.cu", *DRIVER)
    return run([*prefix, MARGAY, "run", "--devices=3", "--", program, name], variables)


class CudaVariables(ProgramTest):
    def test_visible_devices(self) -> None:
        self.assert_prints(section("devices"), "012\n")
        for value, expected in VISIBLE.items():
            with self.subTest(value):
                self.assert_prints(section("devices", CUDA_VISIBLE_DEVICES=value), expected + "\n")

    def test_a_log_callback_hears_of_failed_calls(self) -> None:
        heard = "7 0 Returning 101 (cudaErrorInvalidDevice): invalid device ordinal\n"
        result = run([MARGAY, "run", sys.executable, "-c", LOG_CALLBACK])
        self.assert_prints(result, f"{heard}0 101\n0 101 1\n")

    def test_nvml_sees_every_device(self) -> None:
        command: list[Word] = [MARGAY, "run", "--devices=3", "--memory=256M", sys.executable]
        self.assert_prints(run([*command, "-c", NVML], {"CUDA_VISIBLE_DEVICES": "2"}), "0\n0\n64\n")

    def test_device_order(self) -> None:
        for value in ("FASTEST_FIRST", "PCI_BUS_ID"):
            self.assert_prints(section("devices", CUDA_DEVICE_ORDER=value), "012\n")
        for value in ("", "pci_bus_id"):
            self.assert_prints(section("devices", CUDA_DEVICE_ORDER=value), INVALID_DEVICE + "\n")

    def test_launch_blocking(self) -> None:
        self.assert_prints(section("blocking", CUDA_LAUNCH_BLOCKING="1"), "1111000\n")
        self.assert_prints(section("blocking", CUDA_LAUNCH_BLOCKING="0"), "0000000\n")
        for value, code in {"1": 700, " 01": 700, "": 0, "2": 0, "true": 0}.items():
            self.assertEqual(section("fault", CUDA_LAUNCH_BLOCKING=value).stdout, f"{code} 700\n")

    def test_waiting_on_an_exception(self) -> None:
        result = section("fault", "timeout", "2", CUDA_DEVICE_WAITS_ON_EXCEPTION="1")
        self.assertRegex(result.stderr, r"(?s)invalid 4-byte .*waits for a debugger\n$")
        self.assertEqual((result.stdout, result.returncode), ("", 124))

    def test_persisting_cache(self) -> None:
        half = {"CUDA_DEVICE_DEFAULT_PERSISTING_L2_CACHE_PERCENTAGE_LIMIT": "50"}
        self.assert_prints(section("persisting", **half), "26214400\n")

    def test_log_file(self) -> None:
        line = r"\[[\d:.]{12}\]\[\d+\]\[CUDA\]\[E\] Returning 101 \(cudaErrorInvalidDevice\): .*\n"
        log = self.scratch() / "log"
        self.assert_prints(section("devices", CUDA_LOG_FILE=log), "012\n")
        self.assertRegex(log.read_text(), rf"\A{line}\Z")
        self.assertRegex(section("devices", CUDA_LOG_FILE="stderr").stderr, rf"\A{line}\Z")
        self.assertIn("cannot write to", section("devices", CUDA_LOG_FILE=log / "below").stderr)
