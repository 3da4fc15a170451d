"""An address at which the recorder stands in for one server."""

from __future__ import annotations

import errno
import os

from ... import settings
from ...json_text import parse_json
from ..addresses import endpoint_of, is_literal
from ..ask_recorder import ask_recorder
from ..client_reports import new_name, report_client
from ..failures import error_for, unix_error_for, unresolved
from ..lookups import look_up
from ..unix_sockets import may_stand_for_process
from .options import policy_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .options import Options

_LOOPBACK = "127.0.0.1"
_TCP_HINT = "Is the server running on that host and accepting TCP/IP connections?"
_UNIX_HINT = "Is the server running locally and accepting connections on that socket?"

# By socket and policy: the folder in which this process asks for its door to be.
_folders: dict[tuple[str, str], str] = {}
# Where the recorder has told libpq to connect, as ports and socket paths.
destinations: set[str] = set()


class Door:
    """Stands for one server. `address` is what libpq is given for it."""

    def __init__(self, server: Options, options: Options) -> None:
        host, port = server["host"] or ("" if server["hostaddr"] else options["first_host"]), server["port"] or "5432"
        self.server = {"host": host or server["hostaddr"], "hostaddr": server["hostaddr"], "port": port}
        self.path = f"{host}/.s.PGSQL.{port}" if host.startswith("/") and not server["hostaddr"] else None
        self._policy, self.changes = policy_of(options, is_tcp=self.path is None)
        self.address = server
        self.is_open = False
        if not port.isdigit() or host.startswith("@") or (self.path and not may_stand_for_process()):
            return
        answer = self._ask()
        self.is_open = "port" in answer
        if self.is_open and self.path:
            self.address = {"host": os.path.dirname(answer["path"]), "hostaddr": "", "port": port}
        elif self.is_open:
            self.address = {"host": self.server["host"], "hostaddr": _LOOPBACK, "port": str(answer["port"])}
        destinations.add(answer.get("path") or (self.path if self.path else self.address["port"] or port))

    def explain(self, message: str) -> tuple[str, bool]:
        """libpq's message as it would have been without the door, and whether it says that no connection was made."""
        if self.path:
            ours, theirs = (
                f'on socket "{self.address["host"]}/{os.path.basename(self.path)}"',
                f'on socket "{self.path}"',
            )
        else:
            ours = f'at "{_LOOPBACK}", port {self.address["port"]}'
            theirs = f"at {self._shown_host()}, port {self.server['port']}"
        if not self.is_open or ours not in message:
            return message, False
        try:
            failure = self._ask().get("failure")
        except (OSError, ValueError):
            failure = None
        if not failure:
            return message.replace(ours, theirs), False
        # A door can only break the connection off, so libpq's account of what happened is replaced.
        start = message.index(ours)
        following = message.find("connection to server", message.rindex(ours))
        rest = message[following:] if following >= 0 else "\n" * message.endswith("\n")
        if failure == "unresolved":
            cause = f'could not translate host name "{self.server["host"]}" to address: {unresolved().strerror}'
            return message[:start].removesuffix("connection to server ") + cause + "\n" * (following >= 0) + rest, True
        error = unix_error_for(failure) if self.path else error_for(failure)
        cause = f"{os.strerror(error.errno or errno.ECONNREFUSED)}\n\t{_UNIX_HINT if self.path else _TCP_HINT}"
        return f"{message[:start]}{theirs} failed: {cause}" + "\n" * (following >= 0) + rest, True

    def _shown_host(self) -> str:
        host, address = self.server["host"], self.server["hostaddr"]
        if address or is_literal(host):
            return f'"{address or host}"'
        try:
            return f'"{host}" ({look_up(host, 0)[-1]})'
        except OSError:
            return f'"{host}"'

    def _ask(self) -> dict[str, Any]:
        connection = new_name()
        report_client(connection, self._policy)
        if self.path:
            # A socket's path may have only about 100 bytes, so the folder's name is short.
            name = _folders.setdefault((self.path, str(self._policy)), connection.partition("-")[2])
            folder = f"{settings.folder}/{name}"
            if not os.path.isdir(folder):
                os.mkdir(folder)
            more = {"path": f"{folder}/{os.path.basename(self.path)}"}
            if not os.path.lexists(self.path):
                more["missing"] = "1"
            endpoint = f"unix:{self.path}"
        else:
            more, endpoint = {}, endpoint_of(self.server["hostaddr"] or self.server["host"], int(self.server["port"]))
        answer: dict[str, Any] = parse_json(ask_recorder("door", "endpoint", endpoint, connection=connection, **more))
        return answer
