"""Prints how connections fail. Run it only in a network namespace with nothing but loopback."""

import asyncio
import json
import select
import socket
import urllib.request

import aiohttp
import httpx
import uvloop

CLOSED = ("127.0.0.1", 4009)


def report(action, *args):
    try:
        outcome = action(*args)
    except Exception as error:
        outcome = f"{type(error).__name__}: {error}"
    print(json.dumps(outcome))


def non_blocking(address):
    with socket.socket() as sock:
        sock.setblocking(False)
        started = sock.connect_ex(address)
        select.select([], [sock], [])
        return [started, sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)]


def again_on_one_socket(address):
    with socket.socket() as sock:
        return [sock.connect_ex(address), sock.connect_ex(address)]


async def with_aiohttp(url):
    async with aiohttp.ClientSession() as session:
        await session.get(url)


for host, port in (CLOSED, ("::1", 4009), ("nowhere.test", 4009), ("192.0.2.1", 4009)):
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    report(socket.create_connection, (host, port))
    report(socket.create_connection, (host, port), 30)
    report(again_on_one_socket, (host, port))
    report(urllib.request.urlopen, url)
    report(httpx.get, url)
    if host != "192.0.2.1":
        # With no route, the kernel fails before asyncio waits, and asyncio words that differently.
        for loop in (asyncio, uvloop):
            report(loop.run, asyncio.open_connection(host, port))
            report(loop.run, with_aiohttp(url))
report(non_blocking, CLOSED)
report(socket.gethostbyname, "nowhere.test")
report(socket.gethostbyname_ex, "nowhere.test")
for mistake in ("text", ("127.0.0.1",), ("127.0.0.1", 70000), ("127.0.0.1", "80"), (None, 80)):
    report(socket.socket().connect, mistake)
