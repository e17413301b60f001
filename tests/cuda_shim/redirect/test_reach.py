"""However a program is linked and loaded, Margay reaches its runtime or says that it did not."""

import os
import re
import sys
from pathlib import Path

from tests.support.harness import (
    ENGINES,
    LIBRARY,
    NVCC,
    OTHER_NVCC,
    STAND_INS,
    TOOLKIT,
    ProgramTest,
    Result,
    Word,
    make,
    margay_run,
    need_nvcc,
    needs_other_nvcc,
    nvcc,
    run,
    stripped,
)

SOURCES = Path(__file__).resolve().with_name("programs")
TRIANGLE = SOURCES / "triangle.cu"
CALLER = SOURCES / "caller.c"
PRELOAD = {"LD_PRELOAD": LIBRARY}
NO_TOOLKITS = {"MARGAY_TOOLKITS": ""}


def kernel_object(function: str = "triangle", *flags: str) -> Path:
    """For sm_75, as a plain `nvcc` of CUDA 13 makes it."""
    common = ["-c", "-arch=sm_75", "-Xcompiler=-fPIC"]
    return nvcc(f"{function}.o", *common, f"-DFUNCTION={function}", TRIANGLE, *flags)


def program(*link_flags: str, code_flags: tuple[str, ...] = ()) -> Path:
    return nvcc("app", CALLER, kernel_object("triangle", *code_flags), *link_flags)


def library(function: str, *flags: str) -> Path:
    return nvcc(f"lib{function}.so", "-shared", kernel_object(function), *flags)


def of_unknown_layout(built: Path) -> Path:
    """Stripped, and with another length for __cudaRegisterFatBinary in its unwinding tables."""
    symbols = run(["nm", built]).stdout
    start = re.findall(r"^(\w+) \w __cudaRegisterFatBinary$", symbols, re.MULTILINE)[0]
    frames = run(["readelf", "--debug-dump=frames", built]).stdout
    frame = re.findall(rf"^(\w+) .* FDE .* pc={start}\.\.", frames, re.MULTILINE)[0]
    sections = run(["readelf", "-SW", built]).stdout
    section = re.findall(r"\.eh_frame +\w+ +\w+ (\w+)", sections)[0]
    image = bytearray(stripped(built).read_bytes())
    image[int(section, 16) + int(frame, 16) + 12] += 1
    changed = built.with_name(f"changed-{built.name}")
    partial = changed.with_suffix(f".{os.getpid()}")
    partial.write_bytes(image)
    partial.chmod(0o755)
    return partial.rename(changed)


def host_program(needed: Path, *flags: Word) -> Path:
    """A program that knows nothing of CUDA, and needs a library that does."""
    return make("host", "cc", CALLER, needed, "-ldl", *flags)


def toolkit_libraries() -> Path:
    need_nvcc()
    return next(TOOLKIT.glob("lib*/**/libcudart.so")).resolve().parent


def with_shared_runtime() -> Path:
    """It has NVIDIA's libcudart on its RPATH, which the loader prefers to the stand-ins."""
    return program("-cudart=shared", f"-Xlinker=--disable-new-dtags,-rpath={toolkit_libraries()}")


class Programs(ProgramTest):
    def check(self, built: Path) -> None:
        for engine in ENGINES:
            self.assert_prints(margay_run(built, engine=engine), "55\n")
        self.assert_prints(run([built], PRELOAD), "55\n")

    def test_static_runtime(self) -> None:
        self.check(program())

    def test_static_runtime_needs_no_toolkit(self) -> None:
        self.assert_prints(margay_run(program(), variables=NO_TOOLKITS), "55\n")

    def test_stripped(self) -> None:
        self.check(stripped(program()))

    def test_stripped_with_unused_sections_dropped(self) -> None:
        self.check(stripped(program("-Xlinker=--gc-sections")))

    def test_not_position_independent(self) -> None:
        self.check(program("-Xcompiler=-no-pie"))
        self.check(stripped(program("-Xcompiler=-no-pie")))

    def test_shared_runtime(self) -> None:
        self.check(with_shared_runtime())

    def test_shared_runtime_is_a_stand_in_by_default(self) -> None:
        built = program("-cudart=shared")
        self.assert_prints(margay_run(built), "55\n")
        self.assertIn(f"{STAND_INS}/libcudart.so.", margay_run("ldd", built).stdout)

    def test_debug_build(self) -> None:
        self.check(program(code_flags=("-G",)))

    def test_each_compression(self) -> None:
        self.check(program(code_flags=("--no-compress",)))
        if "--compress-mode" in run([NVCC, "--help"]).stdout:
            for mode in ("speed", "size"):  # LZ4 and zstd
                self.check(program(code_flags=(f"--compress-mode={mode}",)))

    def test_address_sanitizer(self) -> None:
        self.check(program("-Xcompiler=-fsanitize=address"))

    def test_stripped_needs_no_toolkit(self) -> None:
        plugin = stripped(library("plugin"))
        for flags in ((), ("-Xcompiler=-no-pie",)):
            result = margay_run(stripped(program(*flags)), plugin, variables=NO_TOOLKITS)
            self.assert_prints(result, "55\n210\n")

    def test_stripped_without_kernels_needs_no_toolkit(self) -> None:
        flags = [f"-I{toolkit_libraries().parent}/include", f"-L{toolkit_libraries()}"]
        built = make("app", "c++", "-s", SOURCES / "no_kernels.cpp", *flags, "-lcudart_static")
        self.assert_prints(margay_run(built, variables=NO_TOOLKITS), "cudaMalloc 0\n0x1010101\n")


