"""Reads a shell's script, to see which commands it runs."""

from __future__ import annotations

import os
import re

# A larger file is more likely a program with a script at its head, such as an installer.
_MOST_BYTES = 256 * 1024


def read_script(path: str) -> str | None:
    """None for any other file, and where there is none."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _MOST_BYTES:
            return None
        with open(path, "rb") as file:
            text: str = file.read().decode(errors="replace")
    except (OSError, ValueError):
        return None
    is_of_other_language = text.startswith("#!") and not re.match(r"#![^\n]*[/ ][abdkmz]*sh\b", text)
    return None if "\0" in text or is_of_other_language else text


def read_makefile(path: str, given: dict[str, str]) -> str | None:
    """A makefile's variables and recipes as a shell's script, whichever targets they belong to.

    `given` has the variables from the command line, which override the file's.
    """
    text = read_script(path)
    if text is None:
        return None

    def included(line: re.Match[str]) -> str:
        """A file's text may set variables, and as a makefile of its own it is compared."""
        return "".join(
            f"\tmake -f {name}\n{read_script(os.path.join(os.path.dirname(path), name)) or ''}\n"
            for name in re.findall(r"[^ \t\r]+", line[1])
        )

    text = re.sub(r"(?m)^[-s]?include ([^\n#]*)", included, text).replace("\\\n", " ")
    text = re.sub(r"\$[({](\w+)[)}]", lambda used: given.get(used[1], f"${{{used[1]}}}"), text, flags=re.ASCII)
    lines = re.sub(r"\$\(shell\s", "$(", text).replace("$$", "$").split("\n")
    return "\n".join(["MAKE=make", *map(_as_shell, lines)])


def _as_shell(line: str) -> str:
    if line.startswith("\t"):
        return line.lstrip("\t @+-")
    if variable := re.match(r"(?:export |override )?(\w+) *([:?+!]*)= *(.*)", line, re.ASCII):
        name, operator, value = variable.groups()
        return value if operator == "!" else '{}="{}"'.format(name, value.replace('"', "'"))
    recipe = re.match(r"[^#;]*:[^#;]*;[\t @+-]*(.*)", line)
    return recipe[1] if recipe else ""


def script_on_path(name: str, search_path: str, cwd: str) -> list[str]:
    """The first file of this name in the folders of `search_path`, as a list of one or none."""
    paths = (os.path.normpath(os.path.join(cwd, folder, name)) for folder in search_path.split(":") if search_path)
    return next(([path] for path in paths if os.path.exists(path)), [])
