"""Sets the wall clock that the shim reads back to June 2001, and then starts the shim's own sitecustomize.

Only `time.time_ns` is moved. A source of time that the shim doesn't cover still gives today's date.
"""

import os
import sys
import time

JUNE_15_2001_NS = 992_563_200 * 10**9

real_time_ns = time.time_ns
shift = JUNE_15_2001_NS - real_time_ns()
time.time_ns = lambda: real_time_ns() + shift

sys.path.remove(os.path.dirname(__file__))
del sys.modules["sitecustomize"]
__import__("sitecustomize")
