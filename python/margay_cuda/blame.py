"""Fails the test, or the collection of the file, in which a fault or a finding came about."""

import warnings
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from margay_cuda import process

# A wrapper in the form that pytest 7 has too. It is sent the hook's result.
Wrapper = Generator[None, Any, None]


class Blame:
    def __init__(self, wait_seconds: float) -> None:
        self._wait_seconds = wait_seconds
        self._findings = process.Findings() if process.is_checked() else None
        self._fault = self._found = ""
        self._left_running = False

    def _settle(self) -> None:
        self._left_running |= not process.wait_for_work(self._wait_seconds)
        self._fault += process.take_fault()
        if self._findings:
            self._found += self._findings.take()

    def _mark(self, report: pytest.TestReport | pytest.CollectReport, picky: bool = False) -> None:
        """`picky` says that the test expects some exception, which a fault is not."""
        fault, found = self._fault, self._found
        self._fault = self._found = ""
        if not fault and not found:
            return
        if str(report.longrepr).startswith("[XPASS(strict)]"):
            report.wasxfail, report.longrepr = "", None  # type: ignore[union-attr]
        if hasattr(report, "wasxfail"):
            # A finding fails the run whatever its test expects, so it must show here.
            if not found and not picky:
                report.outcome = "skipped"
                return
            del report.wasxfail
        if report.failed and hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("Margay", found + fault)  # type: ignore[union-attr]
        else:
            earlier = f"\n{report.longrepr}" if report.failed else ""
            report.outcome, report.longrepr = "failed", found + fault + earlier

    # These wrappers are the innermost, so that what Margay prints is captured with the test.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Iterator[None]:
        yield
        self._settle()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        yield
        self._settle()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_teardown(self) -> Iterator[None]:
        yield
        self._settle()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_make_collect_report(self) -> Wrapper:
        outcome = yield
        self._settle()
        if outcome.excinfo is None:
            self._mark(outcome.get_result())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Wrapper:
        outcome = yield
        if outcome.excinfo is None:
            if not self._left_running:
                self._settle()  # A subtest has a report, but no call of its own.
            picky = any(mark.kwargs.get("raises") for mark in item.iter_markers("xfail"))
            self._mark(outcome.get_result(), picky)
        if self._left_running:
            self._left_running = False
            message = (
                f"margay: kernels are still running after {self._wait_seconds:g} s, so a later "
                "test may get their faults. Synchronise, or raise --margay-wait."
            )
            # No filter may make an error of it here, where pytest would take that for its own.
            with warnings.catch_warnings():
                warnings.simplefilter("always")
                item.warn(pytest.PytestWarning(message))
