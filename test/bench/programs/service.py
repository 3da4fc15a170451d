"""The same as service.mjs, with FastAPI and aiohttp."""

import sys
import time
import uuid
from contextlib import asynccontextmanager

import aiohttp
import uvicorn
from fastapi import FastAPI, Request, Response

port, upstream = sys.argv[1:]
shared = {}


@asynccontextmanager
async def lifespan(_):
    async with aiohttp.ClientSession() as shared["session"]:
        yield


app = FastAPI(lifespan=lifespan)


async def call(body):
    async with shared["session"].post(f"https://localhost:{upstream}/text/2000", json=body) as response:
        return await response.read()


@app.post("/ask")
async def ask(request: Request):
    body = (await request.body()).decode()
    await call({"id": str(uuid.uuid4()), "body": body})
    return Response(await call({"at": time.time(), "body": body}))


uvicorn.run(app, port=int(port), log_level="warning")
