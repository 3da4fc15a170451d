import { expect } from "bun:test";
import { once } from "node:events";
import { createServer } from "node:net";
import { cleanUpLater } from "../support/cleanup.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { runsIn, startSplit } from "../support/split.ts";
import { testWith } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { ENGINES, ONE_CLI, program } from "./javascript-servers.ts";

const SERVER = `
import http from "node:http";
const { API, LAST = "a" } = process.env;
const body = "x".repeat(5_000_000) + LAST;
const chat = () => fetch(API + "/chat").then((answer) => answer.text());
const port = Number(process.argv.at(-1));
const refusal = () => new Response(null, { status: 400 });
const handle = (request) => (request.headers.has("upgrade") ? chat().then(refusal) : new Response(body));
if (globalThis.Bun) Bun.serve({ port, fetch: handle });
else if (globalThis.Deno) Deno.serve({ port }, handle);
else
  http
    .createServer((_, response) => response.end(body))
    .on("upgrade", (_, socket) => chat().then(() => socket.destroy()))
    .listen(port);
`;

describeRuntimes(
  "What a JavaScript request's file leaves out",
  (runtime) => {
    for (const { label, command, needs } of ENGINES) {
      testWith(...needs)(`${label}: an earlier WebSocket's calls, and the rest of a long response`, async () => {
        const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
        const env = { API: upstream.origin };
        workspace.write("server.mjs", SERVER);
        const server = await startSplit(workspace, (port) => [...command(), "server.mjs", `${port}`], { env });
        const socket = new WebSocket(`ws://127.0.0.1:${server.port}/`);
        await once(socket, "close").catch(() => {});
        expect(await (await server.post("/download", {})).text()).toHaveLength(5_000_001);
        const [run] = (await server.stop()).runs;
        await upstream.stop();
        expect(upstream.requests).toHaveLength(1);
        expect(run.calls.map(({ line, answer }) => [line, answer.length])).toEqual([
          ["POST /download", 4 * 1024 * 1024],
        ]);
        const kindsWith = async (LAST) => (await workspace.report([], { file: run.file, env: { ...env, LAST } })).kinds;
        expect([await kindsWith("a"), await kindsWith("b")]).toEqual([[], ["response"]]);
      });
    }
  },
  ONE_CLI,
);

describeRuntimes(
  "A JavaScript worker that also listens",
  (runtime) => {
    for (const { label, command, needs } of ENGINES) {
      testWith(...needs)(`${label}: its job replays beside a running copy`, async () => {
        const [workspace, port] = [new Workspace(runtime), await closedPort()];
        const [worker, env] = [[...command(), program("scopes/healthy-worker.mjs")], { PORT: `${port}` }];
        succeeded(await workspace.record(worker, { file: "runs", flags: ["--split"], env }));
        const copy = createServer().listen(port, "127.0.0.1");
        cleanUpLater(async () => void copy.close());
        await once(copy, "listening");
        const [{ file }] = await runsIn(workspace);
        expect((await workspace.report([], { file, env })).divergences).toEqual([]);
      });
    }
  },
  ONE_CLI,
);
