"""With aiodns installed, aiohttp asks name servers itself. This keeps its lookups in `getaddrinfo`."""

from typing import Any


def install(resolver: Any) -> None:
    resolver.DefaultResolver = resolver.ThreadedResolver
