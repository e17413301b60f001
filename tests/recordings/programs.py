"""The recordings NAME.out of what the program NAME.cu or NAME.cpp beside them prints."""

import re
import shlex
from pathlib import Path

from tests.recordings.head import body_of, tokens_of
from tests.recordings.recording import Recorder, Recording
from tests.support.harness import DRIVER, nvcc, with_headers


def directives(source: Path, key: str) -> list[list[str]]:
    """The words of each line `// KEY: WORDS`."""
    lines = re.findall(rf"^// {key}: (.+)$", source.read_text(), re.MULTILINE)
    return [shlex.split(line) for line in lines]


def build(source: Path, *flags: str) -> Path:
    """Without further flags, this is the build that is recorded."""
    own = [flag for line in directives(source, "nvcc") for flag in line]
    driver = DRIVER if any("<cuda.h>" in file.read_text() for file in with_headers(source)) else ()
    return nvcc(source.stem, source, *own, *flags, *driver)


def expected_output(source: Path) -> str:
    return body_of(source.with_suffix(".out"))


def expected_sections(source: Path) -> dict[str, str]:
    """Of a program that ends in `runSection`. Each section runs in a process of its own."""
    parts = re.split(r"^== (\w+)\n", expected_output(source), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def recording_of(source: Path) -> Recording:
    def make(recorder: Recorder) -> str:
        recorder.tool("nvcc")
        program = build(source)
        printed = recorder.run([program])
        if "runSection" not in source.read_text():
            return printed
        return "".join(f"== {name}\n{recorder.run([program, name])}" for name in printed.split())

    return Recording(
        source.with_suffix(".out"),
        lambda: (tokens_of(source), directives(source, "nvcc")),
        make,
        lambda: build(source),
    )
