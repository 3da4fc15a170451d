import { expect } from "bun:test";
import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import http2 from "node:http2";
import { runtime as host } from "../../src/runtime/runtime.ts";
import { withRun } from "../../src/store/open-run.ts";
import { testAuthority } from "../support/authority.ts";
import { cleanUpLater } from "../support/cleanup.ts";
import type { Variables } from "../support/environment.ts";
import { NODE } from "../support/runtimes.ts";
import { closedPort } from "../support/upstream.ts";
import type { Workspace } from "../support/workspace.ts";

/** A request's tag stands in all that it sends. */
const TAG = /tag-\d+/g;

export type Route = (request: Request) => Response | Promise<Response>;

/** Answers with a new token after a short, uneven wait, so that calls overtake each other. */
export function startApi(routes: Record<string, Route> = {}) {
  const seen: Request["headers"][] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: testAuthority.identity,
    async fetch(request) {
      seen.push(new Headers(request.headers));
      const route = routes[new URL(request.url).pathname];
      if (route) return route(request);
      if (server.upgrade(request)) return undefined;
      await Bun.sleep(randomInt(20));
      return new Response(randomUUID());
    },
    websocket: { message: (socket) => void socket.send(randomUUID()) },
  });
  const stop = async () => void server.stop(true);
  cleanUpLater(stop);
  return { origin: server.url.origin, seen, stop };
}

export async function startHttp2() {
  const sessions = new Set<http2.Http2Session>();
  const server = http2.createSecureServer(testAuthority.identity, (_request, response) => {
    setTimeout(() => response.end(randomUUID()), randomInt(20));
  });
  await once(server.on("session", (session) => sessions.add(session)).listen(0, "127.0.0.1"), "listening");
  const stop = async () => void server.close();
  cleanUpLater(stop);
  return { origin: `https://127.0.0.1:${server.address().port}`, sessions, stop };
}

/** The variables that each workspace's program was recorded with, and is replayed with. */
const variables = new WeakMap<Workspace, Variables>();

export function startSplit(workspace: Workspace, command: readonly string[], env: Variables, flags: string[] = []) {
  variables.set(workspace, { ...env, HOME: workspace.folder });
  return workspace.startRecording(command, {
    file: "runs/",
    flags: ["--split", "--keep", "all", ...flags],
    env: variables.get(workspace),
  });
}

export async function recordServer(workspace: Workspace, command: string[], env: Variables, flags: string[] = []) {
  const port = await closedPort();
  const running = startSplit(workspace, command, { PORT: `${port}`, NODE, ...env }, flags);
  await running.printed(env.WORKERS ? "all listening" : `listening on ${port}`);
  async function stop() {
    running.kill("SIGTERM");
    return { ...(await running.finished), runs: await readRuns(workspace) };
  }
  return { origin: `http://127.0.0.1:${port}`, port, running, stop };
}

export type KeptRun = Awaited<ReturnType<typeof readRuns>>[number];

/** What each file in the folder holds. */
export function readRuns(workspace: Workspace) {
  const names = readdirSync(workspace.path("runs")).filter((name) => name.endsWith(".instance"));
  const textOf = (events) => events.map(({ bytes }) => (bytes ? Buffer.from(bytes.read()).toString() : "")).join("");
  const read = (file: string) =>
    withRun(host, workspace.path(file), ({ start, exit, calls, events }) => {
      const sent = (call) => textOf(call.events.filter(({ side }) => side === "request"));
      const served = calls.find(({ request }) => request.role === "served");
      const own = calls.filter(({ request }) => !request.role);
      const printed = (stream) => textOf(events.filter((event) => event.stream === stream));
      return {
        file,
        name: start.scope.name,
        exit,
        tag: `${start.scope.name} ${served ? sent(served) : ""}`.match(TAG)?.[0],
        body: served && sent(served),
        status: served?.response?.status,
        headers: served?.response?.headers,
        answer: served && textOf(served.events.filter(({ side }) => side === "response")),
        /** For each of its own calls that has a tag, the first. */
        tags: own.flatMap((call) => `${JSON.stringify(call.request)} ${sent(call)}`.match(TAG)?.[0] ?? []),
        stdout: printed("stdout"),
        stderr: printed("stderr"),
      };
    });
  return Promise.all(names.map((name) => read(`runs/${name}`)));
}

export async function expectMatch(workspace: Workspace, { file }: KeptRun) {
  const report = await workspace.report([], { file, env: variables.get(workspace) });
  expect(report.divergences, report.stderr).toEqual([]);
  expect(report.code, report.stderr).toBe(0);
  return report;
}
