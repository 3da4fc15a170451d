"""Uses redis-py as applications do. Arguments: the scenario, and the protocol's version."""

import asyncio
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import redis
import redis.asyncio

URL, PROTOCOL = os.environ["REDIS_URL"], int(sys.argv[2])


def say(*values):
    print(json.dumps(values, default=repr), flush=True)


def connect(module=redis, **options):
    return module.Redis.from_url(URL, protocol=PROTOCOL, decode_responses=True, **options)


def commands():
    r = connect(db=2, client_name=f"agent-{os.getpid()}")
    say("time", r.time())
    say("strings", r.set("greeting", "grüß\r\ndich"), r.get("greeting"), r.get("absent"), r.incr("n"), r.incr("n"))
    r.hset("user:7", mapping={"name": "Ada", "city": "London"})
    r.zadd("scores", {"a": 1.5, "b": 2})
    say("collections", r.hgetall("user:7"), [list(pair) for pair in r.zrange("scores", 0, -1, withscores=True)])
    binary = redis.Redis.from_url(URL, protocol=PROTOCOL)
    say("binary", binary.set(b"\xff\x00", bytes(range(256))), binary.get(b"\xff\x00") == bytes(range(256)))
    try:
        r.lpush("greeting", "x")
    except redis.ResponseError as error:
        say("error", str(error).split()[0])
    pipeline = r.pipeline(transaction=False)
    for _ in range(300):
        pipeline.incr("many")
    say("pipeline", pipeline.execute() == list(range(1, 301)))

    def double(transaction):
        value = int(transaction.get("n"))
        if value == 2:
            r.incr("n")
        transaction.multi()
        transaction.set("n", value * 2)
        transaction.get("n")

    say("watch", r.transaction(double, "n"))
    script = r.register_script("return {redis.call('INCRBY', KEYS[1], ARGV[1]), {'nested'}}")
    say("script", script(keys=["n"], args=[10]), script(keys=["n"], args=[10]))
    say("stream", r.xadd("log", {"step": "1"}), r.xlen("log"))
    threading.Thread(target=r.rpush, args=("jobs", "job-1")).start()
    say("blocking", list(r.blpop("jobs", 20)), r.blpop("jobs", 0.05))
    try:
        connect(socket_timeout=0.3, retry=None).blpop("never", 0)
    except redis.TimeoutError:
        say("gave up")


def subscriptions():
    r = connect()
    with r.pubsub() as pubsub:

        def hear():
            message = pubsub.get_message(timeout=20)
            say(message["type"], message["channel"], message["data"])

        pubsub.subscribe("news", "sport")
        pubsub.psubscribe("room:*")
        for _ in range(3):
            hear()
        for channel in ("sport", "room:1", "news"):
            r.publish(channel, r.time()[1])
            hear()
        pubsub.punsubscribe()
        hear()
        pubsub.unsubscribe("sport")
        hear()
        r.publish("news", "x" * 400_000)
        say(len(pubsub.get_message(timeout=20)["data"]))


def pooled():
    """The pool's size and the order of the work are settings, which a replay may change."""
    size = int(os.environ.get("POOL", "4"))
    pool = redis.BlockingConnectionPool.from_url(
        URL, protocol=PROTOCOL, db=1, max_connections=size, health_check_interval=float(os.environ.get("CHECK", "0"))
    )
    r = redis.Redis(connection_pool=pool)

    def work(number):
        transaction = r.pipeline()
        transaction.incr("shared").xadd(f"log:{number}", {"n": number})
        return number, transaction.execute(), r.xlen(f"log:{number}")

    numbers = sorted(range(12), reverse=size != 4)
    with ThreadPoolExecutor(size) as threads:
        say(*sorted(threads.map(work, numbers)))


async def concurrent():
    r = connect(redis.asyncio)
    waiting = asyncio.create_task(r.brpop("jobs", 20))
    say("ids", await asyncio.gather(*(r.xadd(f"log:{number}", {"n": number}) for number in range(5))))
    await r.lpush("jobs", "job-1")
    say("blocking", list(await waiting))
    async with r.pubsub(ignore_subscribe_messages=True) as pubsub:
        await pubsub.subscribe("news")
        await pubsub.get_message(timeout=20)
        await r.publish("news", "hello")
        say("message", (await pubsub.get_message(timeout=20))["data"])
    async with r.pipeline() as transaction:
        say("transaction", await transaction.incr("async").incr("async").execute())
    await r.aclose()


for name in sys.argv[1].split(","):
    if name == "asyncio":
        asyncio.run(concurrent())
    else:
        globals()[name]()
