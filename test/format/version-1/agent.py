"""The program of the other instances. Its source lines key the recorded values, so it is as frozen as they are."""

import datetime
import random
import socket
import sys
import time
import urllib.error
import urllib.request
import uuid

print(socket.gethostbyname("api.example.test"), datetime.datetime.now(), random.random(), flush=True)
for step in range(2):
    try:
        with urllib.request.urlopen(f"https://api.example.test/step/{step}?id={uuid.uuid4()}") as response:
            print(response.read().decode(), flush=True)
    except urllib.error.HTTPError as error:
        print(error.code, flush=True)
if "--hang" in sys.argv:
    time.sleep(600)
