"""Makes tokens in the usual ways, and stores each before a response shows it to be a credential."""

import hashlib
import os
import random
import secrets
import uuid

import psycopg
import redis
from fastapi import FastAPI, Response
from flask import Flask

cache = redis.from_url(os.environ["REDIS_URL"])
app, wsgi = FastAPI(), Flask(__name__)
MAKERS = {
    "uuid": lambda: str(uuid.uuid4()),
    "prefixed": lambda: f"sess_{uuid.uuid4().hex}",
    "unkept": lambda: secrets.token_hex(24),
    "derived": lambda: f"{random.getrandbits(160):040x}",
}


@app.post("/cookie/{kind}")
def cookie(kind: str, response: Response):
    token = MAKERS[kind]()
    cache.set(f"session:{token}", os.environ.get("WHO", "ada"))
    print("made", token)
    response.set_cookie("sid", token)


@app.post("/field/{name}")
def field(name: str):
    token = MAKERS["prefixed"]()
    cache.set(f"session:{token}", "ada")
    return {name: token}


@app.post("/database")
def database(response: Response):
    token = uuid.uuid4()
    with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
        query = "select %b::uuid, %s::text"
        stored, _ = connection.execute(query, [token, hashlib.sha256(str(token).encode()).hexdigest()]).fetchone()
    response.set_cookie("sid", str(stored))


@app.post("/reset/{token}")
@wsgi.post("/reset/<token>")
def reset(token: str):
    return {"known": cache.exists(f"reset:{token}")}


@app.post("/orders/{order}")
def orders(order: str):
    return {"known": cache.exists(f"order:{order}")}
