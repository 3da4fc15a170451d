"""Checks that patched functions and types still pass for the real ones, and prints values from libraries."""

import copy
import datetime
import inspect
import json
import logging
import pickle
import random
import sqlite3
import time
import uuid
from unittest import mock

import numpy
import pandas
import pydantic
import uuid_utils
import yaml


class Event(pydantic.BaseModel):
    at: datetime.datetime = pydantic.Field(default_factory=datetime.datetime.now)
    seconds: float = pydantic.Field(default_factory=time.time)
    started: float = pydantic.Field(default_factory=time.monotonic)
    luck: float = pydantic.Field(default_factory=random.random)
    id: uuid.UUID = pydantic.Field(default_factory=uuid.uuid4)


class Holder:
    clock = time.time
    converter = time.gmtime
    draw = random.random


class Moment(datetime.datetime):
    pass


now = datetime.datetime.now()
assert type(now) is datetime.datetime and datetime.datetime.__flags__ & (1 << 9) == 0, "a built-in type"
assert type(Moment.now()) is Moment and type(Moment.today()) is Moment
assert pickle.loads(pickle.dumps(now)) == yaml.safe_load(yaml.safe_dump(now)) == now
assert pandas.Series([now]).dt.year[0] == now.year and pandas.Timestamp(now).to_pydatetime() == now
assert sqlite3.connect(":memory:").execute("select ?", (now,)).fetchone() == (str(now),)
for function in (time.time, time.localtime, random.random, random.choice, uuid.uuid4, datetime.datetime.now):
    assert pickle.loads(pickle.dumps(function)) == copy.deepcopy(function) == function
    assert inspect.isroutine(function) and function.__name__ in repr(function)
assert str(inspect.signature(random.randint)) == "(a, b)"
assert str(inspect.signature(datetime.datetime.now)) == "(tz=None)"
assert Holder().converter(0).tm_year == 1970
with mock.patch("time.time", autospec=True, return_value=5):
    assert time.time() == 5

values = {
    "pydantic": Event().model_dump_json(),
    "attributes": [Holder().clock(), Holder().draw()],
    "logging": logging.Formatter("%(asctime)s").format(logging.makeLogRecord({})),
    "pandas": pandas.Timestamp.now(),
    "sample": pandas.Series(range(1000)).sample(5).tolist(),
    "generator": numpy.random.default_rng().random(),
    "state": numpy.random.RandomState().rand(),
    "global": [numpy.random.rand(), numpy.random.randint(10**9)],
    "uuid_utils": [uuid_utils.uuid4(), uuid_utils.uuid7()],
}
numpy.random.seed(1)
assert [numpy.random.rand(), numpy.random.rand()] == numpy.random.RandomState(1).rand(2).tolist()
print(json.dumps(values, default=str))
