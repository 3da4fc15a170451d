"""A tool-calling agent on the openai and anthropic SDKs. Usage: sdk_agent.py PROMPT ORIGIN..."""

import json
import sys

import anthropic
import openai

SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
KEY = "stand-in-key"


def find_order(order):
    return f"{order} has shipped"


def run_openai(origin, prompt, streamed):
    completions = openai.OpenAI(base_url=f"{origin}/v1", api_key=KEY).chat.completions
    messages = [{"role": "user", "content": prompt}]
    tools = [{"type": "function", "function": {"name": "find_order", "parameters": SCHEMA}}]
    while True:
        if streamed:
            with completions.stream(model="stand-in", messages=messages, tools=tools) as stream:
                reply = stream.get_final_completion().choices[0].message
        else:
            reply = completions.create(model="stand-in", messages=messages, tools=tools).choices[0].message
        if not reply.tool_calls:
            return reply.content
        messages.append(reply.to_dict())
        for call in reply.tool_calls:
            result = find_order(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def run_anthropic(origin, prompt, streamed):
    client = anthropic.Anthropic(base_url=origin, api_key=KEY)
    messages = [{"role": "user", "content": prompt}]
    request = {"model": "stand-in", "max_tokens": 100, "tools": [{"name": "find_order", "input_schema": SCHEMA}]}
    while True:
        if streamed:
            with client.messages.stream(messages=messages, **request) as stream:
                reply = stream.get_final_message()
        else:
            reply = client.messages.create(messages=messages, **request)
        block = reply.content[0]
        if reply.stop_reason != "tool_use":
            return block.text
        result = {"type": "tool_result", "tool_use_id": block.id, "content": find_order(**block.input)}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


for origin in sys.argv[2:]:
    for run in (run_openai, run_anthropic):
        for streamed in (False, True):
            try:
                print(json.dumps(run(origin, sys.argv[1], streamed)))
            except (openai.BadRequestError, anthropic.BadRequestError) as error:
                print(json.dumps(f"{type(error).__name__}: {error}"))
