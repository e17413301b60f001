"""NVML, as a program that finds it with dlopen sees it."""

import sys
from pathlib import Path

from tests.support.harness import ProgramTest, margay_run

SOURCES = Path(__file__).resolve().with_name("programs")


class Nvml(ProgramTest):
    def test_it_finds_the_devices_of_the_driver_api(self) -> None:
        script = SOURCES / "devices.py"
        result = margay_run(sys.executable, script, variables={"MARGAY_DEVICES": "2"})
        self.assert_prints(result, "checked\n")

    def test_it_names_what_it_lacks(self) -> None:
        script = (
            "import ctypes; nvml = ctypes.CDLL('libnvidia-ml.so.1'); nvml.nvmlInit_v2();"
            "nvml.nvmlErrorString.restype = ctypes.c_char_p;"
            "codes = [nvml.nvmlDeviceGetPowerUsage(None, None) for _ in range(2)];"
            "print(codes, nvml.nvmlErrorString(codes[0]).decode())"
        )
        result = margay_run(sys.executable, "-c", script)
        self.assertEqual(result.stdout, "[3, 3] Not Supported\n")
        self.assertRegex(result.stderr, r"\Amargay: nvmlDeviceGetPowerUsage is not supported.*\n\Z")
