"""`margay diff` compares two builds, and `margay dump` shows their source lines and loops."""

import struct
from pathlib import Path

from tests.support.harness import FIXTURES, MARGAY, TESTS, ProgramTest, Word, nvcc, run

SOURCES = Path(__file__).resolve().with_name("programs")
FATBIN = FIXTURES / "kernels.fatbin"
CUBIN = TESTS / "fuzz" / "seeds" / "cubin" / "sm_90.cubin"

NEST = """.version 7.0
.target sm_70
.address_size 64
.visible .entry nest(.param .u32 n) {
  .reg .u32 %r<9>;
  .reg .pred %p<9>;
  .loc 1 1 0
  ld.param.u32 %r1, [n];
OUTER:
  mov.u32 %r2, 0;
INNER:
  .loc 1 2 0
  add.u32 %r2, %r2, 1;
  setp.lt.u32 %p1, %r2, 4;
  @%p1 bra INNER;  /* bra OUTER; */
  sub.u32 %r1, %r1, 1;
  setp.ne.u32 %p1, %r1, 0;
  @%p1 bra OUTER;
  @%p1 bra RARE;
BACK:
  ret;
RARE:
  bra BACK;
}
.file 1 "SOURCE"
"""


def unrolled(factor: int) -> Path:
    return nvcc("sum.fatbin", "-fatbin", "-lineinfo", f"-DUNROLL={factor}", SOURCES / "unroll.cu")


class InspectionTest(ProgramTest):
    def output(self, *words: Word) -> str:
        result = run([MARGAY, *words])
        self.assertEqual((result.stderr, result.returncode), ("", 0))
        return result.stdout

    def write(self, contents: str | bytes) -> Path:
        path = self.scratch() / "file"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path


class Diff(InspectionTest):
    def test_unrolling_shows_in_the_first_lines(self) -> None:
        for flag, load in [("--sass", "LDG"), ("--ptx", "ld")]:
            with self.subTest(flag):
                text = self.output("diff", flag, unrolled(1), unrolled(8))
                glance = "".join(text.splitlines(keepends=True)[:20])
                self.assertRegex(glance, rf"A loop 1 \(line 7\): .* 1 {load}\b")
                self.assertRegex(glance, rf"B loop 1 \(line 7\): .* 8 {load}\b")
                self.assertRegex(glance, rf"\n  {load} +\d+ +\d+ +\+7\n")
                self.assertRegex(text, rf"> \* {load}")

    def test_the_numbers_of_registers_and_the_names_of_labels_do_not_count(self) -> None:
        other = NEST.replace("%r2", "%r7").replace("%p1", "%p3").replace("INNER", "L2")
        text = self.output("diff", self.write(NEST), self.write(other))
        self.assertIn("The instructions are the same", text)

    def test_the_listing_marks_each_difference(self) -> None:
        other = NEST.replace("%r2, 4", "%r2, 5").replace("  mov.u32 %r2, 0;\n", "")
        other = other.replace("  ret;", "  membar.gl;\n  ret;")
        rows = self.output("diff", self.write(NEST), self.write(other)).split("in a loop)\n")[1]
        self.assertEqual(
            [" ".join(row.split()) for row in rows.splitlines() if set(row) & set("<|>")],
            [
                "* mov.u32 %r2, 0 <",
                "* setp.lt.u32 %p1, %r2, 4 | * setp.lt.u32 %p1, %r2, 5",
                "> membar.gl",
            ],
        )

    def test_a_mangled_name_pairs_with_a_plain_one(self) -> None:
        def two(name: str, other: str) -> Path:
            return self.write(f"{NEST.replace('nest', name)}.visible .entry {other}() {{ ret; }}")

        text = self.output("diff", two("_Z4nestj", "left"), two("nest", "right"))
        self.assertRegex(text, r"\AA: nest\(unsigned int\) in .*\nB: nest in ")
        self.assertIn("Only in A: left\nOnly in B: right\n", text)

    def test_two_kernels_of_one_file(self) -> None:
        flags = ["--arch=sm_90", "--kernel=neighbours", "--kernel=table"]
        text = self.output("diff", *flags, FATBIN, FATBIN)
        self.assertRegex(text, r"\AA: neighbours in .*, SASS for sm_90\nB: table in ")
        self.assertRegex(text, r"shared bytes +400 +0 +-400\n")

    def test_older_families(self) -> None:
        text = self.output("diff", FIXTURES / "mixed.sm_35.cubin", FIXTURES / "mixed.sm_52.cubin")
        self.assertRegex(text, r"SASS for sm_35\nB: .* SASS for sm_52\n")
        self.assertRegex(text, r"\n  XMAD +0 +(\d+) +\+\1\n")
        self.assertRegex(text, r"A loop 1: (.*\n)+  B loop 1: ")
        self.assertNotIn("1 instructions: 1 BRA", text, "a section's padding is no loop")

    def test_mistakes(self) -> None:
        first = struct.pack("<Q", 0x00000A00FF017B82)
        damaged = self.write(CUBIN.read_bytes().replace(first, b"\xff" * 8, 1))
        cases: list[tuple[list[Word], int, str]] = [
            ([CUBIN, damaged], 1, "the word at 0x0000 is not known"),
            ([CUBIN], 2, "two files"),
            ([CUBIN, self.write("text")], 2, "it is not an executable"),
            (["--ptx", CUBIN, CUBIN], 2, "it holds no such device code"),
            (["--kernel=absent", CUBIN, CUBIN], 2, "it has no kernel 'absent'"),
            (["--brief", CUBIN, CUBIN], 2, "unknown option"),
        ]
        for words, status, message in cases:
            with self.subTest(message):
                result = run([MARGAY, "diff", *words])
                self.assertIn(message, result.stderr)
                self.assertEqual(result.returncode, status)


class Remarks(InspectionTest):
    def test_source_lines_and_nested_loops_in_ptx(self) -> None:
        source = self.write("\tfirst\x1b[0m\nsecond\u2028ret;\n")
        ptx = NEST.replace("SOURCE", str(source))
        lines = self.output("dump", self.write(ptx)).splitlines()
        remarks = [(at, line.strip()) for at, line in enumerate(lines) if "// " in line]
        self.assertEqual(
            remarks,
            [
                (7, "// file:1: first\\x1b[0m"),
                (10, "// loop 1 begins: 7 instructions"),
                (14, "// file:2: second ret;"),
                (15, "// loop 2 begins: 3 instructions"),
                (19, "// loop 2 ends"),
                (23, "// loop 1 ends"),
            ],
        )
        self.assertEqual([line for line in lines if "// " not in line], ptx.split("\n"))

    def test_what_is_missing_is_said_once(self) -> None:
        self.assertEqual(self.output("dump", self.write(NEST)).count("cannot read SOURCE"), 1)
        self.assertEqual(self.output("dump", "--arch=sm_80", FATBIN).count("nvcc -lineinfo"), 1)

    def test_machine_code_with_remarks_still_runs(self) -> None:
        listing = self.output("dump", unrolled(8))
        self.assertRegex(listing, r"// unroll.cu:8: total \+= in\[i\];")
        self.assertRegex(listing, r"(?s)// loop 1 begins: \d+ instructions\n(.*?LDG){8}")
        self.assertRegex(listing, r"BRA .*\n.*\n +// loop 1 ends\n")
        arguments = ["--arg", f"f32[64]={','.join(['2'] * 64)}", "--arg", "f32[1]", "--print=1"]
        self.assertEqual(float(self.output("exec", self.write(listing), *arguments)), 128)
