"""Usage: database.py CLIENT ADDRESS [OPTIONS]. Prints what differs on every server, or the error."""

import asyncio
import json
import os
import sys

client, address, options = sys.argv[1], sys.argv[2], json.loads(sys.argv[3] if len(sys.argv) > 3 else "{}")
QUERY = "select gen_random_uuid()::text, ssl from pg_stat_ssl where pid = pg_backend_pid()"
QUERY += os.environ.get("QUERY_SUFFIX", "")


def with_psycopg():
    import psycopg

    with psycopg.connect(address, **options) as connection:
        info = connection.info
        return (
            *connection.execute(QUERY).fetchone(),
            info.host,
            info.port,
            info.get_parameters(),
            repr(connection).partition(" at ")[0],
        )


async def with_async_psycopg():
    import psycopg

    async with await psycopg.AsyncConnection.connect(address, **options) as connection:
        return await (await connection.execute(QUERY)).fetchone()


def with_psycopg2():
    import psycopg2

    connection = psycopg2.connect(address, **options)
    cursor = connection.cursor()
    cursor.execute(QUERY)
    return *cursor.fetchone(), connection.info.host, connection.info.port, connection.get_dsn_parameters()


async def with_asyncpg():
    import asyncpg

    return tuple(await (await asyncpg.connect(address, **options)).fetchrow(QUERY))


def with_redis():
    import redis

    return redis.from_url(address, **options).time()


async def with_async_redis():
    import redis.asyncio

    return await redis.asyncio.from_url(address, **options).time()


try:
    name, _, loop = client.partition("@")
    result = globals()[f"with_{name}"]()
    print("ok", *(__import__(loop or "asyncio").run(result) if asyncio.iscoroutine(result) else result))
except Exception as error:
    print("failed", type(error).__name__, error)
