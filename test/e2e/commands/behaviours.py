"""Prints how commands behave. It must print the same alone, while it is recorded and on replay."""

import fcntl
import hashlib
import os
import pty
import signal
import struct
import subprocess
import sys
import tempfile
import termios
from subprocess import PIPE, STDOUT, Popen


def sh(script):
    return ["sh", "-c", script]


def run(command, **options):
    done = subprocess.run(command, **{"stdout": PIPE, "stderr": PIPE, **options}, check=False)
    return done.returncode, done.stdout, done.stderr


def started(script, **options):
    """The script prints a line once it is ready."""
    process = Popen(sh(script), stdout=PIPE, bufsize=0, **options)
    return process, process.stdout.readline()


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def streams_and_status():
    return run(sh("cat /dev/stdin >/dev/stdout; echo problem >/dev/stderr; exit 3"), input=b"\0\xff text")


def one_pipe_for_both():
    return run(sh("for n in 1 2 3 4 5 6 7 8; do echo out $n; echo err $n >&2; done"), stderr=STDOUT)


def inherited_input_stays():
    return run(sh("echo reads nothing")), sys.stdin.read()


def input_left_unread():
    return run(sh("head -c 3"), input=b"abcdefg\n" * 500_000)


def conversation():
    process = Popen(sh('while printf "key s"; read line; do echo "<$line>"; done'), stdin=PIPE, stdout=PIPE, bufsize=0)
    said = []
    for line in (b"one\n", b"two\n"):
        said.append(b"".join(process.stdout.read(1) for _ in range(5)))
        process.stdin.write(line)
        said.append(process.stdout.readline())
    return said, process.communicate(), process.returncode


def large_both_ways():
    code, out, _ = run(sh("tr a-z A-Z"), input=b"".join(b"line %d\n" % n for n in range(400_000)))
    return code, hashlib.sha256(out).hexdigest()


def files():
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as taken:
        given.write(b"skipped\nfirst\nsecond\n")
        given.flush()
        os.lseek(given.fileno(), 8, os.SEEK_SET)
        run(sh('read line; echo "<$line>"'), stdin=given, stdout=taken)
        taken.seek(0)
        return taken.read(), os.read(given.fileno(), 100)


def terminal():
    ours, theirs = pty.openpty()
    process = Popen(sh("test -t 1 && echo terminal"), stdout=theirs)
    os.close(theirs)
    return process.wait(), os.read(ours, 100)


def trapped_signal():
    process, _ = started("trap 'echo tidied; exit 7' TERM; echo ready; while :; do sleep 0.05; done")
    process.terminate()
    return process.communicate(), process.returncode


def signal_to_the_group_comes_once():
    counter = "process.on('SIGUSR2', () => console.log('got it')); process.stdin.resume(); console.log('ready')"
    process, _ = started(f'exec "{sys.argv[1]}" -e "{counter}"', stdin=PIPE, start_new_session=True)
    os.killpg(process.pid, signal.SIGUSR2)
    return process.stdout.readline(), process.communicate(), process.returncode


def death_by_signal():
    return [run(sh(f"kill -{name} $$"))[0] for name in ("SEGV", "KILL", "PIPE", "USR1")]


def killed():
    process, pid = started("echo $$; exec sleep 1000")
    process.kill()
    code = process.wait()
    while is_alive(int(pid)):
        os.sched_yield()
    return code


def terminated_with_output_unread():
    process, _ = started("exec yes")
    # Until the pipe is full.
    while struct.unpack("i", fcntl.ioctl(process.stdout, termios.FIONREAD, b"1234"))[0] < 32_768:
        os.sched_yield()
    process.terminate()
    return process.wait()


def reader_leaves():
    process, _ = started("exec yes again")
    process.stdout.close()
    return process.wait()


def output_closed_early():
    process, _ = started("echo ready; exec >&-; read line; exit $line", stdin=PIPE)
    rest = process.stdout.read()
    process.stdin.write(b"4\n")
    return rest, process.wait()


def background_process():
    """The process in the background prints only once the command is known to have ended."""
    process, first = started("echo first; (until [ -e go ]; do sleep 0.05; done; rm go; echo late) &")
    code = process.wait()
    open("go", "w").close()
    return first, code, process.stdout.read()


def pipeline():
    first = Popen(sh("seq 5"), stdout=PIPE)
    return run(sh("sort -r"), stdin=first.stdout), first.wait()


def words_folder_and_environment():
    words = ["", "-x", "--", "two\nlines", "é'\"$HOME"]
    given = {"PATH": os.environ["PATH"], "NODE_OPTIONS": "--no-such-option", "A": "b c"}
    return (
        run(
            [*sh('printf "[%s]" "$@" "$PWD"; env | grep -v -e PATH -e CODEINSTANCES_COMMAND | sort'), "sh", *words],
            cwd="/usr",
            env=given,
        ),
        run(sh("env | grep -ic -e proxy -e cert -e pythonhash -e pythonpath -e node_options")),
    )


def bytes_that_are_not_text():
    return run([*sh('printf "%s|%s|%s" "$0" "$1" "$A"'), "é", b"caf\xe9\n"], env={**os.environ, "A": "\udcff"})


for name in sys.argv[2:]:
    print(name, globals()[name](), flush=True)
