"""Prints a value from every source in the standard library."""

import dataclasses
import datetime
import json
import random
import tempfile
import time
import uuid
from time import time as imported_time


@dataclasses.dataclass
class Step:
    started: float = dataclasses.field(default_factory=time.monotonic)
    id: uuid.UUID = dataclasses.field(default_factory=uuid.uuid4)


with tempfile.TemporaryDirectory() as folder:
    values = {
        "time": time.time(),
        "imported": imported_time(),
        "time_ns": time.time_ns(),
        "now": datetime.datetime.now(),
        "aware": datetime.datetime.now(datetime.timezone.utc),
        "utcnow": datetime.datetime.utcnow(),
        "today": datetime.datetime.today(),
        "monotonic": time.monotonic(),
        "perf_counter_ns": time.perf_counter_ns(),
        "random": [random.random(), random.randint(0, 10**9), random.gauss(0, 1), random.sample(range(99), 9)],
        "generator": random.Random().random(),
        "uuid1": uuid.uuid1(),
        "uuid4": uuid.uuid4(),
        "tempfile": folder[-8:],
        "dataclass": Step(),
        "set": list({f"item {number}" for number in range(20)}),
        "hot": hash(tuple(time.time() + random.random() for _ in range(20_000))),
    }
seconds = [time.strftime("%c %Z"), time.localtime(), time.gmtime(), time.ctime(), time.asctime(), datetime.date.today()]
print(json.dumps({**values, "seconds": seconds}, default=str))
