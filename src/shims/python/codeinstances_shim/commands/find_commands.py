"""Finds the commands that starting one program amounts to, such as `git push` in `env A=1 sh -c "cd x && git push"`.

Where the words could be read in two ways, both are given: a command that is kept needlessly does less harm than one
that runs for real in a replay. It has a twin in the JavaScript shim, commands/find-commands.cjs.
"""

from __future__ import annotations

import os
import re

from ..json_text import parse_json
from .read_script import read_makefile, read_script, script_on_path
from .shell_line import ShellLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

with open(f"{os.path.dirname(__file__)}/../../../launchers.json", "rb") as _file:
    _LAUNCHERS = {kind: set(names.split()) for kind, names in parse_json(_file.read()).items()}
# Past this many commands the search gives up, and the whole is kept.
_MOST_COMMANDS = 20_000
_MAKEFILES = ["GNUmakefile", "makefile", "Makefile"]


class _Search:
    def __init__(self, variables: dict[str, str]) -> None:
        self.commands: list[list[str]] = []
        # The shell's lines, as they were written.
        self.lines: list[str] = []
        # The files that are run, each with its kind: "script", "makefile", or "program" for one that is found by PATH.
        self.files: list[tuple[str, str]] = []
        # Where `cd` goes.
        self.folders: list[str] = []
        # The variables among the arguments of `make`.
        self.make_variables: dict[str, str] = {}
        # A shell takes commands from an input that the line doesn't hold.
        self.reads_input = False
        self._variables = variables

    def visit(self, words: list[str], is_script: bool = False) -> None:
        if not words:
            return
        self.commands.append(words)
        if len(self.commands) > _MOST_COMMANDS:
            raise RecursionError("too many commands")
        name, rest = os.path.basename(words[0]), words[1:]
        if name not in _LAUNCHERS["shells"]:
            self.files.append((words[0], "script" if is_script or "/" in words[0] else "program"))
        if name in _LAUNCHERS["shells"]:
            self._visit_shell(rest)
        elif name in _LAUNCHERS["makes"]:
            self._visit_make(rest)
        elif name == "cd":
            self.folders.append("".join(rest[-1:]))
        elif name in (".", "source"):
            self.visit(rest, is_script=True)
        elif name in _LAUNCHERS["lookups"] or (name == "command" and rest[:1] in (["-v"], ["-V"])):
            self.commands.extend([word] for word in rest)
        elif name == "eval":
            self._visit_line(" ".join(rest))
        elif name in _LAUNCHERS["wrappers"]:
            self._visit_wrapped(rest, 0)
        elif name in _LAUNCHERS["wrappersWithOperand"]:
            self._visit_wrapped(rest, 1)
        elif name in _LAUNCHERS["runners"]:
            at = next((at for at, word in enumerate(rest) if word in _LAUNCHERS["runnerWords"]), len(rest))
            self._visit_wrapped(rest[at + 1 :], 0)
        elif name == "find":
            for at, word in enumerate(rest):
                if word in ("-exec", "-execdir", "-ok", "-okdir"):
                    self.visit(rest[at + 1 :])

    def _visit_wrapped(self, words: list[str], operands: int) -> None:
        """A word after an option may be its value, or the command."""
        for at, word in enumerate(words):
            if line := re.match(r"(?:-S|--(?:split-string|command)=)(.+)", word, re.DOTALL):
                self._visit_line(line[1])
            if re.match(r"-|\w+=", word, re.ASCII):
                continue
            if re.search(r"[ \t\n;&|]", word):
                self._visit_line(word)
            self.visit(words[at:])
            if at == 0 or not re.fullmatch(r"-(?!-$)[^=]*", words[at - 1]):
                if operands == 0:
                    return
                operands -= 1

    def _visit_make(self, words: list[str]) -> None:
        split: list[str] = []
        for word in words:
            joined = re.match(r"(-[Cf]|--(?:directory|file|makefile)(?==))=?(.+)", word, re.DOTALL)
            split.extend(joined.groups() if joined else [word])
        pairs = list(zip(split, split[1:]))
        named = [value for option, value in pairs if option in ("-f", "--file", "--makefile")]
        self.folders.extend(value for option, value in pairs if option in ("-C", "--directory"))
        self.make_variables.update(word.partition("=")[::2] for word in words if re.match(r"\w+=", word, re.ASCII))
        self.files.extend((name, "makefile") for name in named or _MAKEFILES)

    def _visit_shell(self, words: list[str]) -> None:
        at = 0
        while at < len(words) and words[at].startswith(("-", "+")):
            at += 2 if re.fullmatch(r"[-+]\w*[oO]|--rcfile|--init-file", words[at]) else 1
        if at >= len(words) or not any(re.fullmatch(r"-[A-Za-z]*c[A-Za-z]*|--command", word) for word in words[:at]):
            if at < len(words) and "-s" not in words[:at]:
                self.visit(words[at:], is_script=True)
            else:
                self.reads_input |= "--version" not in words and "--help" not in words
            return
        line, *positional = words[at:]
        # As in `xargs -I{} sh -c {}`.
        self.reads_input |= line.startswith("{}")
        self._visit_line(line, {str(number): word for number, word in enumerate(positional)})
        if re.search(r"\$\{?[@*]", line):
            self.visit(positional)
            self.visit(positional[1:])

    def visit_script(self, text: str) -> None:
        """A script has too many words to take each for a command."""
        for words in ShellLine(text, self._variables).commands:
            self.visit(words)

    def _visit_line(self, line: str, positional: dict[str, str] | None = None) -> None:
        self.lines.append(line.strip())
        parsed = ShellLine(line, {**self._variables, **(positional or {})})
        read_input, file_count = self.reads_input, len(self.files)
        for words in parsed.commands:
            self.visit(words)
            # A name that is only computed when the line runs may be any word of the line.
            if "$" in os.path.basename(words[0]):
                names = dict.fromkeys(word for command in parsed.commands for word in command)
                self.commands.extend([name, *words[1:]] for name in names)
            if len(self.commands) > _MOST_COMMANDS:
                raise RecursionError("too many commands")
        # What the line prints may be a script that it writes to a file and then runs.
        written = set(map(os.path.basename, re.findall(r"""> *["']?([^ \t\n"';&|]+)""", line)))
        if any(kind == "script" and os.path.basename(name) in written for name, kind in self.files[file_count:]):
            for name, *rest in parsed.commands:
                for text in [" ".join(rest), *rest] if name in ("echo", "printf") else []:
                    self.visit_script(text.replace("\\n", "\n"))
        # A here-document may be a shell's input, or be written to a script that the line then runs.
        runs_file = any(kind != "program" for _, kind in self.files[file_count:])
        if parsed.inputs and (self.reads_input != read_input or runs_file):
            self.reads_input = read_input
            for script in parsed.inputs:
                self.visit_script(script)