class Libraries(ProgramTest):
    def test_needed_and_opened_each_with_a_static_runtime(self) -> None:
        host = host_program(library("triangle"))
        for engine in ENGINES:
            self.assert_prints(margay_run(host, library("plugin"), engine=engine), "55\n210\n")
        self.assert_prints(run([host, library("plugin")], PRELOAD), "55\n210\n")

    def test_stripped_and_opened_again_after_closing(self) -> None:
        host = host_program(stripped(library("triangle")))
        plugin = stripped(library("plugin"))
        result = margay_run(host, plugin, plugin, library("plugin"))
        self.assert_prints(result, "55\n210\n210\n210\n")

    def test_nvidias_libcudart_is_patched_for_those_who_bind_to_it(self) -> None:
        script = (
            "import ctypes, sys; count = ctypes.c_int();"
            "print(ctypes.CDLL(sys.argv[1]).cudaGetDeviceCount(ctypes.byref(count)), count.value)"
        )
        result = margay_run(sys.executable, "-c", script, toolkit_libraries() / "libcudart.so")
        self.assert_prints(result, "0 1\n")

    def test_a_profiled_program_hides_nothing(self) -> None:
        host = host_program(library("triangle"), "-pg")
        folder = self.scratch()
        result = margay_run(host, library("plugin"), variables={"GMON_OUT_PREFIX": folder / "gmon"})
        self.assert_prints(result, "55\n210\n")
        self.assertTrue(list(folder.glob("gmon.*")))

    @needs_other_nvcc
    def test_two_toolkits_in_one_process(self) -> None:
        flags = ["-w", "-shared", "-Xcompiler=-fPIC", "-DFUNCTION=plugin"]
        plugin = make("libplugin.so", OTHER_NVCC, *flags, TRIANGLE)
        self.assert_prints(margay_run(program(), plugin), "55\n210\n")


class Refusals(ProgramTest):
    def assert_unreached(self, result: Result, where: Path, advice: str) -> None:
        self.assertRegex(result.stdout.splitlines()[-1], r"^-\d+$")
        message = rf"^margay: could not reach the CUDA runtime in {re.escape(str(where))}, "
        self.assertRegex(result.stderr, message)
        self.assertIn(advice, result.stderr)
        self.assertEqual(result.stderr.count("margay: "), 1)

    def test_stripped_program_without_its_toolkit(self) -> None:
        built = of_unknown_layout(program())
        result = margay_run(built, variables=NO_TOOLKITS)
        self.assert_unreached(result, built, "MARGAY_TOOLKITS")
        release = re.findall(r"release ([\d.]+)", run([NVCC, "--version"]).stdout)[0]
        self.assertRegex(result.stderr, rf"CUDA {release}, .*runtime(-cu12)?=={release}\.\*")

    def test_the_advice_on_toolkits_works(self) -> None:
        root = self.scratch() / "a [toolkit]"
        root.symlink_to(toolkit_libraries().parent)
        variables = {"MARGAY_TOOLKITS": f"/nowhere:{root}"}
        self.assert_prints(margay_run(of_unknown_layout(program()), variables=variables), "55\n")

    def test_stripped_plugin_without_its_toolkit(self) -> None:
        plugin = of_unknown_layout(library("plugin"))
        result = margay_run(program(), plugin, variables=NO_TOOLKITS)
        self.assert_unreached(result, plugin, "stripped")

    def test_preload_cleared_on_the_way(self) -> None:
        result = margay_run("env", "-u", "LD_PRELOAD", program())
        self.assert_unreached(result, program(), "LD_PRELOAD")

    def test_unsupported_calls_are_named_once(self) -> None:
        source = SOURCES / "unsupported_calls.cpp"
        result = margay_run(nvcc("app", source, f"-L{STAND_INS}", "-Xlinker=-l:libcuda.so.1"))
        self.assertEqual(result.stdout, "801 801\nCUDA_ERROR_NOT_SUPPORTED 1 801\n" * 2)
        self.assertCountEqual(
            re.findall(r"^margay: (\w+).* is not supported", result.stderr, re.MULTILINE),
            ["cudaGraphicsUnregisterResource", "cuGetExportTable", "cuGraphicsUnregisterResource"],
        )
        self.assertRegex(result.stderr, r"cuGetExportTable, called by \S+/app,")
        self.assertRegex(result.stderr, r"cudaErrorNotSupported to \S+/app\n")

    def test_a_linked_nvrtc_may_ask_for_the_private_tables(self) -> None:
        source = self.scratch() / "compiler.c"
        source.write_text(
            "int cuGetExportTable(void*, void*), printf(const char*, ...);"
            'int main() { printf("NVRTC_ERROR_COMPILATION %d", cuGetExportTable(0, 0)); }'
        )
        built = make("compiler", "cc", source, f"-L{STAND_INS}", "-lcuda")
        self.assert_prints(margay_run(built), "NVRTC_ERROR_COMPILATION 801")

    def test_every_entry_point_of_the_toolkit_is_exported(self) -> None:
        def names(shared_library: Path) -> set[tuple[str, str]]:
            listing = run(["nm", "-D", "--defined-only", shared_library]).stdout
            return set(re.findall(r" T (\w+)@+(\S+)", listing))

        nvidias = names(toolkit_libraries() / "libcudart.so")
        self.assertGreater(len(nvidias), 300)
        self.assertEqual(nvidias - names(LIBRARY), set())
