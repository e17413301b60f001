"""The reports of `margay check`, its suppressions, and what it does with bad input."""

import json
import shlex
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from tests.support.harness import MARGAY, Result, Word, as_saved, environment, nvcc, run
from tests.support.tool_harness import ToolTest
from tests.tools.check.planted import faults_of, planted

SOURCES = Path(__file__).resolve().with_name("programs")
MEMORY = SOURCES / "memory.cu"
RACES = SOURCES / "races.cu"
LINES = {fault.name: fault.lines for source in (MEMORY, RACES) for fault in faults_of(source)}

AWKWARD = "a<b>&c' {0}](x) %41\\.cu"
TINY = """
__global__ void poke(int* data) { data[4] = 1; }
int main() { int* data; cudaMalloc(&data, 16); poke<<<1, 1>>>(data); return 3; }
"""


def check(*words: Word) -> Result:
    return run([MARGAY, "check", *words])


def shell(*commands: list[Word]) -> list[str]:
    return ["sh", "-c", " & ".join(shlex.join(map(str, words)) for words in commands) + " & wait"]


def kinds_in(report: Path) -> list[str]:
    return sorted(finding["kind"] for finding in json.loads(report.read_text())["findings"])


class Text(ToolTest):
    def test_says_what_where_and_how_often(self) -> None:
        result = check("--", planted(MEMORY), "past_the_end")
        line = LINES["past_the_end"][0]
        self.assertEqual((result.returncode, result.stdout), (1, "cudaSuccess\n"))
        self.assertRegex(result.stderr, r"^margay: invalid 4-byte global write in void scale<true>")
        self.assert_in_order(
            result.stderr,
            f"memory.cu:{line}\n",
            "  thread (72,0,0) of block (1,0,0) wrote 0 bytes past an 800-byte allocation\n",
            "  st.global.f32 [",
            "  allocated in Buffer<float>::Buffer",
            f"  To stop there: margay debug -ex 'break memory.cu:{line}' -ex run -- ",
            "margay: found 1 fault\n  56 times: invalid 4-byte global write",
        )

    def test_a_fatal_fault_is_reported_once_and_the_program_sees_it(self) -> None:
        result = check(planted(MEMORY), "null_pointer")
        self.assertEqual(result.stdout, "cudaErrorIllegalAddress\n")
        self.assertEqual(result.stderr.count("margay: invalid"), 1)

    def test_a_fatal_fault_fails_a_run_of_another_tool(self) -> None:
        result = check("--tool=racecheck", planted(MEMORY), "null_pointer")
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"memory.cu:{LINES['null_pointer'][0]}\n", result.stderr)

    def test_without_line_tables_and_with_no_wait_for_the_kernel(self) -> None:
        program = nvcc("tiny", self.write("tiny.cu", TINY))
        for isa, position in (("ptx", "PTX line"), ("sass", "address 0x")):
            result = check("--isa", isa, program)
            self.assertEqual(result.returncode, 1)
            self.assert_in_order(result.stderr, f"in poke(int*) at {position}", "-lineinfo")
        clean = check("--tool", "racecheck,synccheck", program)
        self.assertEqual((clean.returncode, clean.stderr), (3, ""))

    def test_leaks_only_on_request(self) -> None:
        self.assert_prints(check(planted(MEMORY), "leaked"), "cudaSuccess\n")


