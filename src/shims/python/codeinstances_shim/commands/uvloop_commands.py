"""Covers uvloop's subprocesses, which libuv starts."""

from __future__ import annotations

from ..replace import replace
from .stand_in import launch_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(uvloop: Any) -> None:
    native_exec, native_shell = uvloop.Loop.subprocess_exec, uvloop.Loop.subprocess_shell

    def stand_in(words: list[Any], options: dict[str, Any]) -> tuple[list[str], dict[str, Any]] | None:
        # Unlike `subprocess`, uvloop also gives the program `executable` as its name.
        words = [options.get("executable") or words[0], *words[1:]]
        launch = launch_for(
            words[0],
            words,
            options.get("env"),
            inherits_input=options.get("stdin", "a pipe") in (None, 0),
            cwd=options.get("cwd"),
            descriptors=options.get("pass_fds", ()),
            names_file=False,
        )
        if not launch:
            return None
        return launch.words, {**options, "executable": None, "env": launch.env, "cwd": launch.cwd}

    async def subprocess_exec(loop: Any, protocol_factory: Any, program: Any, *args: Any, **options: Any) -> Any:
        kept = None if options.get("shell") else stand_in([program, *args], options)
        words, options = kept or ([program, *args], options)
        return await native_exec(loop, protocol_factory, *words, **options)

    async def subprocess_shell(loop: Any, protocol_factory: Any, cmd: Any, **options: Any) -> Any:
        if options.get("shell", True) and (kept := stand_in(["/bin/sh", "-c", cmd], options)):
            return await native_exec(loop, protocol_factory, *kept[0], **{**kept[1], "shell": False})
        return await native_shell(loop, protocol_factory, cmd, **options)

    replace(uvloop.Loop, "subprocess_exec", subprocess_exec)
    replace(uvloop.Loop, "subprocess_shell", subprocess_shell)
