"""A LangChain tool-calling agent with the time and a UUID in its prompt. Usage: langchain_agent.py ORIGIN"""

import asyncio
import json
import sys
import uuid
from datetime import datetime

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
def find_order(order: str) -> str:
    """Looks an order up."""
    return f"{order} has shipped (checked at {datetime.now()}, ticket {uuid.uuid4()})"


model = ChatOpenAI(model="stand-in", base_url=f"{sys.argv[1]}/v1", api_key="stand-in-key").bind_tools([find_order])


def opening():
    system = SystemMessage(f"It is {datetime.now().isoformat()}. This is conversation {uuid.uuid4()}.")
    return [system, HumanMessage("Where is my order?")]


def ask():
    messages = opening()
    while (reply := model.invoke(messages)).tool_calls:
        messages += [reply, *find_order.batch(reply.tool_calls)]
    return [reply.content, reply.id]


async def ask_async():
    messages = opening()
    while (reply := await model.ainvoke(messages)).tool_calls:
        messages += [reply, *await find_order.abatch(reply.tool_calls)]
    return [reply.content, reply.id]


async def ask_together():
    return await asyncio.gather(ask_async(), ask_async(), ask_async())


answers = [ask()]
answers += asyncio.run(ask_together())
print(json.dumps(answers))
