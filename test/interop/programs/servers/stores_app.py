"""A service whose requests share an HTTP/2 connection, a Redis client and pools of three PostgreSQL drivers."""

import os
from contextlib import asynccontextmanager

import aiohttp
import asyncpg
import httpx
import redis.asyncio
from fastapi import FastAPI
from psycopg_pool import AsyncConnectionPool, ConnectionPool

URL = os.environ["DATABASE_URL"]
multiplexed = httpx.AsyncClient(base_url=os.environ["H2"], http2=True)
cache = redis.asyncio.from_url(os.environ["REDIS_URL"], single_connection_client=True)
shared = {}


@asynccontextmanager
async def lifespan(_):
    async with (
        asyncpg.create_pool(URL, min_size=0, max_size=2) as shared["asyncpg"],
        AsyncConnectionPool(URL, min_size=1, max_size=2) as shared["psycopg"],
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=2)) as shared["aiohttp"],
    ):
        with ConnectionPool(URL, min_size=1, max_size=2) as shared["blocking"]:
            yield


app = FastAPI(lifespan=lifespan)


@app.post("/async/{n}")
async def asynchronous(n: int):
    answers = [(await multiplexed.get(f"/own/{n}")).text, await cache.incrby("total", n)]
    answers.append(await shared["asyncpg"].fetchval(f"select random() + {n}"))
    async with shared["psycopg"].connection() as connection:
        answers.append(await (await connection.execute(f"select random() * {n}")).fetchone())
    async with shared["aiohttp"].get(f"{os.environ['API']}/own/{n}") as response:
        return [*answers, await response.text()]


@app.post("/sync/{n}")
def sync(n: int):
    with shared["blocking"].connection() as connection:
        return connection.execute(f"select random() - {n}").fetchone()
