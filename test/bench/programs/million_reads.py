"""Reads one source a million times, and prints the seconds that took and a checksum. Usage: million_reads.py SOURCE"""

import datetime
import json
import os
import random
import sys
import time

SOURCES = {
    "random": random.random,
    "time": time.time,
    "now": datetime.datetime.now,
    "perf_counter": time.perf_counter,
}


def read_all(read):
    checksum = 0
    for _ in range(1_000_000):
        checksum ^= hash(read())
    return checksum


# A replay gives recorded durations to the `time` module's clocks, but not to this one.
started = os.times().elapsed
checksum = read_all(SOURCES[sys.argv[1]])
print(json.dumps({"seconds": round(os.times().elapsed - started, 2), "checksum": str(checksum)}))
