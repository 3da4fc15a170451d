"""Marked tests whose clients, fixtures and threads outlive them."""

import asyncio
import os
import random
import socket
import subprocess
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from time import time
from uuid import uuid4

import aiohttp
import httpx
import pytest
import pytest_asyncio
from pydantic import BaseModel, Field
from seen import ORIGIN, see

pytestmark = pytest.mark.instance

client = httpx.Client(base_url=ORIGIN, headers={"Authorization": f"Bearer {os.environ['SERVICE_API_KEY']}"})
pool = ThreadPoolExecutor(2)
left_open = []


class Order(BaseModel):
    id: object = Field(default_factory=uuid4)
    made: datetime = Field(default_factory=datetime.now)


def ask(question):
    return client.post("/ask", content=str(question)).text


@pytest.fixture(scope="session")
def account():
    made = ask(f"open {uuid4()}")
    yield made
    see("closed", ask(f"close {made}"))


@pytest.fixture(scope="session")
def quiet():
    with open("set-ups", "a") as file:
        file.write("quiet\n")


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def web():
    async with aiohttp.ClientSession(ORIGIN) as session:
        yield session


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def keeps_anyio_running(anyio_backend):
    yield


@pytest.mark.parametrize("city", ["Paris", "paris", "a/b"])
def test_values(city, quiet):
    see(ask([city, time(), uuid4(), random.random(), Order()]))


def test_seeded():
    random.seed(1)
    see(ask(random.random()))


@pytest.mark.parametrize("number", [1, 2])
def test_account(account, number):
    see(ask(f"{account} {number}"))


@pytest.mark.parametrize("number", [1, 2])
def test_threads(number):
    see(*pool.map(lambda n: ask([n, uuid4()]), range(3)))


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.asyncio(loop_scope="session")
async def test_asyncio(web, number):
    async def one(n):
        async with web.post("/ask", data=f"{n} {uuid4()}") as answer:
            return await answer.text()

    see(await one(0), *await asyncio.gather(one(1), one(2)))


@pytest.mark.anyio
async def test_anyio_with_fixture(keeps_anyio_running):
    see(ask(uuid4()))


@pytest.mark.anyio
async def test_anyio():
    async with httpx.AsyncClient() as own:
        see((await own.post(f"{ORIGIN}/ask", content=str(uuid4()))).text)


def test_folders(tmp_path, tmp_path_factory):
    told = client.post("/echo", content=str(tmp_path / "note.txt")).text
    with open(told, "w") as file:
        file.write(ask(tmp_path_factory.getbasetemp()))
    see((tmp_path / "note.txt").read_text())


def test_child():
    code = "import sys, urllib.request as u, uuid; print(u.urlopen(f'{sys.argv[1]}/{uuid.uuid4()}').read())"
    see(subprocess.check_output([sys.executable, "-c", code, ORIGIN]))


def test_own_server():
    class Relay(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(ask("relayed").encode())

    with HTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.handle_request).start()
        see(httpx.get(f"http://127.0.0.1:{server.server_port}").text)


def test_connections_left_to_own_server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        first, second = (socket.create_connection(listener.getsockname()) for _ in range(2))
        listener.accept()[0].close()
        left_open.extend([first, listener.accept()[0]])
        second.close()
    see(ask("after them"))


@pytest.mark.instance(tool="date *")
def test_kept_command():
    see(subprocess.check_output(["date", "+%s%N"]))


class TestCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.token = ask("class")

    def test_first(self):
        see(ask(f"{self.token} 1"))

    def test_second(self):
        see(ask(f"{self.token} 2"))
