"""Workers drain queues, and get other jobs on every run. Prints each job's values, by way of draining."""

import asyncio
import json
import multiprocessing
import os
import queue
import random
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

JOBS = range(12)


def delay():
    return os.urandom(1)[0] / 50_000


def read():
    return f"{time.time()} {random.random()} {uuid.uuid4()}"


def handle(job):
    time.sleep(delay())
    return job, read()


def filled(jobs, items=JOBS):
    for item in items:
        jobs.put_nowait(item)
    return jobs


def in_threads(work, *args):
    results = []
    threads = [threading.Thread(target=work, args=(results, *args), name=f"worker {n}") for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


def until_empty(results, jobs):
    while True:
        try:
            job = jobs.get_nowait()
        except queue.Empty:
            break
        prompt = """a prompt that
isn't indented"""
        results.append(handle((job, prompt)))
    # This is the worker's own value, whichever job it had last.
    results.append((threading.current_thread().name, read()))


def until_told(results, jobs):
    for job in iter(jobs.get, "stop"):
        results.append(handle(job))
    results.append((threading.current_thread().name, read()))


def next_job(jobs):
    while True:
        try:
            return jobs.get(timeout=0.001)
        except queue.Empty:
            continue


def each_job(jobs):
    while (job := next_job(jobs)) is not None:
        yield job


def through_helpers(results, jobs):
    for job in each_job(jobs):
        with ThreadPoolExecutor(1) as pool:
            results.append(pool.submit(handle, job).result())


def with_two_producers():
    jobs = queue.Queue(2)

    def produce(name):
        for job in JOBS:
            time.sleep(delay())
            jobs.put({"producer": name, "job": job})
        filled_slowly(jobs, ["stop", "stop"])

    for name in "ab":
        threading.Thread(target=produce, args=(name,)).start()
    return in_threads(until_told, jobs)


def filled_slowly(jobs, items):
    for item in items:
        jobs.put(item)


def with_retries(results, jobs):
    while True:
        try:
            job, attempt = jobs.get_nowait()
        except queue.Empty:
            return
        results.append(handle((job, attempt)))
        if job % 2 and attempt < 2:
            jobs.put((job, attempt + 1))


@contextmanager
def borrowed(keys):
    key = keys.get()
    try:
        yield key
    finally:
        keys.put(key)


def borrowing(results, keys):
    for turn in range(3):
        time.sleep(delay())
        with borrowed(keys):
            results.append(handle((threading.current_thread().name, turn)))


def borrowing_for_jobs(results, jobs, keys):
    for job in iter(jobs.get, None):
        with borrowed(keys):
            results.append(handle(job))
        results.append(handle(f"after {job}"))


def pass_on(jobs, done):
    for job in iter(jobs.get, None):
        done.put(handle(job))


def collected(kind, start):
    jobs, done = kind(), kind()
    workers = [start(target=pass_on, args=(jobs, done)) for _ in range(3)]
    for worker in workers:
        worker.start()
    results = []
    for round_ in range(2):
        filled_slowly(jobs, [f"{round_} {job}" for job in JOBS])
        for _ in JOBS:
            results.append((done.get(), read()))
        results.append((f"round {round_}", read()))
    filled_slowly(jobs, [None] * 3)
    for worker in workers:
        worker.join()
    return results


def stamped_on_arrival():
    jobs, done = filled(queue.Queue(), [*JOBS, *[None] * 4]), queue.Queue()
    in_threads(lambda _: pass_on(jobs, done))
    return [(done.get(), read()) for _ in JOBS]


async def in_tasks(jobs, take):
    results = []

    async def work():
        while True:
            job = await take(jobs)
            if job == 99:
                return
            await asyncio.sleep(delay())
            results.append((job, read()))

    filled(jobs, [*JOBS, *[99] * 4])
    await asyncio.gather(*(work() for _ in range(4)))
    return results


async def in_loop():
    return {
        "asyncio": await in_tasks(asyncio.Queue(), lambda jobs: jobs.get()),
        "asyncio priority": await in_tasks(asyncio.PriorityQueue(), lambda jobs: jobs.get()),
        "wait_for": await in_tasks(asyncio.Queue(), lambda jobs: asyncio.wait_for(jobs.get(), 9)),
        "to_thread": await in_tasks(queue.Queue(), lambda jobs: asyncio.to_thread(jobs.get)),
    }


if __name__ == "__main__":
    fork, spawn = multiprocessing.get_context("fork"), multiprocessing.get_context("spawn")
    ways = {
        "fork": collected(fork.SimpleQueue, fork.Process),
        "joinable": collected(fork.JoinableQueue, fork.Process),
        "spawn": collected(spawn.Queue, spawn.Process),
        "collected": collected(queue.Queue, threading.Thread),
        "simple, collected": collected(queue.SimpleQueue, threading.Thread),
        "stamped": stamped_on_arrival(),
        "fifo": in_threads(until_empty, filled(queue.Queue())),
        "lifo": in_threads(until_empty, filled(queue.LifoQueue())),
        "priority": in_threads(until_empty, filled(queue.PriorityQueue())),
        "simple": in_threads(until_empty, filled(queue.SimpleQueue())),
        "equal jobs": in_threads(until_empty, filled(queue.Queue(), ["same"] * 12)),
        "helpers": in_threads(through_helpers, filled(queue.Queue(), [*JOBS, *[None] * 4])),
        "two producers": with_two_producers(),
        "retries": in_threads(with_retries, filled(queue.Queue(), [(job, 0) for job in JOBS])),
        "lent": in_threads(borrowing, filled(queue.Queue(), "ab")),
        "lent for jobs": in_threads(
            borrowing_for_jobs, filled(queue.Queue(), [*JOBS, *[None] * 4]), filled(queue.LifoQueue(), "ab")
        ),
        **asyncio.run(in_loop()),
    }
    print(json.dumps({way: sorted(map(str, results)) for way, results in ways.items()}))
