"""Builds CUDA programs as users do, and runs them under Margay."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Mapping, Sequence
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
FIXTURES = TESTS / "fixtures"
BUILD = Path(os.environ.get("MARGAY_TEST_BUILD", ROOT / "build")).resolve()
MARGAY = BUILD / "bin" / "margay"
LIBRARY = BUILD / "lib" / "libmargay.so"
STAND_INS = BUILD / "lib" / "margay"
DRIVER = (f"-L{STAND_INS}", "-lcuda")  # The flags that link the driver API.
NVCC = shutil.which(os.environ.get("MARGAY_TEST_NVCC", "nvcc")) or ""
TOOLKIT = Path(NVCC).resolve().parent.parent
OTHER_NVCC = shutil.which(os.environ.get("MARGAY_TEST_OTHER_NVCC", "")) or ""
PROGRAMS = BUILD / "tests" / "built"

ENGINES = os.environ.get("MARGAY_TEST_ENGINES", "interp jit").split()
TIMEOUT_SECONDS = 300

Word = str | Path
Result = subprocess.CompletedProcess[str]


needs_nvjitlink = unittest.skipUnless(
    any(TOOLKIT.glob("lib*/libnvJitLink.so.*")), "there is no nvJitLink"
)
needs_other_nvcc = unittest.skipUnless(
    OTHER_NVCC, "MARGAY_TEST_OTHER_NVCC names no nvcc of CUDA 12"
)


def need_nvcc() -> None:
    if not NVCC:
        raise unittest.SkipTest("there is no nvcc")


def with_headers(source: Path) -> list[Path]:
    """A file, and the project's headers that it includes, directly or not."""
    files = [source]
    for file in files:
        for name in re.findall(rb'^#include "(.+)"', file.read_bytes(), re.MULTILINE):
            found = (folder / name.decode() for folder in (file.parent, ROOT))
            files += [header for header in found if header.exists() and header not in files]
    return files


def make(name: str, *command: Word) -> Path:
    """Run a tool that takes `-o FILE`, unless an earlier run had the same inputs.

    The inputs are the words, the contents of those that are paths, and the headers of those.
    """
    if command[0] in (NVCC, OTHER_NVCC):
        need_nvcc()
        command += (f"-I{ROOT}",)
    digest = hashlib.sha256(repr(command).encode())
    digest.update(str(Path(shutil.which(command[0]) or command[0]).stat().st_mtime).encode())
    for path in (word for word in command if isinstance(word, Path)):
        for file in with_headers(path):
            digest.update(file.read_bytes())
    product = PROGRAMS / digest.hexdigest()[:16] / name
    if not product.exists():
        product.parent.mkdir(parents=True, exist_ok=True)
        partial = product.with_name(f"{os.getpid()}-{name}")
        done = subprocess.run([*command, "-o", partial], capture_output=True, text=True)
        if done.returncode:
            raise AssertionError(f"{name} does not build:\n{done.stderr}")
        partial.rename(product)
    return product


def nvcc(name: str, *arguments: Word) -> Path:
    """Builds for the default device, unless the arguments have another -arch."""
    return make(name, NVCC, "-std=c++17", "-w", "-arch=sm_90", *arguments)


def stripped(program: Path) -> Path:
    return make(program.name, "strip", program)


def environment(variables: Mapping[str, Word] = {}) -> dict[str, str]:
    """The caller's environment with these variables, and with none of its settings for Margay."""
    result = {name: value for name, value in os.environ.items() if "MARGAY_" not in name}
    result["CUDA_CACHE_PATH"] = str(BUILD / "cache")
    if NVCC:
        result["PATH"] = f"{Path(NVCC).parent}:{os.environ['PATH']}"
    result.update({name: str(value) for name, value in variables.items()})
    if sanitizer := os.environ.get("MARGAY_TEST_PRELOAD"):
        result["LD_PRELOAD"] = f"{sanitizer} {result.get('LD_PRELOAD', '')}".strip()
        result["LSAN_OPTIONS"] = "detect_leaks=0"  # They would be the programs' own, and libedit's.
    return result


def run(command: Sequence[Word], variables: Mapping[str, Word] = {}) -> Result:
    return subprocess.run(
        command,
        env=environment(variables),
        cwd=tempfile.gettempdir(),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
    )


def margay_run(*command: Word, engine: str = "auto", variables: Mapping[str, Word] = {}) -> Result:
    return run([MARGAY, "run", "--engine", engine, "--", *command], variables)


def as_saved(text: str) -> list[bytes]:
    """A text as editors and shells save it, with each line end and byte-order mark."""
    forms = [("\r", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")]
    return [text.replace("\n", end).encode(encoding) for end, encoding in forms]


class ProgramTest(unittest.TestCase):
    maxDiff = None

    def assert_prints(self, result: Result, expected: str) -> None:
        """The program succeeded with this output, and Margay said nothing."""
        self.assertEqual(result.stderr, "")
        self.assertEqual(result.stdout, expected)
        self.assertEqual(result.returncode, 0)

    def scratch(self) -> Path:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)
