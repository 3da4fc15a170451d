"""As client.mjs, on the official Python SDK."""

import json
import os
import sys

import anyio
from mcp import ClientSession, McpError, StdioServerParameters, types
from mcp.client.stdio import stdio_client

steps, command, *args = sys.argv[1:]
replies = ["a summary"]


def say(value):
    print(json.dumps(value), flush=True)


async def sample(_, params):
    say(params.messages[0].content.text)
    content = types.TextContent(type="text", text=replies[-1])
    return types.CreateMessageResult(role="assistant", model="m", content=content)


async def elicit(*_):
    return types.ElicitResult(action="accept", content={"name": "Ada"})


async def list_roots(_):
    return types.ListRootsResult(roots=[types.Root(uri="file:///project")])


async def log(params):
    say(params.data)


async def progress(_done, _total, message):
    say(message)


async def take(session, name, argument=None):
    if name == "ping":
        await session.send_ping()
    elif name == "list":
        say(len((await session.list_tools()).tools))
    elif name == "read":
        say((await session.read_resource("notes://all")).contents[0].text)
    else:
        if name == "consult" and argument:
            replies.append(argument)
        arguments = {"text": argument} if name == "note" else {}
        say((await session.call_tool(name, arguments, progress_callback=progress)).content[0].text)


async def main():
    env = {name: os.environ[name] for name in ["NOTES_TOKEN"] if name in os.environ}
    callbacks = {
        "sampling_callback": sample,
        "elicitation_callback": elicit,
        "list_roots_callback": list_roots,
        "logging_callback": log,
    }
    server = StdioServerParameters(command=command, args=args, env=env)
    async with stdio_client(server) as streams, ClientSession(*streams, **callbacks) as session:
        await session.initialize()
        for step in steps.split(","):
            try:
                await take(session, *step.split("="))
            except McpError as error:
                say(str(error))


anyio.run(main)
