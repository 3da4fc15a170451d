"""The shim inside a test runner's process, where it is switched on for one test at a time.

A plugin calls `switch`. See docs/runner-protocol.md.
"""
