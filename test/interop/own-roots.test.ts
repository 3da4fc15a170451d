import { expect } from "bun:test";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const PYOPENSSL = `
import socket, sys
from OpenSSL import SSL
address = ("127.0.0.1", int(sys.argv[1]))
for way in ("connect", "connect_ex", "set_connect_state"):
    context = SSL.Context(SSL.TLS_CLIENT_METHOD)
    context.set_verify(SSL.VERIFY_PEER)
    context.load_verify_locations("upstream.pem")
    if way == "set_connect_state":
        connection = SSL.Connection(context, socket.create_connection(address))
        connection.set_connect_state()
    else:
        connection = SSL.Connection(context, socket.socket())
        getattr(connection, way)(address)
    connection.sendall(b"GET / HTTP/1.1\\r\\nHost: localhost\\r\\n\\r\\n")
    answer = b""
    while len(answer.partition(b"\\r\\n\\r\\n")[2]) < 36:
        answer += connection.recv(4096)
    print(answer[-36:].decode())
    connection.close()
`;

/** Python trusts these roots and no others, as `-I` skips the shim. It follows proxy variables. */
const DISTRUSTING = `
import ssl, sys, urllib.request
context = ssl.create_default_context(cadata=open("upstream.pem").read())
for _ in range(3):
    try:
        print(urllib.request.urlopen(sys.argv[1], context=context).read().decode(), file=sys.stderr)
    except OSError:
        print("failed", file=sys.stderr)
`;

/** Gives up in the middle of a handshake, once with a close and once with a reset, and then makes a call. */
const CANCELLING = `
import socket, ssl, struct, sys
address, context = ("127.0.0.1", int(sys.argv[1])), ssl.create_default_context()
for resets in (0, 1):
    with socket.create_connection(address) as plain:
        hello = ssl.MemoryBIO()
        try:
            context.wrap_bio(ssl.MemoryBIO(), hello, server_hostname="localhost").do_handshake()
        except ssl.SSLWantReadError:
            plain.sendall(hello.read())
        plain.recv(65536)
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", resets, 0))
with context.wrap_socket(socket.create_connection(address), server_hostname="localhost") as secure:
    secure.sendall(b"GET / HTTP/1.1\\r\\nHost: localhost\\r\\n\\r\\n")
    secure.recv(65536)
`;

describeRuntimes("a client with roots of its own", (runtime) => {
  testWith("python")("pyOpenSSL trusts us, however it becomes a client", async () => {
    const upstream = await startUpstream({ secure: true });
    const command = [toolchain("python"), "-c", PYOPENSSL, `${upstream.port}`];
    const { replayed } = await new Workspace(runtime).roundTrip(command, [upstream]);
    expect(replayed.stdout.trim().split("\n")).toEqual(upstream.requests.map(({ token }) => token));
    expect(upstream.requests).toHaveLength(3);
  });

  testWith("npm")("npm trusts us though its own variable names another file", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({
      secure: true,
      routes: { "*": (request) => request.reply(JSON.stringify({ username: request.token.slice(0, 8) })) },
    });
    workspace.write(
      ".npmrc",
      `registry=https://localhost:${upstream.port}\n//localhost:${upstream.port}/:_authToken=made-up\n`,
    );
    const command = [toolchain("npm"), "whoami", "--no-update-notifier", "--fetch-retries=0"];
    const env = { HOME: workspace.folder, npm_config_cafile: workspace.path("upstream.pem") };
    // With no --upstream-ca, since the variable says what to trust. The shim would hide a failure of the variable.
    const recorded = succeeded(
      await workspace.run(["record", "-o", "run.instance", "--no-shims", "--", ...command], { env }),
    );
    await upstream.stop();
    const replayed = succeeded(await workspace.replay([], { env, flags: ["--no-shims"] }));
    expect([recorded.stdout, replayed.stdout]).toEqual(Array(2).fill(`${upstream.requests[0].token.slice(0, 8)}\n`));
  });

  testWith()("a tool's variable that is unset, or names no roots, stays as it is", async () => {
    const command = [NODE, "-p", "[process.env.CARGO_HTTP_CAINFO, process.env.CONDA_SSL_VERIFY].join()"];
    const { stdout } = await new Workspace(runtime).record(command, { env: { CONDA_SSL_VERIFY: "false" } });
    expect(stdout).toBe(",false\n");
  });

  testWith("python", "curl")("one that rejects us is then passed through, and others are still recorded", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ secure: true })];
    const script = `"$0" -I -c "$1" "$3/python" && "$2" -q -sS "$3/curl"`;
    const command = ["sh", "-c", script, toolchain("python"), DISTRUSTING, toolchain("curl"), upstream.origin];
    const recorded = succeeded(await workspace.record(command));
    const [second, third, curl] = upstream.requests;
    expect(upstream.requests.map(({ path }) => path)).toEqual(["/python", "/python", "/curl"]);
    expect(recorded.stderr).toContain(`failed\n${second.token}\n${third.token}\n`);
    expect(recorded.stderr).toMatch(/rejected our certificate.*SSL_CERT_FILE.*--passthrough/);
    expect(recorded.stderr).toMatch(/passed through untouched.*--allow/);
    const { calls, unrecorded } = await workspace.show();
    expect([calls.length, unrecorded.map(({ reason }) => reason)]).toEqual([1, ["rejected", "after-rejection"]]);

    // The server is left running, to show that nothing reaches it. The program's stdout is the same.
    const { kinds, stderr } = await workspace.report();
    expect([...new Set(kinds)]).toEqual(["refused-connection"]);
    expect(stderr).toContain(curl.token);
    expect(upstream.requests).toHaveLength(3);
  });

  testWith("python")("one that only cancelled a handshake is still recorded", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ secure: true })];
    const { stderr } = succeeded(await workspace.record([toolchain("python"), "-c", CANCELLING, `${upstream.port}`]));
    expect(stderr).not.toContain("passed through");
    expect((await workspace.show()).calls).toHaveLength(1);
  });
});
