"""A stream's values as members of a log line. Clock readings become small steps, which deflate well."""

from __future__ import annotations

from ..json_text import format_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def format_batch(values: list[Any]) -> str:
    if isinstance(values[0], str):
        return f'"values":{format_json(values)}'
    # Python writes a list of integers as JSON does.
    if len(values) < 3:
        return f'"values":{values}'
    from math import gcd
    from operator import sub

    steps = list(map(sub, values[1:], values))
    unit = gcd(*steps) or 1
    return f'"values":{values[:1]},"unit":{unit},"steps":{[step // unit for step in steps]}'.replace(" ", "")


def decode_batch(line: dict[str, Any]) -> list[Any]:
    values: list[Any] = line["values"]
    if "steps" in line:
        value, unit = values[-1], line["unit"]
        values += [value := value + step * unit for step in line["steps"]]
    return values
