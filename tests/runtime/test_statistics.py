"""What `--stats` prints."""

import re
from pathlib import Path

from tests.support.harness import MARGAY, ProgramTest, nvcc, run

SOURCE = Path(__file__).resolve().parent / "programs" / "costs.cu"
TIMES = ("run", "cpu", "lower", "compile")


def lines(*flags: str) -> dict[str, dict[str, str]]:
    said = run([MARGAY, "run", "--stats", *flags, "--", nvcc("costs", SOURCE)]).stderr
    found = re.findall(r"^margay: (?:kernel )?(.*): (\w+=.*)$", said, re.MULTILINE)
    return {name: dict(field.split("=") for field in rest.split()) for name, rest in found}


def time(fields: dict[str, str], name: str) -> float:
    return float(fields[name].removesuffix("ms"))


class Statistics(ProgramTest):
    def test_kernels_come_by_cost_and_then_their_totals(self) -> None:
        found = lines("--engine=jit")
        total = found.pop("total")
        names = ["brief(unsigned int*)", "heavy(unsigned int*, unsigned int)", "prints<Twice, 5>"]
        self.assertEqual([found[name]["launches"] for name in names], ["3", "1", "1"])
        self.assertEqual((total["kernels"], total["launches"]), ("3", "5"))
        costs = [sum(time(fields, name) for name in TIMES[1:]) for fields in found.values()]
        for earlier, later in zip(costs, costs[1:], strict=False):
            self.assertGreater(earlier + 0.01, later)
        for name in TIMES:
            self.assertGreater(time(total, name), 0)
            parts = sum(time(fields, name) for fields in found.values())
            self.assertAlmostEqual(time(total, name), parts, delta=0.01)

    def test_calls_of_handlers_are_counted(self) -> None:
        found = lines("--engine=jit", "--threads=2")
        for name in ("prints<Twice, 5>", "total"):
            self.assertRegex(found[name]["slow-ops"], r"\bService:10\b")

    def test_the_interpreter_compiles_nothing(self) -> None:
        fields = lines("--engine=interp")["prints<Twice, 5>"]
        self.assertEqual(
            [fields[name] for name in ("isa", "engine", "compile", "slow-ops")],
            ["ptx", "interp", "0.000ms", "none"],
        )
