"""Talks to servers in its own process, and prints whether each saw the client's own socket."""

import asyncio
import json
import socket

import uvloop


async def with_loop():
    seen = asyncio.get_running_loop().create_future()
    server = await asyncio.start_server(lambda _, writer: seen.set_result(writer), "127.0.0.1", 0)
    _, writer = await asyncio.open_connection("localhost", server.sockets[0].getsockname()[1], family=socket.AF_INET)
    return (await seen).get_extra_info("peername") == writer.get_extra_info("sockname")


for host, family in (("127.0.0.1", socket.AF_INET), ("::1", socket.AF_INET6)):
    with socket.create_server((host, 0), family=family) as server:
        client = socket.create_connection(server.getsockname()[:2])
        print(json.dumps(server.accept()[1] == client.getsockname()))
for loop in (asyncio, uvloop):
    print(json.dumps(loop.run(with_loop())))
