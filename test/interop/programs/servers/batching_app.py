"""Does the work of several requests in the context of the first. `/queue/hold` waits until that work is done."""

import asyncio
import os

import httpx
from fastapi import FastAPI

app, client, waiting = FastAPI(), httpx.AsyncClient(base_url=os.environ["API"]), []
# While recording, the list isn't drained before the second request has come.
EXPECTED = int(os.environ.get("EXPECTED", 1))
done = asyncio.Event()


async def drain():
    while len(waiting) < EXPECTED:
        await asyncio.sleep(0.01)
    while waiting:
        await client.get(f"/work/{waiting.pop(0)}")
    done.set()


@app.post("/queue/{name}")
async def queue(name: str):
    waiting.append(name)
    if len(waiting) == 1:
        asyncio.get_running_loop().call_later(0.8, lambda: asyncio.create_task(drain()))
    if name == "hold":
        print("holding", flush=True)
        await done.wait()
