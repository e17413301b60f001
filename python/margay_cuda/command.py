"""Replaces the interpreter with the margay command."""

import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from margay_cuda import COMMAND


def execute(arguments: Sequence[str]) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(COMMAND, ["margay", *arguments])


def main() -> NoReturn:
    execute(sys.argv[1:])
