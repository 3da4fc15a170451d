"""Tells the recorder what a client demands of its server, so that the recorder can demand the same."""

from __future__ import annotations

import os
from itertools import count

from .. import settings
from ..json_text import format_json
from ..unmocked import append_to

_numbers = count(1)
_root_files: dict[bytes, str] = {}


def new_name() -> str:
    """For a connection or a file. No other in the run has it."""
    return f"python-{os.getpid()}-{next(_numbers)}"


def report_client(connection: str, policy: dict[str, object]) -> None:
    """Raises OSError if the run is over, or this process may not write there."""
    append_to(f"{settings.folder}/clients", format_json({"connection": connection, **policy}).encode() + b"\n")


def file_of_roots(roots: bytes) -> str:
    """The path of a file in the run's folder that holds them."""
    if roots not in _root_files:
        path = f"{settings.folder}/{new_name()}.pem"
        with open(path, "wb") as file:
            file.write(roots)
        _root_files[roots] = path
    return _root_files[roots]
