"""A scope that is a request, whichever interface its server has."""

from __future__ import annotations

from . import journal
from .scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_UNREAD_BODY = 1024 * 1024


class Request(Scope):
    def __init__(
        self,
        method: str,
        target: str,
        version: str,
        scheme: str,
        headers: list[tuple[str, str]],
        client: Any,
        listener: str,
    ) -> None:
        """`client` is a host and a port, if it is known."""
        facts: dict[str, object] = {"method": method, "target": target, "version": version, "scheme": scheme}
        if client and client[0]:
            facts["client"] = f"{client[0]}:{client[1]}"
        super().__init__("request", {**facts, "headers": headers, "listener": listener})
        known = {name.lower(): value for name, value in headers}
        length = known.get("content-length", "")
        self.size = int(length) if length.isascii() and length.isdigit() else None
        self.received_size = 0
        self.is_received = False
        self.status = 0
        # Reading its body would tell the client to send it.
        self.expects_continue = "expect" in known
        if not self.size and "transfer-encoding" not in known and (version != "2" or method in ("GET", "HEAD")):
            self.received(b"", is_last=True)

    def received(self, body: bytes, is_last: bool) -> None:
        if self.is_received:
            return
        self.received_size += len(body)
        journal.write_bytes(self.id, "in", body)
        if is_last or self.received_size == self.size:
            self.is_received = True
            journal.write(self.id, "in-end")

    def answered(self, status: int, headers: list[tuple[str, str]]) -> None:
        self.status = status
        journal.write(self.id, "response", {"status": int(status), "headers": headers})

    def sent(self, body: bytes, is_last: bool) -> None:
        if isinstance(body, (bytes, bytearray, memoryview)):
            journal.write_bytes(self.id, "out", bytes(body))
        if is_last:
            journal.write(self.id, "out-end")
