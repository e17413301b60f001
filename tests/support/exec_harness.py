"""Runs `margay exec` on files and on text."""

from collections.abc import Mapping
from pathlib import Path

from tests.support.harness import (
    ENGINES,
    MARGAY,
    ROOT,
    ProgramTest,
    Result,
    Word,
    run,
)

SAMPLE = ROOT / "samples" / "fibonacci128.sass"
WORD = 0xFFFFFFFF


def margay_exec(*words: Word) -> Result:
    return run([MARGAY, "exec", *words])


def lines(*values: object) -> str:
    return "".join(f"{value}\n" for value in values)


class ExecTest(ProgramTest):
    def write(self, text: str | bytes) -> Path:
        path = self.scratch() / "paste.txt"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def assert_on_engines(self, expected: str, *words: Word) -> None:
        for engine in ENGINES:
            with self.subTest(engine=engine):
                self.assert_prints(margay_exec(*words, "--engine", engine), expected)

    def assert_computes(
        self, arch: int, text: str, given: Mapping[str, int], expected: Mapping[str, int]
    ) -> None:
        """From these registers, the instructions leave those."""
        words = [f"--reg={name}={value & WORD}" for name, value in given.items()]
        words += [f"--print={name}" for name in expected]
        output = lines(*(f"0x{value & WORD:08x}" for value in expected.values()))
        with self.subTest(text=text, given=given):
            self.assert_on_engines(output, self.write(text), f"--arch=sm_{arch}", *words)

    def assert_refused(self, result: Result, *parts: str, status: int = 2) -> None:
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        for part in parts:
            self.assertIn(part, result.stderr)
