"""A program does not notice that the JIT works in the background."""

from pathlib import Path

from tests.support.harness import MARGAY, ProgramTest, Result, nvcc, run

SOURCE = Path(__file__).resolve().parent / "programs" / "tiering.cu"
RIGHT = "cudaSuccess right\n"


def section(name: str, *flags: str) -> Result:
    program, variables = nvcc("tiering", SOURCE), {"CUDA_CACHE_DISABLE": "1"}
    return run([MARGAY, "run", "--threads=1", *flags, "--", program, name], variables)


class Tiering(ProgramTest):
    def test_queued_launches_are_compiled(self) -> None:
        result = section("queue", "--stats")
        self.assertEqual(result.stdout, RIGHT)
        # Only compiled code has a slow path, and it takes that at each launch's first access.
        self.assertRegex(result.stderr, r"engine=interp\+jit launches=3001 .*Load[\w.]*:\d{3}")

    def test_a_seed_compiles_nothing(self) -> None:
        self.assertIn("engine=interp launches=3001", section("queue", "--stats", "--seed=1").stderr)

    def test_the_program_may_end_or_reset(self) -> None:
        for name in ("exit", "reset"):
            self.assert_prints(section(name), RIGHT)

    def test_the_program_may_fork(self) -> None:
        self.assert_prints(section("fork"), "child 7\n" + RIGHT)

    def test_signals_stay_the_programs(self) -> None:
        self.assert_prints(section("signal"), "signal 10\n" + RIGHT)

    def test_a_deadlock_is_still_found(self) -> None:
        result = section("deadlock")
        self.assertIn("deadlock", result.stderr)
        self.assertEqual(result.stdout, "cudaErrorLaunchTimeout right\n")
