"""`margay debug` in the source's terms: inlined frames, and with -G variables."""

import re
from pathlib import Path

from tests.support.harness import MARGAY, Result, nvcc, run
from tests.support.tool_harness import ISAS, ToolTest, line_of, on_both, script

SOURCES = Path(__file__).resolve().with_name("programs")
SOURCE = SOURCES / "variables.cu"
KERNEL = "measure(float*, Point, double, int)"


def at(label: str) -> str:
    return f"variables.cu:{line_of(SOURCE, label)}"


def frames(text: str) -> list[str]:
    return re.findall(r"^#\d+ +\w+ in (.*)", text, re.MULTILINE)


class SourceTest(ToolTest):
    flag = "-G"

    def batch(self, *commands: str) -> Result:
        program = nvcc("variables", self.flag, SOURCE)
        return run([MARGAY, "debug", "--isa", self.isa, *script(*commands), "--", program])

    def says(self, *commands: str) -> str:
        text = self.batch(*commands).stderr
        self.assertNotIn("margay:", text)
        return text

    def assert_values(self, commands: list[str], values: dict[str, str]) -> None:
        text = self.says(*commands, *(f"print {expression}" for expression in values))
        self.assert_in_order(text, *(f"{name} = {value}" for name, value in values.items()))

    @on_both
    def test_inlined_functions_have_frames(self) -> None:
        text = self.says("break square", "run", "backtrace")
        self.assertEqual(
            frames(text),
            [
                f"float square<float>(float) at {at('square')} [inlined]",
                f"energy(float) at {at('energy')} [inlined]",
                f"{KERNEL} at {at('inlined')}",
            ],
        )

    @on_both
    def test_next_passes_over_them_and_finish_leaves_them(self) -> None:
        text = self.says(f"tbreak {at('inlined')}", "run", "next 4")
        self.assertNotIn(" in energy(float)", text)
        self.assertIn("sums[j % 3] += e;", text)
        text = self.says("tbreak square", "run", "up", "finish", "frame")
        self.assertTrue(frames(text)[-1].startswith(KERNEL), text)

    @on_both
    def test_a_line_that_is_only_an_inlined_call(self) -> None:
        text = self.says(f"break {at('atomic')}", "run", "list", "step 3", "delete", "continue")
        line = line_of(SOURCE, "atomic")
        self.assert_in_order(text, f"{KERNEL} at {at('atomic')}", f"=> {line} ", "atomicAdd(")


class Optimised(SourceTest):
    flag = "-lineinfo"

    @on_both
    def test_says_how_to_get_variables(self) -> None:
        text = self.batch("break measure", "run", "info args", "info locals", "print i").stderr
        self.assert_in_order(text, "$param3 = 3 ", "nvcc -G", "nvcc -G", "named 'i'", "nvcc -G")

    def test_shared_variables_have_names_in_ptx(self) -> None:
        self.isa = "ptx"
        self.assert_values(
            [f"break {at('store')}", "run"], {"((float*)tile)[5]": "5\n", "extra[3]": "-3\n"}
        )


class Variables(SourceTest):
    @on_both
    def test_every_kind_of_value(self) -> None:
        self.assert_values(
            [f"break {at('call')} if i == 35", "run"],
            {
                "i": "35\n",
                "odd": "true\n",
                "letter": "106\n",
                "large": f"{2**40 + 35}\n",
                "shift * count": "0.75\n",
                "start": "{x = 1.5, n = 7}\n",
                "sums": "{4.25, 9.25, 16.25}\n",
                "shape": "{{x = 1.5, n = 7}, sides = {3, 4}, small = 5, negative = -9, "
                "colour = kGreen}\n",
                "(&shape)->sides[1] + shape.n": "11\n",
                "tile[threadIdx.x]": "35\n",
                "extra[3]": "-35\n",
                "table": "{{1, 2, 3}, {4, 5, 6}}\n",
                "*table[1]": "4\n",
                "weights[odd ? 0 : 1]": "1.5\n",
                "tile[1]@3": "{33, 34, 35}\n",
                "c[64]": "64\n",
                "&c[5] - c": "5\n",
                "*&sums[1]": "9.25\n",
            },
        )

    @on_both
    def test_a_function_stops_with_its_arguments_in_place(self) -> None:
        text = self.says(
            "break measure", "break scaled", "run", "info args", "continue", "info args",
            "print x * by + sides[1]", "whatis this", "whatis sides",
        )  # fmt: skip
        self.assert_in_order(
            text,
            f"thread (0,0,0) in {KERNEL} at {at('first')}",
            "c = (float*) 0x",
            "start = {x = 1.5, n = 7}\nshift = 0.25\ncount = 3\n",
            at("method"),
            "by = 2\n",
            "[1] = 7\n",
            "type = Shape*\ntype = short[2]\n",
        )

    @on_both
    def test_each_frame_has_its_own(self) -> None:
        text = self.batch(
            f"break {at('bottom')} if depth == 0 && threadIdx.x == 4", "run", "print origin",
            "up", "info locals", "up", "print twice", "frame 3", "print i", "print sums[0]",
            "lanes i", "down 3", "print depth", "frame 4",
        ).stderr  # fmt: skip
        self.assert_in_order(
            text,
            "origin = {x = 1.5, n = 7}\n",
            at("recur"),
            "twice = 2\n",
            "twice = 4\n",
            f"{KERNEL} at {at('call')}",
            "i = 4\nsums[0] = 4.25\n",
            "lane 28:  28  29  30  31",
            "depth = 0\n",
            "there is no such frame: they go from 0 to 3",
        )

    @on_both
    def test_displays_watches_and_changes(self) -> None:
        result = self.batch(
            "display j", f"break {at('sum')} if i == 0", "run", "continue", "undisplay 1", "delete",
            "watch sums[2]", "continue", "delete", f"tbreak {at('store')}", "continue",
            "set var result = 42", "continue",
        )  # fmt: skip
        self.assert_in_order(
            result.stderr, "1: j = 0\n", "1: j = 1\n", "Old value = 3\nNew value = 16.25\n"
        )
        self.assertNotIn("j = 2", result.stderr)
        self.assertTrue(result.stdout.startswith("42 "), result)

    def test_mistakes_leave_it_going(self) -> None:
        self.isa = ISAS[0]
        mistakes = {
            "print j": "named 'j'",
            "print start.y": "Point has no member 'y'",
            "print start + 1": "Point is a structure",
            "print i@3": "only what is in memory",
            "print sums[0]@0": "from 1 to 1048576",
            "print c[1 << 30]": "cannot read global memory",
            "set sums = 1": "one element or member",
            "watch start": "one element or member",
            "undisplay 7": "there is no display '7'",
            "down": "there is no such frame",
            "set cuda memcheck on": "the setting 'cuda memcheck on' is not supported",
        }
        result = self.batch(f"tbreak {at('store')}", "run", *mistakes, "continue")
        self.assert_in_order(result.stderr, *mistakes.values())
        self.assertEqual((result.stdout, result.returncode), (self.batch("run").stdout, 0))


del SourceTest
