"""Asks a model, makes 58 more calls, logs 2.6 MB and crashes. Its argument is the origin of the stand-in services."""

import json
import os
import sys
from urllib.request import urlopen

origin = sys.argv[1]
schema = {"type": "object", "properties": {"unit": {"type": "string", "enum": ["celsius", "fahrenheit"]}}}
question = {
    "model": "gpt-4o-mini",
    "stream": True,
    "messages": [{"role": "user", "content": "Will it rain?"}],
    "tools": [{"type": "function", "function": {"name": "forecast", "description": "Ask.", "parameters": schema}}],
}
for line in urlopen(f"{origin}/v1/chat/completions", json.dumps(question).encode()):
    if line.startswith(b"data:"):
        # The model waits for this, so that each event is a chunk of its own however busy the machine is.
        os.mkdir(f"read-{len([name for name in os.listdir() if name.startswith('read-')])}")

urlopen(f"{origin}/stations", json.dumps({"near": "Zürich"}).encode()).read()
urlopen(f"{origin}/report").read()
for day in range(4, 61):
    reading = json.load(urlopen(f"{origin}/readings/{day}"))

for number in range(65_000):
    remark = "a checkpoint, written to disk" if number % 30_000 == 100 else "nothing new to tell this time"
    print(f"line {number:05}: {remark}", file=sys.stderr)


def total(reading):
    return reading["rainfall"]


print(total(reading))
