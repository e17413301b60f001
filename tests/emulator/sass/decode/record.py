"""Print a recording: instruction words, each with the text that NVIDIA's disassembler gives it."""

import re
from collections.abc import Iterable, Iterator

from tests.emulator.sass.decode.disassembler import (
    Line,
    compiled_lines,
    drawn_lines,
    parse_arguments,
)

NUMBERS = re.compile(
    r"^@\S+ |(?<=R)(\d+|Z)\b|(?<=[PB])(\d+|T)\b|\+?-?0x\w+|(?<= )-?\d[\d.e+-]*(?!D)"
)


def features(text: str) -> set[tuple[str, str]]:
    """Each modifier and each shape of operand, with the mnemonic that has it."""
    opcode, _, operands = NUMBERS.sub("", text).partition(" ")
    mnemonic, *modifiers = opcode.split(".")
    shapes = [f"{index} {shape}" for index, shape in enumerate(operands.split(","))]
    return {(mnemonic, feature) for feature in modifiers + shapes}


def with_new_features(lines: Iterable[Line]) -> Iterator[Line]:
    seen: set[tuple[str, str]] = set()
    for line in lines:
        if new := features(line.text) - seen:
            seen |= new
            yield line


def main() -> None:
    args = parse_arguments(__doc__, draws=4)
    for line in [*with_new_features(compiled_lines(args)), *drawn_lines(args)]:
        print(line)


if __name__ == "__main__":
    main()
