"""Puts what the recorder says of a test into pytest's reports."""

from __future__ import annotations

import re
from copy import copy
from typing import Any

import pytest

from .summary import NOTES

_SECTION = "codeinstances"
# How clients speak of a connection that has ended.
_ENDED_CONNECTION = r"(?i)broken ?pipe|connect|\bclosed\b|\bEOF"


class Verdict:
    def __init__(self) -> None:
        # Why the test couldn't begin.
        self.refusal: str | None = None
        self._reports: list[pytest.TestReport] = []
        self._shown: list[pytest.TestReport] = []
        self._failures: list[str] = []
        self._notes: list[str] = []
        self._set_aside: list[str] = []

    def note_shown(self, report: pytest.TestReport) -> None:
        self._shown.append(report)

    def note_connections(self, escaped: list[str], set_aside: list[str]) -> None:
        self._set_aside = set_aside
        if escaped:
            self._failures.append(
                f"codeinstances: the test connected to {', '.join(escaped)} without the recorder, so that went live\n"
                "  a client in native code follows only the proxy variables, and must be built inside the test"
            )

    def note_stray_call(self, note: str, is_failure: bool) -> None:
        texts, text = (self._failures, f"codeinstances: {note}") if is_failure else (self._notes, note)
        if text not in texts:
            texts.append(text)

    def outcome(self) -> str:
        if self._failures or any(report.failed for report in (*self._reports, *self._shown)):
            return "failed"
        # A test that fails as expected needs its recording. Under --setup-only, a test isn't called at all.
        has_run = any((one.when == "call" and one.passed) or hasattr(one, "wasxfail") for one in self._reports)
        return "passed" if has_run else "skipped"

    def conclude(self, answer: dict[str, Any]) -> None:
        self._failures += filter(None, [answer.get("failure")])
        self._notes += answer.get("notes", [])

    def add(self, report: pytest.TestReport) -> None:
        self._reports.append(report)
        if report.when != "teardown":
            return
        setattr(report, NOTES, self._notes)
        # A report that has been shown can't be taken back. The teardown's then has to bring the news.
        held = [one for one in self._reports if not any(one is shown for shown in self._shown)]
        target = next((one for one in held if one.failed), None) or held[max(len(held) - 2, 0)]
        error = getattr(getattr(target.longrepr, "reprcrash", None), "message", "")
        if self._set_aside and re.search(_ENDED_CONNECTION, error):
            self._failures.append(
                f"note: the connections to {', '.join(self._set_aside)} are from outside this test, so they were "
                "closed to it; open them in a fixture, or use a pool that reconnects"
            )
        if self._failures:
            _fail(target, "\n".join(self._failures))

    def as_shown(self, reports: list[pytest.TestReport]) -> list[pytest.TestReport]:
        """A test with no file has failed. pytest would call it an error in a fixture, or excuse it for `xfail`."""
        if self.refusal is None:
            return reports
        setup, call = reports[0], copy(reports[0])
        setup.outcome, setup.longrepr, setup.sections = "passed", None, []
        vars(setup).pop("wasxfail", None)
        call.when, call.outcome, call.longrepr = "call", "passed", None
        _fail(call, self.refusal)
        return [setup, call, *reports[1:]]


def _fail(report: pytest.TestReport, text: str) -> None:
    if not report.failed:
        report.outcome, report.longrepr = "failed", text
        vars(report).pop("wasxfail", None)
    elif hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection(_SECTION, text)  # type: ignore[union-attr]
    else:
        report.longrepr = f"{report.longrepr}\n{text}"
