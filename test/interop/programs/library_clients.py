"""Fetches /CLIENT from each origin with each HTTP library. Usage: library_clients.py ORIGIN..."""

import asyncio
import json
import sys

import aiohttp
import boto3
import botocore.config
import certifi
import httpx
import requests
import urllib3
import uvloop


def with_requests(url):
    return requests.get(url).text


def with_requests_ignoring_env(url):
    session = requests.Session()
    session.trust_env = False
    return session.get(url).text


def with_httpx(url):
    return httpx.get(url).text


def with_httpx_ignoring_env(url):
    return httpx.get(url, trust_env=False).text


def with_urllib3(url):
    return urllib3.PoolManager(ca_certs=certifi.where()).request("GET", url).data.decode()


def with_boto3(url):
    origin, bucket, key = url.rsplit("/", 2)
    s3 = boto3.client(
        "s3",
        endpoint_url=origin,
        region_name="us-east-1",
        aws_access_key_id="stand-in",
        aws_secret_access_key="stand-in",
        config=botocore.config.Config(s3={"addressing_style": "path"}),
    )
    return s3.get_object(Bucket=bucket, Key=key)["Body"].read().decode()


async def with_async_httpx(url):
    async with httpx.AsyncClient() as client:
        return (await client.get(url)).text


async def with_async_httpx_ignoring_env(url):
    async with httpx.AsyncClient(trust_env=False) as client:
        return (await client.get(url)).text


async def with_aiohttp(url):
    async with aiohttp.ClientSession() as session, session.get(url) as response:
        return await response.text()


for origin in sys.argv[1:]:
    for client in (
        with_requests,
        with_requests_ignoring_env,
        with_httpx,
        with_httpx_ignoring_env,
        with_urllib3,
        with_boto3,
    ):
        url = f"{origin}/sync/{client.__name__}"
        print(json.dumps([url, client(url)]))
    for loop in (asyncio, uvloop):
        for client in (with_async_httpx, with_async_httpx_ignoring_env, with_aiohttp):
            url = f"{origin}/{loop.__name__}/{client.__name__}"
            print(json.dumps([url, loop.run(client(url))]))
