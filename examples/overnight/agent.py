"""Answers one support ticket of a bookshop. It knows nothing about being recorded."""

import argparse
import json
import sys
from datetime import date
from urllib.error import HTTPError
from urllib.request import Request, urlopen

MODEL = "https://model.localhost/v1/chat/completions"
SHOP = "https://shop.localhost"
RULES = "You work for a bookshop. Never promise a refund."
TOOLS = [{"type": "function", "function": {"name": "find_order", "description": "Looks up this ticket's order."}}]


def call(url, body=None):
    data = json.dumps(body).encode() if body else None
    try:
        with urlopen(Request(url, data, {"Content-Type": "application/json"})) as response:
            return json.load(response)
    except HTTPError as error:
        sys.exit(f"{url} answered {error.code}")


def ask_model(messages):
    return call(MODEL, {"model": "stand-in", "messages": messages, "tools": TOOLS})["choices"][0]["message"]


def find_order(task):
    order = call(f"{SHOP}/tickets/{task}/order")
    return f"{order['title']} left on {order['shipment']['day']}"


parser = argparse.ArgumentParser()
parser.add_argument("--task", required=True)
task = parser.parse_args().task

messages = [
    {"role": "system", "content": f"{RULES} It is {date.today()}."},
    {"role": "user", "content": call(f"{SHOP}/tickets/{task}")["question"]},
]
while (reply := ask_model(messages)).get("tool_calls"):
    messages.append(reply)
    for tool_call in reply["tool_calls"]:
        messages.append({"role": "tool", "tool_call_id": tool_call["id"], "content": find_order(task)})
print(reply["content"])
