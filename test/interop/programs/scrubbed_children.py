"""Starts a child in each way, with none of our variables, to fetch /WAY. Usage: scrubbed_children.py ORIGIN CURL"""

import asyncio
import multiprocessing
import os
import shlex
import subprocess
import sys

import uvloop

FETCH = """
import http.client, json, os, sys
connection = http.client.HTTPSConnection(sys.argv[1].removeprefix("https://"))
connection.request("GET", "/" + sys.argv[2])
print(json.dumps(connection.getresponse().read().decode()), flush=True)
assert os.environ["PYTHONPATH"].count("shims/python") == 1
"""
SCRUBBED = {"NO_PROXY": "*", "no_proxy": "*", "PYTHONDONTWRITEBYTECODE": "1"}


def python(way):
    return [sys.executable, "-c", FETCH, sys.argv[1], way]


def curl(way):
    return [sys.argv[2], "-qsS", "-o", os.devnull, f"{sys.argv[1]}/{way}"]


async def with_loop(name):
    process = await asyncio.create_subprocess_exec(*python(name), env=SCRUBBED)
    assert await process.wait() == 0
    process = await asyncio.create_subprocess_shell(shlex.join(curl(f"{name}-shell")), env=SCRUBBED)
    assert await process.wait() == 0


def in_worker():
    sys.argv[2] = "multiprocessing"
    exec(FETCH)


if __name__ == "__main__":
    subprocess.run(python("subprocess"), env=SCRUBBED, check=True)
    subprocess.run(python("copied"), env=os.environ.copy(), check=True)
    subprocess.run(python("bytes"), env={b"PYTHONPATH": b"/own", b"PYTHONDONTWRITEBYTECODE": b"1"}, check=True)
    subprocess.run(curl("curl"), env=SCRUBBED, check=True)
    assert os.waitpid(os.posix_spawn(sys.executable, python("posix_spawn"), SCRUBBED), 0)[1] == 0
    for loop in (asyncio, uvloop):
        loop.run(with_loop(loop.__name__))
    os.environ.clear()
    os.environ.update(SCRUBBED)
    assert os.system(shlex.join(curl("system"))) == 0
    worker = multiprocessing.get_context("spawn").Process(target=in_worker)
    worker.start()
    worker.join()
    assert worker.exitcode == 0
    os.execvpe(sys.executable, python("exec"), SCRUBBED)
