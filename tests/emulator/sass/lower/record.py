"""Runs each instruction of hopper.txt on a GPU of sm_90, and prints the file with new checksums.

A line is the CRC-32 of the registers afterwards, the instruction's word without its scheduling
bits, and its text. To add one, take the last two from `margay dump --sass`.
"""

import ctypes
import struct
import zlib
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

from tests.emulator.sass.lower.states import THREADS, WORDS, states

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


class Gpu:
    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.states, self.memory = states(), c_void_p()
        context, link, image, size = c_void_p(), c_void_p(), c_void_p(), c_size_t()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuMemAlloc_v2", byref(self.memory), c_size_t(len(self.states)))
        self.call("cuLinkCreate_v2", 0, None, None, byref(link))
        ptx = CARRIER.encode()
        self.call("cuLinkAddData_v2", link, 1, ptx, c_size_t(len(ptx) + 1), b"", 0, None, None)
        self.call("cuLinkComplete", link, byref(image), byref(size))
        self.carrier = ctypes.string_at(image, size.value)

    def call(self, name: str, *arguments: object) -> None:
        if error := getattr(self.driver, name)(*arguments):
            raise RuntimeError(f"{name} failed with error {error}")

    def run(self, word: int, text: str) -> bytes:
        start, words = self.carrier.index(CARRIER_START), code(word, text)
        cubin = self.carrier[:start] + words + self.carrier[start + len(words) :]
        module, kernel = c_void_p(), c_void_p()
        size, result = c_size_t(len(self.states)), ctypes.create_string_buffer(len(self.states))
        self.call("cuModuleLoadData", byref(module), cubin)
        self.call("cuModuleGetFunction", byref(kernel), module, b"probe")
        self.call("cuMemcpyHtoD_v2", self.memory, self.states, size)
        arguments = (c_void_p * 1)(ctypes.addressof(self.memory))
        self.call("cuLaunchKernel", kernel, 1, 1, 1, THREADS, 1, 1, 0, None, arguments, None)
        self.call("cuMemcpyDtoH_v2", result, self.memory, size)
        self.call("cuModuleUnload", module)
        return result.raw


def main() -> None:
    gpu = Gpu()
    for line in Path(__file__).with_name("hopper.txt").read_text().splitlines():
        _, word, text = line.split(maxsplit=2)
        print(f"{zlib.crc32(gpu.run(int(word, 16), text)):08x} {word} {text}")


if __name__ == "__main__":
    main()
