"""A worker with two consumers. The second asks for work while the first holds a job that it hasn't begun."""

import os
import socket
import threading
from urllib.parse import urlsplit
from urllib.request import urlopen

import codeinstances

API = os.environ["API"]
SECOND = os.environ.get("SECOND")


def fetch(path):
    return urlopen(API + path).read().decode()


def consume_too():
    if SECOND == "unread":
        with socket.create_connection(("127.0.0.1", urlsplit(os.environ["BROKER"]).port)) as broker:
            broker.sendall(b"AMQP\x00\x00\x09\x01")
            broker.recv(1)
    else:
        fetch(SECOND)


if settings := os.environ.get("SETTINGS"):
    fetch(settings)
name = fetch("/next")
if SECOND:
    second = threading.Thread(target=consume_too, daemon=True)
    second.start()
    second.join(None if SECOND == "unread" else 0.5)
with codeinstances.run(name):
    fetch("/work")
