import os
import time
import uuid

import requests
from flask import Flask, Response, request

API = os.environ["API"]
session = requests.Session()
# Not through the session: under --preload, the workers would share its open connection.
BOOT = [uuid.uuid4().hex, requests.get(f"{API}/config").text]
app = Flask(__name__)


@app.post("/ask")
def ask():
    n = request.json["n"]
    answer = session.post(f"{API}/own/{n}", json={"mark": str(uuid.uuid4()), "at": time.time()}).text
    return {"boot": BOOT, "answer": answer, "query": request.args.get("q"), "path": request.path}


@app.get("/stream")
def stream():
    return Response(session.get(f"{API}/piece/{n}").text for n in range(3))


@app.post("/price")
def price():
    quote = session.get(f"{API}/quote").json()
    return {"price": quote.get("price"), **request.json} if os.environ.get("FIXED") else {"price": quote["price"]}
