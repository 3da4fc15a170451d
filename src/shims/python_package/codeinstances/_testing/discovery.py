"""Which tests are marked, what they are called, and whether a suite has any before it is imported."""

from __future__ import annotations

import os
from argparse import Namespace
from fnmatch import fnmatch
from glob import glob
from pathlib import Path

import pytest

MARKER = "instance"
MODE_VARIABLE = "CODEINSTANCES_MODE"

_FOLDER_ENDING = ".instances"
# A folder with one of these is an environment of installed packages.
_ENVIRONMENT_SIGNS = {"pyvenv.cfg", "conda-meta"}

_is_expected = pytest.StashKey[bool]()


def is_marked(item: pytest.Item) -> bool:
    return item.get_closest_marker(MARKER) is not None


def name_of(item: pytest.Item) -> str:
    """As in its id, to which xdist may have added a group."""
    chain = item.listchain()
    file_at = max((at for at, node in enumerate(chain) if isinstance(node, pytest.File)), default=len(chain) - 2)
    return "::".join(node.name for node in chain[file_at + 1 :])


def asked_paths(config: pytest.Config, given: Namespace) -> list[Path]:
    """The files and folders in which pytest will look for tests."""
    here = config.invocation_params.dir
    named = [here / argument.partition("::")[0] for argument in given.file_or_dir or ()]
    patterns = config.getini("testpaths") if here == config.rootpath else []
    configured = [Path(path) for pattern in patterns for path in glob(str(here / pattern), recursive=True)]
    return [path for path in named if os.path.exists(path)] or configured or [here]


def expects_marked_tests(config: pytest.Config, given: Namespace) -> bool:
    """A test that has no instance can only be recorded, so a replay needs the shim only where there are instances."""
    if _is_expected not in config.stash:
        mode = given.instance_mode or os.environ.get(MODE_VARIABLE, "").strip().lower()
        skipped = config.getini("norecursedirs")
        has_instances = (_has_instances(str(path), skipped) for path in asked_paths(config, given))
        config.stash[_is_expected] = mode in ("record", "once") or any(has_instances)
    return config.stash[_is_expected]


def _has_instances(path: str, skipped: list[str]) -> bool:
    for _, folders, files in os.walk(path):
        if any(name.endswith(_FOLDER_ENDING) for name in folders):
            return True
        is_environment = not _ENVIRONMENT_SIGNS.isdisjoint((*folders, *files))
        folders[:] = [name for name in folders if not is_environment and not any(fnmatch(name, it) for it in skipped)]
    return os.path.isdir(path + _FOLDER_ENDING)
