"""The workloads of the PostgreSQL benchmark. Arguments: the URL, the workload and its size."""

import json
import sys
import time

import psycopg

url, workload, size = sys.argv[1], sys.argv[2], int(sys.argv[3])
rows = f"select n, md5(n::text), n / 7.0 from generate_series(1, {size}) n"
with psycopg.connect(url, autocommit=True) as conn:
    conn.execute("create temp table notes (n int, text text)")
    cursor = conn.cursor()
    started = time.perf_counter()
    if workload == "queries":
        for number in range(size):
            assert conn.execute("select %s::int, md5(%s)", [number, "v" * 100]).fetchone()[0] == number
    elif workload == "pipeline":
        cursor.executemany("insert into notes values (%s, %s)", [(number, "v" * 100) for number in range(size)])
    elif workload == "rows":
        assert conn.execute(rows).rowcount == size
    else:
        with cursor.copy("copy notes from stdin") as copy:
            for number in range(size):
                copy.write_row((number, f"the note with the number {number}"))
        assert cursor.rowcount == size
print("figures", json.dumps({"each": (time.perf_counter() - started) * 1000 / size}), file=sys.stderr)
