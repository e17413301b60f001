"""Which code runs, what is refused, and what a cubin tells of its kernels.

The files in code/ that end in .out are an H100's output. What concerns other devices, or a run
without --arch, follows from the manual and from docs/sass.md.
"""

import os
import sys
import unittest
from itertools import product
from pathlib import Path

from tests.runtime.code import code_images
from tests.support.harness import (
    ENGINES,
    MARGAY,
    NVCC,
    STAND_INS,
    ProgramTest,
    Result,
    Word,
    make,
    run,
)

SOURCES = Path(__file__).resolve().with_name("programs")
TOOLKIT = Path(NVCC).resolve().parent.parent
OTHER_NVCC = os.environ.get("MARGAY_TEST_OTHER_NVCC", "")
H100 = "--arch=sm_90"
DRIVER = [f"-L{STAND_INS}", "-lcuda"]
needs_linker = unittest.skipUnless(any(TOOLKIT.glob("lib*/libnvJitLink.so.*")), "no nvJitLink")


def build(source: str, *flags: str) -> Path:
    return make(Path(source).stem, NVCC, "-std=c++17", "-w", SOURCES / source, *flags)


def codes(*pairs: str) -> list[str]:
    """`75:sm_90` is machine code for sm_90, compiled from PTX for sm_75."""
    return [f"-gencode=arch=compute_{pair.replace(':', ',code=')}" for pair in pairs]


def margay(flags: str, *command: Word, **variables: str) -> Result:
    variables["LD_LIBRARY_PATH"] = f"{TOOLKIT / 'lib'}:{TOOLKIT / 'lib64'}"
    return run([MARGAY, "run", *flags.split(), "--", *command], variables)


def recorded(name: str) -> str:
    return (SOURCES / f"{name}.out").read_text()


class Loading(ProgramTest):
    def load(self, flags: str, *images: Path, **variables: str) -> Result:
        return margay(flags, build("loading.cpp", *DRIVER), *images, **variables)

    def as_module(self, flags: str, image: Path) -> str:
        return self.load(flags, image).stdout.splitlines()[1].split(": ")[1]

    def test_an_h100_takes_and_refuses_these(self) -> None:
        images = code_images.for_choice() + code_images.with_mistakes()
        for arch in ("sm_90", "sm_90a"):
            self.assertEqual(self.load(f"--arch={arch}", *images).stdout, recorded("loading"))

    @needs_linker
    def test_cuda_s_variables(self) -> None:
        images = code_images.for_choice()
        for stem, names in [("forced", "FORCE_PTX FORCE"), ("disabled", "DISABLE_PTX DISABLE")]:
            for name in names.split():
                result = self.load(H100, *images, **{f"CUDA_{name}_JIT": "1"})
                self.assertEqual(result.stdout, recorded(f"loading_{stem}"))
        self.assert_prints(self.load("", CUDA_MODULE_LOADING="EAGER"), "loading is eager\n")

    def test_other_devices(self) -> None:
        refused = "cuModuleLoadData NO_BINARY_FOR_GPU"
        for device, names, expected in [
            ("sm_86", "sm_80 sm_89 compute_75", "800"),
            ("sm_89", "sm_80 sm_86", "860"),
            ("sm_89", "sm_87", refused),
            ("sm_80", "sm_86", refused),
            ("sm_100", "sm_90a compute_90a", refused),
            ("sm_100", "sm_90a compute_90a compute_90", "900"),
            ("sm_100a", "sm_100 sm_100a", "1001"),
            ("sm_103", "sm_100a sm_100f", "1002"),
            ("sm_103", "compute_100f compute_100a compute_90", "1002"),
            ("sm_120", "sm_100f compute_100f", refused),
            ("sm_121", "sm_120a compute_120a", refused),
        ]:
            with self.subTest(device=device, names=names):
                image = code_images.fatbin(*names.split())
                self.assertEqual(self.as_module(f"--arch={device}", image), expected)
        self.assertEqual(self.as_module("--arch=sm_103", code_images.lone("sm_100a")), refused)
        self.assertEqual(self.as_module("--arch=sm_103", code_images.lone("sm_100f")), "1002")

    def test_without_arch_foreign_code_runs_after_one_line(self) -> None:
        for image, mark, taken in [
            (code_images.lone("sm_80"), 800, "machine code for sm_80"),
            (code_images.lone("compute_120"), 1200, "PTX 9.0 for sm_120"),
            (code_images.lone("compute_90@9.1"), 900, "PTX 9.1 for sm_90"),
        ]:
            result = self.load("", image)
            self.assertEqual(result.stdout.count(f": {mark}\n"), 3)
            self.assertRegex(result.stderr, rf"\Amargay: .*: running its {taken}\n\Z")

    def test_mistakes_are_refused_without_arch_too(self) -> None:
        for image in code_images.with_mistakes():
            self.assertEqual(self.as_module("", image), "cuModuleLoadData INVALID_PTX")

    def test_an_unsupported_instruction_spares_the_other_kernels(self) -> None:
        other = ".entry other() { wgmma.fence.sync.aligned; }"
        image = code_images.written("unsupported.ptx", code_images.ptx("90a", rest=other))
        result = self.load(H100, image)
        self.assertEqual((result.stdout.count(": 901\n"), result.stderr), (3, ""))


