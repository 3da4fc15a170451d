import os
import sys
import uuid
from urllib.request import urlopen

import codeinstances
import redis

queue = redis.from_url(os.environ["REDIS_URL"])


def handle(name):
    with codeinstances.run(name):
        answer = urlopen(f"{os.environ['API']}/{name}?{uuid.uuid4()}").read().decode()
        print(name, answer)
        if name == "job-2" and not os.environ.get("FIXED"):
            raise ValueError(f"can't use {answer}")


if sys.argv[1:]:
    handle(sys.argv[1])
while job := queue.blpop(["jobs"], 1):
    try:
        handle(job[1].decode())
    except ValueError:
        queue.rpush("failed", job[1])
