"""Finds the installed package that is the program itself, from the command that started it."""

from __future__ import annotations

import os
import sys

from .source_files import read_source

OWN_PACKAGES_VARIABLE = "CODEINSTANCES_OWN_PACKAGES"

_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
# These run the application that an argument names, as in `uvicorn agent.web:app` or `celery -A agent`.
_SERVERS = "arq celery daphne dramatiq flask granian gunicorn hypercorn taskiq uvicorn waitress".split()
# These run other code too. One that is missing here is taken for the program, which only keeps more of its values.
_TOOLS = """_pytest IPython chainlit coverage ddtrace django fastapi gevent ipykernel ipykernel_launcher jupyter_core
    langgraph_cli nox opentelemetry pip poetry pytest rq streamlit tox uv""".split()


def installed_package(path: str) -> str | None:
    """The top-level package or module that the file belongs to, if it is installed."""
    parts = path.split(os.sep)
    for index in range(len(parts) - 2, -1, -1):
        if parts[index] in _PACKAGE_FOLDERS:
            return parts[index + 1].removesuffix(".py")
    return None


def is_the_program(package: str) -> bool:
    if package in os.environ.get(OWN_PACKAGES_VARIABLE, "").replace(",", " ").split():
        return True
    if package in _SERVERS or package in _TOOLS:
        return False
    command, *arguments = list(map(str, getattr(sys, "argv", None) or [""]))
    started = _started_packages(command)
    if not any(name in _SERVERS for name in started):
        return package in started
    return any(
        argument.removeprefix("--app=").startswith((f"{package}.", f"{package}:"))
        or (argument == package and before in ("-A", "--app"))
        for before, argument in zip([command, *arguments], arguments)
    )


def _started_packages(command: str) -> list[str]:
    if command == "-m":
        return _packages_being_started()
    if package := installed_package(command):
        return [package]
    if os.path.basename(os.path.dirname(os.path.abspath(command))) not in ("bin", "Scripts"):
        return []
    # An installer's script imports one function, and exits with its result.
    lines = [line.split() for line in read_source(command).decode(errors="replace").splitlines() if line.strip()]
    if not lines or not lines[-1][0].startswith("sys.exit("):
        return []
    imported = [words[1].partition(".")[0] for words in lines if words[0] == "from" and words[2:3] == ["import"]]
    return imported if len(imported) == 1 else []


def _packages_being_started() -> list[str]:
    """While `python -m` imports the module's package, only its own frame knows the name."""
    frame = sys._getframe()
    while frame.f_back:
        frame = frame.f_back
    is_starting = frame.f_code.co_name == "_run_module_as_main"
    return [str(frame.f_locals.get("mod_name")).partition(".")[0]] if is_starting else []
