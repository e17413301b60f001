"""recordings/sm_NN.txt: instruction words, each with the text that nvdisasm gives it."""

from itertools import takewhile
from pathlib import Path

from tests.emulator.sass.decode.disassembler import Line, list_words, positions
from tests.recordings.head import body_of
from tests.recordings.recording import Failure, Recorder, Recording

FOLDER = Path(__file__).resolve().with_name("recordings")


def recorded_lines(architecture: int) -> list[Line]:
    rows = body_of(FOLDER / f"sm_{architecture}.txt").splitlines()
    return [
        Line(int(address, 16), int(low, 16), int(high, 16), text)
        for address, low, high, text in (row.split(" ", 3) for row in rows)
    ]


def disassemble(tools: Path, lines: list[Line], architecture: int) -> dict[Line, str]:
    """A branch's text depends on its address, so each word is put at its own, in as many runs as
    that takes. The first word fills the gaps."""
    texts: dict[Line, str] = {}
    while left := {line.address: line for line in lines if line not in texts}:
        last = max(left)
        code = (left.get(at, lines[0]) for at in takewhile(last.__ge__, positions(architecture)))
        listed = list_words(tools, [(line.low, line.high) for line in code], architecture)
        found = {(line.address, line.low): line.text for line in listed}
        for line in left.values():
            if (line.address, line.low) not in found:
                raise Failure(f"nvdisasm refuses {line}")
            texts[line] = found[line.address, line.low]
    return texts


def recording_of(path: Path) -> Recording:
    architecture = int(path.stem.removeprefix("sm_"))

    def make(recorder: Recorder) -> str:
        release = "11" if architecture < 50 else "12" if architecture < 75 else "13"
        lines = recorded_lines(architecture)
        texts = disassemble(recorder.tool("nvdisasm", release).parent, lines, architecture)
        return "".join(f"{line._replace(text=texts[line])}\n" for line in lines)

    return Recording(path, lambda: [line[:3] for line in recorded_lines(architecture)], make)


RECORDINGS = [recording_of(path) for path in sorted(FOLDER.glob("sm_*.txt"))]
