import { expect } from "bun:test";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { cleanUpLater } from "../support/cleanup.ts";
import { Running } from "../support/running.ts";
import { testWith } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { barePython, describeGate, FAR_AWAY, inContainer, ONE_RUNTIME, OWN_ADDRESS } from "./support.ts";

const testPython = testWith("python3", "cc");

/** Tries each way of connecting, and prints all that a program can see of it. */
const CONNECTING = `
import errno, os, select, signal, socket, sys
far, port, closed = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
def show(what, act):
    try: print(what, act())
    except OSError as error: print(what, errno.errorcode.get(error.errno, type(error).__name__))
def without_waiting(address, patience):
    client = socket.socket()
    client.setblocking(False)
    first = client.connect_ex(address)
    if first != errno.EINPROGRESS: raise OSError(first, "")
    if not select.select([], [client], [], patience)[1]:
        return "still connecting", errno.errorcode[client.connect_ex(address)], client.close()
    if error := client.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR): raise OSError(error, "")
    return client.connect_ex(address), client.getpeername() == address, ask(client)
def ask(client):
    client.setblocking(True)
    client.sendall(b"GET / HTTP/1.1\\r\\nHost: server\\r\\n\\r\\n")
    return client.recv(15), client.close()
def interrupted():
    def ring(*_): raise TimeoutError()
    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, 0.6)
    with socket.socket() as client: client.connect((far + ".1", 80))
show("refused", lambda: socket.socket().connect(("127.0.0.1", closed)))
show("refused at once", lambda: without_waiting(("127.0.0.1", closed), 5))
show("no route", lambda: socket.socket().connect(("203.0.113.1", 80)))
show("no route at once", lambda: without_waiting(("203.0.113.1", 80), 5))
show("silent", lambda: without_waiting((far + ".1", 80), 0.6))
show("interrupted", interrupted)
show("no such socket", lambda: socket.socket(socket.AF_UNIX).connect("/no/such.sock"))
show("near", lambda: without_waiting(("127.0.0.1", port), 5))
show("as IPv6", lambda: ask(socket.create_connection(("::ffff:127.0.0.1", port))))
`;

const OWN_SERVERS = `
import os, socket, tempfile
path = tempfile.mkdtemp() + "/own.sock"
unix = [(socket.AF_UNIX, name) for name in (path, "\\0own", b"\\0with\\0zeros\\xff\\0")]
for family, address in [(socket.AF_INET, ("127.0.0.1", 0)), *unix]:
    server = socket.socket(family); server.bind(address); server.listen()
    client = socket.socket(family); client.connect(server.getsockname())
    accepted, peer = server.accept()
    client.sendall(b"hello")
    print(accepted.recv(5), peer == client.getsockname())
server = socket.socket(type=socket.SOCK_DGRAM); server.bind(("127.0.0.1", 0))
socket.socket(type=socket.SOCK_DGRAM).sendto(b"hello", server.getsockname())
print(server.recv(5))
os.remove(path); os.rmdir(os.path.dirname(path))
`;

async function listening(server, where) {
  await once(server.listen(where), "listening");
  cleanUpLater(() => server.close());
  return server;
}

async function startUdpServer() {
  const [server, received] = [createSocket("udp4"), []];
  server.on("message", (bytes) => received.push(String(bytes)));
  await once(server.bind(0, "127.0.0.1"), "listening");
  cleanUpLater(() => server.close());
  return { received, port: server.address().port };
}

