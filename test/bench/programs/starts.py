"""Times a command with the recorder's environment and without it, by turns. Run with -S, it loads no shim itself."""

import json
import os
import statistics
import subprocess
import sys
import time

environments = {"bare": {"PATH": os.environ["PATH"]}, "wired": dict(os.environ)}
times = {name: [] for name in environments}
for _ in range(41):
    for name, environment in environments.items():
        started = time.perf_counter()
        subprocess.run(sys.argv[1:], env=environment, check=True)
        times[name].append((time.perf_counter() - started) * 1000)
print("figures", json.dumps({name: statistics.median(all) for name, all in times.items()}), file=sys.stderr)
