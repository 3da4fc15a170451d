import { expect } from "bun:test";
import { TEST_HOST } from "../support/authority.ts";
import { BUN, DENO, NODE } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { cClient, describeGate, goClient, inContainer, muslClient, ONE_RUNTIME, source } from "./support.ts";

const AIOHTTP = `
import aiohttp, asyncio, sys
async def main():
    async with aiohttp.ClientSession() as session, session.get(sys.argv[1]) as response:
        print(await response.text())
asyncio.run(main())`;
const RAW_REQUEST = String.raw`"GET /raw HTTP/1.1\r\nHost: " + url.host + "\r\n\r\n"`;
const BUN_CONNECT = `const url = new URL(process.argv.at(-1));
Bun.connect({ hostname: url.hostname, port: +url.port, socket: { open: (socket) => socket.write(${RAW_REQUEST}),
  data: (socket, bytes) => (console.log(String(bytes).slice(-36)), socket.end()) } });`;
const DENO_CONNECT = `const url = new URL(Deno.args[0]);
const socket = await Deno.connect({ hostname: url.hostname, port: +url.port });
await socket.write(new TextEncoder().encode(${RAW_REQUEST}));
for await (const bytes of socket.readable) { console.log(new TextDecoder().decode(bytes).slice(-36)); break; }`;
const NODE_RESOLVER = `const url = new URL(process.argv.at(-1));
require("dns").resolve4(url.hostname, (error, [address] = [url.hostname]) =>
  require("http").get({ host: address, port: url.port, headers: { host: url.host } }, (response) =>
    response.on("data", (bytes) => console.log(String(bytes)))));`;

const hostAndPort = (url) => [new URL(url).hostname, new URL(url).port];

/** Each goes round the proxy variables and the shims, and prints the answer's body. */
const CLIENTS = [
  { name: "C with glibc", needs: ["cc"], command: (url) => [cClient(), ...hostAndPort(url)] },
  { name: "C with musl", needs: ["zig"], command: (url) => [muslClient(), ...hostAndPort(url)] },
  { name: "Go", needs: ["go"], tls: true, command: (url) => [goClient(), url] },
  { name: "curl", needs: ["curl"], tls: true, command: (url) => ["curl", "-sS", "--noproxy", "*", "-w", "\n", url] },
  {
    name: "Ruby",
    needs: ["ruby"],
    tls: true,
    command: (url) => [toolchain("ruby"), "-rnet/http", "-e", "puts Net::HTTP.get(URI(ARGV[0]))", url],
  },
  {
    name: "PHP",
    needs: ["php"],
    tls: true,
    // It reads until the server hangs up, unless it is told the length.
    command: (url) => [toolchain("php"), "-r", 'echo file_get_contents($argv[1], false, null, 0, 36), "\\n";', url],
  },
  { name: "Java", needs: ["java"], tls: true, command: (url) => [toolchain("java"), source("Get.java"), url] },
  {
    name: "aiohttp behind a start script",
    needs: ["python"],
    tls: true,
    command: (url) => ["sh", "-c", 'PYTHONPATH=src exec "$@"', "sh", toolchain("python"), "-c", AIOHTTP, url],
  },
  { name: "Node's c-ares", needs: [], command: (url) => ["env", "-i", NODE, "-e", NODE_RESOLVER, url] },
  { name: "Bun.connect", needs: [], command: (url) => [BUN, "-e", BUN_CONNECT, url] },
  { name: "Deno.connect", needs: [], command: (url) => [DENO, "eval", DENO_CONNECT, url] },
];

async function expectCaught(runtime, command, { host, secure = false, wrap = undefined, flags = [] }) {
  const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ secure })];
  const origin = upstream.origin.replace("127.0.0.1", host);
  const recording = { wrap, flags: [...flags, "--resolve", `${TEST_HOST}=127.0.0.1`] };
  const { recorded, replayed } = await workspace.roundTrip(command(`${origin}/`), [upstream], recording);
  expect(upstream.requests.map(({ token }) => `${token}\n`)).toEqual([recorded.stdout]);
  const { calls, gated } = await workspace.show();
  expect(gated).toBe(true);
  expect(calls.at(-1).request.url).toStartWith(`${origin}/`);
  return { recorded, replayed };
}

describeGate(
  "a client that goes round the proxy",
  (runtime) => {
    for (const { name, needs, tls, command } of CLIENTS) {
      testWith(...needs)(`${name} is caught on the loopback`, () =>
        expectCaught(runtime, command, { host: "127.0.0.1" }),
      );
      testWith(...needs, "cc")(`${name} is caught by name${tls ? ", inside TLS" : ""}, in a container`, () =>
        expectCaught(runtime, command, { host: TEST_HOST, secure: tls, wrap: inContainer("root") }),
      );
    }

    testWith("java")("Java prints nothing of ours", async () => {
      const { command } = CLIENTS.find(({ name }) => name === "Java");
      const { recorded, replayed } = await expectCaught(runtime, command, { host: "localhost", secure: true });
      expect(recorded.stderr + replayed.stderr).not.toMatch(/Picked up|stderr differs/);
    });
  },
  ONE_RUNTIME,
);

describeGate("the gate", (runtime) => {
  const go = (url) => [goClient(), url];

  for (const who of ["root", "user"]) {
    testWith("go", "cc")(`catches Go for ${who}, with namespaces forbidden`, () =>
      expectCaught(runtime, go, { host: TEST_HOST, secure: true, wrap: inContainer(who), flags: ["--gate"] }),
    );
  }

  testWith("go", "cc")("is left off for a user's recording, and the replay says to turn it on", async () => {
    const [workspace, upstream, wrap] = [new Workspace(runtime), await startUpstream(), inContainer("user")];
    const command = ["sh", "-c", 'grep NoNewPrivs /proc/self/status; "$@"', "sh", ...go(upstream.origin)];
    const recorded = succeeded(await workspace.record(command, { wrap }));
    expect(recorded.stdout).toStartWith("NoNewPrivs:\t0\n");
    expect(recorded.stderr).toContain("connections that go round the proxy can't be seen: give --gate");
    expect(recorded.stderr).toContain("warning: the run has no calls");
    expect((await workspace.show()).gated).toBe(false);

    const report = await workspace.report([], { wrap });
    expect(upstream.requests).toHaveLength(1);
    expect(report).toMatchObject({ code: 1, gated: true });
    expect(report.divergences[0].message).toMatch(/^GET http:\/\/127\.0\.0\.1:\d+\/ from get-go \(pid \d+\) isn't in/);
    expect(report.notes).toContainEqual(expect.stringContaining("record with --gate"));
  });

  testWith("go")("can be turned off, and the report then says what it can't see", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    await workspace.record(go(upstream.origin), { flags: ["--no-gate"] });
    const report = await workspace.report([], { flags: ["--no-gate", "--ignore-output"] });
    expect(upstream.requests).toHaveLength(2);
    expect(report).toMatchObject({ gated: false, not_gated_because: "--no-gate was given" });
    expect(report.stderr).toContain("warning: the run has no calls");
    const { stdout } = await workspace.run(["test", "--no-gate", "--no-isolate"]);
    expect(stdout).toContain("connections that go round the proxy can't be seen: --no-gate was given");
  });

  testWith()("can't be had inside another run's, which --gate reports", async () => {
    const workspace = new Workspace(runtime);
    const { code, stderr } = await workspace.record([
      ...runtime.command,
      "record",
      "--gate",
      "-o",
      "inner",
      "--",
      "true",
    ]);
    expect(code).toBe(2);
    expect(stderr).toContain("can't use the gate: the gate doesn't work here: this process is already under such a");
  });
});
