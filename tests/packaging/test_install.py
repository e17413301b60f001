"""Installed, packaged or inside another CMake project, Margay works away from its checkout."""

import json
import shutil
import unittest
from pathlib import Path

from tests.support.harness import BUILD, MARGAY, NVCC, ROOT, ProgramTest, Word, run

SAMPLE = BUILD / "samples" / "vector_add"
AWKWARD = ["a;b", "", 'say "$HOME" ${x} \\', "]]"]


class InstallTest(ProgramTest):
    def must(self, *command: Word) -> str:
        result = run(command)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def package(self, generator: str, pattern: str) -> Path:
        folder = self.scratch()
        self.must("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
        (package,) = folder.glob(pattern)
        return package

    def check_prefix(self, prefix: Path) -> None:
        margay = prefix / "bin" / "margay"
        self.assertRegex(self.must(margay, "run", "--", SAMPLE), r": correct\n$")
        self.assertIn("add(", run([margay, "profile", "--", SAMPLE]).stderr)
        self.assertIn("No problems", self.must(margay, "doctor", SAMPLE))
        self.assertIn("GPU 0: Margay", self.must(margay, "run", "--", "nvidia-smi", "-L"))
        maps = self.must(margay, "run", "--", "cat", "/proc/self/maps")
        self.assertIn(f"{prefix.resolve()}/lib/margay/libmargay.so", maps)
        for stand_in in ("libcudart.so.12", "libcuda.so", "libnvidia-ml.so.1"):
            self.must(
                margay, "run", "--", "python3", "-c", f"import ctypes as c; c.CDLL('{stand_in}')"
            )
        for file in prefix.rglob("*"):
            if file.is_file() and "doc" not in file.parts:
                self.assertNotIn(bytes(BUILD), file.read_bytes(), file)


class Packages(InstallTest):
    def test_a_moved_tarball(self) -> None:
        folder = self.scratch()
        self.must("tar", "-xf", self.package("TGZ", "margay-*.tar.gz"), "-C", folder)
        prefix = next(folder.iterdir()).rename(self.scratch() / "moved here")
        self.check_prefix(prefix)
        preloaded = run([SAMPLE], {"LD_PRELOAD": "libmargay.so", "LD_LIBRARY_PATH": prefix / "lib"})
        self.assertRegex(preloaded.stdout, r": correct\n$")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "there is no dpkg-dev")
    def test_the_deb(self) -> None:
        package, root = self.package("DEB", "margay_*_amd64.deb"), self.scratch()
        needs = self.must("dpkg-deb", "--field", package, "Depends")
        for library in ("libc6", "libstdc++6", "libfmt", "libedit"):
            self.assertIn(library, needs)
        self.assertNotRegex(needs, "cuda|nvidia|tbb")
        self.must("dpkg-deb", "--extract", package, root)
        self.check_prefix(root / "usr")
        # Other programs must not find it as the driver.
        self.must("/sbin/ldconfig", "-n", root / "usr" / "lib")
        self.assertEqual(list((root / "usr" / "lib").glob("libcuda*")), [])


class Projects(InstallTest):
    def configure(self, source: Path, *flags: Word) -> Path:
        build = self.scratch() / "build"
        self.must("cmake", "-S", source, "-B", build, *flags)
        return build

    def project(self, text: str) -> Path:
        source = self.scratch()
        head = "cmake_minimum_required(VERSION 3.22)\nproject(Parent CXX)\nenable_testing()\n"
        (source / "CMakeLists.txt").write_text(head + text)
        return source

    def installed(self) -> str:
        prefix = self.scratch() / "first"
        self.must("cmake", "--install", BUILD, "--prefix", prefix)
        return f"-DCMAKE_PREFIX_PATH={prefix.rename(prefix.with_name('moved here'))}"

    def test_the_sample_project_finds_a_moved_prefix(self) -> None:
        source = shutil.copytree(ROOT / "samples" / "cmake_project", self.scratch() / "source")
        build = self.configure(source, self.installed(), f"-DCMAKE_CUDA_COMPILER={NVCC}")
        self.must("cmake", "--build", build)
        output = self.must("ctest", "--test-dir", build, "--parallel", "4", "--verbose")
        self.assertIn("0 tests failed out of 5", output)
        for part in ('"check" "--"', '"run" "--isa" "sass" "--"', "7 st.global.f32"):
            self.assertIn(part, output)

    def test_a_tests_words_stay_as_they_are(self) -> None:
        words = " ".join(f"[=[{word}]=]" for word in AWKWARD)
        test = f'margay_add_test(NAME t COMMAND printf "<%s>" {words} WORKING_DIRECTORY /)'
        build = self.configure(self.project(f"find_package(Margay)\n{test}"), self.installed())
        output = self.must("ctest", "--test-dir", build, "--verbose")
        self.assertIn("".join(f"<{word}>" for word in AWKWARD), output)

    def test_a_subdirectory_keeps_to_itself(self) -> None:
        source = self.project(f"""
            add_compile_options(-fno-exceptions)
            add_subdirectory([[{ROOT}]] margay)
            file(WRITE ${{CMAKE_BINARY_DIR}}/own.cpp "int main() {{}}")
            add_executable(own ${{CMAKE_BINARY_DIR}}/own.cpp)
            margay_add_test(NAME only COMMAND own)""")
        absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("GTest", "benchmark")]
        flags = ["-DCMAKE_CXX_FLAGS=-ffast-math -Werror", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        build = self.configure(source, *absent, *flags)
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())
        self.assertIn("Total Tests: 1\n", self.must("ctest", "--test-dir", build, "-N"))
        self.assertNotRegex(self.must("cmake", "--build", build, "-t", "help"), "samples|package")
        self.assertNotIn("Installing", self.must("cmake", "--install", build, "--prefix", source))
        for entry in json.loads((build / "compile_commands.json").read_text()):
            if entry["file"].endswith("/own.cpp"):
                self.assertRegex(
                    entry["command"], r"^\S+ +-ffast-math -Werror +-fno-exceptions -o "
                )
            elif entry["file"].endswith(".cpp"):
                self.assertIn(" -O2 ", entry["command"])
                self.assertNotRegex(entry["command"], "-ffast-math|-Werror|-fno-exceptions")


class Action(InstallTest):
    def step(self, **inputs: str) -> tuple[int, str]:
        variables = {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        path = {"PATH": f"{MARGAY.parent}:/usr/bin:/bin"}
        result = run([ROOT / "scripts" / "action.sh"], variables | path)
        return result.returncode, result.stdout + result.stderr

    def test_inputs_become_options(self) -> None:
        script = "printenv MARGAY_SEED MARGAY_TIMEOUT\nprintenv MARGAY_ISA MARGAY_STATS\nexit 3"
        outcome = self.step(run=script, seed="5", timeout="9", options="--isa=sass\r\n\n--stats\n")
        self.assertEqual(outcome, (3, "5\n9\nsass\n1\n"))

    def test_inputs_stay_text(self) -> None:
        marker = self.scratch() / "marker"
        for name in ("mode", "seed", "timeout", "options"):
            status, output = self.step(run="true", **{name: f"--$(touch {marker})"})
            self.assertEqual(status, 2, output)
        self.assertFalse(marker.exists())
