"""A service that has other things to do beside its requests."""

import asyncio
import os
from contextlib import asynccontextmanager

import httpx
from fastapi import FastAPI, WebSocket
from fastapi.responses import StreamingResponse

API = os.environ["API"]
client = httpx.AsyncClient(base_url=API)
due, taken = asyncio.Event(), asyncio.Event()


async def consume():
    while await due.wait():
        due.clear()
        await client.post("/take-a-job")
        taken.set()


@asynccontextmanager
async def lifespan(_):
    consumer = asyncio.create_task(consume())
    yield
    consumer.cancel()


app = FastAPI(lifespan=lifespan)


@app.websocket("/chat")
async def chat(socket: WebSocket):
    await socket.accept()
    await socket.send_text((await client.post("/chat", content=await socket.receive_text())).text)


@app.post("/beside")
async def beside():
    await client.get("/first")
    due.set()
    await asyncio.sleep(0.3)
    if os.environ.get("WAITS"):
        await taken.wait()
    return (await client.get("/second")).text


@app.post("/own-loop")
def own_loop():
    return asyncio.run(asyncio.to_thread(httpx.get, f"{API}/own-loop")).text


@app.post("/download")
async def download():
    return StreamingResponse(iter([b"x" * 1_000_000] * 6 + [os.environ.get("LAST", "a").encode()]))
