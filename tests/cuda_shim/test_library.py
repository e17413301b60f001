"""What libmargay.so shows to a process, and that it shows nothing to one that uses no CUDA."""

import re
import sys

from tests.support.harness import LIBRARY, TESTS, ProgramTest, margay_run, run

PRELOAD = {"LD_PRELOAD": LIBRARY}


class Library(ProgramTest):
    def test_a_shell_behaves_as_without_it(self) -> None:
        command = ["bash", "-c", 'ls "$0"; ls /nowhere; trap -p; exit 3', str(TESTS)]
        plain, preloaded = run(command), run(command, PRELOAD)
        self.assertIn("CMakeLists.txt", plain.stdout)
        self.assertEqual(
            (preloaded.returncode, preloaded.stdout, preloaded.stderr),
            (3, plain.stdout, plain.stderr),
        )

    def test_it_takes_no_thread_signal_file_or_address_space(self) -> None:
        command = ["sh", "-c", "grep -E '^(Threads|SigCgt|SigBlk)' /proc/self/status; ls /dev/fd/"]
        self.assert_prints(run(command, PRELOAD), run(command).stdout)
        size = run(["grep", "VmSize", "/proc/self/status"], PRELOAD).stdout
        self.assertLess(int(size.split()[1]), 64 * 1024)

    def test_it_exports_only_cuda_and_its_hooks(self) -> None:
        listing = run(["nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY]).stdout
        others = {
            name for name in listing.split() if not re.match(r"(__|lib)?cu|(lib)?nccl|nvml", name)
        }
        hooks = {"__gmon_start__", "__monstartup", "__asan_default_options", "dlopen"}
        hooks |= {"stat", "stat64", "__xstat", "__xstat64"}
        hooks |= {"margay_wait_for_work", "margay_take_fault"}
        self.assertEqual(others, hooks | {"margay_runtime_functions", "margay_library_dispatch"})

    def test_each_stand_in_has_its_own_abi(self) -> None:
        script = (
            "import ctypes, sys; version = ctypes.c_int();"
            "ctypes.CDLL(sys.argv[1]).cudaRuntimeGetVersion(ctypes.byref(version));"
            "print(version.value // 1000)"
        )
        for major in ("11.0", "12", "13"):
            result = margay_run(sys.executable, "-c", script, f"libcudart.so.{major}")
            self.assert_prints(result, f"{major[:2]}\n")