describeGate(
  "sockets under the gate",
  (runtime) => {
    for (const [where, wrap] of [
      ["here", undefined],
      ["in a container", inContainer("root")],
    ]) {
      testPython(`fail and succeed as they do without it, ${where}`, async () => {
        const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
        const command = barePython(CONNECTING, FAR_AWAY, upstream.port, await closedPort());
        const bare = succeeded(await new Running(command).finished);
        expect(bare.stdout).toContain("silent ('still connecting', 'EALREADY', None)\ninterrupted TimeoutError\n");
        const { recorded } = await workspace.roundTrip(command, [upstream], { wrap });
        expect(recorded.stdout).toBe(bare.stdout);
      });

      testPython(`to a distant server are made without holding the program up, ${where}`, async () => {
        const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
        const distant = `${CONNECTING.split('show("refused"')[0]}
show("distant", lambda: without_waiting((far + ".2", port), 5))
show("refused", lambda: without_waiting((far + ".2", closed), 10))`;
        const command = barePython(distant, FAR_AWAY, upstream.port, await closedPort());
        const flags = ["--resolve", `${FAR_AWAY}.2=127.0.0.1`];
        const { recorded } = await workspace.roundTrip(command, [upstream], { wrap, flags });
        expect(recorded.stdout).toBe("distant (0, True, (b'HTTP/1.1 200 OK', None))\nrefused ECONNREFUSED\n");
      });
    }

    testPython("keep the options that were set before connecting", async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const script = `import socket, sys
client = socket.socket(); client.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
client.connect(("127.0.0.1", int(sys.argv[1]))); print(client.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))`;
      const { recorded } = await workspace.roundTrip(barePython(script, upstream.port), [upstream]);
      expect(recorded.stdout).toBe("1\n");
    });

    testPython("to the run's own servers pass untouched", async () => {
      const workspace = new Workspace(runtime);
      const { recorded, replayed } = await workspace.roundTrip(barePython(OWN_SERVERS), []);
      expect(recorded.stdout).toBe(`${"b'hello' True\n".repeat(4)}b'hello'\n`);
      expect(recorded.stderr + replayed.stderr).not.toMatch(/not recorded|dropped/);
    });

    testPython("to a port that the run has given up, and another server has taken, are recorded", async () => {
      const [workspace, port] = [new Workspace(runtime), await closedPort()];
      const script = `import http.client, socket, sys
address = ("127.0.0.1", int(sys.argv[1]))
with socket.create_server(address): socket.create_connection(address).close()
print("closed", flush=True); input()
client = http.client.HTTPConnection(*address); client.request("GET", "/other"); client.getresponse()`;
      const running = workspace.startRecording(barePython(script, port), { stdin: true });
      await running.printed("closed");
      await listening(
        http.createServer((_, response) => response.end()),
        { host: "127.0.0.1", port },
      );
      running.type("\n");
      succeeded(await running.finished);
      expect((await workspace.show()).calls).toMatchObject([{ request: { url: `http://127.0.0.1:${port}/other` } }]);
    });

    testPython("carry a large body both ways, and a server's reset", async () => {
      const size = 8_000_000;
      const routes = {
        "/echo": async (request) => {
          await request.readBody();
          request.send(`HTTP/1.1 200 OK\r\nContent-Length: ${size}\r\n\r\n${request.body}`);
        },
        "/reset": (request) => request.wire.socket.resetAndDestroy(),
      };
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ routes })];
      const script = `import http.client, random, sys
random.seed(1); body = random.randbytes(${size})
client = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
client.request("POST", "/echo", body); print(client.getresponse().read() == body)
try: client.request("GET", "/reset"); client.getresponse()
except OSError as error: print(type(error).__name__)`;
      const { recorded } = await workspace.roundTrip(barePython(script, upstream.port), [upstream]);
      expect(recorded.stdout).toBe("True\nConnectionResetError\n");
    });

    testPython("can still pass descriptors to a server outside the run", async () => {
      const workspace = new Workspace(runtime);
      const path = workspace.path("fds.sock");
      const serve = `import os, socket, sys
server = socket.socket(socket.AF_UNIX); server.bind(sys.argv[1]); server.listen(); print("up", flush=True)
client = server.accept()[0]; client.recv(5); client.send(b"hello")
os.write(socket.recv_fds(client, 1, 1)[1][0], b"from the server\\n"); client.send(b"!")`;
      await new Running(barePython(serve, path)).printed("up");
      const script = `import socket
client = socket.socket(socket.AF_UNIX); client.connect("fds.sock"); client.send(b"hello"); client.recv(5)
socket.send_fds(client, [b"x"], [1]); client.recv(1)`;
      const { stdout, stderr } = succeeded(await workspace.record(barePython(script)));
      expect(stdout).toBe("from the server\n");
      expect(stderr).toContain(`not recorded: unix:${path} (it isn't HTTP, PostgreSQL or Redis)`);
    });

    testWith("python3", "unshare")("in a sandbox with a network of its own stay in it", async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const script = `import socket, sys; print(socket.socket().connect_ex(("127.0.0.1", int(sys.argv[1]))))`;
      const { recorded } = await workspace.roundTrip(["unshare", "-rn", ...barePython(script, upstream.port)], []);
      expect([recorded.stdout, upstream.connections.length]).toEqual(["101\n", 0]);
    });

    testWith("python3", "unshare")("to a sandbox's own Unix sockets pass while recording", async () => {
      const script = `import os, socket
os.system("mkdir inside && mount -t tmpfs tmpfs inside")
for name in ("inside/own.sock", "\\0own"):
    server = socket.socket(socket.AF_UNIX); server.bind(name); server.listen()
    print(socket.socket(socket.AF_UNIX).connect_ex(name))`;
      const recorded = await new Workspace(runtime).record(["unshare", "-rnm", ...barePython(script)]);
      expect(succeeded(recorded).stdout).toBe("0\n0\n");
    });
  },
  ONE_RUNTIME,
);

