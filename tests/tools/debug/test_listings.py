"""`margay exec --debug`, on listings and PTX. It needs no NVIDIA tool."""

import re

from tests.support.harness import ROOT
from tests.support.tool_harness import ToolTest, debug_file

CARRY = ROOT / "samples" / "carry.sass"
SUM = """.version 7.0
.target sm_70
.address_size 64
.entry sum(.param .u64 out) {
  .local .u32 slot;
  .reg .u32 %r<3>; .reg .u64 %rd<2>; .reg .pred %p<2>; .reg .f32 %f<2>;
  mov.u32 %r1, 0;
again:
  add.u32 %r1, %r1, 1;
  st.local.u32 [slot], %r1;
  setp.lt.u32 %p1, %r1, 3;
  @%p1 bra again;
  mov.u32 %r2, %clock;
  mov.f32 %f1, 1.5;
  ld.param.u64 %rd1, [out];
  st.global.u32 [%rd1], %r1;
  ret;
}
"""


class DebugExec(ToolTest):
    def sum(self, *commands: str, text: str = SUM) -> tuple[str, str]:
        result = debug_file(self.write("sum.ptx", text), "--arg u32[1] --print 0", *commands)
        return result.stdout, result.stderr

    def test_steps_over_a_carry_and_back(self) -> None:
        result = debug_file(
            CARRY, "--block 2 --print R5", "cuda thread 1", "stepi 3", "print $CC.C", "stepi",
            "info predicates", "stepi", "print/x $R4.64", "rsi", "rsi", "print $CC.C",
            "set $R6 = 0", "stepi 2", "print $R5",
        )  # fmt: skip
        self.assert_in_order(
            result.stderr,
            "$CC.C = 0\n",
            "CC.C: 0 -> 1\n",
            "CC.C     1     0x00000002\n",
            "R5: 0 -> 1 (0x00000001)\n",
            "$R4.64 = 0x0000000100000000\n",
            "R5: 1 -> 0",
            "CC.C: 1 -> 0\n",
            "$CC.C = 0\n",
            "$R5 = 0 (",
        )

    def test_steps_through_every_family(self) -> None:
        listing = "MOV R0, 0x5;\nNOP;\nMOV R1, R0;\nEXIT;\n"
        for architecture in [20, 30, 35, 52, 61, 70, 90, 120]:
            with self.subTest(architecture):
                flags = f"--arch sm_{architecture} --print R1"
                commands = ["stepi", "set $R0 = 9", "stepi 2", "info registers", "continue"]
                result = debug_file(self.write("moves.sass", listing), flags, *commands)
                self.assert_in_order(result.stderr, "R0: 0 -> 5", "NOP", "R1: 0 -> 9", "R1       9")
                self.assertEqual(result.stdout, "0x00000009\n")

    def test_the_walk_through_is_true(self) -> None:
        page = (ROOT / "docs" / "debugger.md").read_text()
        (flags, transcript), *_ = re.findall(
            r"\$ margay exec samples/carry.sass (.*) --debug\n([^`]*)", page
        )
        commands = re.findall(r"^\(margay\) (.*)\n", transcript, re.MULTILINE)
        expected = re.sub(r"^\(margay\) .*\n", "", transcript, flags=re.MULTILINE)
        self.assertGreater(len(commands), 4)
        self.assertEqual(debug_file(CARRY, flags, *commands).stderr, expected)

    def test_watches_a_register_and_local_memory(self) -> None:
        _, text = self.sum(
            "watch %r1 if %r1 > 1", "continue", "delete", "watch *(@local int*)0", "continue",
            "x/1d @local 0", "info registers %r1", "explain add.u32 %r1, %r1, 1",
        )  # fmt: skip
        change = "Old value = 1\nNew value = 2\n"
        self.assert_in_order(
            text, change, "=> 10 ", change, "0x0:  2\n", "lane  0:  2", "%r1 = %r1 + 1"
        )

    def test_going_back_undoes_stores_and_edits(self) -> None:
        output, text = self.sum(
            "break *16", "continue", "print %r2", "set %r1 = 77", "stepi", "print *(int*)$param0",
            "rsi 3", "print *(int*)$param0", "continue", "print %r2", "continue",
        )  # fmt: skip
        self.assert_in_order(text, "] = 0x0000004d", "param0 = 77\n", "param0 = 0\n")
        first, again = re.findall(r"%r2 = (\d+)", text)
        self.assertEqual(first, again)
        self.assertEqual(output, "3\n")

    def test_expressions(self) -> None:
        values = {
            "1 + 2 * 3 << 1": "14",
            "-7 / 2": "-3",
            "0xffffffff == -1": "1",
            "~5 & 0xf": "10",
            "%r1 % 2 && !0": "1",
            "%f1 * 2 + 0.25": "3.25",
            "(char)200": "-56",
            "%f1.u32": "1069547520 (0x3fc00000)",
            "$pc": "15",
            "&((@shared double*)8)[1]": "(@shared double*) 0x10",
        }
        _, text = self.sum("break *15", "continue", *(f"print {e}" for e in values))
        self.assert_in_order(text, *(f"{e} = {value}\n" for e, value in values.items()))

    def test_falls_back_to_instructions(self) -> None:
        _, text = self.sum("step", "list", "backtrace")
        self.assertEqual(text.count("build with nvcc -lineinfo"), 3, text)
        self.assertIn("12  @%p1 bra again (9)\n", text)
        lost = SUM.replace(".entry", '.file 1 "/nowhere/lost.cu"\n.entry')
        _, text = self.sum(
            "list", text=lost.replace("  mov.u32 %r1", "  .loc 1 4 0\n  mov.u32 %r1")
        )
        self.assert_in_order(text, "at lost.cu:4", "cannot read /nowhere/lost.cu", "add.u32")
