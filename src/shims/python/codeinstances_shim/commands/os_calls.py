"""Covers `os.system`, `os.posix_spawn` and `os.exec*`, and with those `os.spawn*`, `pty.spawn` and gevent."""

from __future__ import annotations

import os
from _thread import get_ident

from ..replace import replace
from .stand_in import Launch, start_command, wait_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _input_identity() -> tuple[int, int] | None:
    try:
        found = os.fstat(0)
    except OSError:
        return None
    return found.st_dev, found.st_ino


_first_input = _input_identity()
# The threads that are inside `os.execvp`, whose tries have been decided on as one.
_searching: set[int] = set()


def install(module: Any) -> None:
    takes_descriptor = module.execve in module.supports_fd
    _replace_system(module)
    _replace_exec(module)
    for name in ("posix_spawn", "posix_spawnp"):
        _replace_spawn(module, name)
    if takes_descriptor:
        module.supports_fd.add(module.execve)


def _replace_system(module: Any) -> None:
    native = module.system

    def system(command: Any) -> Any:
        def start(launch: Launch | None) -> Any:
            return _run_like_system(launch) if launch else native(command)

        return start_command(start, "/bin/sh", ["/bin/sh", "-c", command], None, inherits_input=True)

    replace(module, "system", system)


def _run_like_system(launch: Launch) -> int:
    """The C library's `system` leaves Ctrl-C and Ctrl-\\ to the command."""
    signals = __import__("_signal")
    previous = {}
    try:
        for number in (signals.SIGINT, signals.SIGQUIT):
            if signals.getsignal(number) not in (None, signals.SIG_IGN):
                previous[number] = signals.signal(number, signals.SIG_IGN)
    except ValueError:
        # Only the main thread may change them.
        pass
    try:
        return wait_for(os.posix_spawn(launch.words[0], launch.words, launch.env, setsigdef=previous))
    finally:
        for number, handler in previous.items():
            signals.signal(number, handler)


def _replace_exec(module: Any) -> None:
    native_execv, native_execve, native_execvpe = module.execv, module.execve, module._execvpe

    def become(native: Callable[[], Any], program: Any, args: Any, env: Any, folders: list[str] | None) -> Any:
        def start(launch: Launch | None) -> Any:
            return native_execve(launch.words[0], launch.words, launch.env) if launch else native()

        if get_ident() in _searching:
            return native()
        # Between `fork` and `exec`, the program may have given the command an input of its own.
        inherits = _input_identity() == _first_input
        words = args if isinstance(args, (list, tuple)) else []
        names_file = env is not None
        return start_command(
            start, program, words, env, inherits_input=inherits, folders=folders, names_file=names_file
        )

    def execv(path: Any, argv: Any, /) -> Any:
        return become(lambda: native_execv(path, argv), path, argv, None, [""])

    def execve(path: Any, argv: Any, env: Any) -> Any:
        return become(lambda: native_execve(path, argv, env), path, argv, env, [""])

    def execvpe(file: Any, args: Any, env: Any = None) -> Any:
        """It would try each folder of PATH in turn, and the call must not depend on which one has the program."""

        def search() -> Any:
            _searching.add(get_ident())
            try:
                return native_execvpe(file, args, env)
            finally:
                _searching.discard(get_ident())

        return become(search, file, args, env, None)

    replace(module, "execv", execv)
    replace(module, "execve", execve)
    replace(module, "_execvpe", execvpe)


def _replace_spawn(module: Any, name: str) -> None:
    native = getattr(module, name)

    def posix_spawn(path: Any, argv: Any, env: Any, /, **options: Any) -> Any:
        if options.get("file_actions"):
            options["file_actions"] = list(options["file_actions"])
        actions = [action for action in options.get("file_actions") or () if isinstance(action, tuple)]
        given = [action[-1 if action[0] == os.POSIX_SPAWN_DUP2 else 1] for action in actions if len(action) > 2]
        folders = os.get_exec_path() if name == "posix_spawnp" else [""]
        words = argv if isinstance(argv, (list, tuple)) else []

        def start(launch: Launch | None) -> Any:
            return native(*((launch.words[0], launch.words, launch.env) if launch else (path, argv, env)), **options)

        return start_command(start, path, words, env, inherits_input=0 not in given, descriptors=given, folders=folders)

    replace(module, name, posix_spawn)
