"""The workloads of the benchmarks: client.py PORT WORKLOAD ARGUMENT...

A checksum of the answers goes to stdout, so a replay that serves other bytes fails. Timings go to stderr.
"""

import ctypes
import http.client
import json
import os
import random
import re
import selectors
import ssl
import string
import sys
import time
import zlib
from urllib.parse import urlsplit

PORT = int(sys.argv[1])
HEADERS = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['API_KEY_1']}"}
CONTEXT = ssl.create_default_context()
generator = random.Random(1)
WORDS = ["".join(generator.choices(string.ascii_lowercase, k=generator.randint(2, 9))) for _ in range(5000)]
libc, timespec = ctypes.CDLL(None), (ctypes.c_long * 2)()
checksum = 0


def now():
    """Milliseconds of the real monotonic clock, which no replay reaches."""
    libc.clock_gettime(time.CLOCK_MONOTONIC, timespec)
    return timespec[0] * 1e3 + timespec[1] / 1e6


def prose(size):
    words = (WORDS[int(generator.random() * generator.random() * generator.random() * 5000)] for _ in range(size // 4))
    return " ".join(words)[:size]


def connect():
    proxy = urlsplit(os.environ.get("https_proxy", ""))
    if not proxy.port or proxy.username:
        return http.client.HTTPSConnection("localhost", PORT, context=CONTEXT)
    connection = http.client.HTTPSConnection(proxy.hostname, proxy.port, context=CONTEXT)
    connection.set_tunnel("localhost", PORT)
    return connection


def took(answer):
    global checksum
    checksum = zlib.crc32(answer, checksum)
    return answer


def poster(status=200):
    connection = connect()

    def post(path, body):
        connection.request("POST", path, body, HEADERS)
        response = connection.getresponse()
        assert response.status == status, response.status
        return took(response.read())

    return post


def calls(count, role="user", status="200"):
    post, text = poster(int(status)), prose(min(int(count), 10_000) * 1000)
    post("/text/1", json.dumps({role: 1}).encode())
    times = [now()]
    for number in range(int(count)):
        start = number * 950 % (len(text) - 950)
        message = {"role": role, "content": text[start : start + 950]}
        post("/text/1900", json.dumps({"seed": number, "messages": [message]}).encode())
        times.append(now())
    return {"first": (times[2000] - times[0]) / 2000, "last": (times[-1] - times[-2001]) / 2000}


def turns(count):
    post, histories, sent = poster(), [[], []], 0
    for turn in range(int(count)):
        history = histories[turn % 2]
        history.append({"role": "user", "content": prose(2000)})
        body = json.dumps({"model": "stand-in", "messages": history[-299:]}).encode()
        history.append(json.loads(post("/text/1000", body))["choices"][0]["message"])
        sent += len(body)
    return {"sent": sent}


def conversation(count, system):
    post, history, sent = poster(), [{"role": "system", "content": system}], 0
    for _ in range(int(count)):
        history.append({"role": "user", "content": prose(800)})
        body = json.dumps({"model": "stand-in", "messages": history}).encode()
        history.append(json.loads(post("/text/400", body))["choices"][0]["message"])
        sent += len(body)
    return {"sent": sent}


def questions(count):
    post, document = poster(), prose(4_000_000)
    for _ in range(int(count)):
        message = {"role": "user", "content": f"{document}\n\nQuestion: {prose(80)}"}
        post("/text/400", json.dumps({"model": "stand-in", "messages": [message]}).encode())
    return {}


def connections(count):
    """Gives the recorder's peak memory after each third of them."""
    peaks = []
    for number in range(1, int(count) + 1):
        poster()("/text/1900", b"{}")
        if number % (int(count) // 3) == 0:
            peaks.append(recorder_peak())
    return {"peaks": peaks}


def recorder_peak():
    """In MB. The recorder is the nearest process above this one that has many threads."""
    pid = os.getppid()
    while True:
        with open(f"/proc/{pid}/status") as file:
            status = dict(line.split(":", 1) for line in file)
        if int(status["Threads"]) > 3:
            return int(status["VmHWM"].split()[0]) * 1024 / 1e6
        pid = int(status["PPid"])


def streams(count, rate):
    selector, delays, connections = selectors.DefaultSelector(), [], [connect() for _ in range(int(count))]
    for connection in connections:
        connection.connect()
    for connection in connections:
        connection.request("GET", f"/stream/{rate}")
        connection.sock.setblocking(False)
        selector.register(connection.sock, selectors.EVENT_READ)
    # What comes while the requests still go out has waited for us, not for the proxy.
    reading_since = now() + 100
    while selector.get_map():
        for key, _ in selector.select():
            try:
                data = key.fileobj.recv(65536)
            except ssl.SSLWantReadError:
                continue
            arrived, stamps = now(), [int(stamp) / 1e6 for stamp in re.findall(rb'"sent":"(\d+)"', data)]
            delays += [(stamp - reading_since, arrived - stamp) for stamp in stamps if stamp > reading_since]
            if not data or data.endswith(b"0\r\n\r\n"):
                selector.unregister(key.fileobj)
    every, later = (sorted(delay for age, delay in delays if age > since) for since in (0, 2000))
    return {
        "median": every[len(every) // 2],
        "p99": every[len(every) * 99 // 100],
        "later": later[len(later) * 99 // 100],
    }


def download(kind, megabytes, pause="0"):
    connection = connect()
    connection.request("GET", f"/{kind}/{megabytes}")
    started, response = now(), connection.getresponse()
    while took(response.read(1_000_000)):
        libc.usleep(int(pause) * 1000)
    return {"speed": int(megabytes) * 1000 / (now() - started)}


def upload(megabytes):
    connection, noise = connect(), random.Random(2)
    pieces = (noise.randbytes(1_000_000) for _ in range(int(megabytes)))
    started = now()
    connection.request("PUT", "/text/1", pieces, {"Content-Length": str(int(megabytes) * 1_000_000)})
    took(connection.getresponse().read())
    return {"speed": int(megabytes) * 1000 / (now() - started)}


figures = globals()[sys.argv[2]](*sys.argv[3:])
print(checksum)
print("figures", json.dumps(figures), file=sys.stderr)
