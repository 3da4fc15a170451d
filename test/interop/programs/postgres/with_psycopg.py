"""Runs the scenarios that are named, and prints what each got as lines of JSON."""

import asyncio
import datetime
import decimal
import json
import os
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
from psycopg.types.json import Jsonb
from psycopg_pool import AsyncConnectionPool, ConnectionPool

URL = os.environ["DATABASE_URL"]
POOL = int(os.environ.get("POOL", "2"))
BINARY = "BINARY" in os.environ


def say(*values):
    print(json.dumps(values, default=repr))


def failure(action):
    try:
        action()
    except psycopg.Error as error:
        return error.sqlstate


def statements(conn):
    conn.execute("create table notes (id serial primary key, body text unique, tags text[], data jsonb, blob bytea)")
    row = ("grüß\n'dich'", ["a", "b c"], Jsonb({"k": [1]}), b"\0\xff")
    say("insert", conn.execute("insert into notes values (default, %s, %s, %s, %s) returning id", row).fetchone())
    say("binary", conn.execute("select body, tags, data, blob, random() from notes", binary=True).fetchone()[:3])
    say("random", [conn.execute("select random()").fetchone() for _ in range(8)])
    say("several", conn.execute("select 1; select 2").nextset())
    with conn.transaction():
        conn.execute("insert into notes (body) values ('kept')")
        try:
            with conn.transaction():
                conn.execute("insert into notes (body) values ('kept')")
        except psycopg.errors.UniqueViolation as error:
            say("savepoint", error.diag.constraint_name, conn.info.transaction_status.name)
    conn.execute("begin")
    say("failed", failure(lambda: conn.execute("select 1/0")), conn.info.transaction_status.name)
    say("aborted", failure(lambda: conn.execute("select 2")), conn.execute("commit").statusmessage)
    say("unprepared", failure(lambda: conn.execute("select * from nowhere where 1 = %s", [1], prepare=True)))
    conn.add_notice_handler(lambda notice: say("notice", notice.message_primary))
    conn.execute("do $$ begin raise notice 'at %', clock_timestamp(); end $$")
    conn.execute("set time zone 'Asia/Tokyo'")
    say("zone", conn.info.parameter_status("TimeZone"))


def formats(conn):
    moment = datetime.datetime(1999, 2, 3, 4, 5, 6, 700, datetime.timezone.utc)
    values = [True, -7, 2**40, 0.1, decimal.Decimal("-12345.00670"), "é", b"\0\1", uuid.UUID(int=9), moment]
    values += [moment.date(), moment.replace(tzinfo=None), Jsonb({"a": None}), None]
    arrays = (
        r"""select array[[1, null], [3, -4]], '[0:1]={t,f}'::bool[], '{}'::int8[], array['', 'NULL', 'a "b\', 'à']"""
    )
    expected = ([[1, None], [3, -4]], [True, False], [], ["", "NULL", 'a "b\\', "à"])
    say("arrays", conn.execute(arrays, binary=BINARY).fetchone() == expected)
    # Up to the UUID, a value's text is the same from psycopg as from the server.
    marks = ", ".join(["%b" if BINARY else "%t"] * 7 + ["%s"] * 6)
    *row, _ = conn.execute(f"select {marks}, random()", values, binary=BINARY).fetchone()
    say("formats", row[:-2] == values[:-2], row[-2:])


def swallowing(conn):
    failure(lambda: conn.execute("select array['infinity'::date] as ends", binary=BINARY))


def pipelines(conn):
    conn.execute("create table steps (n int unique deferrable initially deferred)")
    with conn.pipeline():
        cursors = [conn.execute("insert into steps values (%s) returning n, random()", [n]) for n in range(30)]
        say("flushed", cursors[3].fetchone())
        last = conn.execute("select count(*) from steps")
    say("pipeline", last.fetchone())

    def broken(*queries):
        # `execute` raises once the error has arrived, so timing would decide whether the last query is sent at all.
        with closing(psycopg.connect(URL, autocommit=True)) as own:
            own.pgconn.enter_pipeline_mode()
            for query in queries:
                own.pgconn.send_query_params(query, None)
            own.pgconn.pipeline_sync()
            return [result for _ in queries for result in iter(own.pgconn.get_result, None)]

    _, failed, skipped = broken(b"insert into steps values (50)", b"select 1/0", b"delete from steps")
    code = failed.error_field(psycopg.pq.DiagnosticField.SQLSTATE).decode()
    say("skipped", code, psycopg.pq.ExecStatus(skipped.status).name)
    say("deferred", failure(lambda: conn.execute("insert into steps values (%s)", [2])))
    conn.cursor().executemany("insert into steps values (%s)", [[n] for n in range(100, 600)])
    say("many", conn.execute("select count(*) from steps").fetchone())


