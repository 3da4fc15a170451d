"""Finds the commands that starting one program amounts to, such as `git push` in `env A=1 sh -c "cd x && git push"`.

Where the words could be read in two ways, both are given: a command that is kept needlessly does less harm than one
that runs for real in a replay. It has a twin in the JavaScript shim, commands/find-commands.cjs.
"""

from __future__ import annotations

import os
import re

from ..json_text import parse_json
from .shell_line import ShellLine

with open(f"{os.path.dirname(__file__)}/../../../launchers.json", "rb") as _file:
    _LAUNCHERS = {kind: set(names.split()) for kind, names in parse_json(_file.read()).items()}
# Past this many commands the search gives up, and the whole is kept.
_MOST_COMMANDS = 20_000


class _Search:
    def __init__(self, variables: dict[str, str]) -> None:
        self.commands: list[list[str]] = []
        # The shell's lines, as they were written.
        self.lines: list[str] = []
        self._variables = variables
        self._reads_script = False

    def visit(self, words: list[str]) -> None:
        if not words:
            return
        self.commands.append(words)
        if len(self.commands) > _MOST_COMMANDS:
            raise RecursionError("too many commands")
        name, rest = os.path.basename(words[0]), words[1:]
        if name in _LAUNCHERS["shells"]:
            self._visit_shell(rest)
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

    def _visit_shell(self, words: list[str]) -> None:
        at = 0
        while at < len(words) and words[at].startswith(("-", "+")):
            at += 2 if re.fullmatch(r"[-+]\w*[oO]|--rcfile|--init-file", words[at]) else 1
        if at >= len(words) or not any(re.fullmatch(r"-[A-Za-z]*c[A-Za-z]*|--command", word) for word in words[:at]):
            self._reads_script |= at >= len(words) or "-s" in words
            return self.visit(words[at:])
        line, *positional = words[at:]
        self._visit_line(line, {str(number): word for number, word in enumerate(positional)})
        if re.search(r"\$\{?[@*]", line):
            self.visit(positional)
            self.visit(positional[1:])

    def _visit_line(self, line: str, positional: dict[str, str] | None = None) -> None:
        self.lines.append(line.strip())
        parsed = ShellLine(line, {**self._variables, **(positional or {})})
        for words in parsed.commands:
            self.visit(words)
            # A name that is only computed when the line runs may be any word of the line.
            if "$" in os.path.basename(words[0]):
                for name in dict.fromkeys(word for command in parsed.commands for word in command):
                    self.visit([name, *words[1:]])
        if not self._reads_script:
            return
        # A shell in this line reads its script from its input, which the line itself may supply.
        self._reads_script = False
        for script in parsed.inputs:
            self._visit_line(script)
        for words in parsed.commands:
            if words[0] in ("echo", "printf"):
                self._visit_wrapped(words[1:], 1)


def matching_commands(pattern: re.Pattern[str], words: list[str], variables: dict[str, str]) -> list[list[str]] | None:
    """The commands that `words` would run, with those that match first. None if none matches."""
    search = _Search(variables)
    try:
        search.visit(words)
    except RecursionError:
        return [words]

    def matches(command: list[str]) -> bool:
        names = (command[0], os.path.basename(command[0]))
        return any(pattern.search(name) or pattern.search(" ".join([name, *command[1:]])) for name in names)

    if not any(map(matches, search.commands)) and not any(map(pattern.search, search.lines)):
        return None
    return sorted(search.commands, key=matches, reverse=True)
