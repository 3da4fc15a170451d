"""Rewrites one connection's options to lead through doors, and hides that from the program."""

from __future__ import annotations

import sys

from ... import settings
from ...check_in import warn
from ...contacts import CONNECT_EVENT, note_try
from .door import Door
from .options import format_options, resolve, servers_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .options import Options, Probe

# By the host and port that libpq was given: the server that the program meant, and the options that were replaced.
meant: dict[tuple[str, str], tuple[Options, Options]] = {}


class Detour:
    def __init__(self, given: Options, probe: Probe, error_class: type[Exception]) -> None:
        note_try()
        self._options: Options | None = None
        self._earlier_failures = ""
        self._doors: list[Door] = []
        if settings.is_idle():
            _announce(resolve(given, probe), error_class)
        try:
            if options := not settings.released() and resolve(given, probe):
                self._lead_through_doors(given, options, probe)
        except (OSError, ValueError) as error:
            warn(f"Python couldn't lead a PostgreSQL connection to the recorder: {error!r}")
            if settings.mode != "record":
                raise error_class("codeinstances: the connection can't be replayed, and must not go live") from None

    @property
    def conninfo(self) -> str | None:
        """None where libpq is to be given what the program wrote."""
        return None if self._options is None else format_options({**self._options, **self._addresses()})

    def _addresses(self) -> Options:
        return {name: ",".join(door.address[name] for door in self._doors) for name in ("host", "hostaddr", "port")}

    def _lead_through_doors(self, given: Options, options: Options, probe: Probe) -> None:
        self._doors = [Door(server, options) for server in servers_in(options)]
        if not any(door.is_open for door in self._doors):
            return
        changes = self._addresses()
        # A server that is reached directly has to pass libpq's own checks.
        if all(door.is_open for door in self._doors):
            changes.update(item for door in self._doors for item in door.changes.items())
        # The password file has no line for a door. No server is given a password that was meant for another.
        others = (resolve({**given, **door.server}, probe) or {} for door in self._doors[1:])
        if options["password"] and all(other.get("password") == options["password"] for other in others):
            changes["password"] = options["password"]
        replaced = {name: options.get(name, "") for name in changes if name != "password"}
        for door in self._doors:
            if door.is_open:
                meant[door.address["host"], door.address["port"]] = (door.server, replaced)
        self._options = {**given, **changes}

    def goes_on_after(self, error: BaseException) -> bool:
        """Rewrites the message of an error from connecting. If True, `conninfo` has servers that are still to be tried.

        libpq goes on to its next server only if it couldn't connect, and to a door it always can.
        """
        if not error.args or not isinstance(message := error.args[0], str):
            return False
        untried: list[Door] = []
        for index, door in enumerate(self._doors):
            explained, is_unconnected = door.explain(message)
            if explained != message:
                message, untried = explained, self._doors[index + 1 :] if is_unconnected else []
            if is_unconnected and door.path:
                # That is how psycopg begins where libpq's first step fails, as it does at once for a Unix socket.
                message = message.replace("connection failed:", "connection is bad:", 1)
        error.args = (self._earlier_failures + message, *error.args[1:])
        self._earlier_failures, self._doors = error.args[0].rstrip("\n") + "\n", untried
        return bool(untried)


def _announce(options: Options | None, error_class: type[Exception]) -> None:
    """A test runner's plugin names or refuses the connections that are made outside its tests."""
    for server in servers_in(options) if options else []:
        host, port = server["host"] or server["hostaddr"] or (options or {})["first_host"], server["port"] or "5432"
        try:
            if port.isdigit():
                sys.audit(CONNECT_EVENT, f"{host}/.s.PGSQL.{port}" if host.startswith("/") else (host, int(port)))
        except OSError as refusal:
            raise error_class(refusal.strerror) from None


def as_meant(host: str, port: object, name: str, actual: Any) -> Any:
    """The `host`, `hostaddr` or `port` that a connection would have had without its door."""
    found = meant.get((host, str(port)))
    return type(actual)(found[0][name] or actual) if found else actual


def parameters_as_meant(parameters: Options, host: str, port: object, defaults: Options) -> Options:
    """`defaults` are the values for which an option is left out."""
    replaced = meant.get((host, str(port)), ({}, {}))[1]
    restored = {**parameters, **replaced}
    return {name: value for name, value in restored.items() if name not in replaced or value != defaults.get(name, "")}
