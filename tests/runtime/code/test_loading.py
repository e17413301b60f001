"""Which code runs, what is refused, and what a cubin tells of its kernels.

What concerns other devices than an H100, or a run without --arch, follows from the manual and
from docs/sass.md.
"""

import sys
from itertools import product
from pathlib import Path

from tests.recordings.head import body_of
from tests.recordings.programs import build
from tests.runtime.code import code_images, record
from tests.runtime.code.record import REGISTERED, SOURCES, build_for, codes
from tests.support.harness import (
    DRIVER,
    ENGINES,
    MARGAY,
    NVCC,
    OTHER_NVCC,
    TOOLKIT,
    ProgramTest,
    Result,
    Word,
    make,
    needs_nvjitlink,
    needs_other_nvcc,
    run,
)

H100 = "--arch=sm_90"


def margay(flags: str, *command: Word, **variables: str) -> Result:
    variables["LD_LIBRARY_PATH"] = f"{TOOLKIT / 'lib'}:{TOOLKIT / 'lib64'}"
    return run([MARGAY, "run", *flags.split(), "--", *command], variables)


def recorded(name: str) -> str:
    return body_of(SOURCES / f"{name}.out")


def runner(flags: str) -> record.Runner:
    return lambda command, variables: margay(flags, *command, **variables).stdout


class Loading(ProgramTest):
    def load(self, flags: str, *images: Path, **variables: str) -> Result:
        return margay(flags, build(SOURCES / "loading.cpp"), *images, **variables)

    def as_module(self, flags: str, image: Path) -> str:
        return self.load(flags, image).stdout.splitlines()[1].split(": ")[1]

    def test_an_h100_takes_and_refuses_these(self) -> None:
        for arch in ("sm_90", "sm_90a"):
            self.assertEqual(record.loading(runner(f"--arch={arch}")), recorded("loading"))

    @needs_nvjitlink
    def test_cuda_s_variables(self) -> None:
        for stem, names in [("forced", "FORCE_PTX FORCE"), ("disabled", "DISABLE_PTX DISABLE")]:
            for name in names.split():
                printed = record.loading(runner(H100), f"CUDA_{name}_JIT")
                self.assertEqual(printed, recorded(f"loading_{stem}"))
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
        other = ".entry other() { .reg .b64 a; .reg .b32 r; txq.filter_mode.b32 r, [a]; }"
        image = code_images.written("unsupported.ptx", code_images.ptx("90a", rest=other))
        result = self.load(H100, image)
        self.assertEqual((result.stdout.count(": 901\n"), result.stderr), (3, ""))


class Registered(ProgramTest):
    def outcome(self, name: str, flags: str, **variables: str) -> tuple[str, str]:
        result = margay(flags, build_for("registered.cu", *REGISTERED[name]), **variables)
        return result.stdout.splitlines()[-1], result.stderr

    def test_as_an_h100(self) -> None:
        self.assertEqual(record.registered(runner(H100)), recorded("registered"))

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
    @needs_nvjitlink
    def test_handles_and_compiler_options(self) -> None:
        result = margay(H100, build(SOURCES / "handles.cu"))
        self.assertEqual(result.stdout, recorded("handles"))

    def test_a_node_keeps_its_host_function_through_the_driver_api(self) -> None:
        self.assert_prints(margay("", build_for("node_function.cu", *DRIVER)), "same = 1\n")

    def test_registers_limit_launches(self) -> None:
        program = build(SOURCES / "resources.cu")
        for isa in ("auto", "ptx", "sass"):
            self.assert_prints(margay(f"--isa={isa}", program), recorded("resources"))

    def test_a_cubin_for_another_device_guides_its_ptx(self) -> None:
        heavy = margay("", build_for("resources.cu")).stdout.split("heavy")[1].split("spills")[0]
        self.assertIn("threads: cudaErrorLaunchOutOfResources", heavy)

    def test_it_refuses_no_launch_that_the_device_s_own_count_may_allow(self) -> None:
        for registers, expected in [(72, "cudaSuccess"), (80, "cudaErrorLaunchOutOfResources")]:
            program = build_for("full_block.cu", f"-maxrregcount={registers}", "-arch=sm_75")
            self.assert_prints(margay("", program), f"{registers} registers: {expected}\n")
        own = build_for("full_block.cu", "-maxrregcount=72", "-arch=sm_90")
        self.assert_prints(margay("", own), "72 registers: cudaErrorLaunchOutOfResources\n")

    def test_a_frame_beside_a_recursion_does_not_count_against_it(self) -> None:
        for code in ("90:compute_90", "90:sm_90"):
            program = build_for("beside_recursion.cu", "-rdc=true", *codes(code))
            self.assert_prints(margay("", program), "cudaSuccess 684\n")

    def test_the_stack_ends_where_a_gpu_s_does(self) -> None:
        for engine, isa in product(ENGINES, ["ptx", "sass"]):
            with self.subTest(engine=engine, isa=isa):
                flags = f"--engine={engine} --isa={isa}"
                self.assertEqual(record.stack(runner(flags)), recorded("stack"))
                overflow = margay(flags, build(SOURCES / "stack.cu"), "small", "1024")
                self.assertIn("stack overflow", overflow.stderr)

    def test_frames_of_ptx_alone_are_estimated_low(self) -> None:
        program = build_for("stack.cu", *codes("90:compute_90"))
        for kernel, on_gpu in [("small", 42), ("large", 8)]:
            depth = int(margay("", program, kernel, "1024").stdout.split()[7])
            self.assertIn(depth, range(on_gpu, on_gpu * 3 + 3))

    def test_vector_atomics_need_the_vector_s_alignment(self) -> None:
        program = build_for("vector_atomics.cu", "-arch=sm_90")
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

    @needs_other_nvcc
    def test_so_does_that_of_another_toolkit(self) -> None:
        self.check(OTHER_NVCC)

    def test_newer_calls(self) -> None:
        result = margay("", sys.executable, SOURCES / "newer_calls.py")
        self.assertEqual(result.stdout, "[0, 0, 1]\n0 [10, 11]\n801\n")
        self.assertIn("cudaMemGetLocationInfo is not supported", result.stderr)
