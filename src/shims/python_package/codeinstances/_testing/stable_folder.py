"""A `tmp_path` that is the same in every run of a test, since a recorded answer may tell the code to write there."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from .discovery import name_of

_PREFIX = "pytest-instance-"


class StableFolder:
    """Two runs of one test take turns at it. Afterwards its files go to pytest's own folder, to be kept as ever."""

    def __init__(self, item: pytest.Item) -> None:
        name = hashlib.sha256(os.fsencode(f"{item.path.name}::{name_of(item)}")).hexdigest()[:12]
        self.path = Path(tempfile.gettempdir()).resolve() / f"{_PREFIX}{name}"
        self._pytests_own: Path | None = None
        self._lock = _take(self.path)
        if self._lock is None:
            self.path = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()

    def stand_for(self, pytests_own: Path) -> None:
        self._pytests_own = pytests_own

    def give_back(self) -> None:
        # pytest has removed its folder if it isn't to be kept.
        if self._pytests_own and self._pytests_own.is_dir():
            with suppress(OSError):
                self._pytests_own.rmdir()
                shutil.move(self.path, self._pytests_own)
        if self._lock is None or _is_at(self._lock, self.path):
            shutil.rmtree(self.path, ignore_errors=True)
        if self._lock is not None:
            _unlock(self._lock)


def _take(path: Path) -> int | None:
    """The descriptor that locks the folder, which is then empty. None if another user has that name."""
    import fcntl

    while True:
        try:
            path.mkdir(0o700, exist_ok=True)
            lock = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except FileNotFoundError:
            continue
        except OSError:
            return None
        if os.fstat(lock).st_uid != os.getuid():
            os.close(lock)
            return None
        fcntl.flock(lock, fcntl.LOCK_EX)
        # The run that we waited for has taken its folder away. One that was killed has left its files behind.
        if _is_at(lock, path):
            if not os.listdir(lock):
                return lock
            shutil.rmtree(path, ignore_errors=True)
            if _is_at(lock, path):
                _unlock(lock)
                return None
        _unlock(lock)


def _unlock(lock: int) -> None:
    import fcntl

    # Closing alone would leave it locked by any child that the test has forked.
    fcntl.flock(lock, fcntl.LOCK_UN)
    os.close(lock)


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), os.lstat(path))
    except OSError:
        return False
