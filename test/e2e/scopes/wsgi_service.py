"""A server with nothing but the standard library, so that it starts quickly and runs on the oldest Python."""

import json
import os
import socket
import sys
import threading
import time
from socketserver import ThreadingMixIn
from urllib.request import urlopen
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, demo_app, make_server

API = os.environ["API"]


def fetch(path):
    return urlopen(API + path).read().decode()


def app(environ, start_response):
    path, headers = environ["PATH_INFO"], [("Content-Type", "application/json")]
    if path == "/total":
        prices = [json.loads(fetch(f"/price/{item}"))["price"] for item in ("tea", "cake")]
        body = {"total": sum(prices), "currency": os.environ.get("CURRENCY", "EUR")}
        headers.append(("X-Version", os.environ.get("VERSION", "1")))
    elif path == "/down":
        body = urlopen(os.environ["DOWN"]).read().decode()
    elif path == "/echo":
        body = len(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])))
    elif path == "/tick":
        due.set()
        body = ticked.wait()
    else:
        body = fetch(path) if path.startswith("/call") else "ok"
    start_response("200 OK", headers)
    return [json.dumps(body).encode()]


def tick():
    due.wait()
    fetch(f"/timer?{time.time()}")
    ticked.set()


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


if os.environ.get("BROKEN"):
    raise ImportError("no module named settings")
if metrics := os.environ.get("METRICS_PORT"):
    # urllib3 does this as it is imported, to see whether there is IPv6.
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
    other = make_server("127.0.0.1", int(metrics), demo_app)
    threading.Thread(target=other.serve_forever, daemon=True).start()
    time.sleep(float(os.environ.get("SLOW_START", 0)))
due, ticked = threading.Event(), threading.Event()
threading.Thread(target=tick, daemon=True).start()
make_server("127.0.0.1", int(sys.argv[1]), app, Server, Quiet).serve_forever()
