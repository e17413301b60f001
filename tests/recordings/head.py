"""The head of a recording: the lines `# key: value` that say where the rest of it came from."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from tests.support.harness import with_headers

HEAD = re.compile(r"(?:# .*\n)*")
# A comment or an include, or else a token: a raw string, a number, a string, a character or a word.
LEXEME = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|\#include.*|\\\n"""
    r"""|(R"\((?s:.*?)\)"|\d[\w.']*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S)"""
)


def split(path: Path) -> tuple[dict[str, str], str]:
    text = path.read_text()
    head = HEAD.match(text)
    assert head
    return dict(re.findall(r"^# (\w+): (.*)", head[0], re.MULTILINE)), text[head.end() :]


def head_of(path: Path) -> dict[str, str]:
    return split(path)[0]


def body_of(path: Path) -> str:
    return split(path)[1]


def write(path: Path, head: Mapping[str, str], body: str) -> None:
    path.write_text("".join(f"# {key}: {value}\n" for key, value in head.items()) + body)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def tokens_of(source: Path) -> list[list[str]]:
    """A C++ source and its headers, without their comments, layout, names and order."""
    texts = (file.read_text() for file in with_headers(source))
    return sorted([token for token in LEXEME.findall(text) if token] for text in texts)
