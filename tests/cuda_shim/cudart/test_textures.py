"""The calls for arrays, textures and surfaces, and the errors that their misuse gets."""

from pathlib import Path

from tests.support.harness import (
    ENGINES,
    MARGAY,
    ProgramTest,
    Result,
    margay_run,
    nvcc,
    run,
)

SOURCES = Path(__file__).resolve().with_name("programs")
ILLEGAL = "cudaErrorIllegalAddress"

# What a GPU does not notice: the mistake, what is read, and what `margay check` says.
UNNOTICED = (
    ("null", 0, r"invalid texture object in sample"),
    ("destroyed", 7, "invalid texture object in sample"),
    ("freed-array", 0, "invalid surface object in paint"),
    ("freed-memory", 0, "invalid texture object in fetch"),
)
# The mistake, its error, and what the message says.
MISTAKES = (
    ("texture-as-surface", ILLEGAL, "invalid surface object in paint"),
    ("overstated", ILLEGAL, r"invalid texture access.*\n.*past the end of the allocation"),
    ("outside", ILLEGAL, r"invalid surface access.*\n.*row 4 .* 16 bytes by 4 rows.*\n  sust"),
    ("misaligned", "cudaErrorMisalignedAddress", r"misaligned surface access.*\n.*multiple of 4"),
    ("anisotropic", "cudaErrorIllegalInstruction", r"unsupported texture access.*\n.*anisotropic"),
    ("compressed", "cudaErrorNotSupported", "a block-compressed.* is not supported"),
    ("sparse", "cudaErrorNotSupported", "a sparse array.* is not supported"),
)


def mistakes() -> Path:
    return nvcc("texture_mistakes", SOURCES / "texture_mistakes.cu")


def commit(mistake: str, engine: str) -> Result:
    return margay_run(mistakes(), mistake, engine=engine)


class TextureCalls(ProgramTest):
    def test_copies_and_error_codes(self) -> None:
        for stream in ("legacy", "per-thread"):
            with self.subTest(stream=stream):
                program = nvcc(
                    "texture_calls", SOURCES / "texture_calls.cu", "-default-stream", stream
                )
                self.assert_prints(margay_run(program), "done\n")


class TextureMistakes(ProgramTest):
    def test_each_gets_an_error_and_a_message(self) -> None:
        for mistake, error, message in MISTAKES:
            for engine in ENGINES:
                with self.subTest(mistake=mistake, engine=engine):
                    result = commit(mistake, engine)
                    self.assertEqual(result.stdout, f"{error}\n")
                    self.assertRegex(result.stderr, f"^margay: {message}")

    def test_only_the_checker_stops_at_an_object_that_is_gone(self) -> None:
        for mistake, value, message in UNNOTICED:
            with self.subTest(mistake=mistake):
                for engine in ENGINES:
                    self.assertEqual(commit(mistake, engine).stdout, f"cudaSuccess\n{value}\n")
                result = run([MARGAY, "check", mistakes(), mistake])
                self.assertEqual((result.stdout, result.returncode), (f"{ILLEGAL}\n", 1))
                self.assertIn(message, result.stderr)

    def test_a_queued_kernel_keeps_its_texture(self) -> None:
        for engine in ENGINES:
            with self.subTest(engine=engine):
                self.assert_prints(commit("destroyed-while-queued", engine), "cudaSuccess\n7\n")