REGISTERED = {
    "plain": [],
    "older_ptx": codes("90:sm_90", "75:compute_75"),
    "specific": ["-arch=sm_90a"],
    "foreign": codes("75:sm_75", "120:compute_120"),
    "linked": ["-rdc=true"],
    "linked_older_ptx": ["-rdc=true", *codes("90:sm_90", "75:compute_75")],
    "linked_foreign": ["-rdc=true", *codes("75:sm_75")],
}


class Registered(ProgramTest):
    def outcome(self, name: str, flags: str, **variables: str) -> tuple[str, str]:
        result = margay(flags, build("registered.cu", *REGISTERED[name]), **variables)
        return result.stdout.splitlines()[-1], result.stderr

    def test_as_an_h100(self) -> None:
        outputs = [
            f"{name}\n{margay(H100, build('registered.cu', *flags)).stdout}"
            for name, flags in REGISTERED.items()
        ]
        self.assertEqual("".join(outputs), recorded("registered"))

    def test_what_an_h100_runs_is_silent_with_each_isa(self) -> None:
        for name, arch in product(["plain", "linked"], ["", H100]):
            self.assertEqual(self.outcome(name, arch), ("ran 750, PTX 75, binary 90", ""))
            self.assertEqual(
                self.outcome(name, f"{arch} --isa=sass"), ("ran 750, PTX 75, binary 75", "")
            )
        self.assertEqual(self.outcome("specific", "--isa=ptx"), ("ran 901, PTX 90, binary 90", ""))
        self.assertEqual(self.outcome("older_ptx", "--isa=ptx"), ("ran 750, PTX 75, binary 90", ""))

    def test_foreign_code(self) -> None:
        for name in ("foreign", "linked_foreign"):
            ran, said = self.outcome(name, "")
            self.assertEqual(ran, "ran 750, PTX 75, binary 75")
            self.assertRegex(said, r"\Amargay: .*running its machine code for sm_75\n\Z")
        for flags, variables in [(f"{H100} --isa=sass", {}), ("", {"MARGAY_ARCH": "sm_90"})]:
            ran, said = self.outcome("foreign", flags, **variables)
            self.assertEqual(ran, "ran 0, PTX 0, binary 0")
            self.assertIn("no code that sm_90 can run", said)

    def test_forcing_ptx(self) -> None:
        for name in ("older_ptx", "linked_older_ptx"):
            outcome = self.outcome(name, "", CUDA_FORCE_PTX_JIT="1")
            self.assertEqual(outcome, ("ran 750, PTX 75, binary 90", ""))


