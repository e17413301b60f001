#!/usr/bin/env python3
"""Writes docs/libraries/calls.md, by asking a built module for each exported name."""

import argparse
import ctypes
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INTERFACE = ROOT / "libraries" / "interface"
PAGE = ROOT / "docs" / "libraries" / "calls.md"
INTRODUCTION = """\
# The libraries' calls

`scripts/library_calls.py` writes this page by asking the built libraries for each name that CUDA 12
and 13 declare. Names lack their library's prefix, and stand for their `_v2` and `_64` forms too.
`[DS]dot` stands for `Ddot` and `Sdot`. A call that is not implemented names itself on stderr and
returns the library's not-supported status.
"""


def folded(names: Iterable[str]) -> str:
    """Names that differ only in the letters of their types are written once."""
    types = defaultdict(set)
    for name in names:
        name = re.sub(r"^_*(cu[a-z]+(Lt)?|nccl)|(_v2)?(_64)?$", "", name)
        typed = re.fullmatch(r"(Dn|Sp|Xt|)([CDHSZ])([a-z].*)", name)
        types[(typed[1], typed[3]) if typed else (name, "")].add(typed[2] if typed else "")
    words = []
    for (start, rest), letters in types.items():
        choice = "".join(sorted(letters))
        words.append(f"`{start}{f'[{choice}]' if len(choice) > 1 else choice}{rest}`")
    return ", ".join(sorted(words)) or "None"


def page(module: Path) -> str:
    find = ctypes.CDLL(str(module.resolve())).margay_find_library_call
    find.restype = ctypes.c_void_p
    sections = [INTRODUCTION]
    for number, title in enumerate(
        re.findall(r'^ +{"(\w+)"', (INTERFACE / "library.h").read_text(), re.MULTILINE)
    ):
        listed = (INTERFACE / "names" / f"{title.lower()}.inc").read_text()
        names = set(re.findall(r"^MARGAY_LIBRARY_NAME\((\w+)", listed, re.MULTILINE))
        done = {
            name for name in names for cuda in (12, 13) if find(None, number, name.encode(), cuda)
        }
        sections.append(
            f"## {title}\n\n{len(done)} of {len(names)} functions are implemented.\n\n"
            f"| State | Calls |\n|---|---|\n| Implemented | {folded(done)} |\n"
            f"| **Not implemented** | {folded(names - done)} |\n"
        )
    return "\n".join(sections)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = ROOT / "build" / "lib" / "margay" / "libmargay_libraries.so"
    parser.add_argument("module", type=Path, nargs="?", default=built)
    parser.add_argument("--check", action="store_true", help="fail if the page is out of date")
    args = parser.parse_args()
    if not args.check:
        PAGE.write_text(page(args.module))
    elif PAGE.read_text() != page(args.module):
        sys.exit(f"{PAGE} is out of date: run scripts/library_calls.py")


if __name__ == "__main__":
    main()
