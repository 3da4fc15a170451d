"""Sends trailers, and on the way leaves the shim with no descriptor for a moment."""

import resource


async def app(facts, _receive, send):
    if facts["type"] != "http":
        return
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    await send({"type": "http.response.start", "status": 200, "headers": [], "trailers": True})
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    await send({"type": "http.response.body", "body": b"lost", "more_body": True})
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    await send({"type": "http.response.body", "body": b"kept"})
    await send({"type": "http.response.trailers", "headers": [(b"x-total", b"1")]})
