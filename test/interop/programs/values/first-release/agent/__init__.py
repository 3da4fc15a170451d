"""Reads values in queues' jobs, which the first release kept under the worker."""

import asyncio
import multiprocessing
import queue
import threading
import time
import uuid


def drain(jobs):
    for job in iter(jobs.get, None):
        print(job, uuid.uuid4(), time.time(), flush=True)


async def in_task():
    jobs = asyncio.Queue()
    for job in range(3):
        jobs.put_nowait(job)
    while not jobs.empty():
        print(await jobs.get(), uuid.uuid4())


def main():
    fork = multiprocessing.get_context("fork")
    for jobs, start in ((queue.Queue(), threading.Thread), (fork.Queue(), fork.Process)):
        worker = start(target=drain, args=(jobs,))
        worker.start()
        for job in (1, 2, 3, None):
            jobs.put(job)
        worker.join()
    asyncio.run(in_task())
