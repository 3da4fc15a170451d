"""Starts `tool` in every way that Python has, and prints all that the caller can see. See spawning.test.ts."""

import asyncio
import os
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

TOOL = os.path.abspath("bin/tool")
TRACEBACKS = open("tracebacks", "w")


def show(name, action):
    try:
        result = action()
    except Exception as error:
        result = (type(error).__name__, str(error), getattr(error, "filename", None))
        traceback.print_exc(file=TRACEBACKS)
    print(name, repr(result), flush=True)


def run(*args, **options):
    return subprocess.run(*args, **{"capture_output": True, **options})


def forked(become):
    if (pid := os.fork()) == 0:
        show("in the child", become)
        os._exit(9)
    return os.waitpid(pid, 0)[1]


def piped_spawn():
    reading, writing = os.pipe()
    os.write(writing, b"spawned input")
    os.close(writing)
    actions = [(os.POSIX_SPAWN_DUP2, reading, 0)]
    return os.waitpid(os.posix_spawnp("tool", ["tool", "read"], os.environ, file_actions=actions), 0)[1]


async def talk(starting):
    process = await starting
    return await process.communicate(b"async input"), process.returncode


def with_loop(name, run_loop):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    show(f"{name} exec", lambda: run_loop(talk(asyncio.create_subprocess_exec("tool", "read", cwd="sub", **pipes))))
    show(f"{name} shell", lambda: run_loop(talk(asyncio.create_subprocess_shell("tool read | tr a-z A-Z", **pipes))))
    show(f"{name} missing", lambda: run_loop(talk(asyncio.create_subprocess_exec("late", **pipes))))


def standard_library():
    show("which", lambda: [shutil.which("tool"), shutil.which(b"tool"), shutil.which("late"), shutil.which("sh")])
    show("list", lambda: run(["tool", "a b", "", "é"], text=True))
    show("bytes and paths", lambda: run([Path(TOOL), b"bytes", Path("a/b")], cwd=Path("sub")))
    show("one path", lambda: run(Path(TOOL)))
    show("relative", lambda: run(iter(["../bin/tool"]), cwd=b"sub").stdout)
    show("empty env", lambda: run([TOOL, "env"], env={}))
    show("own env", lambda: run(["tool", "env"], env={b"PATH": os.environb[b"PATH"], b"COLOUR": b"red"}))
    show("own proxy", lambda: run([TOOL, "env"], env={"https_proxy": "http://127.0.0.1:1", "SSL_CERT_FILE": "mine"}))
    os.putenv("COLOUR", "green")
    show("putenv", lambda: run(["tool", "env"]))
    show("executable", lambda: run(["another name", "x"], executable="tool"))
    show("input", lambda: run(["tool", "read"], input=b"piped\0\xff"))
    show("failure", lambda: run(["tool", "fail"], check=True))
    show("signal", lambda: run(["tool", "die"], check=True))
    show("shell", lambda: run("cd sub && COLOUR=blue tool env | cat", shell=True))
    show("other shell", lambda: run(["tool $0 $1", "x", "y"], shell=True, executable="bash"))
    show("explicit shell", lambda: run(["sh", "-ec", "env tool wrapped"]))
    show("wrapper", lambda: run(["env", "COLOUR=grey", "tool", "env"]))
    show("not kept", lambda: run("echo 'a; tool'", shell=True))
    show("getoutput", lambda: subprocess.getstatusoutput("tool fail"))
    show("missing", lambda: run(["late"]))
    show("missing path", lambda: run([Path("bin/late")]))
    show("forbidden", lambda: run(["locked"]))
    show("no first line", lambda: run(["headless"]))
    show("no folder", lambda: run(["tool"], cwd=Path("later")))
    show("wrong type", lambda: run(["tool", 1]))
    show("NUL", lambda: run(["tool", "\0"]))
    show("system", lambda: os.system("tool fail"))
    show("popen", lambda: os.popen("tool popen").read())
    show("posix_spawn", lambda: os.waitpid(os.posix_spawn(TOOL, ["tool", "env"], {"COLOUR": "pink"}), 0)[1])
    show("posix_spawnp", piped_spawn)
    show("posix_spawnp missing", lambda: os.posix_spawnp("late", ["late"], {}))
    show("spawnlp", lambda: os.spawnlp(os.P_WAIT, "tool", "tool", "fail"))
    show("execv", lambda: forked(lambda: os.execv(TOOL, ["tool", "execv"])))
    show("execlpe", lambda: forked(lambda: os.execlpe("tool", "tool", "env", {**os.environ, "COLOUR": "tan"})))
    show("execvp missing", lambda: forked(lambda: os.execvp("late", ["late"])))
    with_loop("asyncio", asyncio.run)


def libraries():
    import anyio
    import uvloop

    with_loop("uvloop", uvloop.run)
    show("anyio", lambda: anyio.run(lambda: anyio.run_process(["tool", "read"], input=b"anyio input")))


{"standard library": standard_library, "libraries": libraries}[sys.argv[1]]()
