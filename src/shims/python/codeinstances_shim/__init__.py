"""Runs inside a recorded Python program. See docs/shim-protocol.md.

Every process pays for what start.py imports, so `typing`, `json` and `functools` stay out of it.
"""
