"""`margay debug` on a whole program, in PTX and in machine code."""

import os
import pty
import re
import select
import subprocess
import time
from pathlib import Path

from tests.support.harness import (
    MARGAY,
    ROOT,
    TIMEOUT_SECONDS,
    Result,
    as_saved,
    environment,
    run,
)
from tests.support.tool_harness import ToolTest, line_of, on_both, script, with_lines

SOURCES = Path(__file__).resolve().with_name("programs")
SOURCE = SOURCES / "stepped.cu"
OUTPUT = "counted 16\ncudaSuccess 163 11 292\n"
LOAD, STORE, CALL, STRAY = (
    f"stepped.cu:{line_of(SOURCE, label)}" for label in ["load", "store", "call", "stray"]
)


class Debug(ToolTest):
    def batch(self, *commands: str, mode: str = "") -> Result:
        flags = ["--isa", self.isa, *script(*commands)]
        return run([MARGAY, "debug", *flags, "--", with_lines(SOURCE), mode])

    def says(self, *commands: str, mode: str = "") -> str:
        text = self.batch(*commands, mode=mode).stderr
        self.assertNotIn("margay:", text)
        return text

    @on_both
    def test_stops_at_a_line(self) -> None:
        text = self.says(f"break {LOAD}", "run", "stepi", "backtrace", "list", "disassemble /s")
        self.assert_in_order(
            text,
            f"block (0,0,0) thread (0,0,0) in reverse(int*, int) at {LOAD}\n",
            "tile[t] = data[i] + bias;",
            "[lanes 0xffffffff]",
            "#0 ",
            " in reverse(int*, int) at stepped.cu:",
            "__syncthreads();",
            "reverse(int*, int):\n",
            "=> ",
            "bar.sync" if self.isa == "ptx" else "BAR.SYNC",
        )

    @on_both
    def test_prints_the_same_when_stepped(self) -> None:
        self.assert_prints(run([MARGAY, "run", with_lines(SOURCE)]), OUTPUT)
        for commands in [
            ["run"],
            ["break reverse", "break branchy", "run", "stepi 99", "c", "step 99", "stepi 999", "c"],
            ["break branchy", "run", "next 3", "reverse-continue", "nexti 5", "rsi 4", "continue"],
        ]:
            result = self.batch(*commands)
            self.assertEqual((result.stdout, result.returncode), (OUTPUT, 0), result.stderr)

    @on_both
    def test_a_replayed_printf_prints_once(self) -> None:
        exit_line = line_of(SOURCE, "print") + 1
        result = self.batch(
            f"break stepped.cu:{exit_line} if threadIdx.x == 0", "run", "rc", "c", "c"
        )
        self.assertEqual(result.stderr.count("Breakpoint 1: "), 3, result.stderr)
        self.assertEqual(result.stdout, OUTPUT)

    @on_both
    def test_conditions_and_the_table(self) -> None:
        text = self.says(
            f"break {STORE} if blockIdx.x == 2 && threadIdx.x == 40",
            "tbreak reverse",
            "break branchy",
            "disable 3",
            "run",
            "continue",
            "print ((int*)$param0)[0]",
            "condition 1",
            "ignore 1 1",
            "continue",
            "enable 3",
            "info breakpoints",
            "delete 1",
            "continue",
            "kill",
        )
        self.assert_in_order(
            text,
            "Breakpoint 2: reverse\nblock (0,0,0) thread (0,0,0)",
            f"block (2,0,0) thread (40,0,0) in reverse(int*, int) at {STORE}",
            "[0] = 163\n",
            "block (3,0,0) thread (",
            f"1    breakpoint  yes      3     {STORE}\n3    breakpoint  yes      0     branchy",
            "thread (0,0,0) in branchy(int*)",
            "[The program was killed]",
        )

    @on_both
    def test_an_address(self) -> None:
        address = re.findall(r"=> (\w+)", self.says("starti", "stepi 3"))[-1]
        self.assertIn(f"=> {address} ", self.says(f"break *reverse+{address}", "run"))

    @on_both
    def test_explains_and_shows_a_register(self) -> None:
        ptx = self.isa == "ptx"
        steps = self.says("starti", "cuda thread 5", "stepi 12")
        pattern = r"mov.u32\s+(%r\d+), %tid.x" if ptx else r"S2R (R\d+), SR_TID.X"
        address, register = re.findall(rf"=> (\w+) +{pattern}", steps)[0]
        text = self.says(
            f"break *reverse+{address} if threadIdx.x == 37", "run", "explain", "x/2i $pc", "stepi",
            f"info registers {register}", f"set ${register} = 9", "info registers",
            "explain add.cc.u32 %r1, %r2, %r3" if ptx else "explain MOV R1, c[0x0][0x218]",
        )  # fmt: skip
        self.assert_in_order(
            text,
            f"{register} = {'%tid.x' if ptx else 'SR_TID.X'}\n",
            f"=> {address} ",
            f"{register} = 37 (0x00000025)\nlane  0:  32  33  34  35\n",
            "lane 28:  60  61  62  63\n",
            f"{register:<8} 9 (0x00000009)\n",
            "CC.CF = the carry out" if ptx else "parameter 1\n",
        )

    @on_both
    def test_a_script_for_cuda_gdb(self) -> None:
        text = self.says(
            "set pagination off", "set breakpoint pending on",
            "set cuda break_on_launch application", "run", "echo one\\ntwo\\n", "continue",
            "info cuda threads", "set cuda break_on_launch none", "info breakpoints",
        )  # fmt: skip
        self.assert_in_order(
            text,
            "in reverse(int*, int)",
            "\none\ntwo\n",
            "in branchy(int*)",
            "* (0,0,0)      (0,0,0)      (31,0,0)     32     active",
            "No breakpoints",
        )

    @on_both
    def test_calls(self) -> None:
        text = self.says(
            f"tbreak {CALL} if threadIdx.x == 3", "run", "break triangle if $laneid == 3",
            "continue", "continue", "continue", "backtrace", "delete", "finish", "backtrace",
        )  # fmt: skip
        frames = re.findall(r"^#(\d+) +\w+ in (\w+)", text, re.MULTILINE)
        deep, shallow = ["triangle"] * 3 + ["branchy"], ["triangle"] * 2 + ["branchy"]
        self.assertEqual([name for _, name in frames], deep + shallow, text)
        start = [f"tbreak {CALL}", "run"]
        self.assertIn(" in triangle(int) at ", self.says(*start, "step 3"))
        self.assertNotIn(" in triangle(int) at ", self.says(*start, "next 2"))
        self.assertNotIn(" in triangle(int) at ", self.says(*start, "nexti 8"))

    @on_both
    def test_threads(self) -> None:
        text = self.says(
            f"break {LOAD} if threadIdx.x == 32", "run", "info cuda kernels", "info cuda blocks",
            "info cuda warps", "info cuda barriers", "cuda lane 2", "info cuda lanes",
            "cuda block 2 thread (7,0,0)", "print ((int*)$param0)[64]",
            "cuda block (0,0,0) warp 1", "print ((int*)$param0)[64]", "lanes threadIdx.x",
        )  # fmt: skip
        self.assert_in_order(
            text,
            "grid (4,1,1), block (64,1,1)",
            "* block (0,0,0): running, with 2 of 2 warps left\n  0 finished, 3 not started",
            "  0     0xffffffff  at barrier 0",
            "* 1     0xffffffff  active",
            "barrier 0: 1 of 2 warps have arrived; waiting: warp 0",
            "* 2     (34,0,0)     active",
            f"block (2,0,0) thread (7,0,0) in reverse(int*, int) at {LOAD}",
            "[64] = 227\n",
            f"block (0,0,0) thread (32,0,0) in reverse(int*, int) at {LOAD}",
            "[64] = 64\n",
            "lane 28:  60  61  62  63",
        )

    @on_both
    def test_divergence(self) -> None:
        text = self.says("break triangle", "run", "info reconvergence", "info predicates")
        self.assertRegex(text, r"\* 0xaaaaaaaa  active")
        self.assertRegex(text, r"  0x55555555  (divergent|waits for lanes)")
        self.assertRegex(text, r"\n(%p|P)\d+ +[01] +0x[0-9a-f]{8}\n")

    @on_both
    def test_memory_and_constants(self) -> None:
        result = self.batch(
            "starti", "watch *(int*)$param0", "continue", "delete", "x/2dw $param0 + 136",
            "x/2d (@shared int*)0x400 + 62", "x/4d weights", "x/1d @constant 12",
            "print counter", "info constants", "set counter = 100",
            "set ((int*)$param0)[192] = -104", "continue",
        )  # fmt: skip
        self.assert_in_order(
            result.stderr,
            ":  34  35\n",
            ":  162  163\n",
            ":  2  3  5  7\n",
            "0xc:  7\n",
            "counter = 0\n",
            "parameter 1",
            "0x00000064\n",
            "weights",
        )
        if self.isa == "sass":
            self.assertRegex(result.stderr, r"c\[0x0\]\[0x0\] +blockDim.x +0x00000040")
        self.assertEqual(result.stdout, "counted 116\ncudaSuccess 163 11 -4\n")

    @on_both
    def test_watches_memory_both_ways(self) -> None:
        text = self.says(
            "starti", "watch ((int*)$param0)[70]", "continue", "reverse-continue",
            "print ((int*)$param0)[70]", "delete", "watch counter", "continue", "backtrace",
        )  # fmt: skip
        change = "Old value = 70\nNew value = 221\nblock (1,0,0) thread (6,0,0)"
        self.assert_in_order(text, change, change, "[70] = 70\n", "New value = 16", "in branchy")
        self.assertNotIn("_INTERNAL_", text)

    @on_both
    def test_a_fault_stops_at_its_instruction(self) -> None:
        commands = [
            "run",
            "backtrace",
            "print *(int*)$param0",
            "rsi",
            "rsi",
            "continue",
            "continue",
        ]
        result = self.batch(*commands, mode="stray")
        stop = f"block (2,0,0) thread (5,0,0) in stray(int*) at {STRAY}"
        self.assert_in_order(result.stderr, "Fault: invalid 4-byte", stop, "#0 ", " = 2\n", stop)
        self.assertEqual(result.returncode, 3)
        self.assertIn("cudaErrorIllegalAddress", result.stdout)

    def test_kernels_with_no_breakpoint_are_compiled(self) -> None:
        flags = ["--stats", *script("break branchy", "run", "continue")]
        text = run([MARGAY, "debug", *flags, with_lines(SOURCE)]).stderr
        self.assertRegex(text, r"jit.*reverse|reverse.*\s.*jit")

    def test_mistakes_leave_it_going(self) -> None:
        mistakes = {
            "frobnicate": "unknown command 'frobnicate'",
            "info": "info what? One of: args, breakpoints",
            "re": "could be: reverse-continue, reverse-stepi",
            "break stepped.cu:x": "'x' is not a line number",
            "print $R999": "no register or device variable here is named '$R999'",
            "print 1 +": "expected a number, a register or a name at the end",
            "print 1 / 0": "division by zero",
            "print " + "(" * 999: "may nest 200 deep",
            "x/4w 0x7777777777": "cannot read global memory at 0x7777777777",
            "x/9999999 0": "at most 1048576",
            "set 1 = 2": "only a register or memory",
            "set $param1 = 2": "read-only",
            "cuda thread 64": "there is no thread 64: the last is (63,0,0)",
            "cuda block (1,": "not a block",
            "delete 9": "there is no breakpoint '9'",
            "stepi none": "not a number of steps",
            "finish": "has no caller",
        }
        result = self.batch("stepi", "break nowhere", "starti", *mistakes, "continue")
        self.assert_in_order(
            result.stderr,
            "needs a stopped kernel",
            *mistakes.values(),
            "no kernel that ran has nowhere",
        )
        self.assertEqual((result.stdout, result.returncode), (OUTPUT, 0))

    def test_a_script_leaves_the_program_its_input(self) -> None:
        commands = self.write("commands", "# A comment\nbreak reverse\n\nrun\ncontinue\n")
        result = subprocess.run(
            [MARGAY, "debug", "--batch", "-x", commands, with_lines(SOURCE), "echo"],
            input="k",
            env=environment(),
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        self.assertEqual(result.stdout, OUTPUT + "read k\n")

    def test_a_script_with_any_line_ends_and_byte_order_mark(self) -> None:
        for saved in as_saved("# A comment\nbreak reverse\nrun\ncontinue\n"):
            commands = self.write("commands", saved)
            result = run([MARGAY, "debug", "--batch", "-x", commands, with_lines(SOURCE)])
            self.assertIn("thread (0,0,0) in reverse", result.stderr)
            self.assertEqual((result.stdout, result.returncode), (OUTPUT, 0))

    def test_the_reference_has_every_command(self) -> None:
        reference = (ROOT / "docs" / "debugger.md").read_text()
        names = re.findall(r"^([a-z-]+(?: [a-z]+)*)", self.says("help"), re.MULTILINE)
        self.assertIn("info cuda warps", names)
        for name in names:
            self.assertIn(f"`{name}", reference)

    def test_the_prompt_on_a_terminal(self) -> None:
        program = with_lines(SOURCE)
        child, terminal = pty.fork()
        if child == 0:
            variables = environment({"TERM": "xterm"})
            os.execve(MARGAY, ["margay", "debug", str(program), "wait"], variables)
        self.addCleanup(os.close, terminal)
        seen = ""

        def expect(keys: str, *wanted: str) -> None:
            nonlocal seen
            os.write(terminal, keys.encode())
            deadline = time.monotonic() + TIMEOUT_SECONDS
            for part in wanted:
                while part not in seen and time.monotonic() < deadline:
                    if select.select([terminal], [], [], 1)[0]:
                        seen += os.read(terminal, 4096).decode(errors="replace")
                self.assertIn(part, seen)
                seen = seen[seen.index(part) + len(part) :]

        prompt = "(margay) "
        expect("", prompt)
        expect("run\r", "launched")
        expect("\x03", "Interrupted", "in wait(int volatile*)", prompt)
        expect("backt\t\r", "#0 ", prompt)
        expect("\x10\r", "#0 ", prompt)  # Ctrl-P recalls it.
        expect("rint 6*7\x01p\r", "6*7 = 42", prompt)  # Ctrl-A goes to the start.
        expect("stepi\r", "=> ", prompt)
        expect("\r", "=> ", prompt)
        expect("set *(int*)$param0 = 1000\r", "\n", prompt)
        expect("continue\r", "cudaSuccess 1000", "exited with status 0", prompt)
        expect("quit\r")
        self.assertEqual(os.waitpid(child, 0)[1], 0)
