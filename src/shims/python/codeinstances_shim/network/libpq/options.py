"""What libpq makes of a connection string, and what that demands of the server."""

from __future__ import annotations

import os

from ... import settings
from ..client_reports import file_of_roots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Options = dict[str, str]
    # Starts a connection that fails, and gives its options, its first host and password, and its error.
    Probe = Callable[[str], tuple[Options, str, str, str]]

# libpq checks this one last, once it has read the variables and the service and password files, and before it dials.
_STOPPER = "target_session_attrs"
_PASSWORD_METHODS = {"none", "password", "md5", "scram-sha-256"}


def format_options(options: Options) -> str:
    quoted = {name: value.replace("\\", "\\\\").replace("'", "\\'") for name, value in options.items()}
    return " ".join(f"{name}='{value}'" for name, value in quoted.items())


def resolve(given: Options, probe: Probe) -> Options | None:
    """Every option as libpq would use it for the first host. None if libpq refuses them before it connects."""
    found, host, password, error = probe(format_options({**given, _STOPPER: "?"}))
    return {**found, "first_host": host, "password": password} if _STOPPER in error else None


def servers_in(options: Options) -> list[Options]:
    """The `host`, `hostaddr` and `port` of each server that is to be tried."""
    lists = {name: options.get(name, "").split(",") for name in ("host", "hostaddr", "port")}
    count = max(len(lists["host"]), len(lists["hostaddr"]))
    return [{name: values[index % len(values)] for name, values in lists.items()} for index in range(count)]


def policy_of(options: Options, is_tcp: bool) -> tuple[dict[str, object], Options]:
    """What the recorder is to demand, and the options with which libpq then accepts the recorder."""
    mode = options.get("sslmode", "prefer") if is_tcp else "disable"
    roots = options.get("sslrootcert") or _own_file("root.crt")
    verifies = mode != "disable" and (roots == "system" or os.path.isfile(roots))
    certificate = options.get("sslcert") or _own_file("postgresql.crt")
    revoked = options.get("sslcrldir") or options.get("sslcrl") or _own_file("root.crl")
    logins = options.get("require_auth", "")
    # Only a login with a password is one that the recorder can make, and a replication connection goes untouched.
    is_checkable = {name.lstrip("!") for name in logins.split(",")} <= _PASSWORD_METHODS and not options.get(
        "replication"
    )
    if options.get("channel_binding") == "require" or (logins and not is_checkable):
        return {"obstacle": "channel-binding"}, {}
    if mode != "disable" and options.get("sslcertmode") != "disable" and os.path.isfile(certificate):
        return {"obstacle": "client-certificate"}, {}
    if verifies and os.path.exists(revoked):
        return {"obstacle": "own-checks"}, {}
    policy: dict[str, object] = {"logins": logins} if logins else {}
    # Those are the two ways in which the recorder lets a client in. libpq has no value for "any".
    changes = {"require_auth": "none,password"} if logins else {}
    if mode != "verify-full":
        policy["tolerates"] = "name" if verifies else "issuer"
    if verifies and roots != "system":
        policy["roots"] = [os.path.abspath(roots)]
        with open(roots, "rb") as theirs, open(settings.certificate, "rb") as ours:
            changes["sslrootcert"] = file_of_roots(theirs.read() + b"\n" + ours.read())
    return policy, changes


def _own_file(name: str) -> str:
    return os.path.expanduser(f"~/.postgresql/{name}")
