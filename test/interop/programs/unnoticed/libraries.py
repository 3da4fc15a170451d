"""Fakes the clock and pickles it, as other people's libraries do. The last line differs from run to run."""

import datetime
import pickle
import subprocess
import sys
import time
from time import time as imported_early

import cloudpickle
import freezegun
import pydantic
import time_machine


class Event(pydantic.BaseModel):
    at: datetime.datetime = pydantic.Field(default_factory=datetime.datetime.now)
    seconds: float = pydantic.Field(default_factory=time.time)


def clocks():
    return (
        (time.time(), imported_early(), time.time_ns(), time.gmtime()[:6], time.localtime()[:6], time.strftime("%F")),
        (datetime.datetime.now(datetime.timezone.utc), datetime.date.today()),
    )


for destination in (0, 10**9):
    with time_machine.travel(destination, tick=False) as traveller:
        print(clocks(), Event(), time_machine.escape_hatch.time.time() > 1.7e9)
        traveller.shift(60)
        print(clocks())
with freezegun.freeze_time("2001-02-03"):
    print(clocks())

pickled = cloudpickle.dumps((datetime.datetime.now, Event))
print(b"codeinstances" in pickled, pickle.loads(pickled)[0] == datetime.datetime.now)
# A worker on another machine has no shim, as this one hasn't.
load = "import pickle, sys; now, Event = pickle.load(sys.stdin.buffer); print(Event().at.year == now().year)"
print(subprocess.run([sys.executable, "-I", "-c", load], input=pickled, stdout=subprocess.PIPE, check=True).stdout)

with time_machine.travel(0):
    ticking = time.time_ns(), time.time_ns(), datetime.datetime.now()
print(ticking, clocks())
