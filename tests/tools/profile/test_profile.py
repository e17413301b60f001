"""`margay profile` gives the counts that are worked out here, in each of its reports."""

import json
import re
import shutil
import unittest
from pathlib import Path
from typing import Any

from tests.support.harness import MARGAY, Result, Word, nvcc, run
from tests.support.tool_harness import ISAS, ToolTest, line_of, with_lines

SOURCES = Path(__file__).resolve().with_name("programs")
SOURCE = SOURCES / "profiled.cu"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WARPS = 4 * 64 // 32
TILE_WARPS = 4 * 32
TRIPS = 5

Json = dict[str, Any]


def profile(*flags: Word) -> Result:
    return run([MARGAY, "profile", *flags, "--", with_lines(SOURCE)])


def line(kernel: Json, label: str) -> Json:
    number = line_of(SOURCE, label)
    return next(entry for entry in kernel["lines"] if entry["line"] == number)


class Profile(ToolTest):
    def report(self, flag: str, isa: str) -> Path:
        path = self.scratch() / f"report.{flag}"
        result = profile(f"--{flag}", path, "--isa", isa)
        self.assertEqual((result.stdout, result.returncode), ("cudaSuccess\n", 7), result.stderr)
        return path

    def assert_counts(self, counts: Json, **expected: int) -> None:
        self.assertEqual({name: counts[name] for name in expected}, expected)

    def test_counts(self) -> None:
        for isa in ISAS:
            with self.subTest(isa):
                kernels = json.loads(self.report("json", isa).read_text())["kernels"]
                copy, strided, unpadded, padded, divergent = kernels
                # A warp's 32 floats fill 4 sectors; 8 floats apart, each has its own.
                self.assert_counts(
                    copy["total"], global_requests=2 * WARPS, global_sectors=8 * WARPS
                )
                self.assert_counts(
                    line(strided, "strided"),
                    global_sectors=(32 + 4) * WARPS,
                    ideal_sectors=8 * WARPS,
                )
                for instruction in copy["instructions"]:
                    self.assert_counts(instruction, executions=WARPS, active_lanes=32 * WARPS)
                # A column of 32 is all in one bank, unless the rows have 33 words.
                for kernel, extra in [(unpadded, 31), (padded, 0)]:
                    self.assert_counts(
                        kernel["total"],
                        shared_requests=2 * TILE_WARPS,
                        bank_conflicts=extra * TILE_WARPS,
                    )
                self.assert_counts(line(unpadded, "column"), bank_conflicts=31 * TILE_WARPS)
                # One lane in four enters the loop.
                self.assert_counts(divergent["total"], divergent_branches=WARPS)
                (store,) = (
                    entry for entry in divergent["instructions"] if entry["global_requests"]
                )
                self.assert_counts(store, executions=TRIPS * WARPS, active_lanes=8 * TRIPS * WARPS)
                (loop,) = divergent["loops"]
                self.assert_counts(loop, entries=8 * WARPS, iterations=8 * WARPS * TRIPS)
                self.assert_counts(padded["shapes"][0], blocks=4, blocks_per_sm=2, occupancy=1)
                self.assertEqual(padded["shared_bytes"], 32 * 33 * 4)
                self.assertGreater(padded["registers"], 0)

    def test_the_summary_has_the_worst_first(self) -> None:
        text = profile().stderr
        self.assert_in_order(text, "transpose<0>", "strided", "divergent", "5.0 trips", "copy")
        first = re.search(r"conflicts\n +(\S+) .* (\d+)  out", text)
        assert first, text
        self.assertEqual(first.groups(), (f"profiled.cu:{line_of(SOURCE, 'column')}", "3968"))

    def test_coverage(self) -> None:
        for isa in ISAS:
            with self.subTest(isa):
                text = self.report("lcov", isa).read_text()
                self.assertIn(f"DA:{line_of(SOURCE, 'body')},{8 * WARPS * TRIPS}\n", text)
                self.assertIn(f"DA:{line_of(SOURCE, 'unused')},0\n", text)
                self.assertIn("FNF:6\nFNH:5\n", text)

    def test_coverage_needs_a_line_table(self) -> None:
        path = self.scratch() / "coverage.info"
        result = run([MARGAY, "profile", "--lcov", path, nvcc("plain", SOURCE)])
        self.assertRegex(result.stderr, r"cannot write .*coverage.info.*-lineinfo")
        self.assertEqual((result.returncode, path.exists()), (125, False))

    @unittest.skipUnless(shutil.which("genhtml"), "there is no genhtml")
    def test_genhtml_accepts_the_coverage(self) -> None:
        folder = self.scratch()
        result = run(["genhtml", "-o", folder, self.report("lcov", "auto")])
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("(5 of 6 functions)", result.stdout)

    @unittest.skipUnless(CHROMIUM, "there is no Chromium")
    def test_the_page_in_a_browser(self) -> None:
        page = self.report("html", "sass")
        self.assertNotRegex(page.read_text(), r"src=|url\(|https?:")
        body = line_of(SOURCE, "body")
        click = f"""<script>addEventListener("load", () => {{
          document.querySelector('#k4 .source [data-line$=":{body}"]').click();
          const rows = [...document.querySelectorAll("#k4 .linked")];
          document.body.textContent = JSON.stringify(rows.map((row) => [
            row.closest(".pane").classList[1], row.lastChild.textContent,
            getComputedStyle(row).backgroundColor]));
        }});</script>"""
        page.write_text(page.read_text() + click)
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        dom = run(
            [
                CHROMIUM or "",
                *flags,
                f"--user-data-dir={self.scratch()}",
                "--dump-dom",
                page.as_uri(),
            ]
        ).stdout
        self.assertIn("<title>Margay profile</title>", dom)
        rows = json.loads(re.findall(r"<body>(.*)</body>", dom, re.DOTALL)[0])
        self.assert_in_order(
            "\n".join(" ".join(row) for row in rows),
            "source ",
            "&lt;/td&gt;&lt;script&gt;",
            "rgba(255, 120, 30, 0.",
            "\nptx st.volatile",
            "\nsass STG",
        )

    def test_names_stay_text(self) -> None:
        name = "a<b>&\\n'.cu"
        ptx = f'.version 7.0\n.target sm_70\n.address_size 64\n.file 1 "{name}"\n'
        file = self.write("odd.ptx", ptx + ".entry k() {\n.loc 1 1 0\nret;\n}\n")
        html, counts = self.scratch() / "page", self.scratch() / "counts"
        result = run([MARGAY, "profile", "--html", html, "--json", counts, MARGAY, "exec", file])
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("a<b>&\\", json.loads(counts.read_text())["kernels"][0]["lines"][0]["file"])
        self.assertIn("a&#60;b&#62;&#38;", html.read_text())
        self.assertNotIn("<b>", html.read_text())

    def test_bad_requests_lose_nothing(self) -> None:
        result = profile("--json", "/nowhere/counts")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("cannot write '/nowhere/counts'", result.stderr)
        old = self.write("counts", "old")
        self.assertEqual(run([MARGAY, "profile", "--json", old, "./nothing"]).returncode, 127)
        self.assertEqual(old.read_text(), "old")
        self.assertIn("launched no kernel", run([MARGAY, "profile", "true"]).stderr)
