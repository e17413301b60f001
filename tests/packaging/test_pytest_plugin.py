"""pytest --margay and --margay-check fail the tests that went wrong, and only those."""

import json
import shutil
import unittest
from xml.etree import ElementTree

from tests.support.harness import BUILD, MARGAY, ROOT, TESTS, ProgramTest, Result, Word, nvcc, run

PYTHON = "/usr/bin/python3"
HAS_XDIST = shutil.which(PYTHON) and run([PYTHON, "-c", "import xdist"]).returncode == 0
KERNELS = """
import ctypes, os
library = ctypes.CDLL(os.environ["KERNELS"])
library.allocate.restype = library.startSpinning.restype = ctypes.POINTER(ctypes.c_int)
allocate, put, get, spin = library.allocate, library.put, library.get, library.startSpinning
"""
# It uses CUDA as it is imported, and what it allocates has to outlast every fault.
CONFTEST = """
import pytest
from kernels import *
KEPT = allocate()
assert put(KEPT, 0, 42) == 0

@pytest.fixture
def kept():
    return KEPT
"""
HEAD = "import pytest, subprocess, sys, unittest\nfrom kernels import *\n"
SOUND = """
def test_sound_{}(kept):
    assert (put(kept, 1, 7), get(kept, 1), get(kept, 0)) == (0, 7, 42)
"""
FAULTS = [
    "def test_unseen(): put(None, 0, 1)",
    "def test_seen(kept): put(None, 0, 1); assert get(kept, 0) == 42",
    "def test_skipped(): put(None, 0, 1); pytest.skip()",
    "class Case(unittest.TestCase):\n    def test_method(self): put(None, 0, 1)",
    "@pytest.fixture\ndef before(): put(None, 0, 1)\ndef test_setup(before): pass",
    "@pytest.fixture\ndef after(): yield; put(None, 0, 1)\ndef test_teardown(after): pass",
    "@pytest.mark.xfail\ndef test_expected(): put(None, 0, 1)",
    "@pytest.mark.xfail(strict=True)\ndef test_strict(): put(None, 0, 1)",
    "@pytest.mark.xfail(raises=KeyError)\ndef test_other(): put(None, 0, 1); raise KeyError",
]
FINDINGS = [
    "@pytest.mark.parametrize('n', range(3))\ndef test_kernel(n): put(allocate(), 4, 1)",
    "@pytest.mark.parametrize('n', range(3))\ndef test_copy(n): get(allocate(), 4)",
    "@pytest.mark.xfail\ndef test_expected(): put(allocate(), 4, 1); assert False",
    "def test_child():\n    script = 'from kernels import *; put(allocate(), 4, 1)'\n"
    "    subprocess.run([sys.executable, '-c', script], check=True)",
]


