"""`@pytest.mark.instance` records a test in a file of its own, and replays it from there. See docs/pytest.md.

pytest loads this for every suite, so all that it does for one without the marker is to look for instances.
"""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from ._testing.discovery import MARKER, WAS_MARKED, expects_marked_tests, is_marked
from ._testing.summary import Summary

if TYPE_CHECKING:
    from ._testing.suite import Suite

_SUITE = "codeinstances-suite"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("codeinstances").addoption(
        "--instance-mode",
        type=str.lower,
        choices=("replay", "record", "once"),
        help="For tests marked `instance`: replay them, record them, or record only those that have no file yet. "
        "By default CODEINSTANCES_MODE, or else replay.",
    )
    parser.addini(
        "instance_shared_fixtures",
        "Fixtures that stay shared between tests marked `instance`, and so are never recorded or replayed.",
        type="args",
    )


# The shim goes in before any of the user's code, which may hold on to a function such as `datetime.now`.
@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    given = early_config.known_args_namespace
    suite = _suite_of(early_config) if expects_marked_tests(early_config, given) else None
    # xdist's own process runs no test.
    if suite and (not getattr(given, "numprocesses", None) or "PYTEST_XDIST_WORKER" in os.environ):
        suite.prepare(is_early=True)
    outcome = yield
    if suite and outcome.excinfo:
        suite.retry_conftests(outcome)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"{MARKER}(**options): replay this test's calls, clock and random values from a file of its own"
    )
    config.pluginmanager.register(Summary(config), "codeinstances-summary")


def pytest_collectstart(collector: pytest.Collector) -> None:
    # A conftest.py that names this plugin in `pytest_plugins` loads it too late for the hook above.
    config = collector.config
    if isinstance(collector, pytest.Session) and expects_marked_tests(config, config.option):
        _suite_of(config).prepare(is_early=False)


def pytest_collection_finish(session: pytest.Session) -> None:
    if any(map(is_marked, session.items)):
        _suite_of(session.config)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    if is_marked(item) and WAS_MARKED not in item.stash:
        pytest.fail(
            f"codeinstances: the marker {MARKER} came too late; add it while tests are collected", pytrace=False
        )


def _suite_of(config: pytest.Config) -> Suite:
    from ._testing.suite import Suite

    suite = config.pluginmanager.get_plugin(_SUITE)
    if not isinstance(suite, Suite):
        suite = Suite(config)
        config.pluginmanager.register(suite, _SUITE)
    return suite
