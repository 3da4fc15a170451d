"""Tests that go wrong when CHANGED is set."""

import ctypes
import os
import socket
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from seen import ORIGIN, see

pytestmark = pytest.mark.instance

CHANGED = bool(os.environ.get("CHANGED"))
address = urlsplit(ORIGIN)
held = []


def get(path):
    return urlopen(ORIGIN + path).read()


@pytest.fixture(scope="module")
def deletes():
    yield
    if CHANGED:
        with suppress(OSError):
            get("/delete")


def test_swallows():
    with suppress(OSError):
        get(f"/ask?changed={CHANGED}")


def test_raises():
    get(f"/ask?changed={CHANGED}")


def test_leaves_out():
    if not CHANGED:
        get("/ask")


@pytest.mark.xfail
def test_expected_to_fail():
    get(f"/ask?changed={CHANGED}")
    raise AssertionError


def test_goes_round():
    if CHANGED:
        held.append(socket.socket())
        family = bytes(ctypes.c_ushort(socket.AF_INET))
        to = family + address.port.to_bytes(2, "big") + socket.inet_aton(address.hostname) + bytes(8)
        ctypes.CDLL(None).connect(held[0].fileno(), to, len(to))


@pytest.mark.instance(ignore=["changed"])
def test_ignores(deletes):
    see(get(f"/ask?changed={CHANGED}"))


def test_project_ignores():
    see(get(f"/ask?attempt={CHANGED}"))


@pytest.mark.skip
def test_skipped():
    socket.create_connection((address.hostname, address.port))