class Files(ToolTest):
    def reports(self, *words: Word) -> tuple[Result, dict, ElementTree.Element, dict]:
        paths = [self.scratch() / f"report.{ending}" for ending in ("json", "xml", "sarif")]
        result = check(*(f"--report={path}" for path in paths), *words)
        own, junit, sarif = (path.read_bytes() for path in paths)
        return result, json.loads(own), ElementTree.fromstring(junit), json.loads(sarif)["runs"][0]

    def test_a_race_has_both_accesses(self) -> None:
        _, own, junit, sarif = self.reports(planted(RACES), "two_streams")
        (finding,) = own["findings"]
        self.assertEqual((own["version"], own["status"], own["complete"]), (1, 0, True))
        self.assertEqual(
            (finding["tool"], finding["kernel"]), ("racecheck", "read(int const*, int*)")
        )
        self.assertEqual(finding["allocation"]["size"], 128)
        self.assertEqual([event["line"] for event in finding["events"][:2]], LINES["two_streams"])
        self.assertEqual(finding["events"][1]["thread"], [0, 0, 0])
        self.assertIn("st.global", finding["events"][1]["instruction"])
        self.assertEqual((junit.get("tests"), junit.get("failures")), ("4", "1"))
        self.assertEqual(
            [failure.get("type") for failure in junit.iter("failure")], ["global-race"]
        )
        (result,) = sarif["results"]
        self.assertEqual(sarif["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], "global-race")
        places = [result["locations"][0], result["relatedLocations"][0]]
        self.assertEqual(
            [p["physicalLocation"]["region"]["startLine"] for p in places], LINES["two_streams"]
        )

    def test_a_clean_run(self) -> None:
        result, own, junit, sarif = self.reports(planted(RACES), "two_streams", "fixed")
        self.assert_prints(result, "cudaSuccess\n")
        self.assertEqual((own["findings"], own["complete"], sarif["results"]), ([], True, []))
        self.assertEqual(
            [junit.get(key) for key in ("tests", "failures", "errors")], ["4", "0", "0"]
        )

    def test_names_and_paths_stay_text(self) -> None:
        name = AWKWARD.replace("\\", "\\\\")
        program = nvcc(
            "awkward", "-lineinfo", self.write("awkward.cu", f'#line 1 "/src/{name}"{TINY}')
        )
        argument = "\x1b[31m</testsuite>\udcff$(x)"
        result, own, junit, sarif = self.reports("--isa=sass", program, argument)
        self.assertNotIn("\x1b", result.stderr)
        self.assertTrue(own["findings"][0]["file"].startswith("/src/a<b>&"))
        self.assertEqual(own["command"][1], argument.replace("\udcff", "\xff"))
        self.assertIn("/src/a<b>&", next(junit.iter("failure")).text or "")
        (finding,) = sarif["results"]
        uri = finding["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertRegex(uri, r"^file:///src/a%3Cb%3E%26[%\w.]+%2541[%\w./]+$")
        self.assertIn("{{0}}] (x)", finding["message"]["text"])

    def test_a_program_that_dies_loses_no_finding(self) -> None:
        result, own, junit, _ = self.reports(planted(MEMORY), "killed_after_a_fault")
        self.assertEqual((result.returncode, own["status"]), (1, 128 + signal.SIGABRT))
        self.assertEqual((len(own["findings"]), junit.get("errors")), (1, "1"))

    def test_a_terminated_command_still_reports(self) -> None:
        report = self.scratch() / "report.json"
        script = f"{shlex.quote(str(planted(MEMORY)))} past_the_end >/dev/null; exec sleep 300"
        command: list[Word] = [MARGAY, "check", "--report", report, "sh", "-c", script]
        with subprocess.Popen(
            command, env=environment(), stderr=subprocess.PIPE, text=True
        ) as process:
            assert process.stderr
            self.assertIn("invalid 4-byte", process.stderr.readline())
            self.assertFalse(json.loads(report.read_text())["complete"])
            process.terminate()
            process.communicate()
        self.assertEqual((process.returncode, kinds_in(report)), (1, ["out-of-bounds"]))

    def test_running_out_of_memory_is_no_clean_run(self) -> None:
        result, own, junit, sarif = self.reports("--shadow-limit", "1", planted(MEMORY), "large")
        self.assertEqual((result.returncode, result.stdout), (125, "cudaSuccess\n"))
        self.assertIn("racecheck ran out of memory", result.stderr)
        self.assertFalse(own["complete"] or sarif["invocations"][0]["executionSuccessful"])
        self.assertEqual((junit.get("tests"), junit.get("errors")), ("1", "1"))


class Processes(ToolTest):
    def test_children_share_one_report(self) -> None:
        report = self.scratch() / "report.json"
        overflow: list[Word] = [planted(MEMORY), "past_the_end"]
        result = check(
            "--report", report, *shell(overflow, overflow, [planted(RACES), "no_syncwarp"])
        )
        self.assertEqual(kinds_in(report), ["out-of-bounds", "shared-race"])
        self.assertIn("112 times in 2 processes", result.stderr)

    def test_commands_at_once_get_a_file_each(self) -> None:
        report = self.scratch() / "report.json"
        command: list[Word] = [MARGAY, "check", "--report", report]
        with subprocess.Popen([*command, "cat"], env=environment(), stdin=subprocess.PIPE) as first:
            while not report.exists() and first.poll() is None or report.stat().st_size == 0:
                time.sleep(0.01)
            run([*command, planted(MEMORY), "past_the_end"])
        self.assertEqual(
            (kinds_in(report), kinds_in(report.with_name("report.2.json"))), ([], ["out-of-bounds"])
        )
        run([*command, planted(RACES), "no_syncwarp"])
        self.assertEqual(kinds_in(report), ["shared-race"])

    def test_the_tests_of_one_ctest_run_get_a_file_each(self) -> None:
        folder = self.scratch()
        tests = [
            f'add_test({name} "{MARGAY}" check --report report.json "{planted(MEMORY)}" {name})\n'
            for name in ("past_the_end", "never_written")
        ]
        (folder / "CTestTestfile.cmake").write_text("".join(tests))
        run(["ctest", "--test-dir", folder])
        found = [kinds_in(report) for report in folder.glob("report*.json")]
        self.assertEqual(sorted(found), [["out-of-bounds"], ["uninitialised-read"]])

    @unittest.skipUnless(shutil.which("mpirun"), "there is no mpirun")
    def test_ranks_get_a_file_each(self) -> None:
        folder = self.scratch()
        reports = [f"--report={folder}/{name}.json" for name in ("same", "rank%r")]
        mpirun = "mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo -n 2"
        run([*mpirun.split(), MARGAY, "check", *reports, planted(MEMORY), "large"])
        names = sorted(path.name for path in folder.iterdir())
        self.assertEqual(names, ["rank0.json", "rank1.json", "same.2.json", "same.json"])


class Suppressions(ToolTest):
    def status_with(self, rules: str | bytes) -> int:
        result = check("--suppressions", self.write("rules", rules), planted(RACES), "two_streams")
        self.assertEqual(result.stderr == "", result.returncode == 0, result.stderr)
        return result.returncode

    def test_what_a_rule_covers(self) -> None:
        line = LINES["two_streams"][1]
        for rule in (
            "*",
            "# A comment.\r\n\r\nracecheck kernel=write  # Either access will do.",
            'global-race kernel="read(int const*, *)"',
            f"racecheck file=programs/races.cu line={line}",
            "racecheck file=r*.cu allocation=*128-byte*",
        ):
            self.assertEqual(self.status_with(rule), 0, rule)
        for rule in (
            "",
            "memcheck",
            "shared-race",
            "* kernel=rea",
            "* file=aces.cu",
            "* file=races.cu line=1",
        ):
            self.assertEqual(self.status_with(rule), 1, rule)

    def test_any_line_ends_and_byte_order_mark(self) -> None:
        for rules in as_saved("# A comment.\nmemcheck\nracecheck kernel=write\n"):
            self.assertEqual(self.status_with(rules), 0, rules)

    def test_reports_keep_what_was_suppressed(self) -> None:
        report = self.scratch() / "report.json"
        check(
            "--suppressions",
            self.write("rules", "*"),
            "--report",
            report,
            planted(RACES),
            "two_streams",
        )
        contents = json.loads(report.read_text())
        self.assertEqual((len(contents["findings"]), len(contents["suppressed"])), (0, 1))

    def test_a_mistake_has_its_position(self) -> None:
        for text, position in {
            "memcheck\nrace": "2:1",
            "memcheck\r\r\nrace": "3:1",
            "incomplete": "1:1",
            "* kernal=a": "1:3",
            "* kernel": "1:3",
            "* kernel=": "1:10",
            '* kernel="a': "1:10",
            '* kernel="a"b': "1:13",
            "* file=a file=b": "1:10",
            "* file=a line=x": "1:15",
            "* line=3": "1:1",
            "* file=" + "a" * 5000: "1:8",
            "\n *\0": "2:3",
        }.items():
            path = self.write("rules", text)
            result = check("--suppressions", path, "echo", "ran")
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(f"{path}:{position}: ", result.stderr)


class BadOptions(ToolTest):
    def test_the_program_does_not_run(self) -> None:
        for words, message in (
            (["--tool", "race"], "--tool: 'race' is not memcheck"),
            (["--tool=memcheck,"], "--tool: '' is not"),
            (["--report", "out.txt"], "does not end in .json"),
            (["--report", "/no/such/out.json"], "cannot write '/no/such/out.json'"),
            (["--shadow-limit", "-1"], "--shadow-limit: '-1'"),
            (["--suppressions", "/no/such"], "/no/such"),
            (["--suppressions", "/dev/zero"], "/dev/zero"),
            (["--leak"], "unknown option '--leak'"),
        ):
            result = check(*words, "--", "echo", "ran")
            self.assertEqual((result.returncode, result.stdout), (2, ""), words)
            self.assertIn(message, result.stderr)
