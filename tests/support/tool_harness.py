"""What the tests of the debugger and the profiler share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tests.support.harness import (
    MARGAY,
    ProgramTest,
    Result,
    Word,
    nvcc,
    run,
)

ISAS = ["ptx", "sass"]


def with_lines(source: Path) -> Path:
    """A default build, with line tables."""
    return nvcc(source.stem, "-lineinfo", source)


def line_of(source: Path, label: str) -> int:
    lines = source.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"at: {label}" in line)


def script(*commands: str) -> list[str]:
    return ["--batch", *(word for command in commands for word in ("-ex", command))]


def debug_file(file: Path, flags: str, *commands: str) -> Result:
    return run([MARGAY, "exec", file, *flags.split(), "--debug", *script(*commands)])


def on_both(test: Callable[[Any], None]) -> Callable[[Any], None]:
    @functools.wraps(test)
    def each(self: Any) -> None:
        for self.isa in ISAS:
            with self.subTest(isa=self.isa):
                test(self)

    return each


class ToolTest(ProgramTest):
    isa = "auto"

    def assert_in_order(self, text: str, *parts: str) -> None:
        rest = text
        for part in parts:
            self.assertIn(part, rest, f"in:\n{text}")
            rest = rest[rest.index(part) + len(part) :]

    def write(self, name: Word, text: str | bytes) -> Path:
        path = self.scratch() / name
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path
