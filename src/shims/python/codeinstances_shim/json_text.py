"""Reads JSON without the `json` package, whose import takes longer than the rest of the shim."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def parse_json(data: bytes) -> Any:
    try:
        scan = __import__("_json").make_scanner(_Options)
    except (ImportError, AttributeError):
        import json

        return json.loads(data)
    try:
        return scan(data.decode().lstrip(), 0)[0]
    except StopIteration:
        raise ValueError("not JSON") from None