describeGate("under the gate", (runtime) => {
  testWith("curl")("HTTP on a Unix socket is recorded and replayed", async () => {
    const workspace = new Workspace(runtime);
    const [path, answers] = [workspace.path("Engine 1.sock"), []];
    const answer = (_, response) => response.end(answers[answers.push(crypto.randomUUID()) - 1]);
    const server = await listening(http.createServer(answer), path);
    const command = ["curl", "-sS", "--unix-socket", path, "http://engine/containers/json"];
    const { recorded } = await workspace.roundTrip(command, [{ stop: () => server.close() }]);
    expect(answers).toEqual([recorded.stdout]);
    const { calls } = await workspace.show();
    expect(calls.map(({ request }) => request.url)).toEqual([
      `http+unix://${encodeURIComponent(path)}/containers/json`,
    ]);
  });

  for (const kind of ["TCP", "Unix"]) {
    testPython(`another protocol on ${kind} passes while recording, and afterwards only with --allow`, async () => {
      const workspace = new Workspace(runtime);
      const heard = [];
      const echo = (socket) => socket.on("data", (bytes) => socket.end(`+OK ${heard.push(String(bytes))}`));
      const where = kind === "Unix" ? { path: workspace.path("db.sock") } : { host: "127.0.0.1", port: 0 };
      const { port } = (await listening(net.createServer(echo), where)).address();
      const [endpoint, family, address] = where.path
        ? [`unix:${where.path}`, "AF_UNIX", JSON.stringify(where.path)]
        : [`127.0.0.1:${port}`, "AF_INET", `("127.0.0.1", ${port})`];
      const script = `import socket
try: client = socket.socket(socket.${family}); client.connect(${address}); client.send(b"*1 write"); client.recv(3)
except OSError: pass`;
      expect(succeeded(await workspace.record(barePython(script))).stderr).toContain(`not recorded: ${endpoint}`);

      const report = await workspace.report();
      expect(report.divergences).toMatchObject([
        { endpoint, process: expect.stringMatching(/^python[\d.]* \(pid \d+\)$/) },
      ]);
      await workspace.run(["fork", "run.instance", "--at", "1", "--offline"]);
      expect((await workspace.run(["test", "run.instance", "--no-isolate"])).code).toBe(1);
      expect(heard).toHaveLength(1);

      succeeded(await workspace.replay([], { flags: ["--allow", where.path ?? endpoint] }));
      expect(heard).toHaveLength(2);
    });
  }

  testPython("UDP leaves a recording, and is dropped with a note on replay", async () => {
    const [workspace, server] = [new Workspace(runtime), await startUdpServer()];
    const script = `import socket, sys
to = ("127.0.0.1", int(sys.argv[1]))
udp = lambda: socket.socket(type=socket.SOCK_DGRAM)
connected = udp(); connected.connect(to)
print(connected.send(b"connected"), udp().sendto(b"sendto", to), udp().sendmsg([b"send", b"msg"], [], 0, to))
print(connected.getpeername() == to)`;
    const { replayed } = await workspace.roundTrip(barePython(script, server.port), []);
    expect(replayed.stderr).toMatch(new RegExp(`note: UDP from python.* to 127.0.0.1:${server.port} was dropped`));
    expect(server.received).toEqual(["connected", "sendto", "sendmsg"]);
    succeeded(await workspace.replay([], { flags: ["--allow", `127.0.0.1:${server.port}`] }));
    expect(server.received).toHaveLength(6);
  });

  testPython("a datagram to an address that is cut short fails as it does without the gate", async () => {
    const script = `import ctypes, errno, socket
sender = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
sent = ctypes.CDLL(None, use_errno=True).sendto(sender.fileno(), b"x", 1, 0, bytes([socket.AF_UNIX]), 1)
print(sent, errno.errorcode[ctypes.get_errno()])`;
    const { replayed } = await new Workspace(runtime).roundTrip(barePython(script), []);
    expect(replayed.stdout).toBe("-1 EINVAL\n");
  });

  testPython("a UDP connect that sends nothing is ordinary", async () => {
    const workspace = new Workspace(runtime);
    const script = `import socket
probe = socket.socket(type=socket.SOCK_DGRAM); probe.connect(("${FAR_AWAY}.9", 80)); print(probe.getsockname()[0])`;
    const { replayed } = await workspace.roundTrip(barePython(script), []);
    expect(replayed.stdout).toBe(`${OWN_ADDRESS}\n`);
    expect(replayed.stderr).not.toContain("dropped");
  });
});
