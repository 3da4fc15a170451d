"""Counts the process's dealings with the outside, from which a test runner learns whether a fixture has any."""

# An audit event with an address to which native code is about to connect.
CONNECT_EVENT = "codeinstances.connect"

count = 0
# How many of them were lookups and connections.
tries = 0


def note_contact() -> None:
    global count
    count += 1


def note_try() -> None:
    global tries
    tries += 1
    note_contact()