class Kernels(ProgramTest):
    @needs_linker
    def test_handles_and_compiler_options(self) -> None:
        result = margay(H100, build("handles.cu", "-arch=sm_90", *DRIVER))
        self.assertEqual(result.stdout, recorded("handles"))

    def test_a_node_keeps_its_host_function_through_the_driver_api(self) -> None:
        self.assert_prints(margay("", build("node_function.cu", *DRIVER)), "same = 1\n")

    def test_registers_limit_launches(self) -> None:
        program = build("resources.cu", "-arch=sm_90")
        for isa in ("auto", "ptx", "sass"):
            self.assert_prints(margay(f"--isa={isa}", program), recorded("resources"))

    def test_a_cubin_for_another_device_guides_its_ptx(self) -> None:
        heavy = margay("", build("resources.cu")).stdout.split("heavy")[1].split("spills")[0]
        self.assertIn("threads: cudaErrorLaunchOutOfResources", heavy)

    def test_it_refuses_no_launch_that_the_device_s_own_count_may_allow(self) -> None:
        for registers, expected in [(72, "cudaSuccess"), (80, "cudaErrorLaunchOutOfResources")]:
            program = build("full_block.cu", f"-maxrregcount={registers}", "-arch=sm_75")
            self.assert_prints(margay("", program), f"{registers} registers: {expected}\n")
        own = build("full_block.cu", "-maxrregcount=72", "-arch=sm_90")
        self.assert_prints(margay("", own), "72 registers: cudaErrorLaunchOutOfResources\n")

    def test_a_frame_beside_a_recursion_does_not_count_against_it(self) -> None:
        for code in ("90:compute_90", "90:sm_90"):
            program = build("beside_recursion.cu", "-rdc=true", *codes(code))
            self.assert_prints(margay("", program), "cudaSuccess 684\n")

    def test_the_stack_ends_where_a_gpu_s_does(self) -> None:
        program = build("stack.cu", "-arch=sm_90")
        cases = [line.split(":")[0].split() for line in recorded("stack").splitlines()]
        for engine, isa in product(ENGINES, ["ptx", "sass"]):
            with self.subTest(engine=engine, isa=isa):
                runs = [margay(f"--engine={engine} --isa={isa}", program, *case) for case in cases]
                self.assertEqual("".join(each.stdout for each in runs), recorded("stack"))
                self.assertIn("stack overflow", runs[0].stderr)

    def test_frames_of_ptx_alone_are_estimated_low(self) -> None:
        program = build("stack.cu", *codes("90:compute_90"))
        for kernel, on_gpu in [("small", 42), ("large", 8)]:
            depth = int(margay("", program, kernel, "1024").stdout.split()[7])
            self.assertIn(depth, range(on_gpu, on_gpu * 3 + 3))

    def test_vector_atomics_need_the_vector_s_alignment(self) -> None:
        program = build("vector_atomics.cu", "-arch=sm_90")
        for engine, isa, (form, size) in product(ENGINES, ["ptx", "sass"], enumerate([8, 16, 4])):
            with self.subTest(engine=engine, isa=isa, form=form):
                flags = f"--engine={engine} --isa={isa}"
                self.assert_prints(margay(flags, program, str(form), str(size)), "cudaSuccess\n")
                result = margay(flags, program, str(form), str(size // 2))
                self.assertEqual(result.stdout, "cudaErrorMisalignedAddress\n")


class Versions(ProgramTest):
    def check(self, nvcc: str) -> None:
        libraries = Path(nvcc).resolve().parent.parent / "lib"
        for kind in ("static", "shared"):
            flags = [
                f"-cudart={kind}",
                f"-L{libraries}",
                f"-Xlinker=--enable-new-dtags,-rpath,{libraries}",
                "-ldl",
            ]
            program = make("version", nvcc, "-w", SOURCES / "version.cpp", *flags)
            self.assert_prints(run([MARGAY, "run", "--", program]), "0\n")

    def test_a_runtime_tells_its_own_version(self) -> None:
        self.check(NVCC)

    @unittest.skipUnless(OTHER_NVCC, "MARGAY_TEST_OTHER_NVCC names no second toolkit")
    def test_so_does_that_of_another_toolkit(self) -> None:
        self.check(OTHER_NVCC)

    def test_newer_calls(self) -> None:
        result = margay("", sys.executable, SOURCES / "newer_calls.py")
        self.assertEqual(result.stdout, "[0, 0, 1]\n0 [10, 11]\n801\n")
        self.assertIn("cudaMemGetLocationInfo is not supported", result.stderr)
