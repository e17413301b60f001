"""`margay check` finds each planted fault at its line, and nothing in correct programs."""

import json
from pathlib import Path

from tests.support.harness import MARGAY, Result, Word, nvcc, run
from tests.support.tool_harness import ISAS, ToolTest
from tests.tools.check.planted import Fault, cases_of, faults_of, planted

SOURCES = Path(__file__).resolve().with_name("programs")
PLANTED = sorted(SOURCES.glob("*.cu"))
AWAITED = """
#include <cooperative_groups.h>
#include <cuda/barrier>
__device__ int in[128], out[128];
__global__ void awaited() {
  __shared__ int tile[128];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, 128);
  __syncthreads();
  cuda::memcpy_async(cooperative_groups::this_thread_block(), tile, in, sizeof in, barrier);
  barrier.arrive_and_wait();
  out[threadIdx.x] = tile[127 - threadIdx.x];
}
int main() {
  awaited<<<1, 128>>>();
  return cudaDeviceSynchronize();
}
"""
APART = r"""
#include <cstdio>
__device__ int sum;
__global__ void apart(int split) {
  __shared__ int tile[96];
  if (threadIdx.x < split) {
    tile[threadIdx.x] = 1;
    asm volatile("barrier.sync 0;" ::: "memory");
    atomicAdd(&sum, tile[95 - threadIdx.x]);
  } else {
    tile[threadIdx.x] = 2;
    asm volatile("barrier.sync 0;" ::: "memory");
    if (threadIdx.x == 95) printf("%d\n", tile[0] * 190);
  }
}
int main() {
  apart<<<1, 96>>>(40);
  return cudaDeviceSynchronize();
}
"""
LITERAL_MASK = r"""
__global__ void vote() { asm volatile("{ .reg .b32 r; vote.sync.ballot.b32 r, 1, MASK; }"); }
int main() {
  vote<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
"""


def tool_of(kind: str) -> str:
    if kind in ("divergent-barrier", "wrong-mask", "inactive-lane", "deadlock"):
        return "synccheck"
    return {"uninitialised-read": "initcheck"}.get(
        kind, "racecheck" if "race" in kind else "memcheck"
    )


class PlantedFaults(ToolTest):
    def check(self, *words: Word) -> tuple[Result, list[dict]]:
        report = self.scratch() / "report.json"
        result = run([MARGAY, "check", "--report", report, *words])
        return result, json.loads(report.read_text())["findings"]

    def assert_finds(self, fault: Fault, *options: str) -> None:
        leaks = ["--leaks"] if fault.kind == "leak" else []
        result, findings = self.check(*options, *leaks, planted(fault.source), fault.name)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertEqual({finding["kind"] for finding in findings}, {fault.kind}, result.stderr)
        places = [
            {
                (Path(e["file"] or "").name, e["line"])
                for e in finding["events"]
                if e["role"] == "access"
            }
            for finding in findings
        ]
        wanted = {(fault.source.name, line) for line in fault.lines}
        self.assertTrue(any(wanted <= found for found in places), result.stderr)
        self.assertIn(f"{fault.source.name}:{fault.lines[0]}\n", result.stderr)

    def test_each_fault_is_found_at_its_line(self) -> None:
        faults = [fault for source in PLANTED for fault in faults_of(source)]
        self.assertEqual(len(faults), 67, "the README and docs/checking.md give this number")
        for fault in faults:
            for isa in ["ptx"] if fault.only_in_ptx else ISAS:
                with self.subTest(fault.name, isa=isa):
                    self.assert_finds(fault, "--isa", isa)

    def test_each_tool_finds_its_faults_alone_on_another_schedule(self) -> None:
        for seed, fault in enumerate(fault for source in PLANTED for fault in faults_of(source)):
            with self.subTest(fault.name):
                self.assert_finds(fault, "--tool", tool_of(fault.kind), "--seed", str(seed))

    def test_twins_and_other_correct_code_pass(self) -> None:
        for source in PLANTED:
            for name in set(cases_of(source)) - {"killed_after_a_fault"}:
                for options in (["--isa", "ptx"], ["--isa", "sass"], ["--seed", "1"]):
                    with self.subTest(name, options=options):
                        command: list[Word] = [MARGAY, "check", "--leaks", *options]
                        result = run([*command, planted(source), name, "fixed"])
                        self.assert_prints(result, "cudaSuccess\n")

    def test_barriers_that_need_no_alignment_without_line_tables(self) -> None:
        source = self.write("apart.cu", APART)
        for architecture in ("sm_75", "sm_90", "sm_120"):
            program = nvcc("apart", f"-arch={architecture}", source)
            for isa in ISAS:
                with self.subTest(architecture, isa=isa):
                    flags = ["--arch", architecture, "--isa", isa]
                    self.assert_prints(run([MARGAY, "check", *flags, program]), "190\n")

    def test_a_literal_mask_that_leaves_out_a_voter(self) -> None:
        for mask, kinds in (("0xffff", ["wrong-mask"]), ("0", ["wrong-mask"]), ("-1", [])):
            with self.subTest(mask):
                source = self.write("vote.cu", LITERAL_MASK.replace("MASK", mask))
                _, findings = self.check("--isa", "ptx", nvcc("vote", source))
                self.assertEqual([finding["kind"] for finding in findings], kinds)

    def test_an_mbarrier_in_amperes_machine_code(self) -> None:
        source = self.write("awaited.cu", AWAITED)
        for flags in ([], ["-G"]):
            program = nvcc("awaited", "-arch=sm_80", *flags, source)
            self.assert_prints(run([MARGAY, "check", "--isa", "sass", program]), "")

    def test_a_tool_leaves_the_faults_of_others(self) -> None:
        program = planted(SOURCES / "races.cu")
        for tool in ("memcheck", "initcheck", "synccheck"):
            self.assert_prints(
                run([MARGAY, "check", "--tool", tool, program, "lost_update"]), "cudaSuccess\n"
            )
