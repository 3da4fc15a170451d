"""Times a short command, and reads the long output of another."""

import json
import statistics
import subprocess
import sys
import time

times = []
for _ in range(21):
    started = time.perf_counter()
    subprocess.run(["echo", "a line"], capture_output=True, check=True)
    times.append((time.perf_counter() - started) * 1000)

started = time.perf_counter()
with subprocess.Popen(["seq", sys.argv[1]], stdout=subprocess.PIPE) as counting:
    size = sum(map(len, iter(lambda: counting.stdout.read(1 << 20), b"")))
figures = {"each": statistics.median(times), "rate": size / 1e6 / (time.perf_counter() - started)}
print("figures", json.dumps(figures), file=sys.stderr)
