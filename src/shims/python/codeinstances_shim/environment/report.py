"""Tells the recorder of each variable that this process has or hands on, so that secrets stay out of the file."""

from __future__ import annotations

from .. import settings
from ..unmocked import append_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_reported: dict[str, str] = {}


def forget_reports() -> None:
    _reported.clear()


def report_variables(variables: Iterable[tuple[str, str]]) -> None:
    new = {name: value for name, value in variables if _reported.get(name) != value}
    if not new:
        return
    _reported.update(new)
    entries = "".join(f"{name}={value}\0" for name, value in new.items())
    try:
        # The file is never created here: once the recorder is gone, nobody would wipe it.
        append_to(f"{settings.folder}/variables", entries.encode(errors="replace"))
    except OSError:
        # The run is over, or this process may not write there. Neither is the program's concern.
        return
