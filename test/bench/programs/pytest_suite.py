"""The tests of the benchmark `pytest`. Each reads the clock, draws an id and, if there is a port, makes one call."""

import http.client
import os
import ssl
import time
import uuid

import pytest

PORT = os.environ.get("PORT")
context = ssl.create_default_context(cafile=os.environ["ROOTS"])

if os.environ.get("MARKED"):
    pytestmark = pytest.mark.instance


@pytest.mark.parametrize("number", range(int(os.environ["TESTS"])))
def test_asks(number):
    question = f"{number} {time.time()} {uuid.uuid4()}".ljust(1000)
    if PORT:
        connection = http.client.HTTPSConnection("localhost", int(PORT), context=context)
        connection.request("POST", "/text/2000", question)
        assert len(connection.getresponse().read()) > 2000
        connection.close()
