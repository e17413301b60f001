"""The registers that every recorded instruction starts from. Writes them to the file named."""

import random
import struct
import sys
from pathlib import Path

THREADS = 512
REGISTERS = 16
WORDS = 20  # For each thread: R0 to R15, the predicates, and padding.

INTEGERS = [0, 0, 0, 1, 2, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0xFFFF, 0x7FFFFFFF, 0xFFFFFFFF]
SINGLES = [0, 1, 0x7FFFFF, 0x800000, 0x3F000000, 0x3F800000, 0x3FC00000, 0x40200000, 0x437F8000,
           0x477FF000, 0x4F000000, 0x7F7FFFFF, 0x7F800000, 0x7F812345, 0x7FC54321]  # fmt: skip
DOUBLES = [0, 0xFFFFF, 0x100000, 0x3FE00000, 0x3FF00000, 0x41E00000, 0x7FF00000, 0x7FF81234]
HALVES = [0, 1, 0x3FF, 0x400, 0x3800, 0x3C00, 0x3F80, 0x7BFF, 0x7C00, 0x7E01, 0x7F80, 0x7FC1]


def states() -> bytes:
    """Corner values of every type, shift counts, repeats and random bits."""
    bits = random.Random("states").getrandbits

    def one_of(values: list[int], width: int = 32) -> int:
        return values[bits(16) % len(values)] ^ bits(1) << width - 1

    def word(earlier: list[int]) -> int:
        choices = [
            INTEGERS[bits(16) % len(INTEGERS)],
            one_of(SINGLES),
            one_of(DOUBLES),
            one_of(HALVES, 16) << 16 | one_of(HALVES, 16),
            bits(16) % 70,
            -bits(1 + bits(5)) & 0xFFFFFFFF,
            bits(1) << 31 | 0x3C000000 + bits(27),
            earlier[bits(16) % len(earlier)] if earlier else 0,
            bits(32),
        ]
        return choices[bits(16) % len(choices)]

    words: list[int] = []
    for _ in range(THREADS):
        registers: list[int] = []
        for _ in range(REGISTERS):
            registers.append(word(registers))
        words += [*registers, bits(7)] + [0] * (WORDS - REGISTERS - 1)
    return struct.pack(f"<{len(words)}I", *words)


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(states())
