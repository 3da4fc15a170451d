"""The `codeinstances runner` process, which records and replays for this one. See docs/runner-protocol.md."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from contextlib import suppress
from typing import Any

EXECUTABLE_VARIABLE = "CODEINSTANCES_EXECUTABLE"

_ENDING_SECONDS = 40
# The executable is built on Bun, which would collect all its garbage to find room for each test's WebAssembly hasher.
_FOR_BUN = {"BUN_JSC_useWasmFastMemory": "0"}


class RecorderError(Exception):
    """Its text is for the user."""


class Recorder:
    def __init__(self) -> None:
        self._executable = _find_executable()
        self._errors = tempfile.TemporaryFile()
        self._unanswered = 0
        # Any thread may ask about a call that it is making.
        self._lock = threading.RLock()
        try:
            self._process = subprocess.Popen(
                [self._executable, "runner"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env={**os.environ, **_FOR_BUN},
            )
        except OSError as error:
            self._errors.close()
            raise RecorderError(f"can't start {self._executable}: {error.strerror}") from None
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        # The recorder ends when its input does, which a forked child that outlives us would keep open.
        os.register_at_fork(after_in_child=self._let_go)

    def ask(self, op: str, **members: object) -> dict[str, Any]:
        if self._requests.closed:
            raise RecorderError("a marked test can't run in a fork of pytest's process")
        line = b""
        with self._lock:
            with suppress(BrokenPipeError):
                self._requests.write(json.dumps({"op": op, **members}).encode() + b"\n")
                self._unanswered += 1
                self._requests.flush()
            # Ctrl-C or a timeout may have left an earlier answer unread.
            while self._unanswered:
                line = self._answers.readline()
                self._unanswered -= 1
        try:
            answer: dict[str, Any] = json.loads(line)
        except ValueError:
            self._errors.seek(0)
            said = (line + self._errors.read()).decode(errors="replace").strip()
            raise RecorderError(f"{self._executable} gave no answer{said and ': '}{said}") from None
        if "error" in answer:
            raise RecorderError(answer["error"])
        return answer

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._requests.close()
        try:
            self._process.wait(_ENDING_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._answers.close()
        self._errors.close()

    def _let_go(self) -> None:
        with suppress(OSError):
            self._requests.close()


def _find_executable() -> str:
    if named := os.environ.get(EXECUTABLE_VARIABLE):
        found = shutil.which(named)
        if found is None:
            raise RecorderError(f"{EXECUTABLE_VARIABLE} names {named}, which isn't an executable")
        return os.path.abspath(found)
    folders = (sysconfig.get_path("scripts"), os.path.dirname(sys.executable), *os.get_exec_path())
    found = shutil.which("codeinstances", path=os.pathsep.join(folders))
    if found is None:
        raise RecorderError(
            f"the command codeinstances is neither beside {sys.executable} nor on the PATH; "
            f"install it, or set {EXECUTABLE_VARIABLE}"
        )
    return found
