"""Writes every case to the file named on the command line, for recorded_test.cpp to run.

A case is a line `name threads blocks ptxBytes dataBytes`, followed at once by its PTX and its data.
"""

import sys
from pathlib import Path

from tests.emulator.ptx.tensor import async_cases, matrix_cases
from tests.emulator.ptx.tensor.case import Case


def all_cases() -> list[Case]:
    return [*matrix_cases.cases(), *async_cases.cases()]


def serialise(case: Case) -> bytes:
    ptx = case.ptx.encode()
    header = f"{case.name} {case.threads} {case.blocks} {len(ptx)} {len(case.data)}\n"
    return header.encode() + ptx + case.data


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(b"".join(map(serialise, all_cases())))
