"""Each recording says what made it, is of its present source, and has not been edited."""

from pathlib import Path

from tests.recordings.catalogue import all_recordings
from tests.recordings.head import body_of, digest, head_of, tokens_of
from tests.recordings.recording import checksums
from tests.support.harness import TESTS, ProgramTest

RECORDINGS = all_recordings()
AGAIN = "run python3 -m tests.recordings.record on it"


def files(*patterns: str) -> set[Path]:
    return {path for pattern in patterns for path in TESTS.rglob(pattern)}


class Heads(ProgramTest):
    def test_each_says_what_made_it(self) -> None:
        for recording in RECORDINGS:
            with self.subTest(str(recording.path)):
                head = head_of(recording.path)
                self.assertRegex(head.get("recorded", ""), r"^\d{4}-\d\d-\d\d$", AGAIN)
                self.assertIn("toolkit", head)
                self.assertEqual("gpu" in head, "driver" in head)
                self.assertNotIn("written", head)
                self.assertEqual(head["source"], digest(recording.source()), f"it is old: {AGAIN}")
                self.assertEqual(head["body"], digest(body_of(recording.path)), "it was edited")

    def test_any_other_expected_output_says_what_it_was_written_from(self) -> None:
        expected = files("*.out", "*.origin", "*.txt") - files("CMakeLists.txt", "forms/*")
        for path in expected - {recording.path for recording in RECORDINGS}:
            with self.subTest(str(path)):
                self.assertEqual(list(head_of(path)), ["written"])
                self.assertRegex(head_of(path)["written"], "^from ")

    def test_compiled_code_is_as_its_origin_lists_it(self) -> None:
        listed = set()
        for origin in files("*.origin"):
            products = [TESTS / name for name in body_of(origin).split()[1::2]]
            self.assertEqual(checksums(products), body_of(origin))
            listed.update(products)
        # A fuzzer's seed stands for nothing, so it may come from anywhere.
        compiled = files("*.cubin", "*.fatbin", "*.ptx", "*.sass", "*.xz") - files("seeds/*/*")
        self.assertEqual(compiled - listed, set())


class Tokens(ProgramTest):
    def tokens(self, text: str, header: str = "int b;") -> list[list[str]]:
        folder = self.scratch()
        (folder / "b.h").write_text(header)
        (folder / "a.cu").write_text(f'#include "b.h"\n{text}')
        return tokens_of(folder / "a.cu")

    def test_comments_and_layout_do_not_count(self) -> None:
        self.assertEqual(
            self.tokens("int a=1'000;char c='\"';"),
            self.tokens("// It's \"one\"\nint a = \\\n 1'000; /* or\ntwo */ char c = '\"'; // \""),
        )

    def test_strings_and_headers_do(self) -> None:
        for one, other in [('"a b"', '"a  b"'), ('"//a"', '"//b"'), ('R"(\n//a)"', 'R"(\n//b)"')]:
            self.assertNotEqual(self.tokens(one), self.tokens(other))
        self.assertNotEqual(self.tokens("", "int b;"), self.tokens("", "int c;"))
