"""A bookshop's question service: it looks an order up, and has a model word the answer."""

import os
import uuid

import httpx
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()
shop = httpx.AsyncClient(base_url=os.environ["SHOP_URL"])
model = httpx.AsyncClient(base_url=os.environ["MODEL_URL"])


class Question(BaseModel):
    order: int
    text: str


@app.get("/health")
async def health():
    return "ok"


@app.post("/ask")
async def ask(question: Question):
    order = (await shop.get(f"/orders/{question.order}")).json()
    messages = [
        {"role": "system", "content": f"You work for a bookshop. The order is {order}."},
        {"role": "user", "content": question.text},
    ]
    reply = await model.post("/v1/chat/completions", json={"messages": messages, "user": str(uuid.uuid4())})
    answer = reply.json()["choices"][0]["message"]["content"]
    return {"answer": answer, "parcel": order["parcel"]}
