#!/usr/bin/env python3
"""Writes docs/entry-points.md from the shim's lists. With --check, fails if it is out of date."""

import re
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHIM = ROOT / "cuda_shim"
PAGE = ROOT / "docs" / "entry-points.md"
APIS = [
    ("Runtime API", SHIM / "exports/runtime_calls.inc", ROOT / "finders/runtime_names.inc"),
    ("Driver API", SHIM / "exports/driver_calls.inc", SHIM / "exports/driver_names.inc"),
]
INTRODUCTION = """\
# Entry points

`scripts/entry_points.py` writes this page from the lists that the library is built from. A name
stands for its `_v2`, `_ptsz` and `_ptds` forms too. A call that is not implemented names itself on
stderr and returns the API's not-supported code.
"""
LISTED = re.compile(r"^MARGAY_\w+\((\w+)")


def plain(name: str) -> str:
    return re.sub(r"(_v\d)?(_pt(sz|ds))?$", "", name)


def read_groups(path: Path) -> dict[str, set[str]]:
    """The names in a list, under the comment that comes last before each."""
    groups: dict[str, set[str]] = {}
    title = ""
    for line in path.read_text().splitlines():
        if listed := LISTED.match(line):
            groups.setdefault(title, set()).add(plain(listed[1]))
        elif line.startswith("// "):
            title = line.removeprefix("// ")
    return groups


def read_names(path: Path) -> set[str]:
    return set().union(*read_groups(path).values())


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def api_section(title: str, implemented: Path, exported: Path) -> str:
    names = read_names(implemented)
    missing = read_names(exported) - names
    rows = "".join(
        f"| {area} | {quoted(group)} |\n" for area, group in read_groups(implemented).items()
    )
    return (
        f"## {title}\n\n{len(names)} of {len(names) + len(missing)} calls are implemented.\n\n"
        f"| Area | Calls |\n|---|---|\n{rows}| **Not implemented** | {quoted(missing)} |\n"
    )


def page() -> str:
    sections = [api_section(*api) for api in APIS]
    on_device = read_names(ROOT / "emulator" / "ir" / "device_calls.inc")
    grid_calls = (ROOT / "emulator" / "recipes" / "grid_groups.cpp").read_text()
    on_device |= set(re.findall(r'"cuda(CG\w+)"', grid_calls))
    device_calls = textwrap.fill(quoted(f"cuda{name}" for name in on_device), 100)
    return "\n".join([INTRODUCTION, *sections, f"## In device code\n\n{device_calls}\n"])


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(page())
    elif PAGE.read_text() != page():
        sys.exit(f"{PAGE} is out of date: run scripts/entry_points.py")
