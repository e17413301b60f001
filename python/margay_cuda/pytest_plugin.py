"""pytest's --margay and --margay-check, which start pytest again under Margay."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from margay_cuda import command, process
from margay_cuda.blame import Blame

# The options with which this plugin started the margay command. xdist's workers inherit it.
STARTED_WITH = "MARGAY_PYTEST_OPTIONS"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("margay", "CUDA on a CPU")
    group.addoption("--margay", action="store_true", help="run the tests under Margay")
    group.addoption(
        "--margay-check",
        action="store_true",
        help="run the tests under Margay, and fail those with memory errors or races",
    )
    group.addoption(
        "--margay-options",
        action="append",
        default=[],
        metavar="OPTIONS",
        help="options of margay run or margay check, as in --margay-options='--timeout 60'",
    )
    group.addoption(
        "--margay-wait",
        type=float,
        default=30,
        metavar="SECONDS",
        help="how long to wait for the kernels that a test leaves running (default: 30)",
    )


def is_pytest_command() -> bool:
    """A program that calls pytest.main would do again whatever it had done before that."""
    spec = getattr(sys.modules["__main__"], "__spec__", None)
    is_module = spec is not None and spec.name == "pytest.__main__"
    return is_module or Path(sys.argv[0]).name in ("pytest", "py.test", "pytest-3")


def be_under_margay(check: bool, options: list[str]) -> None:
    mode, words = "check" if check else "run", shlex.join(options)
    if process.is_under_margay() and (process.is_checked() or not check):
        if options and os.environ.get(STARTED_WITH) != words:
            raise pytest.UsageError(
                f"pytest is already under Margay. Give {words} to that margay command."
            )
    elif not is_pytest_command():
        raise pytest.UsageError(
            "Margay cannot restart a program that calls pytest.main. "
            f"Start it with: margay {mode} -- {shlex.join(sys.orig_argv)}"
        )
    else:
        os.environ[STARTED_WITH] = words
        sys.stdout.flush()
        command.execute([mode, *options, "--", sys.executable, *sys.orig_argv[1:]])


# This comes before pytest captures the output, and before a conftest.py can use CUDA.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    given = early_config.known_args_namespace
    if given.margay or given.margay_check:
        try:
            options = [word for text in given.margay_options for word in shlex.split(text)]
        except ValueError as error:
            raise pytest.UsageError(f"--margay-options: {error}") from None
        if not given.margay_wait >= 0:
            raise pytest.UsageError("--margay-wait takes a number of seconds, from 0")
        be_under_margay(given.margay_check, options)
        early_config.pluginmanager.register(Blame(given.margay_wait), "margay-blame")
    yield


def pytest_configure(config: pytest.Config) -> None:
    if config.pluginmanager.has_plugin("margay-blame"):
        return
    if config.option.margay or config.option.margay_check:
        raise pytest.UsageError(
            "--margay and --margay-check came too late. Give them on the command line or in "
            "addopts, and do not load Margay's plugin from a conftest.py."
        )
    if config.option.margay_options:
        raise pytest.UsageError("--margay-options needs --margay or --margay-check")
