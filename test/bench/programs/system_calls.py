"""Times the system calls that the gate is told of. Usage: system_calls.py PORT"""

import http.client
import json
import os
import socket
import ssl
import sys
import time

own = socket.create_server(("127.0.0.1", 0))
one, other = socket.socketpair()
trusting = ssl.create_default_context()


def microseconds(act, times):
    started = time.perf_counter()
    for _ in range(times):
        act()
    return (time.perf_counter() - started) / times * 1e6


def connect_to_own_server():
    socket.create_connection(own.getsockname()).close()
    own.accept()[0].close()


def call_on_new_connection():
    client = http.client.HTTPSConnection("localhost", int(sys.argv[1]), context=trusting)
    client.request("GET", "/text/100")
    client.getresponse().read()
    client.close()


ACTS = {
    "`getppid`, which the filter lets by": (os.getppid, 100_000),
    "`sendmsg` and `recvmsg`": (lambda: (one.sendmsg([b"x"]), other.recvmsg(1)), 10_000),
    "A connection to the run's own server": (connect_to_own_server, 300),
    "An HTTPS call on a new connection": (call_on_new_connection, 300),
}
print("figures", json.dumps({name: microseconds(*act) for name, act in ACTS.items()}), file=sys.stderr)
