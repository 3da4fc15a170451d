"""Python's own errors for the failures that the proxy names."""

from __future__ import annotations

import _socket
import errno
import os
import sys

_ERRNOS = {
    "refused": errno.ECONNREFUSED,
    "unreachable": errno.ENETUNREACH,
    "timeout": errno.ETIMEDOUT,
    "closed": errno.ECONNRESET,
    "reset": errno.ECONNRESET,
}


def system_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def unresolved() -> OSError:
    text = "Name or service not known" if sys.platform == "linux" else "nodename nor servname provided, or not known"
    return _socket.gaierror(_socket.EAI_NONAME, text)


def error_for(failure: str) -> OSError:
    return unresolved() if failure == "unresolved" else system_error(_ERRNOS.get(failure, errno.ECONNREFUSED))


def unix_error_for(failure: str) -> OSError:
    """All that keeps a process from a socket's file, once that exists, is its permissions."""
    return system_error({"missing": errno.ENOENT, "unreachable": errno.EACCES}.get(failure, errno.ECONNREFUSED))
