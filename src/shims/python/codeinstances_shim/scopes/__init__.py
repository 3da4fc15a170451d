"""Tells a server's requests, and a worker's jobs, apart. See "Requests and jobs" in docs/shim-protocol.md."""
