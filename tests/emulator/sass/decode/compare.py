"""Compare Margay's text with NVIDIA's, for compiled code and for random words from the table."""

import argparse
import sys

from tests.emulator.sass.decode.disassembler import (
    Line,
    compiled_lines,
    drawn_lines,
    output,
    parse_arguments,
)

MAX_SHOWN = 20


def count_differences(args: argparse.Namespace, label: str, lines: list[Line]) -> int:
    words = "".join(f"{line}\n" for line in lines)
    texts = output(args.programs / "print_words", args.architecture, stdin=words).splitlines()
    wrong = [(line, text) for line, text in zip(lines, texts, strict=True) if text != line.text]
    for line, text in wrong[:MAX_SHOWN]:
        print(f"{line}\n    Margay: {text}")
    print(f"sm_{args.architecture}, {label}: {len(wrong):,} of {len(lines):,} differ")
    return len(wrong)


def main() -> None:
    args = parse_arguments(__doc__)
    compiled, drawn = list(compiled_lines(args)), drawn_lines(args)
    if not compiled and not drawn:
        sys.exit("nothing to compare: name files that hold machine code, or give --draws")
    groups = {"compiled": compiled, "drawn": drawn}
    if sum(count_differences(args, label, lines) for label, lines in groups.items() if lines):
        sys.exit(1)


if __name__ == "__main__":
    main()
