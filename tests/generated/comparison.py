"""Runs a batch's images, and compares each launch with the host's."""

import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.generated.work_folder import Failure, Image, output_of

PROCESS_SECONDS = 300
SHOWN_WORDS = 12


@dataclass(frozen=True)
class Launch:
    line: str
    expected: str

    @property
    def kernel(self) -> int:
        return int(self.line.split()[0])

    @property
    def block(self) -> str:
        return "x".join(self.line.split()[3:6])


@dataclass(frozen=True)
class Outcome:
    """The two hashes that the runner printed, or why it did not."""

    exact: str = ""
    floats: str = ""
    error: str = ""


def outcomes(command: Sequence[str | Path], launches: list[Launch]) -> dict[Launch, Outcome]:
    """After an error, a new process goes on with the next kernel."""
    found: dict[Launch, Outcome] = {}
    while launches:
        done = subprocess.run(
            ["timeout", str(PROCESS_SECONDS), *command],
            input="".join(f"{launch.line}\n" for launch in launches),
            capture_output=True,
            text=True,
            errors="replace",
        )
        lines = done.stdout.splitlines()
        found |= {launch: Outcome(*line.split()) for launch, line in zip(launches, lines)}
        if done.returncode == 0 and not done.stderr and len(lines) == len(launches):
            break
        failed = launches[min(len(lines), len(launches) - 1)]
        message = done.stderr.partition("\n")[0]
        found[failed] = Outcome(error=f"status {done.returncode}: {message}")
        launches = [launch for launch in launches if launch.kernel > failed.kernel]
    return found


@dataclass(frozen=True)
class Comparison:
    batch: Path
    image: Image
    # For each engine, or for the GPU, the words that go before the runner's.
    prefixes: Mapping[str, Sequence[str]]

    def left_out(self) -> list[str]:
        path = self.batch / self.image.left_out_file
        return path.read_text().split() if path.exists() else []

    def launches(self, only: int | None) -> list[Launch]:
        if not (self.batch / self.image.file).exists():
            raise Failure(f"{self.batch / self.image.file} has not been built")
        lines = (self.batch / "launches").read_text().splitlines()
        expected = (self.batch / f"{self.image.dialect}.expected").read_text().splitlines()
        every = [
            Launch(line, hashes.split()[0]) for line, hashes in zip(lines, expected, strict=True)
        ]
        left_out = self.left_out()
        built = [launch for launch in every if f"k{launch.kernel}" not in left_out]
        return [launch for launch in built if only in (None, launch.kernel)]

    def command(self, engine: str) -> list[str | Path]:
        return [*self.prefixes[engine], self.batch.parent / "runner", self.batch / self.image.file]

    def wrong_words(self, engine: str, launch: Launch) -> str:
        def words(*command: str | Path) -> dict[str, str]:
            printed = output_of(*command, "--words", given=launch.line).split()[2:]
            return dict(word.split("=") for word in printed)

        right = words(self.batch.parent / "reference", self.batch / f"{self.image.dialect}.so")
        got = words(*self.command(engine))
        wrong = [at for at in right | got if right.get(at) != got.get(at)]
        return "".join(
            f"\n  region+offset {at}: {got.get(at, 'untouched')}, not {right.get(at, 'untouched')}"
            for at in wrong[:SHOWN_WORDS]
        )

    def mismatches(self, launches: list[Launch], show_words: bool) -> Iterator[tuple[int, str]]:
        """For each engine, the kernels that went wrong, each with its first such launch."""
        floats: dict[Launch, str] = {}
        for engine in self.prefixes:
            reported = set()
            for launch, outcome in outcomes(self.command(engine), launches).items():
                if launch.kernel in reported:
                    continue
                if outcome.error:
                    problem = outcome.error
                elif outcome.exact != launch.expected:
                    problem = "differs from the host"
                    problem += self.wrong_words(engine, launch) if show_words else ""
                elif floats.setdefault(launch, outcome.floats) != outcome.floats:
                    problem = "the engines' raw floats differ"
                else:
                    continue
                reported.add(launch.kernel)
                yield launch.kernel, f"{self.image} {engine} block {launch.block}: {problem}"
