"""Usage: standard_library.py ROOT_FILE. Prints what a program can learn about the functions that the shim replaces."""

import asyncio
import copy
import datetime
import enum
import importlib
import inspect
import os
import pickle
import random
import socket
import ssl
import sys
import time
import types
import uuid
from unittest import mock


def show(what, act):
    try:
        print(what, repr(act()))
    except Exception as error:
        print(what, type(error).__name__)


class Moment(datetime.datetime):
    pass


BUILTINS = {
    "time": lambda: time.time,
    "monotonic": lambda: time.monotonic,
    "now": lambda: datetime.datetime.now,
    "a subclass's now": lambda: Moment.now,
    "utcnow": lambda: datetime.datetime.utcnow,
    "today": lambda: datetime.date.today,
    "urandom": lambda: os.urandom,
    "execve": lambda: os.execve,
    "gethostbyname": lambda: socket.gethostbyname,
}


def describe(find):
    function = find()
    show("  names", lambda: (function.__module__, function.__qualname__, function.__self__, function.__doc__[:20]))
    show("  kind", lambda: (inspect.isbuiltin(function), isinstance(function, types.FunctionType)))
    show("  signature", lambda: str(inspect.signature(function)))
    show("  pickle", lambda: (function.__reduce__(), pickle.loads(pickle.dumps(function)) == function))
    show("  equal", lambda: (function == find(), function in {find()}, copy.deepcopy(function) == function))
    show("  in an enum", lambda: list(enum.Enum("Clocks", {"ONE": function}).__members__))
    show("  too many arguments", lambda: function(1, 2, 3, 4))


for name, find in BUILTINS.items():
    print(name)
    describe(find)

with mock.patch("time.time", return_value=10**9):
    show("today under a mock", lambda: (datetime.date.today().year == 2001, datetime.datetime.today().year == 2001))
    show("now under a mock", lambda: datetime.datetime.now().year == 2001)
real = datetime.datetime
with mock.patch("datetime.datetime") as mocked, mock.patch("datetime.timezone"):
    show("the real class beside a mock", lambda: (type(real.now()), type(real.utcnow()), mocked.mock_calls))
for module in (time, datetime):
    importlib.reload(module)
print("reloaded", type(datetime.datetime.now()), type(time.time()))

random.seed(1)
show("a copy of a seeded draw", lambda: (pickle.loads(pickle.dumps(random.randint))(0, 10**9), random.random()))
random.seed()
random.random.__self__.seed(2)
show("seeded through its generator", random.random)

with mock.patch("builtins.open") as opened, mock.patch("os.open") as os_open, mock.patch("os.write") as written:
    time.time(), uuid.uuid4()
print("files under mocks", opened.mock_calls, os_open.mock_calls, written.mock_calls)

answer = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("192.0.2.7", 80))]
with mock.patch("_socket.getaddrinfo", return_value=answer):
    show("a mocked lookup", lambda: socket.getaddrinfo("mocked.test", 80))


async def connect_under_mocks():
    loop = asyncio.get_running_loop()
    fake = mock.MagicMock(socket.socket, family=socket.AF_INET, type=socket.SOCK_STREAM, proto=6)
    await loop.sock_connect(fake, ("192.0.2.7", 80))
    with socket.socket() as sock, mock.patch("socket.socket.connect") as connect:
        sock.setblocking(False)
        with mock.patch.object(loop, "getaddrinfo", mock.AsyncMock(return_value=answer)):
            await loop.sock_connect(sock, ("mocked.test", 80))
    return fake.connect.mock_calls, connect.mock_calls


show("a mocked connection", lambda: asyncio.run(connect_under_mocks()))

os.environ.update(SSL_CERT_FILE=sys.argv[1], SSL_CERT_DIR="none")
show("roots of its own", lambda: ssl.create_default_context().cert_store_stats())


def forbid(event, arguments):
    if event.startswith("socket.") and ("192.0.2.7" in repr(arguments) or "mocked.test" in arguments):
        raise PermissionError


sys.addaudithook(forbid)
show("a forbidden lookup", lambda: socket.getaddrinfo("mocked.test", 80))
show("a forbidden connection", lambda: socket.create_connection(("192.0.2.7", 80)))
