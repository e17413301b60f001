"""Asks the Margay that is loaded in this process about its faults and findings."""

import ctypes
import os
import tempfile
import time
from pathlib import Path

FOLDER_VARIABLE = "MARGAY_CHECK_FOLDER"
ANSWER_SECONDS = 60

_loaded = ctypes.CDLL(None)


def is_under_margay() -> bool:
    return hasattr(_loaded, "margay_take_fault")


def is_checked() -> bool:
    return FOLDER_VARIABLE in os.environ


def wait_for_work(seconds: float) -> bool:
    """Whether all that was queued has ended."""
    return bool(_loaded.margay_wait_for_work(ctypes.c_double(seconds)))


def take_fault() -> str:
    """Describes the sticky error, if there is one, and makes the devices usable again."""
    status = _loaded.margay_take_fault()
    if not status:
        return ""
    name, meaning = _loaded.cudaGetErrorName, _loaded.cudaGetErrorString
    name.restype = meaning.restype = ctypes.c_char_p
    return f"margay: the device failed with {name(status).decode()}: {meaning(status).decode()}\n"


class Findings:
    """Those of this process and its children. tools/check/front/questions.h has the protocol."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=os.environ[FOLDER_VARIABLE]))
        os.environ[FOLDER_VARIABLE] = str(self._folder)
        self._tools = ctypes.CDLL(os.environ["MARGAY_TOOL"])
        self._logged = 0

    def take(self) -> str:
        """The text of those since the last call, without what is suppressed."""
        self._tools.margay_flush_findings()
        logged = sum(log.stat().st_size for log in self._folder.glob("*.log"))
        if logged == self._logged:
            return ""
        self._logged = logged
        answer = self._folder / "answer"
        (self._folder / "question").touch()
        deadline = time.monotonic() + ANSWER_SECONDS
        while not answer.exists():
            if time.monotonic() > deadline:
                return "margay: something was found, but margay check does not say what\n"
            time.sleep(0.01)
        text = answer.read_text(encoding="utf-8", errors="replace")
        answer.unlink()
        return text
