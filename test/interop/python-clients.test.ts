import { expect } from "bun:test";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { TEST_HOST, testAuthority } from "../support/authority.ts";
import { cleanUpLater } from "../support/cleanup.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";

const program = (name: string) => join(import.meta.dirname, "programs", name);

function startWebSocketServer(secure: boolean) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: secure ? testAuthority.identity : undefined,
    fetch: (request, self) => void self.upgrade(request),
    websocket: { message: (socket, text) => void socket.send(`${text} ${randomUUID()}`) },
  });
  const stop = () => void server.stop(true);
  cleanUpLater(stop);
  return { port: server.port, stop };
}

describeRuntimes(
  "Python's clients",
  (runtime) => {
    /** Gives the program a plain and a secure origin, by address and by name, then replays it with no network. */
    async function roundTrip(command: string[], scheme: string, [plain, secure]) {
      const workspace = new Workspace(runtime);
      const origins = ["127.0.0.1", TEST_HOST].flatMap((host) => [
        `${scheme}://${host}:${plain.port}`,
        `${scheme}s://${host}:${secure.port}`,
      ]);
      const flags = ["--resolve", `${TEST_HOST}=127.0.0.1`];
      const recorded = succeeded(await workspace.record([...command, ...origins], { flags }));
      expect(recorded.stderr).not.toContain("shim");
      await Promise.all([plain.stop(), secure.stop()]);
      const replayed = succeeded(await workspace.replay([], { wrap: withoutNetwork }));
      expect(replayed.stdout).toBe(recorded.stdout);
      return { workspace, answers: said(replayed) };
    }

    for (const [title, python, file, clients] of [
      ["urllib, http.client, asyncio and bare sockets", "python", "stdlib_clients.py", 6],
      ["urllib, http.client, asyncio and bare sockets on Python 3.9", "python3.9", "stdlib_clients.py", 6],
      ["requests, httpx, urllib3, boto3 and aiohttp, also under uvloop,", "python", "library_clients.py", 12],
    ] as const) {
      testWith(python, "unshare")(`${title} replay offline`, async () => {
        const upstreams = [await startUpstream(), await startUpstream({ secure: true })] as const;
        const { workspace, answers } = await roundTrip([toolchain(python), program(file)], "http", [...upstreams]);
        const tokens = upstreams.flatMap(({ requests }) => requests.map(({ token }) => token));
        expect(tokens).toHaveLength(clients * 4);
        expect(answers.map(([, token]) => token).sort()).toEqual(tokens.sort());
        const { calls } = await workspace.show();
        expect(calls.map(({ request }) => request.url)).toEqual(answers.map(([url]) => url));
      });
    }

    testWith("python", "unshare")("websockets and aiohttp's WebSocket, also under uvloop, replay offline", async () => {
      const command = [toolchain("python"), program("websocket_clients.py")];
      const { answers } = await roundTrip(command, "ws", [startWebSocketServer(false), startWebSocketServer(true)]);
      expect(answers).toEqual(Array(20).fill(expect.stringMatching(/^hello [\w-]{36}$/)));
      expect(new Set(answers).size).toBe(20);
    });
  },
  RUNTIMES.slice(0, 1),
);
