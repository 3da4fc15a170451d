"""Finds the simple commands in a line of the POSIX shell, without running any of it.

It has a twin in the JavaScript shim, commands/shell-line.cjs, and one table of cases tests both.
"""

from __future__ import annotations

import re

_EXPANSION = r"\\[\s\S]|\$\(|\$\{\w+(?::?[-=][^}$`]*)?\}|\$\w+"
_REDIRECTION = re.compile(r"\d*(?:<<<|<<-?|[<>][<>&|]?)|&>>?", re.ASCII)
_UNQUOTED = re.compile(
    rf"""\$'(?:\\[\s\S]|[^\\'])*'|'[^']*'|{_EXPANSION}|{_REDIRECTION.pattern}|[^ \t\n"'\\$`;&|()<>]+|[\s\S]""", re.ASCII
)
_QUOTED = re.compile(rf"""{_EXPANSION}|[^"\\$`]+|[\s\S]""", re.ASCII)
_REST_OF_LINE = re.compile(".*")
_VARIABLE = re.compile(r"\$\{?(\w+)(?::?[-=]([^}]*))?\}?", re.ASCII)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=(.*)", re.ASCII | re.DOTALL)
# A command may follow these directly.
_RESERVED = {"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "coproc"}


class ShellLine:
    def __init__(self, text: str, variables: dict[str, str]) -> None:
        # Without assignments and redirections. What can't be known stays as text with a `$`.
        self.commands: list[list[str]] = []
        # Its here-documents and here-strings.
        self.inputs: list[str] = []
        self._text = text
        self._variables = dict(variables)
        self._at = 0
        # The words that end the here-documents which begin on the next line.
        self._delimiters: list[str] = []
        self._read_commands("")

    def _next(self, pattern: re.Pattern[str]) -> str:
        """Empty at the end of the text."""
        found = pattern.match(self._text, self._at)
        piece = found[0] if found else ""
        self._at += len(piece)
        return piece

    def _read_commands(self, closer: str) -> None:
        words: list[str] = []
        # More than one if a variable holds spaces.
        fields: list[str] = []
        began, redirection = 0, ""
        while True:
            if not fields:
                began = self._at
            piece = self._next(_UNQUOTED)
            ends_command = piece in (closer, "", "\n", ";", "&", "|", "(", ")")
            if piece.startswith("#") and not fields:
                self._next(_REST_OF_LINE)
            elif piece == "\\\n":
                continue
            elif not ends_command and piece not in (" ", "\t") and not _REDIRECTION.fullmatch(piece):
                value = self._read_quoted('"') if piece == '"' else self._value_of(piece)
                splits = _VARIABLE.fullmatch(piece) and not (fields and _ASSIGNMENT.fullmatch(fields[0]))
                if added := re.findall(r"[^ \t\n]+", value) if splits else [value]:
                    fields[-1:] = ["".join(fields[-1:]) + added[0], *added[1:]]
            else:
                if redirection and fields:
                    self._redirect(redirection, " ".join(fields), began)
                else:
                    for field in fields:
                        self._add_word(words, field)
                if fields or ends_command:
                    redirection = ""
                if _REDIRECTION.fullmatch(piece):
                    redirection = piece
                fields = []
                if ends_command and words:
                    self.commands.append(words)
                    words = []
                if piece in ("", closer):
                    return
                if piece == "(":
                    self._read_commands(")")
                if piece == "\n":
                    self._read_documents()

    def _add_word(self, words: list[str], word: str) -> None:
        assignment = _ASSIGNMENT.fullmatch(word)
        if assignment and words[:1] in ([], ["export"]):
            self._variables[assignment[1]] = assignment[2]
        elif words or word not in _RESERVED:
            words.append(word)

    def _redirect(self, operator: str, target: str, at: int) -> None:
        if operator.endswith("<<<"):
            self.inputs.append(target)
        elif "<<" in operator:
            # The word is kept as it was written, because quotes in it turn off the document's expansions.
            self._delimiters.append(self._text[at : self._at - 1])

    def _read_documents(self) -> None:
        delimiters, self._delimiters = self._delimiters, []
        for written in delimiters:
            lines = self._text[self._at :].split("\n")
            delimiter = re.sub(r"""["'\\]""", "", written)
            count = next((number for number, line in enumerate(lines) if line.lstrip("\t") == delimiter), None)
            # With no end, it was more likely a shift in arithmetic, and commands follow.
            if count is None:
                continue
            whole, end = self._text, self._at + len("\n".join(lines[: count + 1]))
            self.inputs.append("\n".join(lines[:count]))
            self._text = whole[:end]
            if delimiter == written:
                self._read_quoted("")
            self._text, self._at = whole, end

    def _read_quoted(self, closer: str) -> str:
        value = ""
        while (piece := self._next(_QUOTED)) not in ("", closer):
            value += self._value_of(piece) if re.match(r'[$`]|\\["\\$`\n]', piece) else piece
        return value

    def _value_of(self, piece: str) -> str:
        if piece in ("$(", "`"):
            self._read_commands("`" if piece == "`" else ")")
            return "$()"
        if piece.startswith(("'", "$'")):
            return piece[piece.index("'") + 1 : -1]
        if piece.startswith("\\"):
            return "" if piece == "\\\n" else piece[1:]
        variable = _VARIABLE.fullmatch(piece)
        if not variable:
            return piece
        value, fallback = self._variables.get(variable[1]), variable[2]
        return next(known for known in (value or None, fallback, value, piece) if known is not None)
