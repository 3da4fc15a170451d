"""As server.mjs, on the official Python SDK."""

import os
import sys
from uuid import uuid4

import anyio
from mcp.server.fastmcp import Context, FastMCP
from mcp.types import SamplingMessage, TextContent
from pydantic import BaseModel

mcp = FastMCP("notes", log_level="ERROR")
notes = []


class Form(BaseModel):
    name: str


def served(name, text):
    with open("served.log", "a") as log:
        print(name, file=log)
    return f"{text} {uuid4()}"


@mcp.tool()
def note(text: str) -> str:
    notes.append(text)
    return served("note", f"{len(notes)} kept")


@mcp.tool()
async def work(context: Context) -> str:
    for progress in (1, 2):
        await context.report_progress(progress, message=str(uuid4()))
        await context.info(str(uuid4()))
    await context.session.send_ping()
    return served("work", "worked")


@mcp.tool()
async def consult(context: Context) -> str:
    question = SamplingMessage(role="user", content=TextContent(type="text", text=str(uuid4())))
    reply = await context.session.create_message([question], max_tokens=9)
    form = await context.elicit("Who?", Form)
    roots = await context.session.list_roots()
    return served("consult", f"{reply.content.text} {form.data.name} {roots.roots[0].uri}")


@mcp.tool()
async def hang(context: Context) -> str:
    await context.report_progress(1)
    await anyio.sleep_forever()
    return ""


@mcp.tool()
def whoami() -> str:
    return served("whoami", f"{os.environ['NOTES_TOKEN']} {' '.join(sys.argv[1:])}")


@mcp.tool()
def crash() -> str:
    print(f"giving up {uuid4()}", file=sys.stderr, flush=True)
    os._exit(3)


@mcp.resource("notes://all")
def everything() -> str:
    return str(uuid4())


print(f"listening {uuid4()}", file=sys.stderr, flush=True)
mcp.run()
