"""Covers `subprocess`, and with it `os.popen` and the subprocesses of asyncio, anyio and trio."""

from __future__ import annotations

import os

from ..replace import replace
from .stand_in import Launch, start_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NO_PIPE = -1


def install(subprocess: Any) -> None:
    native = subprocess.Popen._execute_child

    def execute_child(
        self: Any,
        args: Any,
        executable: Any,
        preexec_fn: Any,
        close_fds: bool,
        pass_fds: Any,
        cwd: Any,
        env: Any,
        startupinfo: Any,
        creationflags: int,
        shell: bool,
        stdin: int,
        *rest: Any,
    ) -> Any:
        is_one = isinstance(args, (str, bytes, os.PathLike))
        args = args if is_one else list(args)
        words = [args] if is_one else args
        if shell:
            # Python refuses a path as a shell's line.
            words = [] if isinstance(args, os.PathLike) else [executable or "/bin/sh", "-c", *words]

        def start(launch: Launch | None) -> Any:
            # Given a folder, Python doesn't use `os.posix_spawn`, whose hooks would wire the stand-in into the run.
            first = (launch.words, None) if launch else (args, executable)
            place = (launch.cwd, launch.env) if launch else (cwd, env)
            last = (startupinfo, creationflags, shell and not launch, stdin, *rest)
            return native(self, *first, preexec_fn, close_fds, pass_fds, *place, *last)

        program = words[0] if words and (shell or executable is None) else executable
        inherits = stdin in (_NO_PIPE, 0)
        return start_command(start, program, words, env, inherits_input=inherits, cwd=cwd, descriptors=pass_fds)

    replace(subprocess.Popen, "_execute_child", execute_child)
