"""Prints what asyncpg, and SQLAlchemy on it and on psycopg, got as lines of JSON."""

import asyncio
import datetime
import json
import os
import sys

import asyncpg
import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.ext.asyncio import create_async_engine

URL = os.environ["DATABASE_URL"]
# With this set, no connection is used twice, so each has to prepare its statements and look its types up again.
FRESH = "FRESH" in os.environ


def say(*values):
    print(json.dumps(values, default=repr))


async def plain():
    conn = await asyncpg.connect(URL)
    await conn.execute("create type mood as enum ('glad', 'sad'); create table days (day date, moods mood[], n int)")
    days = [(datetime.date(2020, 1, n), ["glad", "sad"], n) for n in range(1, 20)]
    await conn.executemany("insert into days values ($1, $2, $3)", days[:9])
    say("copy", await conn.copy_records_to_table("days", records=days[9:]))
    async with conn.transaction():
        say("cursor", [row["n"] async for row in conn.cursor("select n from days order by n", prefetch=4)])
        cursor = await conn.cursor("select n, random() from days order by n")
        await cursor.forward(5)
        say((await cursor.fetchrow())[:])
    for query in ["select nothing", "select 1 / 0"]:
        try:
            await conn.fetch(query)
        except asyncpg.PostgresError as error:
            say("error", error.sqlstate)
    try:
        await conn.execute("select pg_sleep($1)", 60, timeout=0.5)
    except TimeoutError:
        say("timed out", await conn.fetchval("select 3"))
    heard = asyncio.Queue()
    await conn.add_listener("news", lambda *args: heard.put_nowait(args[3]))
    async with asyncpg.create_pool(URL, min_size=1, max_size=3, max_queries=1 if FRESH else 1000) as pool:
        await pool.execute("select pg_notify('news', random()::text)")
        say(await heard.get())

        async def job(n):
            async with pool.acquire() as own, own.transaction(), own.transaction():
                return (await own.fetchrow("select moods, random() from days where n = $1", n))[:]

        for start in (1, 4, 7):
            say(await asyncio.gather(*map(job, range(start, start + 3))))
    await conn.close()


class Base(orm.DeclarativeBase):
    pass


class Memory(Base):
    __tablename__ = "memories"
    id = orm.mapped_column(sa.Integer, primary_key=True)
    text = orm.mapped_column(sa.Text, unique=True)
    weight = orm.mapped_column(sa.Float, server_default=sa.text("random()"))


def remember(conn, text):
    with orm.Session(conn) as session:
        session.add_all([Memory(text=text), Memory(text=f"{text} again")])
        session.flush()
        try:
            with session.begin_nested():
                session.add(Memory(text=text))
        except sa.exc.IntegrityError:
            say("twice", text)
        rows = session.execute(sa.select(Memory.text, Memory.weight).execution_options(yield_per=2))
        say([tuple(row) for row in rows])
        session.commit()


async def sqlalchemy():
    options = {"pool_pre_ping": True, **({"poolclass": sa.NullPool} if FRESH else {})}
    for driver in ["psycopg", "psycopg2"]:
        engine = sa.create_engine(URL.replace("postgresql", f"postgresql+{driver}"), **options)
        Base.metadata.create_all(engine)
        for n in range(3):
            with engine.connect() as conn:
                remember(conn, f"{driver} {n}")
    engine = create_async_engine(URL.replace("postgresql", "postgresql+asyncpg"), **options)
    for n in range(3):
        async with engine.connect() as conn:
            await conn.run_sync(remember, f"asyncpg {n}")
    await engine.dispose()


asyncio.run(globals()[sys.argv[1]]())