def copies(conn):
    conn.execute("create table lines (n int primary key, text text)")
    cursor = conn.cursor()
    with cursor.copy("copy lines from stdin") as copy:
        for n in range(20_000):
            copy.write_row((n, f"line\t{n}" * 10))
    with cursor.copy("copy lines from stdin (format binary)") as copy:
        copy.set_types(["int4", "text"])
        copy.write_row((-1, None))

    def refused():
        with cursor.copy("copy lines from stdin") as copy:
            copy.write("1\tagain\n")

    say("refused", failure(refused))
    try:
        with cursor.copy("copy lines from stdin") as copy:
            raise KeyError
    except (KeyError, psycopg.Error):
        say("broken off")
    with cursor.copy("copy (select n, random() from lines) to stdout") as copy:
        rows = list(copy.rows())
    say("copied", len(rows))
    say(rows[-1])


def cursors(conn):
    with conn.transaction(), conn.cursor("numbers") as cursor:
        cursor.execute("select n, random() from generate_series(1, %s) n", [250])
        say(cursor.fetchmany(2))
        say("cursor", [column.name for column in cursor.description], len(list(cursor)))
    say("stream", [n for (n,) in conn.cursor().stream("select generate_series(1, 3)")])


def notifications(conn):
    conn.execute("listen jobs")
    with psycopg.connect(URL, autocommit=True) as other:
        for n in range(2):
            other.execute("select pg_notify('jobs', %s || ' ' || random())", [f"job {n}"])
            say(*[(notify.channel, notify.payload) for notify in conn.notifies(stop_after=1)])
    conn.add_notify_handler(lambda notify: say("own", notify.payload))
    conn.execute("notify jobs, 'hello'")
    conn.execute("unlisten jobs")


def cancelling(conn):
    conn.add_notice_handler(lambda _: threading.Timer(0.1, conn.cancel_safe).start())
    say("cancelled", failure(lambda: conn.execute("do $$ begin raise notice 'on'; perform pg_sleep(60); end $$")))


def terminated(conn):
    with psycopg.connect(URL, autocommit=True) as victim:
        conn.execute("select pg_terminate_backend(%s, 10000)", victim.execute("select pg_backend_pid()").fetchone())
        failure(lambda: victim.execute("select 2"))
        say("terminated", victim.closed)


def pooled(conn):
    """With another POOL, other connections prepare the statements, and the jobs come in another order."""
    conn.execute("create table jobs (n int primary key, luck float default random())")

    def configure(fresh):
        fresh.execute("set search_path = public, pg_catalog")
        psycopg.types.TypeInfo.fetch(fresh, "text")
        fresh.commit()

    def job(n):
        try:
            with pool.connection() as own:
                own.execute("select count(*) >= 0 from jobs")
                luck = own.execute("insert into jobs values (%s) returning luck", [n]).fetchone()
                own.execute("select 6 / %s", [n % 5])
                return n, luck
        except psycopg.errors.DivisionByZero:
            return n, None

    check = ConnectionPool.check_connection
    with ConnectionPool(URL, min_size=POOL, configure=configure, check=check) as pool, ThreadPoolExecutor(2) as workers:
        say("pooled", list(workers.map(job, range(20))))


def asynchronous(_):
    async def job(pool, n):
        async with pool.connection() as conn:
            return await (await conn.execute("select %s::int, random()", [n])).fetchone()

    async def main():
        async with AsyncConnectionPool(URL, min_size=max(POOL, 3), open=False) as pool:
            await pool.wait()
            for _ in range(8):
                say(await asyncio.gather(*(job(pool, n) for n in range(3))))

    asyncio.run(main())


for name in sys.argv[1:]:
    with psycopg.connect(URL, autocommit=True) as connection:
        globals()[name](connection)
