"""The workloads of the Redis benchmark. Arguments: the port, the workload and its size."""

import json
import sys
import time

import redis

port, workload, size = int(sys.argv[1]), sys.argv[2], int(sys.argv[3])
client = redis.Redis(port=port, host="127.0.0.1")
client.ping()
started = time.perf_counter()
if workload == "commands":
    for number in range(size // 2):
        client.set(f"key:{number}", "v" * 100)
        client.get(f"key:{number}")
elif workload == "pipeline":
    pipeline = client.pipeline(transaction=False)
    for number in range(size):
        pipeline.set(f"key:{number}", "v" * 100)
    pipeline.execute()
elif workload == "list":
    assert len(client.lrange("list", 0, size - 1)) == size
else:
    assert client.set("value", b"some text, " * (size // 11))
    assert len(client.get("value")) == size // 11 * 11
print("figures", json.dumps({"each": (time.perf_counter() - started) * 1000 / size}), file=sys.stderr)
