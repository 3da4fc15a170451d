"""Ends pytest's output with the tests' notes and the unused instances. Under xdist, the workers send them here."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

# An attribute of a teardown's report, which xdist passes on with the rest.
NOTES = "codeinstances_notes"
UNUSED = pytest.StashKey[list[str]]()
# Of the calls that were made outside every test.
STRAY_NOTES = pytest.StashKey[list[str]]()

# By their names in what a worker sends.
_SENT = {"codeinstances_unused": UNUSED, "codeinstances_stray_notes": STRAY_NOTES}


class Summary:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        # By note, the tests that have it.
        self._notes: dict[str, list[str]] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for note in getattr(report, NOTES, ()):
            self._notes.setdefault(note, []).append(report.nodeid)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput.update({name: self._config.stash.get(key, []) for name, key in _SENT.items()})

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        for name, key in _SENT.items():
            known = self._config.stash.setdefault(key, [])
            known += [one for one in getattr(node, "workeroutput", {}).get(name, []) if one not in known]

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        lines = self._config.stash.get(STRAY_NOTES, []).copy()
        for note, (first, *others) in self._notes.items():
            lines.append(
                f"{self._config.cwd_relative_nodeid(first)}{f' and {len(others)} more' * bool(others)}: {note}"
            )
        if unused := self._config.stash.get(UNUSED, []):
            here = self._config.invocation_params.dir
            lines += ["no test uses these files:", *(f"  {_printable(os.path.relpath(path, here))}" for path in unused)]
        if lines:
            terminalreporter.section("codeinstances")
            for line in lines:
                terminalreporter.line(line)


def _printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)
