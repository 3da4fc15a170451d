"""Gives each item of a queue a lane, so that its values don't depend on which worker gets it.

An item is named where the user's code puts it in. Whoever takes it in a loop reads in the item's lane, until taking the
next one or leaving the loop.

Some queues lend things out, such as connections or API keys. There the values belong to the borrower, whichever item
it gets. That shows only afterwards, as every taker also puts something in. So a recording treats all queues alike and
logs who took what, and the replay gives each borrower the lane that it had.
"""

from __future__ import annotations

import os
import sys
from _weakref import ref
from itertools import count

from .. import settings
from . import log
from .frames import USER, owner_of
from .lanes import Lane, current_lane, own_lane, stream_of
from .loops import nearest_loop
from .notes import warn_of_failure
from .processes import PoolJob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType

    from .lanes import HeldJob
    from .loops import RunningLoop
    from .processes import Process
    from .sites import Site
    from .streams import Stream

# A lane for each item makes reads slower and larger, which a queue that carries a flood of data can't afford.
_MOST_ITEMS = 50_000
_QUEUE_MODULES = ("queue", "asyncio.queues")

_ledgers: dict[int, Ledger] = {}
_numbers = count()


class Ticket:
    """An item's name. Without a process, the item came from another one and is logged as a process of its own."""

    __slots__ = ("edited", "name", "process")

    def __init__(self, name: str, process: Process | None = None, edited: Site | None = None) -> None:
        self.name = name
        self.process = process
        self.edited = edited


class Ledger:
    """What is known of one queue. It is kept beside the queue, where the program doesn't see it."""

    def __init__(self, queue: object) -> None:
        key, forget = id(queue), _ledgers.pop
        self._queue = ref(queue, lambda _: forget(key, None))
        self.number = next(_numbers)
        self.items_named = 0
        # By the id of each item that is waiting. The same object can be in the queue several times.
        self.tickets: dict[int, list[Ticket]] = {}


class Job:
    """An item in a worker's hands. `outer` is the job that the worker was doing when it took this one."""

    def __init__(self, ledger: Ledger, ticket: Ticket, loop: RunningLoop, outer: HeldJob | None, worker: Lane) -> None:
        self.ledger: object = ledger
        self._queue_number = ledger.number
        self.loop = loop
        self.outer = outer
        self._taker = taker = outer.lane if outer else worker
        self._turn = taker.items_taken = taker.items_taken + 1
        self._name = ticket.name
        if settings.mode != "record":
            self._name = taker.process.open().borrowed.get((taker.id, self._turn), self._name)
        self.lane = Lane(ticket.process or PoolJob(self._name), self._name if ticket.process else "", ticket.edited)
        self.lane.before_first_read = self._log_taking
        self._is_logged = False
        self._is_repaid = taker.last_fed is ledger

    def repay(self) -> None:
        """Its taker has put something into its queue."""
        if not self._is_repaid:
            self._is_repaid = True
            if self._is_logged:
                self._log({"repaid": 1})

    def _log_taking(self) -> None:
        self._is_logged = True
        where = {"queue": self._queue_number, "taker": self._taker.id, "turn": self._turn}
        self._log({**where, "repaid": int(self._is_repaid)})

    def _log(self, members: dict[str, object]) -> None:
        if settings.mode != "replay":
            self._taker.process.open()
            log.write({"process": self._taker.process.id, "job": self._name, **members}, self._taker.process.owner)


def guarded(step: Callable[..., object], *args: object) -> None:
    """A failure of ours must not become the queue's."""
    try:
        step(*args)
    except Exception as error:
        if not sys.is_finalizing():
            warn_of_failure(error)


def ledger_of(queue: object) -> Ledger:
    return _ledgers.get(id(queue)) or _ledgers.setdefault(id(queue), Ledger(queue))


def naming_stream(queue: object, item: object, caller: FrameType | None) -> Stream | None:
    """The stream that names an item which is being put in, if the item is to have a name."""
    lane, known = own_lane(), _ledgers.get(id(queue))
    for job in _chain(lane.job if lane else None):
        if job.ledger is known:
            job.repay()
    while caller and caller.f_globals.get("__name__") in _QUEUE_MODULES:
        caller = caller.f_back
    if caller is None or owner_of(caller) != USER:
        return None
    ledger = current_lane().last_fed = ledger_of(queue)
    # None tells a worker to stop, and what it does then is its own affair.
    if item is None or ledger.items_named >= _MOST_ITEMS:
        return None
    ledger.items_named += 1
    return stream_of("lane:item", caller)


def note_put(queue: object, item: object, caller: FrameType | None, was_empty: bool = False) -> None:
    if was_empty and (known := _ledgers.get(id(queue))):
        # The program may have removed items behind the queue's back, and their ids can come again.
        known.tickets.clear()
    if stream := naming_stream(queue, item, caller):
        ticket = Ticket(stream.name_child(), current_lane().process, stream.edited)
        ledger_of(queue).tickets.setdefault(id(item), []).append(ticket)


def note_get(queue: object, item: object) -> None:
    if ledger := _ledgers.get(id(queue)):
        tickets = ledger.tickets.get(id(item))
        ticket = tickets.pop(0) if tickets else None
        if not tickets:
            ledger.tickets.pop(id(item), None)
        take(ledger, ticket)


def take(ledger: Ledger, ticket: Ticket | None) -> None:
    worker = own_lane()
    if worker is None:
        return
    worker, loop, outer = worker.fetches_for or (worker, nearest_loop(), worker.job_in_hand())
    for job in _chain(outer):
        if job.ledger is ledger or (loop and job.loop.call == loop.call):
            outer = job.outer
    worker.job = Job(ledger, ticket, loop, outer, worker) if ticket and loop else outer


def _chain(job: HeldJob | None) -> Iterator[HeldJob]:
    while job:
        yield job
        job = job.outer


if hasattr(os, "register_at_fork"):
    # Each child gets a copy of the waiting items, and they can't all have the same lanes.
    os.register_at_fork(after_in_child=_ledgers.clear)
