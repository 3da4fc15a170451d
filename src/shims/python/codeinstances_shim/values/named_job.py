"""A function on its way to a pool's worker, with the name under which its values are kept."""

from typing import Any

from . import log
from .frames import BOUNDARY, owners_by_file
from .lanes import Lane
from .processes import PoolJob


class NamedJob:
    def __init__(self, name: str, function: Any) -> None:
        self._name = name
        self._function = function

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return Lane(PoolJob(self._name)).run(self._function, *args, **kwargs)
        finally:
            # A pool ends its workers with a signal.
            log.flush()


# A forked worker's stack goes on into whichever line of its parent started it.
owners_by_file[NamedJob.__call__.__code__.co_filename] = BOUNDARY
