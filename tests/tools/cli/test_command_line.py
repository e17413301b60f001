"""The margay command: its flags, its errors and how it starts a program."""

import re
import shutil
import signal
from pathlib import Path

from tests.support.harness import (
    LIBRARY,
    MARGAY,
    STAND_INS,
    TESTS,
    ProgramTest,
    margay_run,
    run,
)


class CommandLine(ProgramTest):
    def test_version(self) -> None:
        self.assertRegex(run([MARGAY, "--version"]).stdout, r"^margay \d+\.\d+\.\d+\n$")

    def test_help(self) -> None:
        self.assertRegex(run([MARGAY, "--help"]).stdout, r"\n  run +Run ")
        result = run([MARGAY, "run", "--help"])
        self.assertEqual(result.returncode, 0)
        for flag in ("--engine", "--arch", "--threads", "--stats"):
            self.assertIn(flag, result.stdout)

    def test_every_command_has_help(self) -> None:
        commands = re.findall(r"(?m)^  ([a-z]+) ", run([MARGAY, "help"]).stdout)
        self.assertEqual(len(commands), 9)
        for command in commands:
            result = run([MARGAY, command, "-h"])
            self.assertEqual(result.returncode, 0)
            self.assertIn(f"Usage: margay {command} ", result.stdout)
        self.assertIn("\n  -ex COMMAND\n", run([MARGAY, "debug", "--help"]).stdout)

    def test_flags_become_variables_and_override_them(self) -> None:
        flags = ["--engine", "jit", "--arch=sm_80", "--threads", "3", "--stats"]
        names = ["MARGAY_ENGINE", "MARGAY_ARCH", "MARGAY_THREADS", "MARGAY_STATS"]
        result = run([MARGAY, "run", *flags, "printenv", *names], {"MARGAY_ENGINE": "wrong"})
        self.assert_prints(result, "jit\nsm_80\n3\n1\n")

    def test_the_programs_arguments_arrive_untouched(self) -> None:
        words = ["--help", "--", "two words", "", "$HOME"]
        result = run([MARGAY, "run", "printf", "[%s]", *words])
        self.assert_prints(result, "[--help][--][two words][][$HOME]")

    def test_a_program_may_have_flags_that_are_also_margays(self) -> None:
        words = ["-ex", "-x=1", "-batch", "-h", "--seed=", "--seed", "[a,b]", "++", "--"]
        for command in (["run"], ["run", "--"], ["debug", "--batch", "-ex", "run"]):
            with self.subTest(command=command):
                result = run([MARGAY, *command, "printf", "<%s>", *words])
                self.assertEqual(result.stdout, "".join(f"<{word}>" for word in words))

    def test_the_last_of_a_repeated_flag_holds(self) -> None:
        flags = ["--threads", "2", "--stats", "--threads=5", "--stats=0"]
        result = run([MARGAY, "run", *flags, "printenv", "MARGAY_THREADS", "MARGAY_STATS"])
        self.assert_prints(result, "5\n0\n")

    def test_gdbs_flags_are_taken_in_order(self) -> None:
        script = self.scratch() / "a script"
        script.write_text("echo b\n")
        flags = ["-ex", "echo [a, a]", "-x", str(script), "-ex=", "-ex=echo c=", f"-x={script}"]
        result = run([MARGAY, "debug", "-batch", *flags, "-ex", "", "true"])
        self.assertEqual((result.returncode, result.stderr), (0, "[a, a]bc=b"))

    def test_a_value_or_a_file_may_look_like_a_flag(self) -> None:
        cases = [
            (["debug", "-x", "-ex", "true"], "-ex"),
            (["check", "--suppressions", "--report=", "true"], "--report="),
            (["exec", "--", "-ex"], "-ex"),
            (["dump", "[a,b]"], "[a,b]"),
        ]
        for arguments, name in cases:
            with self.subTest(arguments=arguments):
                self.assertIn(f"margay: cannot read {name}: ", run([MARGAY, *arguments]).stderr)

    def test_an_empty_value_does_not_take_the_next_word(self) -> None:
        program = self.scratch() / "app"
        program.write_text("precious")
        result = run([MARGAY, "profile", "--json=", program, "true"])
        self.assertEqual((result.returncode, program.read_text()), (2, "precious"))

    def test_exit_status_and_signals_are_the_programs(self) -> None:
        self.assertEqual(margay_run("sh", "-c", "exit 42").returncode, 42)
        self.assertEqual(margay_run("sh", "-c", "kill $$").returncode, -signal.SIGTERM)

    def test_the_loaders_variables_are_kept(self) -> None:
        variables = {"LD_PRELOAD": "libm.so.6", "LD_LIBRARY_PATH": "/mine"}
        result = margay_run("printenv", *variables, variables=variables)
        self.assert_prints(result, f"libm.so.6:{LIBRARY}\n{STAND_INS}:/mine\n")

    def test_errors(self) -> None:
        cases: list[tuple[list[str], int, str]] = [
            ([], 2, "no command"),
            (["walk"], 2, "unknown command 'walk'"),
            (["run"], 2, "no program to run"),
            (["run", "--fast", "true"], 2, "unknown option '--fast'"),
            (["run", "--engine", "--", "true"], 2, "--engine needs a value"),
            (["run", "--engine"], 2, "--engine needs a value: --engine auto|jit|interp"),
            (["run", "--engine=", "jit", "true"], 2, "--engine: '' is not an engine"),
            (["run", "-half", "true"], 2, "unknown option '-half'"),
            (["run", "-ex", "run", "true"], 2, "unknown option '-ex'"),
            (["run", "-5", "true"], 2, "unknown option '-5'"),
            (["exec", "--debug", "--batch", "absent"], 2, "cannot read absent"),
            (["debug", "-ex"], 2, "-ex needs a value: -ex COMMAND"),
            (["check", "--leaks=0", "true"], 2, "--leaks: it takes no value"),
            (["run", "--engine", "gpu", "true"], 2, "--engine: 'gpu' is not an engine"),
            (["run", "--arch", "sm_1", "true"], 2, "--arch: 'sm_1'"),
            (["run", "--threads", "0", "true"], 2, "--threads: '0'"),
            (["run", "--seed", "-1", "true"], 2, "--seed: '-1' is not a seed"),
            (["run", "--seed", str(2**64), "true"], 2, f"--seed: '{2**64}' is not a seed"),
            (["run", "--timeout", "0", "true"], 2, "--timeout: '0' is not a number of seconds"),
            (["run", "--timeout", "nan", "true"], 2, "--timeout: 'nan'"),
            (["run", "--timeout", "5s", "true"], 2, "--timeout: '5s'"),
            (["run", "./no such program"], 127, "cannot run './no such program'"),
            (["run", str(TESTS)], 126, f"cannot run '{TESTS}'"),
        ]
        for arguments, status, message in cases:
            with self.subTest(arguments=arguments):
                result = run([MARGAY, *arguments])
                self.assertEqual((result.returncode, result.stdout), (status, ""))
                self.assertIn(f"margay: {message}", result.stderr)

    def test_a_bad_variable_is_refused_before_the_program_starts(self) -> None:
        result = margay_run("echo", "started", variables={"MARGAY_THREADS": "many"})
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("MARGAY_THREADS: 'many'", result.stderr)


class Relocation(ProgramTest):
    def copy_to(self, name: str) -> Path:
        root = self.scratch().resolve() / name
        (root / "bin").mkdir(parents=True)
        shutil.copytree(LIBRARY.parent, root / "lib", symlinks=True)
        return Path(shutil.copy(MARGAY, root / "bin"))

    def test_a_path_with_spaces(self) -> None:
        margay = self.copy_to("my tools")
        result = run([margay, "run", "cat", "/proc/self/maps"])
        self.assertEqual(result.stderr, "")
        self.assertIn("my tools/lib/libmargay.so", result.stdout)

    def test_a_path_that_the_loader_would_split(self) -> None:
        result = run([self.copy_to("a:b"), "run", "true"])
        self.assertEqual(result.returncode, 125)
        self.assertIn("the loader cannot take a path with ':'", result.stderr)

    def test_a_missing_library(self) -> None:
        margay = self.copy_to("partial")
        shutil.rmtree(margay.parent.parent / "lib")
        result = run([margay, "run", "true"])
        self.assertEqual(result.returncode, 125)
        self.assertIn("libmargay.so is missing", result.stderr)
