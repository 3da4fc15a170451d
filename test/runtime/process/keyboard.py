"""Runs $DRIVE on a real terminal, follows the steps in $STEPS, and prints what the screen got."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import sys
import termios
import time

pid, master = pty.fork()
if pid == 0:
    os.system("stty rows 24 cols 80")
    os.execvp("bash", ["bash", "-c", os.environ["LINE"]])

screen, seen = b"", 0


def read():
    global screen
    if not select.select([master], [], [], 20)[0]:
        os.kill(pid, signal.SIGKILL)
        sys.exit(f"stuck after {screen[-400:]!r}")
    try:
        data = os.read(master, 65536)
    except OSError:
        data = b""
    screen += data
    return data


for action, value in json.loads(os.environ["STEPS"]):
    if action == "expect":
        while not (found := re.search(value.encode(), screen[seen:])):
            if not read():
                sys.exit(f"no {value!r} in {screen[-400:]!r}")
        seen += found.end()
    elif action == "type":
        os.write(master, value.encode())
    elif action == "resize":
        fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", *value, 0, 0))
    elif action == "kill":
        os.kill(pid, getattr(signal, value))
    elif action == "sleep":
        time.sleep(value)
while read():
    pass
os.waitpid(pid, 0)
sys.stdout.buffer.write(screen)
