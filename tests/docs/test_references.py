"""Every relative link, anchor and back-quoted path in the Markdown files names what exists."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from tests.support.harness import ROOT

TOP = [path for path in ROOT.iterdir() if not re.match(r"build|\.git$|\..*cache$", path.name)]
TREE = TOP + [path for top in TOP if top.is_dir() for path in top.rglob("*")]
PAGES = [path for path in TREE if path.suffix == ".md"]
# A page may leave out the folders that its heading or its table gives.
TAILS = {
    "/".join(parts[start:])
    for parts in (path.relative_to(ROOT).parts for path in TREE)
    for start in range(len(parts))
}
PATH = re.compile(r"\.?[\w-]{2,}/[\w./-]*|[\w-]+\.(h|cpp|inc|py|sh)")
# What a build or an installation makes, and patterns such as NAME.cpp.
ELSEWHERE = re.compile(r"^(build|bin|lib)/|NAME|_NN")


def prose(text: str) -> str:
    return re.sub(r"^```.*?^```|^    [^\n]*", "", text, flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path, text: str) -> Iterator[str]:
    for link in re.findall(r"\]\((?!\w+:)([^)]*)\)", re.sub(r"`[^`]*`", "", prose(text))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def missing_paths(text: str) -> Iterator[str]:
    for quoted in re.findall(r"`([^`]*)`", prose(text)):
        for word in quoted.split():
            is_ours = PATH.fullmatch(word) and not ELSEWHERE.search(word)
            if is_ours and word.rstrip("/") not in TAILS:
                yield word


class References(unittest.TestCase):
    def test_links_and_paths_exist(self) -> None:
        self.assertIn(ROOT / "docs" / "internals" / "architecture.md", PAGES)
        for page in PAGES:
            with self.subTest(str(page.relative_to(ROOT))):
                text = page.read_text()
                self.assertEqual([*broken_links(page, text), *missing_paths(text)], [])

    def test_a_broken_link_is_found(self) -> None:
        text = "[a](docs/limits.md#sizes) [b](docs/limits.md#gone) [`c`](gone.md) [d](#limits)"
        found = broken_links(ROOT / "README.md", text)
        self.assertEqual(list(found), ["docs/limits.md#gone", "gone.md"])

    def test_a_missing_path_is_found(self) -> None:
        text = "`emulator/ir/` `ir/ops.inc` `jit/gone/` `gone.cpp` `scripts/gone.sh --all`"
        self.assertEqual(list(missing_paths(text)), ["jit/gone/", "gone.cpp", "scripts/gone.sh"])
