"""Reads and writes JSON without the `json` package, whose import takes longer than the rest of the shim."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

try:
    _quote: Callable[[str], str] = __import__("_json").encode_basestring_ascii
except (ImportError, AttributeError):
    from json import dumps as _quote


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


try:
    _scan = __import__("_json").make_scanner(_Options)
except (ImportError, AttributeError):
    _scan = None


def parse_json(data: bytes) -> Any:
    if _scan is None:
        import json

        return json.loads(data)
    try:
        return _scan(data.decode().lstrip(), 0)[0]
    except StopIteration:
        raise ValueError("not JSON") from None


def format_json(value: object) -> str:
    """For strings, integers, booleans, dictionaries of them, and lists of any of those but booleans."""
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{format_json(name)}:{format_json(item)}" for name, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(format_json if value and not isinstance(value[0], int) else str, value)) + "]"
    return str(value).lower()
