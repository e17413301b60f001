"""Makes recordings again, each with its head, and says which of them changed."""

import argparse
import datetime
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.recordings.catalogue import all_recordings
from tests.recordings.head import body_of, digest, write
from tests.recordings.recording import Failure, Recorder, Recording
from tests.support.harness import ROOT, TESTS


def record(recording: Recording, recorder: Recorder) -> str:
    before = body_of(recording.path) if recording.path.exists() else ""
    body = recording.make(recorder)
    head = {"recorded": str(datetime.date.today()), **dict(sorted(recorder.facts.items()))}
    write(recording.path, head | {"source": digest(recording.source()), "body": digest(body)}, body)
    return "same" if body == before else "CHANGED"


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m tests.recordings.record", description=__doc__)
    parser.add_argument(
        "paths", type=Path, nargs="*", default=[TESTS], help="recordings, or folders that hold them"
    )
    parser.add_argument(
        "--toolkit", type=Path, action="append", default=[], help="a folder of NVIDIA's tools"
    )
    args = parser.parse_args()
    if "margay" in os.environ.get("LD_PRELOAD", ""):
        parser.error("this runs under Margay, whose answers are no recording")
    everything, chosen = all_recordings(), []
    for path in args.paths:
        found = [each for each in everything if each.path.is_relative_to(path.resolve())]
        if not found:
            parser.error(f"no recording is at {path}")
        chosen += found

    # Programs are built side by side, but have the GPU in turn, since some of them time it.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for recording in chosen:
            pool.submit(recording.prepare)  # One that fails is built again below, and reported.
    failed = False
    for recording in chosen:
        try:
            outcome = record(recording, Recorder([folder.resolve() for folder in args.toolkit]))
        except (Failure, AssertionError, OSError) as failure:
            outcome, failed = f"NOT RECORDED: {failure}", True
        print(f"{recording.path.relative_to(ROOT)}: {outcome}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
