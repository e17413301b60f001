"""hopper.txt: what single instructions do to the registers of a GPU of sm_90.

A line is the CRC-32 of the registers afterwards, the instruction's word without its scheduling
bits, and its text. To add one, take the last two from `margay dump --sass`.
"""

import struct
import zlib
from pathlib import Path

from tests.emulator.sass.lower.states import THREADS, WORDS, states
from tests.recordings.gpu import Gpu
from tests.recordings.head import body_of
from tests.recordings.recording import Recorder, Recording

PATH = Path(__file__).resolve().with_name("hopper.txt")

# Its code is replaced. It only has to take a pointer, and have enough room and registers.
CARRIER = (
    ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry probe(.param .u64 buffer) {"
    ".reg .b32 %r<32>; .reg .b64 %p; ld.param.u64 %p, [buffer];"
    + "".join(f"ld.volatile.global.b32 %r{i}, [%p];" for i in range(32))
    + "".join(f"st.volatile.global.b32 [%p], %r{i};" for i in range(32))
    + "}"
)
CARRIER_START = struct.pack("<Q", 0x00000A00FF017B82)  # LDC R1, c[0x0][0x28]

# Each instruction waits for all before it. Those of no fixed latency also set the scoreboards.
STALLS, SIGNALS = 0x003FDE << 104, 0x00321E << 104
UNFIXED = {
    "BREV",
    "F2F",
    "F2I",
    "FCHK",
    "FLO",
    "FRND",
    "I2F",
    "MATCH",
    "MOVM",
    "MUFU",
    "POPC",
    "SHFL",
}
NOP, EXIT = STALLS | 0x7918, STALLS | 0x03800000 << 64 | 0x794D


def access(store: bool, register: int) -> int:
    """LDG.E.128 or STG.E.128 of four registers, at their place in desc[UR4][R20.64]."""
    place = (STALLS if store else SIGNALS) | register * 4 << 40 | 20 << 24
    if store:
        return place | 0x0C101D04 << 64 | register << 32 | 0x7986
    return place | 0x0C1E1D00 << 64 | 4 << 32 | register << 16 | 0x7981


def code(word: int, text: str) -> bytes:
    words = [
        SIGNALS | 0x2100 << 64 | 0x00167919,  # S2R R22, SR_TID.X
        SIGNALS | 0x0A00 << 64 | 0x00008400FF147B82,  # LDC.64 R20, c[0x0][0x210]
        STALLS | 0x0A00 << 64 | 0x0000820000047AB9,  # ULDC.64 UR4, c[0x0][0x208]
        STALLS
        | 0x078E0014 << 64
        | WORDS * 4 << 32
        | 0x16147825,  # IMAD.WIDE.U32 R20, R22, ..., R20
        *(access(False, register) for register in range(0, WORDS, 4)),
        STALLS | 0x0000007F10007804,  # R2P PR, R16, 0x7f
        NOP,
        word | (SIGNALS if text.split()[0].split(".")[0] in UNFIXED else STALLS),
        *[NOP] * 4,
        STALLS | 0x0000007FFF107803,  # P2R R16, PR, RZ, 0x7f
        *(access(True, register) for register in range(0, WORDS, 4)),
        EXIT,
    ]
    return b"".join(word.to_bytes(16, "little") for word in words)


def instructions() -> list[tuple[str, str]]:
    lines = (line.split(maxsplit=2) for line in body_of(PATH).splitlines())
    return [(word, text) for _, word, text in lines]


def source() -> object:
    return states(), [code(int(word, 16), text) for word, text in instructions()]


def make(recorder: Recorder) -> str:
    gpu, before, lines = Gpu(recorder), states(), []
    carrier = gpu.assemble(CARRIER.encode())
    start = carrier.index(CARRIER_START)
    for word, text in instructions():
        words = code(int(word, 16), text)
        after = gpu.run(carrier[:start] + words + carrier[start + len(words) :], before, THREADS)
        lines.append(f"{zlib.crc32(after):08x} {word} {text}\n")
    return "".join(lines)


RECORDINGS = [Recording(PATH, source, make)]
