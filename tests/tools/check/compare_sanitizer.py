"""On a GPU, run compute-sanitizer's four tools over each planted fault and its twin.

Prints a line for each: its name, its kind, and the tools that complained of each of the two.
"""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.tools.check.planted import Fault, faults_of, planted

TOOLS = {
    "memcheck": ["--track-stream-ordered-races", "all"],
    "initcheck": [],
    "racecheck": [],
    "synccheck": [],
}
FOUND = 9
PATIENCE_SECONDS = 20


def complaints(fault: Fault, *arguments: str) -> str:
    names = []
    for tool, options in TOOLS.items():
        leaks = ["--leak-check", "full"] if (tool, fault.kind) == ("memcheck", "leak") else []
        command = ["timeout", "-k", "5", str(PATIENCE_SECONDS), "compute-sanitizer", "--tool", tool]
        command += [*options, *leaks, "--error-exitcode", str(FOUND), str(planted(fault.source))]
        done = subprocess.run([*command, fault.name, *arguments], capture_output=True, text=True)
        if done.returncode == FOUND or "========= Warning" in done.stdout:
            names.append(tool)
        elif done.returncode != 0:
            names.append(f"({tool}: status {done.returncode})")
    return " ".join(names) or "-"


def row(fault: Fault) -> str:
    return "\t".join([fault.name, fault.kind, complaints(fault), complaints(fault, "fixed")])


def main() -> None:
    sources = sorted(Path(__file__).resolve().parent.glob("programs/*.cu"))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(planted, sources))
        for line in pool.map(row, [fault for source in sources for fault in faults_of(source)]):
            print(line, flush=True)


if __name__ == "__main__":
    main()
