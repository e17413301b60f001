"""`margay explain` says what an instruction does, in PTX and in every family of machine code."""

import re

from tests.support.harness import FIXTURES, MARGAY, ROOT, TESTS, ProgramTest, Result, run

RECORDINGS = TESTS / "emulator" / "sass" / "decode" / "recordings"
FATBIN = FIXTURES / "kernels.fatbin"

# The recordings hold random words too. The meaning of these modifiers is not known.
UNDOCUMENTED = set(
    ".5 .BROADCAST .DEEP .FILL .IGNOREKILL .NO_ATEXIT .OPTOUT .PL .PREEMPTED .R1 .R16"
    " .SAFEADD .SDCL .SYNCS .TMASK .TRIG .WATCH .Z".split()
)

FORMULAS = [
    (
        20,
        "IMAD.U32.U32 R4.CC, R0, R2, R6",
        "R4 = R0 * R2 + R6; CC = its flags, with the carry out in CC.C",
    ),
    (20, "@!P0 LD.E.64 R2, [R4+0x8]", "if (!P0) R2:R3 = memory[R4:R5+0x8]"),
    (35, "ISCADD R2, R0, R3, 0x2", "R2 = (R0 << 0x2) + R3"),
    (35, "POPC R0, R1, R2", "R0 = countOnes(R1 & R2)"),
    (52, "{ DFMA R0, R2, -R4, R6; }", "R0:R1 = R2:R3 * -R4:R5 + R6:R7"),
    (61, "F2F.F64.F32 R2, R0", "R2:R3 = convert(R0)"),
    (75, "ISETP.GE.OR P0, PT, R0, 0x4, !P1", "P0 = (R0 >= 0x4) | !P1"),
    (75, "IADD3.X R3, R5, R7, RZ, P0, !PT", "R3 = R5 + R7 + RZ + P0"),
    (75, "@P1 IADD3 R2, P0, R4, R6, RZ", "if (P1) { R2 = R4 + R6 + RZ; P0 = the carry out }"),
    (75, "HFMA2 R0, R1, 2, 3, R4", "R0 = R1 * (2, 3) + R4"),
    (86, "LOP3.LUT R0, R1, R2, R3, 0x96, !PT", "R0 = R1 ^ R2 ^ R3"),
    (86, "LOP3.LUT R0, R1, R2, R3, 0xf8, !PT", "R0 = R1 | R2 & R3"),
    (86, "LOP3.LUT P0, RZ, R1, 0x1, RZ, 0xc0, !PT", "RZ = R1 & 0x1; P0 = the result is not 0"),
    (90, "/*0070*/ STG.E.128 desc[UR4][R2.64], R8 ; /* 0x0 */", "global[R2:R3] = R8..R11"),
    (120, "IMAD.WIDE R2, R7, 0x8, R4", "R2:R3 = R7 * 0x8 + R4:R5"),
    (90, "mad.hi.u32 %r1, %r2, %r3, 7;", "%r1 = high(%r2 * %r3) + 7"),
    (90, "@%p1 ld.shared.v2.f32 {%f1, %f2}, [%r1+8];", "if (%p1) {%f1, %f2} = shared[%r1+8]"),
    (90, "setp.lt.s32 %p1, %r1, %r2;", "%p1 = %r1 < %r2"),
]

SLOTS = [
    (20, "c[0x0][0x20]", "byte 0 of the kernel's parameters"),
    (20, "c[0x1][0x100]", "the top of the stack"),
    (35, "c[0x0][0x28]", "blockDim.x"),
    (52, "c[0x0][0x20]", "the top of the stack"),
    (75, "c[0x0][0x10]", "gridDim.y"),
    (90, "c[0x0][0x218]", "byte 8 of the kernel's parameters"),
    (90, "c[0x3][0x4]", "byte 4 of the __constant__ variables"),
    (120, "c[0x0][0x360]", "blockDim.x"),
]


