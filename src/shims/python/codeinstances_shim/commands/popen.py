"""Covers `subprocess`, and with it `os.popen` and the subprocesses of asyncio, anyio and trio."""

from __future__ import annotations

import os

from ..replace import replace
from .stand_in import launch_for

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
        if words:
            program = words[0] if shell or executable is None else executable
            inherits_input = stdin in (_NO_PIPE, 0)
            launch = launch_for(program, words, env, inherits_input=inherits_input, cwd=cwd, descriptors=pass_fds)
            # Given a folder, Python doesn't use `os.posix_spawn`, whose hooks would wire the stand-in into the run.
            if launch:
                args, executable, cwd, env, shell = launch.words, None, launch.cwd, launch.env, False
        middle = (preexec_fn, close_fds, pass_fds, cwd, env, startupinfo, creationflags, shell, stdin)
        return native(self, args, executable, *middle, *rest)

    replace(subprocess.Popen, "_execute_child", execute_child)