@unittest.skipUnless(HAS_XDIST, "there is no pytest-xdist")
class Plugin(ProgramTest):
    def setUp(self) -> None:
        self.folder = self.scratch()
        package = shutil.copytree(ROOT / "python" / "margay_cuda", self.folder / "margay_cuda")
        (package / "bin").symlink_to(BUILD / "bin")
        (self.folder / "kernels.py").write_text(KERNELS)
        (self.folder / "conftest.py").write_text(CONFTEST)
        source = TESTS / "packaging" / "programs" / "kernels.cu"
        self.variables: dict[str, Word] = {
            "KERNELS": nvcc("kernels.so", "-shared", "-Xcompiler=-fPIC", "-lineinfo", source),
            "PYTHONPATH": self.folder,
            "PYTEST_PLUGINS": "margay_cuda.pytest_plugin",
        }

    def pytest(self, tests: list[str], *options: str, under: tuple[Word, ...] = ()) -> Result:
        """Runs the tests, with a sound one after each."""
        text = "".join(test + SOUND.format(index) for index, test in enumerate(tests))
        (self.folder / "test_it.py").write_text(HEAD + text)
        report = f"--junitxml={self.folder}/junit.xml"
        return run([*under, PYTHON, "-m", "pytest", report, self.folder, *options], self.variables)

    def failures(self) -> dict[str, str]:
        cases = ElementTree.parse(self.folder / "junit.xml").iter("testcase")
        return {
            case.attrib["name"]: part.text or ""
            for case in cases
            for part in case
            if part.tag in ("failure", "error")
        }

    def test_a_fault_fails_its_own_test(self) -> None:
        for options in ([], ["-n2"], ["--margay-options=--seed 3"]):
            with self.subTest(options):
                result = self.pytest(FAULTS, "--margay", *options)
                self.assertIn("5 failed, 10 passed, 2 xfailed, 2 errors", result.stdout)
                self.assertEqual(result.returncode, 1)
                names = "unseen seen skipped method setup teardown other".split()
                self.assertCountEqual(self.failures(), [f"test_{name}" for name in names])
                for text in self.failures().values():
                    self.assertIn("cudaErrorIllegalAddress", text)
                self.assertRegex(result.stdout, r"Captured stderr call -+\nmargay: .*kernels.cu:4")

    def test_a_finding_fails_each_test_that_has_it(self) -> None:
        report = self.folder / "report.json"
        for options in ([], ["-n2"]):
            with self.subTest(options):
                given = f"--margay-options=--report {report}"
                result = self.pytest(FINDINGS, "--margay-check", given, *options)
                self.assertIn("8 failed, 4 passed", result.stdout)
                self.assertEqual(result.returncode, 1)
                for name, text in self.failures().items():
                    self.assertNotIn("sound", name)
                    self.assertIn("0 bytes past a 16-byte allocation", text)
                    self.assertEqual("in store(" in text, "copy" not in name)
                found = json.loads(report.read_text())["findings"]
                self.assertEqual(sum(finding["count"] for finding in found), 8)

    def test_a_suppressed_finding_fails_nothing(self) -> None:
        rules = self.folder / "known faults"
        rules.write_text("out-of-bounds kernel=store\n")
        given = f"--margay-options=--suppressions '{rules}'"
        result = self.pytest(FINDINGS[:1], "--margay-check", given)
        self.assertIn(" 4 passed ", result.stdout)
        self.assertEqual(result.returncode, 0)

    def test_it_joins_a_margay_command(self) -> None:
        result = self.pytest(FINDINGS[:1], "--margay", under=(MARGAY, "check", "--"))
        self.assertIn("3 failed, 1 passed", result.stdout)

    def test_a_fault_at_import_is_the_files(self) -> None:
        result = self.pytest(["put(None, 0, 1)"], "--margay")
        self.assertRegex(result.stdout, r"ERROR collecting .*test_it.py _+\n.*IllegalAddress")
        self.assertEqual(result.returncode, 2)

    def test_a_hung_kernel_fails_its_own_test(self) -> None:
        result = self.pytest(
            ["def test_hung(): spin()"], "--margay", "--margay-options=--timeout 1"
        )
        self.assertIn("1 failed, 1 passed", result.stdout)
        self.assertIn("cudaErrorLaunchTimeout", self.failures()["test_hung"])
        self.assertEqual(result.returncode, 124)

    def test_a_fixture_may_keep_a_kernel_running(self) -> None:
        test = "@pytest.fixture\ndef busy(): flag = spin(); yield; flag[0] = 1\n"
        test += "def test_beside(busy): pass"
        result = self.pytest([test], "--margay", "--margay-wait=0.5", "-Werror::UserWarning")
        self.assertIn("2 passed, 1 warning", result.stdout)
        self.assertIn("still running after 0.5 s", result.stdout)

    def test_it_does_nothing_unless_asked(self) -> None:
        test = "def test_plain(): assert 'libmargay' not in open('/proc/self/maps').read()"
        self.assertIn(" 1 passed", self.pytest([test], "--noconftest", "-kplain").stdout)

    def test_mistakes_are_named(self) -> None:
        joined = (MARGAY, "run", "--")
        for options, under, message in (
            (["--margay-options=--seed 1"], (), "needs --margay or --margay-check"),
            (["--margay", "--margay-options=--fast"], (), "--fast"),
            (["--margay", "--margay-options='"], (), "No closing quotation"),
            (["--margay", "--margay-wait=nan"], (), "a number of seconds"),
            (["--margay", "--margay-options=--seed 1"], joined, "already under Margay"),
        ):
            with self.subTest(options):
                result = self.pytest([], "--noconftest", *options, under=under)
                self.assertIn(message, result.stderr)
                self.assertIn(result.returncode, (2, 4))

    def test_a_program_that_calls_pytest_is_not_run_twice(self) -> None:
        script = "import pytest; print('once'); raise SystemExit(pytest.main(['--margay']))"
        result = run([PYTHON, "-c", script], self.variables)
        self.assertEqual((result.stdout, result.returncode), ("once\n", 4))
        self.assertIn(f"Start it with: margay run -- {PYTHON} -c", result.stderr)
