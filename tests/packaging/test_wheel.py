"""The wheel works in a fresh virtual environment, with none of the packages that built it."""

import os
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from tests.support.harness import BUILD, FIXTURES, ROOT, ProgramTest, Word, run

TOOLS = BUILD / "wheel_tools"
SAMPLE = BUILD / "samples" / "vector_add"
# What every manylinux system has.
SYSTEM = re.compile(r"/(ld-linux-x86-64|libc|libm|libgcc_s|libstdc\+\+|libz)\.so")
# In place of the project's own, so that nothing is compiled again.
CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.22)
project(Margay VERSION {version} LANGUAGES NONE)
add_custom_target(margay)
add_custom_target(margay_api)
install(SCRIPT [[{build}/cmake_install.cmake]] ALL_COMPONENTS)
"""
USES_LIBRARIES = """
import ctypes, sys
handle = ctypes.c_void_p()
assert ctypes.CDLL("libcublas.so.13").cublasCreate_v2(ctypes.byref(handle)) == 0
names = "libmargay.so", "libcuda.so", "libcuda.so.1", "libnvidia-ml.so.1", "libcudnn.so.9"
print(len({ctypes.CDLL(name)._handle for name in names}))
"""


def must(*command: Word, **variables: Word) -> str:
    result = run(command, variables)
    if result.returncode:
        raise AssertionError(f"{command} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def build_wheel(folder: Path) -> Path:
    source = folder / "source"
    shutil.copytree(ROOT / "python", source / "python")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    version = must(BUILD / "bin" / "margay", "--version").split()[-1]
    (source / "CMakeLists.txt").write_text(CMAKE_LISTS.format(version=version, build=BUILD))
    pip = [sys.executable, "-m", "pip", "wheel", "--no-index", "--no-build-isolation"]
    must(*pip, "-w", folder, source, PYTHONPATH=TOOLS, PATH=f"{TOOLS}/bin:{os.environ['PATH']}")
    (wheel,) = folder.glob(f"margay_cuda-{version}-py3-none-manylinux_*_x86_64.whl")
    return wheel


@unittest.skipUnless(TOOLS.exists(), "scripts/test.sh has not installed the wheel's build tools")
class Wheel(ProgramTest):
    wheel: Path
    venv: Path
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.wheel = build_wheel(Path(scratch.name))
        cls.venv = Path(scratch.name).resolve() / "fresh venv"
        must(sys.executable, "-m", "venv", "--without-pip", cls.venv)
        python = cls.venv / "bin" / "python"
        must(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", cls.wheel)
        (cls.prefix,) = cls.venv.glob("lib/python*/site-packages/margay_cuda")

    def setUp(self) -> None:
        self.temporary = self.scratch()
        self.variables: dict[str, Word] = {"PATH": self.venv / "bin", "TMPDIR": self.temporary}

    def margay(self, *words: Word) -> str:
        return must("margay", *words, **self.variables)

    def test_the_commands_work(self) -> None:
        self.assertRegex(self.margay("run", "--", SAMPLE), r": correct\n$")
        self.assertRegex(self.margay("check", "--", SAMPLE), r": correct\n$")
        self.assertIn("No problems", self.margay("doctor", SAMPLE))
        self.assertIn("GPU 0: Margay", self.margay("run", "--", "nvidia-smi", "-L"))
        self.assertEqual(self.margay("run", "--", "python", "-c", USES_LIBRARIES), "1\n")

    def test_nvidias_names_stay_taken_when_the_library_path_changes(self) -> None:
        script = "import ctypes; ctypes.CDLL('libm.so.6'); print(open('/proc/self/maps').read())"
        # The path of this environment has a space, so LD_PRELOAD needs that one folder.
        path = f"LD_LIBRARY_PATH={self.prefix}/lib/margay"
        maps = self.margay("run", "--", "/usr/bin/env", path, "python", "-c", script)
        self.assertIn("/libmargay_sonames.so", maps)
        self.assertNotRegex(maps, "libcu|libnccl")

    def test_the_program_has_the_usual_signals(self) -> None:
        command = ["/bin/grep", "SigIgn", "/proc/self/status"]
        self.assertEqual(self.margay("run", "--", *command), must(*command))

    def test_it_has_all_that_an_installation_has(self) -> None:
        prefix = self.scratch()
        must("cmake", "--install", BUILD, "--prefix", prefix)
        self.margay("run", "--", "/bin/true")
        (links,) = self.temporary.glob("*/margay")
        for file in prefix.rglob("*"):
            own = self.prefix / file.relative_to(prefix)
            if not own.exists() and file != prefix / "lib" / "libmargay.so":
                self.assertEqual((links / file.name).resolve(), own.with_name("libmargay.so"))

    def test_it_needs_only_what_every_system_has(self) -> None:
        dump: list[Word] = ["dump", "--x86", "--kernel", "neighbours", FIXTURES / "kernels.fatbin"]
        logs = [
            run(command, {"LD_DEBUG": "files"}).stderr
            for command in (
                [self.prefix / "bin" / "margay", *dump],
                [self.prefix / "lib" / "margay" / "bin" / "nvidia-smi"],
            )
        ]
        loaded = re.findall(r"calling init: (.*)", "".join(logs))
        for file in self.prefix.glob("lib/**/lib*.so*"):
            if file.name == "libmargay_api.so":  # A linker script.
                continue
            listing = self.margay("run", "--", "/usr/bin/env", "-uLD_PRELOAD", "/usr/bin/ldd", file)
            loaded += re.findall(r"=> (/.*) \(", listing)
        self.assertTrue(any("/libZydis" in path for path in loaded), loaded)
        outside = {path for path in loaded if not Path(path).resolve().is_relative_to(self.venv)}
        self.assertEqual([path for path in outside if not SYSTEM.search(path)], [])

    def test_each_bundled_library_has_its_licence(self) -> None:
        notices = " ".join(path.name for path in self.prefix.glob("share/doc/margay/licenses/*"))
        bundled = list(self.prefix.with_suffix(".libs").iterdir())
        self.assertTrue(bundled)
        for library in bundled:
            self.assertIn(library.name.split("-")[0].lower(), notices)

    def test_pytest_finds_the_plugin(self) -> None:
        script = "import importlib.metadata as m; print(m.entry_points(group='pytest11')['margay'])"
        self.assertIn("margay_cuda.pytest_plugin", must("python", "-c", script, **self.variables))
        self.assertTrue((self.prefix / "pytest_plugin.py").exists())

    def test_links_that_others_could_change_are_refused(self) -> None:
        self.margay("run", "--", "/bin/true")
        (links,) = self.temporary.glob("*/margay")
        (links / "libcuda.so").unlink()
        (links / "libcuda.so").touch()
        for mode, message in ((0o755, "libcuda.so is another file"), (0o777, "only this user")):
            links.chmod(mode)
            result = run(["margay", "run", "--", "/bin/true"], self.variables)
            self.assertIn(message, result.stderr)
            self.assertEqual(result.returncode, 125)

    def test_the_action_installs_it(self) -> None:
        paths = self.temporary / "paths"
        runner = {"RUNNER_TEMP": self.temporary, "GITHUB_PATH": paths}
        must(ROOT / "scripts" / "action_wheel.sh", INPUT_WHEEL=self.wheel, **runner)
        path = f"{paths.read_text().strip()}:/usr/bin:/bin"
        step = ROOT / "scripts" / "action.sh"
        output = must(step, INPUT_RUN=f"'{SAMPLE}'", PATH=path, TMPDIR=self.temporary)
        self.assertRegex(output, r": correct\n$")
