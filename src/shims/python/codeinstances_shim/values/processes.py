"""Who a process is, in a way that holds from run to run."""

from __future__ import annotations

import os
import sys
from _thread import RLock

from .. import settings
from ..check_in import warn
from . import log
from .claims import claim
from .digest import digest
from .first_release import mark_as_later_release
from .notes import note_other_process
from .recorded_lines import read_recorded, recorded_lines
from .recording import Recording
from .timelines import TIMELINES

PARENT_VARIABLE = "CODEINSTANCES_PARENT"


class Process:
    """It takes its name at its first read, when a debugger has already put the script's own arguments in argv."""

    language = "python"
    # The id of the request, job or worker whose file its values go to. Empty if they are the whole program's.
    owner = os.environ.get("CODEINSTANCES_SCOPE", "") if settings.scopes else ""
    # Set once a runner's test has ended. A thread that the test started may live on.
    is_over = False

    def __init__(self, parent: str) -> None:
        self.id = ""
        self._parent = parent
        self._name = ""
        self._recording: Recording | None = None
        self._lock = RLock()
        # By site, the stream whose first line describes it.
        self.first_streams: dict[object, str] = {}

    def open(self) -> Recording:
        with self._lock:
            if self._recording is None:
                self._recording = Recording([])
                try:
                    self._recording = self._load()
                except (OSError, ValueError, LookupError, TypeError) as error:
                    warn(f"Python couldn't read its recorded clock and random values: {error!r}")
                for kind in self._recording.clocks.keys() & TIMELINES.keys():
                    TIMELINES[kind].reach(self._recording.clocks[kind])
                if settings.mode != "replay":
                    self._introduce()
            return self._recording

    def sign_in(self) -> None:
        """Even a process that reads nothing holds an id. Else it would take another's once an edit makes it read."""
        if settings.mode == "record":
            self.open()
        else:
            self._identify()

    def _identify(self) -> None:
        if self.id:
            return
        self._name = digest(*(os.path.basename(str(argument)) for argument in sys.argv))
        number = 0
        while not self._claim(candidate := digest(self.language, self._parent, self._name, number)):
            number += 1
        self.id = candidate

    def _claim(self, name: str) -> bool:
        """Requests that start the same command mustn't number each other's."""
        return claim(f"{self.owner}-{name}" if self.owner else name)

    def _load(self) -> Recording:
        self._identify()
        recording = Recording(recorded_lines(self.id))
        return Recording(recorded_lines(self._adopt())) if recording.is_empty else recording

    def _adopt(self) -> str:
        others = [line for line in read_recorded("index") if line.get("language") == self.language]
        others.sort(key=lambda line: (line.get("parent") != self._parent, line.get("name") != self._name))
        for line in others:
            if self._claim(line["process"]):
                self.id = line["process"]
                note_other_process()
                break
        return self.id

    def _introduce(self) -> None:
        clocks = {kind: timeline.peek() for kind, timeline in TIMELINES.items()}
        line = {"process": self.id, "language": self.language, "parent": self._parent, "name": self._name}
        log.write({**line, "clocks": clocks}, self.owner)
        mark_as_later_release()


class ScopeProcess(Process):
    """A request, a job or a server's worker. Its file holds no other, so it has the same id in each."""

    language = "python-scope"

    def __init__(self, name: str, owner: str) -> None:
        super().__init__("")
        self.id = name
        self.owner = owner

    def _load(self) -> Recording:
        return Recording(recorded_lines(self.id))


class PoolJob(Process):
    """Any worker may get a job, so it is logged as a process of its own."""

    language = "python-job"

    def _load(self) -> Recording:
        self.id = self._parent
        return Recording(recorded_lines(self.id))
