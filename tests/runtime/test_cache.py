"""The disk cache serves a later process, and never changes what that does."""

import os
import re
import shutil
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.harness import LIBRARY, MARGAY, STAND_INS, ProgramTest, Result, Word, nvcc, run

SOURCE = Path(__file__).resolve().parent / "programs" / "cached.cu"
NO_AVX512 = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F"}
FOLDER = f"margay-{os.geteuid()}"


def hits(result: Result) -> int:
    return int(re.findall(r"cached=(\d+)", result.stderr)[-1])


class Cache(ProgramTest):
    def setUp(self) -> None:
        self.top, self.margay = self.scratch(), MARGAY
        self.program = self.top / "app"
        shutil.copy(nvcc("cached", "-lineinfo", SOURCE), self.program)

    def launch(
        self, flags: str = "", arguments: str = "64 0 1", variables: Mapping[str, Word] = {}
    ) -> Result:
        options = ["--stats", "--engine=jit", *flags.split()]
        given = {"CUDA_CACHE_PATH": self.top, "CUDA_CACHE_DISABLE": "0", **variables}
        return run([self.margay, "run", *options, "--", self.program, *arguments.split()], given)

    def check(
        self,
        expected: int,
        flags: str = "",
        arguments: str = "64 0 1",
        variables: Mapping[str, Word] = {},
    ) -> None:
        """So many entries are found, and the result is that of a run with no cache."""
        plain = self.launch(flags, arguments, {**variables, "CUDA_CACHE_DISABLE": "1"})
        result = self.launch(flags, arguments, variables)
        self.assertRegex(plain.stdout, r"^cudaSuccess \d\d+")
        self.assertEqual((result.stdout, hits(plain), hits(result)), (plain.stdout, 0, expected))

    def entries(self) -> list[Path]:
        return [path for path in self.top.rglob("*") if re.fullmatch("[0-9a-f]{32}", path.name)]

    def test_a_second_run_takes_the_ir_and_the_code(self) -> None:
        for flags in ("--isa=ptx", "--isa=sass", "--isa=ptx --seed=1"):
            self.check(0, flags)
            self.check(2, flags)
        self.check(2, "--isa=ptx --engine=auto")
        self.check(1, "--isa=ptx --engine=interp")

    def test_code_is_for_one_block_size_and_one_host(self) -> None:
        self.check(0)
        self.check(1, arguments="96 0 1")
        has_avx512 = "avx512vl" in Path("/proc/cpuinfo").read_text()
        self.check(1 if has_avx512 else 2, variables=NO_AVX512)
        self.check(2, variables=NO_AVX512)

    def test_variables_keep_their_addresses_whatever_was_allocated(self) -> None:
        self.check(0)
        self.check(2, arguments="64 1 1")

    def test_a_changed_program_is_lowered_again(self) -> None:
        before = self.launch().stdout
        shutil.copy(nvcc("cached", "-lineinfo", "-DFACTOR=5", SOURCE), self.program)
        self.check(0)
        self.assertNotEqual(self.launch().stdout, before)

    def test_another_build_shares_nothing(self) -> None:
        self.check(0)
        build_id = re.findall(r"Build ID: (\w+)", run(["readelf", "-n", LIBRARY]).stdout)[0]
        shutil.copytree(STAND_INS, self.top / "lib" / "margay", symlinks=True)
        (self.top / "bin").mkdir()
        self.margay = Path(shutil.copy(MARGAY, self.top / "bin"))
        for new_id, expected in ((build_id, 2), (build_id[::-1], 0)):
            patched = LIBRARY.read_bytes().replace(bytes.fromhex(build_id), bytes.fromhex(new_id))
            (self.top / "lib" / LIBRARY.name).write_bytes(patched)
            self.check(expected)

    def test_a_fault_is_reported_alike(self) -> None:
        for flags in ("--threads=1", "--threads=1 --engine=interp --isa=sass"):
            first, second = (self.launch(flags, "64 0 1000000000000") for _ in range(2))
            self.assertRegex(first.stderr, r"global read in sum\(long long\) at .*cached.cu:15")
            self.assertGreater(hits(second), 0)
            said = [result.stderr.split("margay: kernel")[0] for result in (first, second)]
            self.assertEqual(said[0], said[1])

    def test_damaged_entries_are_replaced(self) -> None:
        self.check(0)
        self.assertEqual(len(self.entries()), 2)
        for entry in self.entries():
            entry.write_bytes(entry.read_bytes()[:-1] + b"??")
        self.check(0)
        self.check(2)

    def test_a_folder_that_cannot_be_made_costs_only_time(self) -> None:
        for _ in range(2):
            self.check(0, variables={"CUDA_CACHE_PATH": self.program / "cache"})

    def test_a_limit_on_files_does_not_kill_the_program(self) -> None:
        command: list[Word] = [
            "prlimit",
            "--fsize=100",
            MARGAY,
            "run",
            self.program,
            "64",
            "0",
            "1",
        ]
        result = run(command, {"CUDA_CACHE_PATH": self.top})
        self.assertEqual(self.entries(), [])
        self.assert_prints(result, self.launch().stdout)

    def test_the_variables_turn_it_off_and_cap_it(self) -> None:
        self.launch(variables={"CUDA_CACHE_DISABLE": "1"})
        self.launch(variables={"CUDA_CACHE_MAXSIZE": "0"})
        self.assertEqual(list(self.top.iterdir()), [self.program])
        for block in range(32, 320, 32):
            self.launch(arguments=f"{block} 0 1", variables={"CUDA_CACHE_MAXSIZE": "20000"})
        self.assertIn(sum(entry.stat().st_size for entry in self.entries()), range(1, 20001))

    def test_where_it_is(self) -> None:
        places: dict[str, dict[str, Word]] = {
            "home/.cache/margay": {"CUDA_CACHE_PATH": "", "XDG_CACHE_HOME": ""},
            "xdg/margay": {"CUDA_CACHE_PATH": "", "XDG_CACHE_HOME": self.top / "xdg"},
            FOLDER: {"XDG_CACHE_HOME": self.top / "xdg"},
        }
        for place, variables in places.items():
            self.launch(variables={"HOME": self.top / "home", **variables})
            self.assertEqual({entry.parent for entry in self.entries()}, {self.top / place})
            shutil.rmtree(self.top / place)

    def test_processes_share_it(self) -> None:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lambda _: self.launch().stdout, range(16)))
        self.assertEqual(set(results), {self.launch().stdout})
        self.assertEqual(len(list((self.top / FOLDER).iterdir())), 3)
        self.check(2)
