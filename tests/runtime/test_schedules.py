"""--seed and --timeout, and waits that must end however few the workers."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from tests.recordings.programs import build, expected_output
from tests.support.harness import (
    ENGINES,
    LIBRARY,
    MARGAY,
    TESTS,
    Result,
    Word,
    nvcc,
    run,
)
from tests.support.tool_harness import ToolTest, line_of

SOURCES = Path(__file__).resolve().with_name("programs")
SOURCE = SOURCES / "schedules.cu"
TIMED_OUT = 124
LOOP = """.version 7.0
.target sm_70
.address_size 64
.entry forever() {
  again: bra again;
}
"""


def program() -> Word:
    return nvcc("schedules", "-lineinfo", "-rdc=true", SOURCE)


def case(name: str, *flags: object, command: str = "run") -> Result:
    return run([MARGAY, command, *map(str, flags), "--", program(), name])


def place(label: str) -> str:
    return f"schedules.cu:{line_of(SOURCE, label)}: "


class Seeds(ToolTest):
    def results(self, name: str, seeds: range, *flags: str) -> list[int]:
        runs = [case(name, "--seed", seed, *flags) for seed in seeds]
        self.assertEqual({(each.returncode, each.stderr) for each in runs}, {(0, "")})
        return [int(each.stdout) for each in runs]

    def test_seeds_expose_what_the_usual_order_hides(self) -> None:
        usual = {"barrier": 1, "warps": 8, "blocks": 8, "order": 7, "streams": 3}
        for (name, result), engine in product(usual.items(), ENGINES):
            with self.subTest(name=name, engine=engine):
                results = set(self.results(name, range(8), "--engine", engine))
                self.assertGreater(len(results), 1)
                self.assertTrue(results - {result})

    def test_races_that_a_gpu_wins_are_still_exposed(self) -> None:
        source = TESTS / "programs" / "memory" / "latent_races.cu"
        racy, won = build(source), expected_output(source)
        runs = [run([MARGAY, "run", f"--seed={seed}", "--", racy]) for seed in range(4)]
        self.assertEqual({each.returncode for each in runs}, {0})
        self.assertNotEqual({each.stdout for each in runs}, {won})
        checked = run([MARGAY, "check", "--tool=racecheck", "--", racy])
        self.assertEqual(checked.stdout, won)
        for kernel in "twoSums", "sumsInLoop", "someWarpsLoad", "scaleByFirst":
            self.assertIn(kernel, checked.stderr)

    def test_machine_code_is_shuffled_too(self) -> None:
        self.assertEqual(set(self.results("barrier", range(8), "--isa", "sass")), {0, 1})

    def test_a_seed_repeats_100_times_under_load_with_any_thread_count(self) -> None:
        program()
        with ThreadPoolExecutor(8) as pool:
            runs = pool.map(lambda n: case("everything", "--seed=7", "--threads", n), range(1, 101))
            self.assertEqual(len({int(each.stdout) for each in runs}), 1)
        self.assertEqual(len(set(self.results("everything", range(8)))), 8)

    def test_a_seed_means_the_same_however_it_is_run(self) -> None:
        expected = case("everything", "--seed=3").stdout
        others = [case("everything", "--seed=3", "--engine", engine) for engine in ENGINES]
        others.append(case("everything", "--seed=3", "--timeout=1000"))
        others.append(case("everything", "--seed=3", command="profile"))
        others.append(run([program(), "everything"], {"LD_PRELOAD": LIBRARY, "MARGAY_SEED": "3"}))
        self.assertEqual([each.stdout for each in others], [expected] * len(others))

    def test_a_kernel_and_a_host_that_watch_each_other(self) -> None:
        for name in ("watching", "asking"):
            self.assert_prints(case(name, "--seed=1"), "3\n")

    def test_a_deadlock_is_still_found(self) -> None:
        self.assert_in_order(case("spin", "--seed=1").stderr, "deadlock in spin(", place("spin"))


class Waits(ToolTest):
    def test_spins_with_barriers_and_inner_loops_end_on_one_worker(self) -> None:
        schedules = ["--threads=1", "--seed=1", "--seed=2"]
        for engine, schedule in product(ENGINES, schedules):
            with self.subTest(engine=engine, schedule=schedule):
                self.assert_prints(case("waits", "--engine", engine, schedule), "612\n")


class Timeouts(ToolTest):
    def assert_ended(self, result: Result, *parts: str) -> None:
        self.assert_in_order(result.stderr, *parts)
        self.assertEqual(result.stderr.count("margay: "), 1, result.stderr)
        self.assertEqual(result.returncode, TIMED_OUT)

    def test_every_kind_of_runaway(self) -> None:
        source = "schedules.cu:"
        reports = {
            "tight": ["timeout in tight(", "after 0.05 s", "each of warps 0-7 of", place("tight")],
            "spin": [" in spin(", "0x0000ffff", place("spin"), "waits at ", place("afterSpin")],
            "spinAtBarrier": ["timeout in waitAtBarrier(", "of block (", source],
            "spinWithLoop": ["timeout in waitAtBarrier(", "warp 0 of block (0,0,0)", source],
            "recursion": ["timeout in recurse(", "lanes 0x00000001", source],
            "grid": ["timeout in nothing(", "is about to start", place("nothing")],
            "child": ["timeout in tight(", "from the start of parent(", source],
            "tail": ["timeout in again()", "block (0,0,0)"],
            "graph": ["timeout in nothing(", "of a graph's while node", place("nothing")],
            "emptyGraph": ["timeout in a graph's while node"],
        }
        ways = [*(f"--engine={engine}" for engine in ENGINES), "--seed=1", "--isa=sass"]
        for (name, parts), way in product(reports.items(), ways):
            with self.subTest(name=name, way=way):
                self.assert_ended(case(name, "--timeout=0.05", way), *parts)

    def test_the_program_sees_the_error_and_cannot_hide_it(self) -> None:
        variables: dict[str, Word] = {"LD_PRELOAD": LIBRARY, "MARGAY_TIMEOUT": "0.05"}
        for name, rest in {"return": "0\n", "_exit": "", "reset": "0\n"}.items():
            result = run([program(), name], variables)
            self.assert_ended(result, "timeout in tight(")
            self.assertEqual(result.stdout, f"cudaErrorLaunchTimeout\n{rest}")

    def test_a_host_that_waits_for_the_result_is_ended(self) -> None:
        result = case("stuck", "--timeout=0.05")
        self.assert_in_order(result.stderr, "timeout in tight(", "ending the program")
        self.assertEqual(result.returncode, TIMED_OUT)

    def test_a_deadlock_fails_the_process_before_the_time_is_up(self) -> None:
        self.assert_ended(case("spin", "--timeout=1000"), "deadlock in spin(")

    def test_a_stream_that_waits_for_a_value(self) -> None:
        subject = "in a stream's wait for a value"
        for way in ("--threads=1", "--seed=1"):
            self.assert_ended(case("value", "--timeout=0.05", way), f"timeout {subject}")
            self.assert_in_order(case("value", way).stderr, f"deadlock {subject}", "polls 0x")

    def test_a_profile_is_still_reported(self) -> None:
        result = case("tight", "--timeout=0.05", command="profile")
        self.assert_in_order(result.stderr, "timeout in tight(", place("tight"), "tight(")
        self.assertEqual(result.returncode, TIMED_OUT)

    def test_exec(self) -> None:
        for engine in ENGINES:
            flags = ["--timeout=0.05", "--engine", engine]
            result = run([MARGAY, "exec", self.write("loop.ptx", LOOP), *flags])
            self.assert_in_order(result.stderr, "timeout in forever", "loops: bra again")
            self.assertEqual(result.returncode, TIMED_OUT)

    def test_kernels_that_end_in_time_are_left_alone(self) -> None:
        self.assert_prints(case("waits", "--timeout=1000"), "612\n")
