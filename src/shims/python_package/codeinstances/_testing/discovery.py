"""Which tests are marked, what they are called, and whether a suite has any before it is imported."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator
from fnmatch import fnmatch
from glob import glob
from pathlib import Path

import pytest

MARKER = "instance"
MODE_VARIABLE = "CODEINSTANCES_MODE"
# Set on a test that had the marker when its set-up began.
WAS_MARKED = pytest.StashKey[bool]()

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
    return [Path(os.path.abspath(path)) for path in named if os.path.exists(path)] or configured or [here]


def expects_marked_tests(config: pytest.Config, given: Namespace) -> bool:
    """A test that has no instance can only be recorded, so a replay needs the shim only where there are instances."""
    if _is_expected not in config.stash:
        mode = given.instance_mode or os.environ.get(MODE_VARIABLE, "").strip().lower()
        config.stash[_is_expected] = mode in ("record", "once") or any(files_with_instances(config, given))
    return config.stash[_is_expected]


def files_with_instances(config: pytest.Config, given: Namespace) -> Iterator[str]:
    """The Python files, whether they still exist or not, that have a folder of instances where pytest will look."""
    skipped = config.getini("norecursedirs")
    for path in map(str, asked_paths(config, given)):
        if os.path.isdir(path + _FOLDER_ENDING):
            yield path
        for parent, folders, files in os.walk(path):
            for name in folders:
                if name.endswith(f".py{_FOLDER_ENDING}"):
                    yield os.path.join(parent, name.removesuffix(_FOLDER_ENDING))
            is_searched = _ENVIRONMENT_SIGNS.isdisjoint((*folders, *files))
            folders[:] = [name for name in folders if is_searched and not any(fnmatch(name, it) for it in skipped)]
