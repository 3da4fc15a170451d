"""Sends one message to each URL with each WebSocket client. Usage: websocket_clients.py URL..."""

import asyncio
import json
import ssl
import sys

import aiohttp
import uvloop
import websockets.asyncio.client
import websockets.sync.client


async def with_websockets(url):
    async with websockets.asyncio.client.connect(url) as connection:
        await connection.send("hello")
        return await connection.recv()


async def with_aiohttp(url):
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as connection:
        await connection.send_str("hello")
        return await connection.receive_str()


# Over TLS 1.3, about one in 350 of the threaded client's connections hangs, with no recorder at all.
older_tls = ssl.create_default_context()
older_tls.maximum_version = ssl.TLSVersion.TLSv1_2

for url in sys.argv[1:]:
    with websockets.sync.client.connect(url, ssl=older_tls if url.startswith("wss") else None) as connection:
        connection.send("hello")
        print(json.dumps(connection.recv()))
    for loop in (asyncio, uvloop):
        for client in (with_websockets, with_aiohttp):
            print(json.dumps(loop.run(client(url))))
