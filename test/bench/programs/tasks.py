"""100,000 asyncio tasks, each of which reads a UUID and the time."""

import asyncio
import time
import uuid
import zlib


async def task():
    await asyncio.sleep(0)
    return f"{uuid.uuid4()} {time.time()}"


async def main():
    lines = await asyncio.gather(*(task() for _ in range(100_000)))
    print(zlib.crc32("".join(lines).encode()))


asyncio.run(main())
