"""A scope that is a request, whichever interface its server has."""

from __future__ import annotations

from . import journal
from .scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_UNREAD_BODY = 1024 * 1024
_SHORTEST_TOKEN = 12
# While the recorder takes in a body, the calls of all other requests wait.
_LONGEST_KEPT_REQUEST = 16 * 1024 * 1024
_LONGEST_KEPT_RESPONSE = 4 * 1024 * 1024


def _may_be_token(value: object) -> bool:
    """A converter may have made an object of the program's, whose text could have side effects."""
    return len(value) >= _SHORTEST_TOKEN if isinstance(value, str) else type(value).__module__ == "uuid"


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
        self.sent_size = 0
        self._rest_hash: Any = None
        # Reading its body would tell the client to send it.
        self.expects_continue = "expect" in known
        if not self.size and "transfer-encoding" not in known and (version != "2" or method in ("GET", "HEAD")):
            self.received(b"", is_last=True)

    def received(self, body: bytes, is_last: bool) -> None:
        if self.is_received:
            return
        journal.write_bytes(self.id, "in", body[: max(0, _LONGEST_KEPT_REQUEST - self.received_size)])
        self.received_size += len(body)
        self.is_received = is_last or self.received_size == self.size
        if self.is_received and self.received_size <= _LONGEST_KEPT_REQUEST:
            journal.write(self.id, "in-end")

    def routed(self, parameters: object) -> None:
        """A framework's name for a part of the path may show that part to be a credential."""
        if isinstance(parameters, dict):
            texts = {str(name): str(value) for name, value in parameters.items() if _may_be_token(value)}
            if texts:
                journal.write(self.id, "route", {"parameters": texts})

    def answered(self, status: int, headers: list[tuple[str, str]]) -> None:
        self.status = status
        journal.write(self.id, "response", {"status": int(status), "headers": headers})

    def sent(self, body: bytes, is_last: bool) -> None:
        if isinstance(body, (bytes, bytearray, memoryview)):
            self._keep_sent(bytes(body))
        if is_last and self._rest_hash:
            rest = {"size": self.sent_size - _LONGEST_KEPT_RESPONSE, "sha256": self._rest_hash.hexdigest()}
            journal.write(self.id, "out-end", {"rest": rest})
        elif is_last:
            journal.write(self.id, "out-end")

    def _keep_sent(self, body: bytes) -> None:
        room = max(0, _LONGEST_KEPT_RESPONSE - self.sent_size)
        self.sent_size += len(body)
        journal.write_bytes(self.id, "out", body[:room])
        if len(body) > room:
            from hashlib import sha256

            self._rest_hash = self._rest_hash or sha256()
            self._rest_hash.update(memoryview(body)[room:])
