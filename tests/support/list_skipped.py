"""Lists the cases that a run of CTest skipped, with their reasons. The argument is its log."""

import re
import sys
from pathlib import Path

# A case's docstring comes between its name and its outcome.
UNITTEST = re.compile(
    r"^ *(\w+) \((tests\.[\w.]+?)(?:\.\1)?\)(?:.*|\n.*) \.\.\. skipped (.*)", re.M
)
GOOGLETEST = re.compile(r": Skipped\n(.*)\n+\[  SKIPPED \] (\S+)")


def skipped(log: str) -> list[str]:
    cases = {f"{suite} {case}: {why}" for case, suite, why in UNITTEST.findall(log)}
    return sorted(cases | {f"{case}: {why}" for why, case in GOOGLETEST.findall(log)})


if __name__ == "__main__":
    cases = skipped(Path(sys.argv[1]).read_text(errors="replace"))
    print(f"Skipped cases: {len(cases)}", *cases, sep="\n  ")
