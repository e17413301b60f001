"""The recordings NAME.out of what the cases in NAME.py beside them print."""

import os
import re
from pathlib import Path

from tests.recordings.recording import Recorder, Recording
from tests.support.harness import ROOT, TESTS, TOOLKIT, Word

FOLDER = TESTS / "libraries"
RUNNER = FOLDER / "support" / "run_cases.py"
SOURCES = sorted(path for path in FOLDER.glob("*/*.py") if "\ndef case_" in path.read_text())
SOURCES = [path for path in SOURCES if path.parent.name != "unrecorded"]
# scripts/test.sh puts NumPy in the second.
VARIABLES = {"PYTHONPATH": f"{ROOT}:{ROOT / 'build' / 'numpy'}", "OPENBLAS_NUM_THREADS": "1"}
# A comment or a docstring, or else a word or a sign that no formatter adds or changes.
LEXEME = re.compile(r'''(?:^|\s)\#.*|"""(?s:.*?)"""|(\w+|[^\s\w,()"'])''')


def command_for(source: Path, *names: str) -> list[Word]:
    return ["python3", "-B", RUNNER, source, *names]


def words_of(source: Path) -> list[list[str]]:
    """A file and the modules of the tests that it imports, without their comments and layout."""
    files, words = [RUNNER, source], []
    for file in files:
        text = file.read_text()
        for name in re.findall(r"^from (tests\.\S+) import", text, re.MULTILINE):
            module = ROOT / f"{name.replace('.', '/')}.py"
            files += [] if module in files else [module]
        text = re.sub(r"^(import .*|from \S+ import (\([^)]*\)|.*))", "", text, flags=re.MULTILINE)
        words.append([word for word in LEXEME.findall(text) if word])
    return sorted(words)


def recording_of(source: Path) -> Recording:
    def make(recorder: Recorder) -> str:
        recorder.tool("nvcc")
        libraries = f"{TOOLKIT / 'lib64'}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        return recorder.run(command_for(source), VARIABLES | {"LD_LIBRARY_PATH": libraries})

    return Recording(source.with_suffix(".out"), lambda: words_of(source), make)


RECORDINGS = [recording_of(source) for source in SOURCES]
