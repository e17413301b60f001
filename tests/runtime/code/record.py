"""The recordings here that take several runs, each of which the tests repeat under Margay."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tests.recordings.head import tokens_of
from tests.recordings.programs import build
from tests.recordings.recording import Recorder, Recording
from tests.runtime.code import code_images
from tests.support.harness import NVCC, Word, make

SOURCES = Path(__file__).resolve().with_name("programs")
# Gives what a command prints, on a GPU or under Margay.
Runner = Callable[[Sequence[Word], Mapping[str, str]], str]


def codes(*pairs: str) -> list[str]:
    """`75:sm_90` is machine code for sm_90, compiled from PTX for sm_75."""
    return [f"-gencode=arch=compute_{pair.replace(':', ',code=')}" for pair in pairs]


def build_for(source: str, *flags: str) -> Path:
    """For nvcc's default targets, unless the flags name others."""
    return make(Path(source).stem, NVCC, "-std=c++17", "-w", SOURCES / source, *flags)


REGISTERED = {
    "plain": [],
    "older_ptx": codes("90:sm_90", "75:compute_75"),
    "specific": ["-arch=sm_90a"],
    "foreign": codes("75:sm_75", "120:compute_120"),
    "linked": ["-rdc=true"],
    "linked_older_ptx": ["-rdc=true", *codes("90:sm_90", "75:compute_75")],
    "linked_foreign": ["-rdc=true", *codes("75:sm_75")],
}
STACKS = [
    "small 1024",
    "small 1100",
    "large 4096",
    "array 1024",
    "huge 1024",
    "huge 4096",
    "alloca 1024",
]


def loading(run: Runner, variable: str = "") -> str:
    """With one of CUDA's variables set, or else with the images that have mistakes too."""
    images = code_images.for_choice() + ([] if variable else code_images.with_mistakes())
    return run([build(SOURCES / "loading.cpp"), *images], {variable: "1"} if variable else {})


def registered(run: Runner) -> str:
    builds = {name: build_for("registered.cu", *flags) for name, flags in REGISTERED.items()}
    return "".join(f"{name}\n{run([program], {})}" for name, program in builds.items())


def stack(run: Runner) -> str:
    return "".join(run([build(SOURCES / "stack.cu"), *case.split()], {}) for case in STACKS)


def recording(name: str, source: str, inputs: object, runs: Callable[[Runner], str]) -> Recording:
    def make_it(recorder: Recorder) -> str:
        recorder.tool("nvcc")
        return runs(recorder.run)

    return Recording(SOURCES / name, lambda: (tokens_of(SOURCES / source), inputs), make_it)


IMAGES = code_images.ptx("90"), code_images.ALONE, code_images.TOGETHER, code_images.MISTAKES
RECORDINGS = [
    recording("loading.out", "loading.cpp", IMAGES, loading),
    recording(
        "loading_forced.out", "loading.cpp", IMAGES, lambda run: loading(run, "CUDA_FORCE_PTX_JIT")
    ),
    recording(
        "loading_disabled.out",
        "loading.cpp",
        IMAGES,
        lambda run: loading(run, "CUDA_DISABLE_PTX_JIT"),
    ),
    recording("registered.out", "registered.cu", REGISTERED, registered),
    recording("stack.out", "stack.cu", STACKS, stack),
]
