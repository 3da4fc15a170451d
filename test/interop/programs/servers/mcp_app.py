"""Run by itself it is an MCP server. As an application, its requests call that over a shared session or their own."""

import os
import sys
import uuid
from contextlib import asynccontextmanager

if __name__ == "__main__":
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("tools", log_level="ERROR", port=int(sys.argv[1]) if sys.argv[1:] else 0)

    @server.tool("remote" if sys.argv[1:] else "local")
    def mark(word: str) -> str:
        return f"{word} {uuid.uuid4()}"

    sys.exit(server.run("streamable-http" if sys.argv[1:] else "stdio"))

from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route

sessions = {}


@asynccontextmanager
async def connected(transport):
    async with transport as streams, ClientSession(*streams[:2]) as session:
        await session.initialize()
        await session.list_tools()
        yield session


def local():
    return connected(stdio_client(StdioServerParameters(command=sys.executable, args=[__file__])))


@asynccontextmanager
async def lifespan(_):
    async with local() as sessions["local"], connected(streamable_http_client(os.environ["MCP"])) as sessions["remote"]:
        yield


async def call(request):
    kind, arguments = request.path_params["kind"], {"word": request.url.path}
    if kind != "own":
        return PlainTextResponse((await sessions[kind].call_tool(kind, arguments)).content[0].text)
    async with local() as session:
        return PlainTextResponse((await session.call_tool("local", arguments)).content[0].text)


app = Starlette(routes=[Route("/{kind}/{n}", call, methods=["POST"])], lifespan=lifespan)
