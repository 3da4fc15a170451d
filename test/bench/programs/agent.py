"""An agent on OpenAI's SDK: 50 streamed turns, each of which calls a tool. Usage: agent.py PORT"""

import json
import os
import sys

from openai import OpenAI

client = OpenAI(base_url=f"https://localhost:{sys.argv[1]}/v1", api_key=os.environ["API_KEY_1"])
parameters = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
tools = [{"type": "function", "function": {"name": "search", "parameters": parameters}}]
messages = [{"role": "user", "content": "Find out all that you can."}]
for turn in range(50):
    text, calls = "", []
    for chunk in client.chat.completions.create(model="gpt-4o", messages=messages, tools=tools, stream=True):
        for choice in chunk.choices:
            text += choice.delta.content or ""
            calls += [call.model_dump(exclude={"index"}) for call in choice.delta.tool_calls or []]
    messages.append({"role": "assistant", "content": text, "tool_calls": calls})
    for call in calls:
        query = json.loads(call["function"]["arguments"])["query"]
        found = "\n".join(f"{number}: {query}" for number in range(60))
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": found})
    print(turn, text[:40])
