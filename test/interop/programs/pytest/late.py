"""A conftest.py imports this before it loads the plugin."""

from time import time
from urllib.request import urlopen
from uuid import uuid4

import pytest
from seen import ORIGIN, see


@pytest.fixture
def marks(request):
    request.applymarker(pytest.mark.instance)


@pytest.mark.instance
def test_early_names():
    see(urlopen(f"{ORIGIN}/{time()}/{uuid4()}").read().decode())


def test_marked_by_fixture(marks):
    see(urlopen(ORIGIN).read())
