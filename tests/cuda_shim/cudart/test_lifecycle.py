"""The runtime API's corners, and the device from a process's first call to its exit."""

from pathlib import Path

from tests.recordings.programs import build, expected_output
from tests.support.harness import ENGINES, ProgramTest, margay_run, nvcc

SOURCES = Path(__file__).resolve().with_name("programs")
LIFECYCLE = """\
missing kernel: cudaErrorSymbolNotFound
answer: 42
unloaded kernel: cudaErrorInvalidResourceHandle
stream from before the reset: cudaErrorInvalidResourceHandle
total: 11
in a child: cudaErrorInitializationError
child's status: 0
"""


class RuntimeApi(ProgramTest):
    def test_corners_answer_as_on_a_gpu(self) -> None:
        source = SOURCES / "corners.cu"
        result = margay_run(build(source))
        self.assertEqual(result.stdout, expected_output(source))
        self.assertRegex(result.stderr, r"\Amargay: invalid 4-byte global write in store")

    def test_library_reset_fork_and_exit_with_work_in_flight(self) -> None:
        source = SOURCES / "lifecycle.cu"
        program = nvcc("lifecycle", source, "--default-stream", "per-thread")
        for engine in ENGINES:
            with self.subTest(engine=engine):
                result = margay_run(program, engine=engine, variables={"MARGAY_THREADS": "1"})
                self.assert_prints(result, LIFECYCLE)
