"""Reads values in lanes and processes that finish in another order on every run. Usage: lanes.py [uvloop]"""

import asyncio
import json
import multiprocessing
import os
import random
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

CHILD = "import time, uuid; print(time.time(), uuid.uuid4())"


def delay():
    return os.urandom(1)[0] / 10_000


def read(_=None):
    time.sleep(delay())
    return f"{time.time()} {random.random()} {uuid.uuid4()}"


def read_into(results, index):
    results[index] = read()


def read_in_child(index):
    time.sleep(delay())
    return subprocess.check_output([sys.executable, "-c", CHILD], env={} if index % 2 else None, text=True)


def send_reading(pipe):
    pipe.send(read())


async def read_later():
    await asyncio.sleep(delay())
    return str(uuid.uuid4())


async def in_tasks():
    return await asyncio.gather(*(read_later() for _ in range(6)), *(asyncio.to_thread(read) for _ in range(6)))


def in_threads():
    results = [None] * 6
    threads = [threading.Thread(target=read_into, args=(results, index)) for index in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


def in_forks():
    pipes = [multiprocessing.Pipe() for _ in range(4)]
    for _, pipe in pipes:
        if os.fork() == 0:
            send_reading(pipe)
            os._exit(0)
    return [pipe.recv() for pipe, _ in pipes]


def in_processes(method):
    context = multiprocessing.get_context(method)
    pipes = [context.Pipe() for _ in range(3)]
    for _, pipe in pipes:
        context.Process(target=send_reading, args=(pipe,)).start()
    results = [pipe.recv() for pipe, _ in pipes]
    with context.Pool(3) as pool:
        results += [*pool.map(read, range(8)), *pool.imap(read, range(4)), pool.apply(read)]
    with ProcessPoolExecutor(3, context) as executor:
        return results + list(executor.map(read, range(6)))


if __name__ == "__main__":
    values = in_forks() + in_processes("fork") + in_processes("spawn") + in_processes("forkserver")
    values += in_threads() + asyncio.run(in_tasks())
    with ThreadPoolExecutor(3) as threads:
        values += [*threads.map(read, range(8)), *threads.map(read_in_child, range(6))]
    if "uvloop" in sys.argv:
        import uvloop

        values += uvloop.run(in_tasks())
    print(json.dumps(values))