def find_commands(pattern: re.Pattern[str], words: list[str], variables: dict[str, str], cwd: str) -> dict[str, Any]:
    """The members `commands`, `because` and `scripts` for the stand-in. Empty if no command matches."""
    search = _Search(variables)
    scripts: list[str] = []
    programs: set[str] = set()

    def matches(command: list[str]) -> bool:
        names = (command[0], os.path.basename(command[0]))
        return any(pattern.search(name) or pattern.search(" ".join([name, *command[1:]])) for name in names)

    def found(**more: object) -> dict[str, Any]:
        return {"commands": sorted(search.commands, key=matches, reverse=True), **more}

    try:
        search.visit(words)
        if any(map(matches, search.commands)) or any(map(pattern.search, search.lines)):
            return found()
        if search.reads_input:
            return found(because="input")
        # A script adds the files that it runs to this list.
        for name, kind in search.files:
            if kind == "program":
                paths = [] if name in programs else script_on_path(name, variables.get("PATH", ""), cwd)
                programs.add(name)
            else:
                paths = [os.path.normpath(os.path.join(cwd, one, name)) for one in ["", *search.folders]]
            for path in dict.fromkeys(paths):
                if path in scripts:
                    continue
                text = read_makefile(path, search.make_variables) if kind == "makefile" else read_script(path)
                if text is not None:
                    scripts.append(path)
                    search.visit_script(text)
    except RecursionError:
        return {"commands": [words]}
    return found(because="script", scripts=scripts) if scripts and any(map(matches, search.commands)) else {}
