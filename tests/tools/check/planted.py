"""The programs in programs/, and the faults that their comments mark."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from tests.support.harness import NVCC, make


class Fault(NamedTuple):
    source: Path
    name: str
    kind: str
    lines: list[int]  # Its own, then the other party's.
    only_in_ptx: bool


@functools.cache
def planted(source: Path) -> Path:
    return make(source.stem, NVCC, "-std=c++17", "-w", "-arch=sm_90", "-lineinfo", "-g", source)


def cases_of(source: Path) -> list[str]:
    return re.findall(r"^(?:CASE|CORRECT)\((\w+)\)", source.read_text(), re.MULTILINE)


def faults_of(source: Path) -> list[Fault]:
    lines = list(enumerate(source.read_text().splitlines(), 1))
    return [
        Fault(
            source,
            name,
            kind,
            [number, *(n for n, text in lines if re.search(rf"other: {name}\b", text))],
            bool(ptx),
        )
        for number, line in lines
        for name, kind, ptx in re.findall(r"fault: (\w+) ([a-z-]+)( ptx)?", line)
    ]
