"""Print lines to append to a recording: the compiled and random words that it has nothing like."""

import re
from collections.abc import Iterable, Iterator

from tests.emulator.sass.decode.disassembler import (
    Line,
    compiled_lines,
    drawn_lines,
    parse_arguments,
)
from tests.emulator.sass.decode.record import recorded_lines

NUMBERS = re.compile(
    r"^@\S+ |(?<=R)(\d+|Z)\b|(?<=[PB])(\d+|T)\b|\+?-?0x\w+|(?<= )-?\d[\d.e+-]*(?!D)"
)


def features(text: str) -> set[tuple[str, str]]:
    """Each modifier and each shape of operand, with the mnemonic that has it."""
    opcode, _, operands = NUMBERS.sub("", text).partition(" ")
    mnemonic, *modifiers = opcode.split(".")
    shapes = [f"{index} {shape}" for index, shape in enumerate(operands.split(","))]
    return {(mnemonic, feature) for feature in modifiers + shapes}


def with_new_features(lines: Iterable[Line], known: Iterable[Line]) -> Iterator[Line]:
    seen = {feature for line in known for feature in features(line.text)}
    for line in lines:
        if new := features(line.text) - seen:
            seen |= new
            yield line


def main() -> None:
    args = parse_arguments(__doc__)
    known = recorded_lines(args.architecture)
    for line in with_new_features([*compiled_lines(args), *drawn_lines(args)], known):
        print(line)


if __name__ == "__main__":
    main()
