"""Instruction words with the text that NVIDIA's tools give them."""

import argparse
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

FIRST_MAXWELL = 50
FIRST_VOLTA = 70
# These have instructions that nvdisasm knows only under the name that ends in `a`.
WITH_SPECIFIC_FEATURES = (90, 100, 103, 120, 121)

# An instruction and its word, or a scheduling word alone. A pair that issues together is in braces.
NARROW = re.compile(
    r"(?:/\*(?P<address>[0-9a-f]{4,})\*/\s+\{?\s*(?P<text>[^\n;]*?)\s*(?:;|\s\}|(?=/\*))\s*\}?\s*)?"
    r"/\* 0x(?P<word>[0-9a-f]{16}) \*/"
)
WIDE = re.compile(r"/\*([0-9a-f]{4,})\*/([^\n;]*);\s*/\* 0x(\w{16}) \*/\s*/\* 0x(\w{16}) \*/")
ILLEGAL_ADDRESS = re.compile(r"at address (0x[0-9a-f]+)")
ILLEGAL_VALUE = re.compile(r"INVALID|\?\?\?")
WIDE_SCHEDULING = 0x000FE20000000000  # A stall of one cycle, and no scoreboard.
WIDE_SCOREBOARDS = 0x000FC00000000000


class Line(NamedTuple):
    address: int
    low: int
    high: int  # On Maxwell, the reuse hints.
    text: str

    def __str__(self) -> str:
        return f"{self.address:x} {self.low:016x} {self.high:x} {self.text}"


def output(*command: object, stdin: str | None = None) -> str:
    arguments = [str(part) for part in command]
    return subprocess.run(
        arguments, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def read_narrow(listing: str, architecture: int) -> Iterator[Line]:
    scheduling = 0
    for match in NARROW.finditer(listing):
        word = int(match["word"], 16)
        if not match["address"]:
            scheduling = word
            continue
        address = int(match["address"], 16)
        reuse = 0
        if architecture >= FIRST_MAXWELL:
            reuse = scheduling >> (address % 32 // 8 * 21 - 4) & 15
        yield Line(address, word, reuse, " ".join(match["text"].split()))


def read_listing(listing: str, architecture: int) -> list[Line]:
    if architecture < FIRST_VOLTA:
        return list(read_narrow(listing, architecture))
    return [
        Line(int(address, 16), int(low, 16), int(high, 16), " ".join(text.split()))
        for address, text, low, high in WIDE.findall(listing)
    ]


def positions(architecture: int) -> Iterator[int]:
    """The addresses of instructions, which leave room for scheduling words before Volta."""
    if architecture >= FIRST_VOLTA:
        return count(0, 16)
    group = 32 if architecture >= FIRST_MAXWELL else 64
    return (address for address in count(0, 8) if address % group)


def lay_out(words: list[tuple[int, int]], architecture: int) -> bytes:
    """Make code of the words. Those with no scheduling get one that suits any instruction."""
    if architecture >= FIRST_VOLTA:
        return b"".join(
            struct.pack("<2Q", low, high if high & WIDE_SCOREBOARDS else high | WIDE_SCHEDULING)
            for low, high in words
        )
    if architecture >= FIRST_MAXWELL:
        size, scheduling = 3, 0x001FBC00FDE007EF
    else:
        size, scheduling = 7, 0x0880808080808080
    words, code = words + words[:1] * (-len(words) % size), bytearray()
    for group in (words[start : start + size] for start in range(0, len(words), size)):
        reuse = sum(hints << 21 * slot + 17 for slot, (_, hints) in enumerate(group))
        code += struct.pack(f"<{size + 1}Q", scheduling | reuse, *(low for low, _ in group))
    return bytes(code)


def list_words(tools: Path, words: list[tuple[int, int]], architecture: int) -> list[Line]:
    """Leave out what nvdisasm calls illegal, such as a cache hint that an operand cannot have."""
    name = f"SM{architecture}{'a' if architecture in WITH_SPECIFIC_FEATURES else ''}"
    with tempfile.NamedTemporaryFile() as code:
        code.write(lay_out(words, architecture))
        code.flush()
        command = [str(tools / "nvdisasm"), "-hex", "-ndf", "-b", name, code.name]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    illegal = {int(address, 16) // 16 for address in ILLEGAL_ADDRESS.findall(result.stderr)}
    if result.returncode == 0:
        lines = read_listing(result.stdout, architecture)
        return [line for line in lines if not ILLEGAL_VALUE.search(line.text)]
    if architecture < FIRST_VOLTA or not illegal:
        raise SystemExit(result.stderr)
    legal = [word for index, word in enumerate(words) if index not in illegal]
    return list_words(tools, legal, architecture)


def compiled_lines(args: argparse.Namespace) -> Iterator[Line]:
    for file in args.files:
        yield from read_listing(output(args.tools / "cuobjdump", "-sass", file), args.architecture)


def drawn_lines(args: argparse.Namespace) -> list[Line]:
    drawn = output(args.programs / "draw_words", args.architecture, args.draws).split()
    words = [(int(low, 16), int(high, 16)) for low, high in zip(drawn[::2], drawn[1::2])]
    return list_words(args.tools, words, args.architecture) if words else []


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("architecture", type=int, help="52 for sm_52")
    parser.add_argument("files", type=Path, nargs="*", help="compiled for that architecture alone")
    parser.add_argument("--tools", type=Path, required=True, help="the folder of nvdisasm")
    parser.add_argument(
        "--programs", type=Path, default=Path("build/bin"), help="the folder of draw_words"
    )
    parser.add_argument("--draws", type=int, default=0, help="random words for each table line")
    return parser.parse_args()
