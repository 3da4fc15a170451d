import { expect } from "bun:test";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import { gzipSync } from "node:zlib";
import { testAuthority } from "../support/authority.ts";
import { Running } from "../support/running.ts";
import { describeRuntimes, type Runtime } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { testWith } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { Workspace } from "../support/workspace.ts";
import { expectMatch, recordServer, startApi } from "./javascript-scopes.ts";
import { ENGINES, ONE_CLI, program } from "./javascript-servers.ts";

const UPLOAD = "x".repeat(1_500_000);

function workspaceOn(runtime: Runtime) {
  const workspace = new Workspace(runtime);
  workspace.write("identity.json", JSON.stringify(testAuthority.identity));
  return workspace;
}

/** Gives the response's body as a stream, once its head has come. */
async function send(kind: string, port: number, path: string, body?: string): Promise<Readable> {
  const [method, ca] = [body ? "POST" : "GET", testAuthority.certificate];
  const isHttp2 = kind.startsWith("http2");
  const origin = `${/https|tls/.test(kind) ? "https" : "http"}://127.0.0.1:${port}`;
  const secure = () => tls.connect({ host: "127.0.0.1", port, ca, ALPNProtocols: ["h2"] });
  const socket = !isHttp2 ? undefined : kind === "http2" ? net.connect(port, "127.0.0.1") : secure();
  const session = socket && http2.connect(origin, { createConnection: () => socket }).on("error", () => {});
  const request =
    session?.request({ ":path": path, ":method": method }) ??
    (kind === "https" ? https : http).request(origin + path, { method, ca, agent: false });
  // Closing the session would send GOAWAY, of which Deno 2.9 now and then crashes, with or without us.
  request.on("close", () => socket?.destroy()).on("error", () => {});
  // In two pieces, so that it has no declared length.
  if (body) request.write(body.slice(0, 10));
  request.end(body?.slice(10));
  const [response] = await once(request, "response");
  return (isHttp2 ? request : response).on("error", () => {});
}

/** The bytes of an answer, without what changes from one to the next. */
async function onTheWire(port: number, line: string) {
  const socket = net.connect(port, "127.0.0.1");
  const body = line.startsWith("POST") ? "Content-Length: 4\r\n\r\nbody" : "\r\n";
  socket.write(`${line} HTTP/1.1\r\nHost: example.test\r\nConnection: close\r\n${body}`);
  return (await text(socket)).replace(/^date:.*\r\n/im, "").toLowerCase();
}

describeRuntimes(
  "JavaScript servers under --split",
  (runtime) => {
    for (const { name, label, command, needs } of ENGINES) {
      const test = testWith(...needs);
      const web = name === "Bun" || name === "Deno" ? ["web"] : [];
      const serverOf = (kind) => [...command(), program("scopes/plain.mjs"), kind];

      const secure = name === "the current Node" ? [] : ["https", "http2-tls"];
      for (const kind of ["http", "http2", ...secure, ...web]) {
        const title = `${kind} streams, holds back and cancels, and replays beside a running copy`;
        test(/https|tls/.test(kind) ? extended(`${name}: ${title}`) : `${label}: ${title}`, async () => {
          const hasFirstPiece = Promise.withResolvers<void>();
          const api = startApi({ "/held": () => hasFirstPiece.promise.then(() => new Response(randomUUID())) });
          const workspace = workspaceOn(runtime);
          const { port, stop } = await recordServer(workspace, serverOf(kind), { API: api.origin });
          const state = async () => JSON.parse(await text(await send(kind, port, "/state")));

          let events = "";
          for await (const piece of await send(kind, port, "/events")) {
            events += piece;
            hasFirstPiece.resolve();
          }
          const digest = await text(await send(kind, port, "/digest", UPLOAD));
          expect(digest).toBe(createHash("sha256").update(UPLOAD).digest("hex"));

          const endless = await send(kind, port, "/endless", "go");
          for (let [before, now] = [-1, 0]; now !== before; [before, now] = [now, (await state()).pieces]) {
            expect(now).toBeLessThan(200);
            await Bun.sleep(100);
          }
          endless.destroy();
          while (!(await state()).isCancelled) await Bun.sleep(20);
          await send(kind, port, "/broken")
            .then(text)
            .catch(() => {});
          await state();

          const { runs } = await stop();
          await api.stop();
          const named = (path) => runs.find((run) => run.name.endsWith(path));
          expect(named("/events")).toMatchObject({ status: 200, answer: events });
          expect(named("/broken").answer).toBe("so far");
          expect(named("/broken").stderr).toContain("Error: the source broke");
          expect(named("/endless").answer.length).toBeGreaterThan(0);
          expect(named("/digest").body).toHaveLength(UPLOAD.length);
          const copy = await startUpstream({ port });
          for (const path of secure.includes(kind) ? ["/events"] : ["/events", "/digest"])
            await expectMatch(workspace, named(path));
          expect(copy.connections).toEqual([]);
        });
      }

      for (const kind of ["http", ...web]) {
        test(`${label}: ${kind} sends the same bytes as without us, and its WebSockets work`, async () => {
          const api = startApi({
            async "/zipped"() {
              const body = async function* () {
                yield gzipSync("zipped").subarray(0, 5);
                await Bun.sleep(100);
                yield gzipSync("zipped").subarray(5);
              };
              return new Response(body, { headers: { "content-encoding": "gzip" } });
            },
            "/framing": async (request) =>
              new Response(`${request.headers.get("content-length")} ${await request.text()}`),
          });
          const paths = [
            "/",
            "/empty",
            "/relayed",
            "/copied",
            "/generated",
            "/file",
            "/thrown",
            "/route/one",
            "/fixed",
          ];
          const lines = [...paths.map((path) => `GET ${path}`), "HEAD /", "POST /", "POST /whole", "POST /forwarded"];
          const answersOf = (port) => Promise.all(lines.map((line) => onTheWire(port, line)));
          const [workspace, barePort] = [workspaceOn(runtime), await closedPort()];
          const trust = {
            NODE_EXTRA_CA_CERTS: workspace.path("upstream.pem"),
            DENO_CERT: workspace.path("upstream.pem"),
          };
          const bare = new Running(serverOf(kind), {
            cwd: workspace.folder,
            env: { ...trust, PORT: `${barePort}`, API: api.origin },
          });
          const { port, stop } = await recordServer(workspace, serverOf(kind), { API: api.origin });
          await bare.printed("listening");
          expect(await answersOf(port)).toEqual(await answersOf(barePort));

          const socket = new WebSocket(`ws://127.0.0.1:${port}/socket`);
          socket.onopen = () => socket.send("echo");
          expect((await once(socket, "message"))[0].data).toBe("echo");
          socket.close();
          const { runs, stderr } = await stop();
          bare.kill("SIGTERM");
          expect(stderr.replace(/^codeinstances:.*\n/gm, "")).toBe((await bare.finished).stderr);
          const posted = runs.find((run) => run.name === "POST /");
          expect(posted).toMatchObject({ status: 201, answer: "hello" });
          expect(posted.headers.filter(([name]) => /^x-kind$/i.test(name))).toHaveLength(1);
          if (kind !== "web") return;
          const thrown = runs.find((run) => run.name === "GET /thrown");
          expect(thrown).toMatchObject({ status: 503, answer: "thrown at once" });
          expect(thrown.stderr).toContain("Error: thrown at once");
          await expectMatch(workspace, thrown);
        });
      }
    }
  },
  ONE_CLI,
);
