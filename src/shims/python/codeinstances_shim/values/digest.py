"""Names that are the same in every run."""

from __future__ import annotations

# hashlib would load OpenSSL.
from _blake2 import blake2b


def digest(*parts: object, size: int = 8) -> str:
    return blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=size).hexdigest()
