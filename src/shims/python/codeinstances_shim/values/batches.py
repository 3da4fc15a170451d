"""A stream's values as members of a log line. Clock readings become small steps, which deflate well."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def encode_batch(values: list[Any]) -> dict[str, Any]:
    if len(values) < 3 or isinstance(values[0], str):
        return {"values": values}
    from math import gcd
    from operator import sub

    steps = list(map(sub, values[1:], values))
    unit = gcd(*steps) or 1
    return {"values": values[:1], "unit": unit, "steps": [step // unit for step in steps]}


def decode_batch(line: dict[str, Any]) -> list[Any]:
    values: list[Any] = line["values"]
    value, unit = values[-1], line.get("unit")
    values += [value := value + step * unit for step in line.get("steps", ())]
    return values
