"""Covers uvloop's subprocesses, which libuv starts."""

from __future__ import annotations

from ..replace import replace
from .stand_in import Launch, start_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def install(uvloop: Any) -> None:
    native_exec, native_shell = uvloop.Loop.subprocess_exec, uvloop.Loop.subprocess_shell

    async def start_in(
        loop: Any, factory: Any, words: list[Any], options: dict[str, Any], as_asked: Callable[[], Any]
    ) -> Any:
        def start(launch: Launch | None) -> Any:
            if not launch:
                # uvloop takes no subclass of `dict`, which is what a completed environment is.
                if isinstance(options.get("env"), dict):
                    options["env"] = dict(options["env"])
                return as_asked()
            changed = {"executable": None, "env": launch.env, "cwd": launch.cwd, "shell": False}
            return native_exec(loop, factory, *launch.words, **{**options, **changed})

        # Unlike `subprocess`, uvloop also gives the program `executable` as its name.
        words = [options.get("executable") or words[0], *words[1:]]
        try:
            return await start_command(
                start,
                words[0],
                words,
                options.get("env"),
                inherits_input=options.get("stdin", "a pipe") in (None, 0),
                cwd=options.get("cwd"),
                descriptors=options.get("pass_fds", ()),
                names_file=False,
            )
        except OSError as error:
            # A recording and its replay fail in different places, which a traceback would show.
            raise error.with_traceback(None) from error.__cause__

    async def subprocess_exec(loop: Any, protocol_factory: Any, program: Any, *args: Any, **options: Any) -> Any:
        def as_asked() -> Any:
            return native_exec(loop, protocol_factory, program, *args, **options)

        return await start_in(loop, protocol_factory, [program, *args], options, as_asked)

    async def subprocess_shell(loop: Any, protocol_factory: Any, cmd: Any, **options: Any) -> Any:
        def as_asked() -> Any:
            return native_shell(loop, protocol_factory, cmd, **options)

        return await start_in(loop, protocol_factory, ["/bin/sh", "-c", cmd], options, as_asked)

    replace(uvloop.Loop, "subprocess_exec", subprocess_exec)
    replace(uvloop.Loop, "subprocess_shell", subprocess_shell)
