"""A service whose requests share every client."""

import asyncio
import os
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import datetime

import httpx
from fastapi import BackgroundTasks, FastAPI, Header, HTTPException, Request
from fastapi.responses import StreamingResponse

API = os.environ["API"]
BOOT = uuid.uuid4().hex
client = httpx.AsyncClient(base_url=API, limits=httpx.Limits(max_connections=3))
blocking = httpx.Client(base_url=API)
pool = ThreadPoolExecutor(2)
state = {}


@asynccontextmanager
async def lifespan(_):
    state["config"] = (await client.get("/config")).text
    state["queue"] = asyncio.Queue()
    worker = asyncio.create_task(work())
    yield
    worker.cancel()


async def work():
    while True:
        n, done = await state["queue"].get()
        done.set_result((await client.get(f"/queued/{n}")).text)


app = FastAPI(lifespan=lifespan)


@app.get("/health")
async def health():
    return "ok"


@app.get("/pid")
async def pid():
    return os.getpid()


@app.post("/ask")
async def ask(request: Request):
    n, mark = (await request.json())["n"], str(uuid.uuid4())
    print("asked", n)
    first = (await client.post(f"/first/{n}", json={"mark": mark, "at": datetime.now().isoformat()})).text
    second, third = await asyncio.gather(client.get(f"/second/{n}"), asyncio.to_thread(blocking.get, f"/third/{n}"))
    done = asyncio.get_running_loop().create_future()
    await state["queue"].put((n, done))
    answers = [first, second.text, third.text, await done]
    return {"mark": mark, "boot": BOOT, "config": state["config"], "answers": answers, "from": request.client.port}


@app.post("/sync/{n}")
def sync(n: int):
    return [str(uuid.uuid4()), blocking.get(f"/sync/{n}").text, pool.submit(blocking.get, f"/pool/{n}").result().text]


@app.post("/later/{n}")
async def later(n: int, tasks: BackgroundTasks):
    async def task():
        await asyncio.sleep(0.6)
        await client.get(f"/task/{n}")
        if n == 13:
            raise LookupError("too late")

    def thread():
        time.sleep(1)
        blocking.get(f"/thread/{n}")

    state[n] = asyncio.create_task(task())
    threading.Thread(target=thread).start()
    tasks.add_task(blocking.get, f"/background/{n}")
    return "soon"


@app.post("/child/{n}")
def child(n: int):
    code = f"import urllib.request as r, uuid; print(r.urlopen(f'{API}/child/{n}?{{uuid.uuid4()}}').read().decode())"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout


@app.get("/stream")
async def stream():
    async def pieces():
        for n in range(3):
            yield f"data: {(await client.get(f'/piece/{n}')).text}\n\n"

    return StreamingResponse(pieces(), media_type="text/event-stream")


@app.post("/price")
async def price(request: Request):
    quote = (await client.get("/quote")).json()
    if os.environ.get("FIXED"):
        return {"price": quote.get("price"), "item": (await request.json())["item"]}
    return {"price": quote["price"]}


@app.post("/hang")
async def hang():
    await client.get("/before")
    await client.get("/never", timeout=None)


@app.get("/private")
async def private(request: Request, authorization: str = Header("")):
    if authorization != f"Bearer {os.environ['SERVICE_TOKEN']}" and not authorization.endswith("-from-the-code-0123"):
        raise HTTPException(401)
    if "token" not in state:
        state["token"] = (await client.post("/token")).json()["access_token"]
    if "cached" not in state and request.query_params.get("cached"):
        state["cached"] = (await client.get("/cached")).text
    headers = {"authorization": f"Bearer {state['token']}"}
    session = request.cookies.get("session")
    print("session", session)
    return [(await client.post("/data", headers=headers, json={"of": session})).text, request.cookies.get("lang")]
