"""A marked test leaves work behind, which an unmarked test in the same event loop then lets run."""

import asyncio
import multiprocessing
import os
import subprocess
import sys
import threading
from urllib.request import urlopen

import httpx
import pytest
import pytest_asyncio
from seen import ORIGIN, see

pytestmark = pytest.mark.asyncio(loop_scope="session")

CHILD = f"from urllib.request import urlopen; urlopen('{ORIGIN}/child')"

client = httpx.AsyncClient()
go_on, thread_goes_on = asyncio.Event(), threading.Event()
left = []


def get(path):
    return urlopen(ORIGIN + path).read()


async def get_afresh(path):
    async with httpx.AsyncClient() as fresh:
        await fresh.get(ORIGIN + path)


async def later(work):
    await go_on.wait()
    await work()


def start_in_terminal():
    pid, terminal = os.forkpty()
    if pid == 0:
        os.execv(sys.executable, [sys.executable, "-c", CHILD])
    os.waitpid(pid, 0)
    os.close(terminal)


def start_worker():
    worker = multiprocessing.get_context("spawn").Process(target=urlopen, args=[f"{ORIGIN}/worker"])
    worker.start()
    worker.join()


def in_thread():
    thread_goes_on.wait()
    asyncio.run(get_afresh("/loop-in-thread"))


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def shared():
    yield


@pytest.mark.instance
async def test_leaves(shared):
    loop = asyncio.get_running_loop()
    for work in (
        lambda: get_afresh("/task"),
        lambda: client.get(f"{ORIGIN}/pooled"),
        lambda: asyncio.create_task(get_afresh("/subtask")),
        lambda: asyncio.to_thread(get, "/to-thread"),
        lambda: asyncio.to_thread(subprocess.check_call, [sys.executable, "-c", CHILD]),
        lambda: asyncio.to_thread(start_in_terminal),
        lambda: asyncio.to_thread(start_worker),
        lambda: loop.run_in_executor(None, get, "/executor"),
    ):
        left.append(asyncio.create_task(later(work)))
    left.append(loop.run_in_executor(None, in_thread))


async def test_live(shared):
    await client.get(f"{ORIGIN}/live-before")
    go_on.set()
    thread_goes_on.set()
    see(*(isinstance(one, Exception) for one in await asyncio.gather(*left, return_exceptions=True)))
    await asyncio.create_task(client.get(f"{ORIGIN}/live-task"))
    await asyncio.to_thread(get, "/live-thread")
