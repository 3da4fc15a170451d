"""Marked tests that share an engine, a pool and a connection."""

import os

import psycopg
import pytest
import redis
import sqlalchemy
from seen import see

pytestmark = [pytest.mark.instance, pytest.mark.parametrize("number", [1, 2])]

URL = os.environ["DATABASE_URL"]
engine = sqlalchemy.create_engine(URL.replace("postgresql", "postgresql+psycopg"))
cache = redis.Redis.from_url(os.environ["REDIS_URL"])


@pytest.fixture(scope="session")
def connection():
    with psycopg.connect(URL) as opened:
        yield opened


def test_engine(number):
    with engine.connect() as opened:
        see(opened.scalar(sqlalchemy.text(f"select random() + {number}")))


def test_connection(connection, number):
    see(connection.execute("select random() + %s", [number]).fetchone())


def test_cache(number):
    see(cache.time(), cache.incrby("count", number))
