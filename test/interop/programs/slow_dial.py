"""Connects to a child's server whose queue is full, so that the dial never ends."""

import asyncio
import errno
import json
import socket
import subprocess
import sys

import uvloop

SERVER = """
import socket, sys
server = socket.create_server(("127.0.0.1", 0), backlog=0)
queued = socket.create_connection(server.getsockname())
print(server.getsockname()[1], flush=True)
sys.stdin.read()
"""


async def goes_on_meanwhile(address):
    dial = asyncio.ensure_future(asyncio.open_connection(*address))
    for _ in range(10):
        await asyncio.sleep(0.02)
    return dial.cancel()


with subprocess.Popen([sys.executable, "-c", SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
    address = ("127.0.0.1", int(child.stdout.readline()))
    for loop in (asyncio, uvloop):
        print(json.dumps(loop.run(goes_on_meanwhile(address))))
    sock = socket.socket()
    sock.settimeout(0.1)
    print(json.dumps(errno.errorcode[sock.connect_ex(address)]))
    try:
        socket.create_connection(address, 0.1)
    except socket.timeout as error:
        print(json.dumps(str(error)))