def explain(*words: str) -> Result:
    return run([MARGAY, "explain", *words])


class Explain(ProgramTest):
    def test_the_example_in_the_manual(self) -> None:
        page = (ROOT / "docs" / "inspecting.md").read_text()
        command, *lines = page.split("    $ margay explain ")[1].split("\n\n")[0].splitlines()
        flags, instruction, _ = command.split("'")
        expected = "".join(f"{line[4:]}\n" for line in lines)
        self.assert_prints(explain(*flags.split(), instruction), expected)

    def test_formulas(self) -> None:
        for arch, instruction, formula in FORMULAS:
            with self.subTest(instruction):
                result = explain(f"--arch=sm_{arch}", instruction)
                self.assertEqual(result.stdout.splitlines()[2:3], [f"  {formula}"], result.stderr)

    def test_constant_slots(self) -> None:
        for arch, slot, name in SLOTS:
            with self.subTest(arch=arch, slot=slot):
                self.assertIn(
                    f"  {slot:14} {name}\n", explain(f"--arch=sm_{arch}", f"MOV R0, {slot}").stdout
                )
        self.assertIn(
            "c[0x0][0x214]  byte 4 of", explain("--arch=sm_90", "LDC.64 R2, c[0x0][0x210]").stdout
        )

    def test_a_slot_is_named_for_each_family_without_an_architecture(self) -> None:
        text = explain("MOV R0, c[0x0][0x20]").stdout
        self.assertIn("from sm_20: byte 0 of the kernel's parameters\n", text)
        self.assertIn("from sm_50: the top of the stack\n", text)

    def test_the_recorded_modifiers_have_words(self) -> None:
        for recording in sorted(RECORDINGS.glob("sm_*.txt")):
            texts = (
                line.split(" ", 3)[3]
                for line in recording.read_text().splitlines()
                if line[:1].isalnum()
            )
            forms = {text.split(" ")[text[0] == "@"]: text for text in texts}
            with self.subTest(recording.stem):
                result = explain("--arch", recording.stem, "\n".join(forms.values()))
                self.assertEqual(result.stderr, "")
                self.assertGreater(result.stdout.count("\n"), 3 * len(forms))
                lacking = {
                    line.split()[0] for line in result.stdout.splitlines() if "not known" in line
                }
                self.assertEqual(lacking - UNDOCUMENTED, set())

    def test_every_instruction_of_a_ptx_file(self) -> None:
        lines = run([MARGAY, "dump", "--ptx", FATBIN]).stdout.splitlines()
        texts = [
            line for line in lines if re.fullmatch(r"\s*(@\S+ )?[a-z][\w.:]*(\s[^:]*)?;", line)
        ]
        self.assertGreater(len(texts), 100)
        self.assertEqual(explain("\n".join(texts)).stderr, "")

    def test_mistakes(self) -> None:
        for words, status, message in [
            (["IMDA R0, R1, R2, R3"], 1, "'IMDA' is not an instruction; is it IMAD?"),
            (["IMAD.FOO R0, R1, R2, R3"], 1, "IMAD has no modifier 'FOO'"),
            (["add.foo %r1, %r2, %r3"], 1, "'foo' is not a known modifier of add"),
            (["--arch=sm_90", "XMAD R0, R1, R2, R3"], 1, "sm_90 has no instruction XMAD"),
            (["--arch=sm_13", "EXIT"], 1, "sm_13 is not supported"),
            (["MOV R0, c[0x0]"], 1, "a constant needs a bank and an offset"),
            (["// nothing"], 1, "holds no instruction"),
            (["MOV " + "R0, " * 3000], 1, "may have 8192 characters"),
            (["--arch", "90", "EXIT"], 2, "such as sm_90"),
            (["--brief"], 2, "unknown option"),
            ([], 2, "no instruction"),
        ]:
            with self.subTest(message):
                result = explain(*words)
                self.assertIn(message, result.stderr)
                self.assertEqual((result.returncode, result.stdout), (status, ""))
