"""hopper.txt: each case's name, and the CRC-32 of the buffer that it leaves on a GPU."""

import zlib
from pathlib import Path

from tests.emulator.ptx.tensor.cases import all_cases, serialise
from tests.recordings.gpu import Gpu
from tests.recordings.recording import Recorder, Recording


def make(recorder: Recorder) -> str:
    gpu, lines = Gpu(recorder), []
    for case in all_cases():
        buffer = gpu.run(case.ptx.encode(), case.data, case.threads, case.blocks)
        lines.append(f"{case.name} {zlib.crc32(buffer):08x}\n")
    return "".join(lines)


PATH = Path(__file__).resolve().with_name("hopper.txt")
RECORDINGS = [Recording(PATH, lambda: [*map(serialise, all_cases())], make)]
