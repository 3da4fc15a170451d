"""Decides what is started in the place of a command. See "Keeping commands" in docs/shim-protocol.md."""

from __future__ import annotations

import errno
import itertools
import os
import re
import time
from _thread import RLock

from .. import settings
from ..environment.child_environment import chosen_environment
from ..environment.own import inherited_environment
from ..environment.started import report_started
from ..json_text import format_json
from .find_commands import find_commands
from .find_program import find_program
from .writes import report_other_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_MOST_COMMANDS_NAMED = 50
# The system limits the length of one argument, and the list of commands repeats the others.
_MOST_NAMED_CHARACTERS = 200

# How often this process has started each command.
_started: dict[tuple[str, ...], int] = {}
_counting = RLock()
_turns = itertools.count(1)
# A process keeps its id through an exec, and counts from 1 again.
_LOADED_AT = time.monotonic_ns()


class Launch:
    """How to start the stand-in."""

    def __init__(self, words: list[str], env: dict[str, str], cwd: str) -> None:
        self.words, self.env, self.cwd = words, env, cwd


def start_command(
    start: Callable[[Launch | None], Any],
    program: Any,
    args: Iterable[Any],
    env: Any,
    *,
    inherits_input: bool,
    cwd: Any = None,
    descriptors: Iterable[int] = (),
    folders: list[str] | None = None,
    names_file: bool = True,
) -> Any:
    """`start` is given the stand-in, or None to go ahead as the program asked.

    `folders` are where the program is looked for, if not in the PATH of `env`.
    """
    try:
        name, words = os.fsdecode(program), [os.fsdecode(word) for word in args]
        variables = inherited_environment() if env is None else chosen_environment(env)
        folder = _absolute(cwd)
    except (AttributeError, TypeError):
        name, words, variables, folder = "", [], {}, ""
    # Python refuses wrong types in its own words, and a NUL too.
    if not words or "\0" in "".join([name, *words, folder]) or settings.released():
        return start(None)
    other = variables.get(settings.VARIABLE, "")
    if other != settings.variables[settings.VARIABLE] and os.path.isfile(other):
        # The child belongs to a run inside this one.
        return start(None)
    kept = find_commands(re.compile(settings.tools["pattern"]), [name, *words[1:]], variables, folder)
    if not kept:
        report_other_command()
        if settings.started:
            report_started([name, *words[1:]])
        return start(None)

    path, found = find_program(name, os.get_exec_path(variables) if folders is None else folders, folder)
    named = ["\0".join(one)[:_MOST_NAMED_CHARACTERS].split("\0") for one in kept["commands"][:_MOST_COMMANDS_NAMED]]
    optional = {"path": path, "inheritsInput": inherits_input, "descriptors": sorted(n for n in descriptors if n > 2)}
    if settings.scopes:
        from ..scopes.scope import owner

        optional["scope"] = owner()
    facts = {
        "program": name,
        "cwd": folder,
        **kept,
        "commands": named,
        **{key: it for key, it in optional.items() if it},
    }
    own = {**{f"CODEINSTANCES_FOR_{key}": value for key, value in variables.items()}, **settings.tools["env"]}

    def launch(**more: object) -> Launch:
        all_words = [*settings.tools["standIn"], format_json({**facts, **more}), *words]
        return Launch(all_words, own, "/" if found.endswith(" cwd") else folder)

    asks = (found and settings.mode != "replay") or os.path.basename(name) in settings.tools["failed"]
    if fault := _output_of(launch(ask=found)) if asks else "":
        number = getattr(errno, fault.split()[0], errno.ENOENT)
        error = OSError(number, os.strerror(number), *([cwd if fault.endswith(" cwd") else program] * names_file))
        if settings.mode == "record":
            try:
                return start(None)
            except OSError as native:
                error = native
        # Python's own error is raised from here too, so that a replay has the same traceback.
        raise error.with_traceback(None)
    with _counting:
        key = (name, folder, *words)
        _started[key] = count = _started.get(key, 0) + 1
    return start(launch(nth=count - 1, starter=f"{os.getpid()}-{_LOADED_AT}", turn=next(_turns)))


def forget_starts() -> None:
    _started.clear()


def _absolute(cwd: Any) -> str:
    try:
        return os.path.abspath("." if cwd is None else os.fsdecode(cwd))
    except FileNotFoundError:
        # The process's own folder has been removed.
        return "/"


def _output_of(launch: Launch) -> str:
    reading, writing = os.pipe()
    with open(reading, "rb") as output:
        try:
            actions = [(os.POSIX_SPAWN_DUP2, writing, 1)]
            pid = os.posix_spawn(launch.words[0], launch.words, launch.env, file_actions=actions)
        finally:
            os.close(writing)
        printed = output.read()
    wait_for(pid)
    return printed.decode().strip()


def wait_for(pid: int) -> int:
    """Gives -1 if the program ignores SIGCHLD, or has reaped the process itself."""
    try:
        return os.waitpid(pid, 0)[1]
    except ChildProcessError:
        return -1
