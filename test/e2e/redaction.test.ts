import { expect, test } from "bun:test";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createGzip } from "node:zlib";
import { WebSocketServer } from "ws";
import { bodyPieces, readWhole, stdioPieces } from "../../src/model/run.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { files } from "../../src/runtime/files.ts";
import { withRun } from "../../src/store/open-run.ts";
import { decodeContent } from "../../src/wire/content-encoding.ts";
import { COMPRESSIONS, ENCODINGS, LETTERS, seeded } from "../redact/planting.ts";
import { TEST_HOST } from "../support/authority.ts";
import { cleanUpLater } from "../support/cleanup.ts";
import { startModel } from "../support/model-api.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { ROOT, testWith, toolchain } from "../support/toolchains.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

async function serve(handler) {
  const server = http.createServer(async (request, response) => handler(request, response, await buffer(request)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  function stop() {
    server.close();
    server.closeAllConnections();
  }
  cleanUpLater(stop);
  return { server, stop, origin: `http://127.0.0.1:${server.address().port}` };
}

/** All that a file says, with each stream joined and decompressed. */
function decodedFile(workspace, file = FILE) {
  return withRun({ files, codecs }, workspace.path(file), (run) => {
    const bodies = run.calls.flatMap((call) =>
      ["request", "response"].map((side) =>
        decodeContent(readWhole(bodyPieces(call, side)), call[side]?.headers ?? [], codecs),
      ),
    );
    const streams = ["stdin", "stdout", "stderr"].map((stream) => readWhole(stdioPieces(run, stream)));
    const pieces = run.events.flatMap((event) => (event.bytes ? [event.bytes.read()] : []));
    return [
      JSON.stringify(run.events),
      ...[...bodies, ...streams, ...pieces].map((bytes) => Buffer.from(bytes).toString()),
    ].join("\n");
  });
}

describeRuntimes("redaction", (runtime) => {
  test("a planted secret, in any position, encoding or chunking, is not in the file, and the run replays", async () => {
    const { below, pick, text, cut } = seeded(5);
    const core = text(LETTERS, 24);
    const secret = `sk/${core}+"é=z`;
    const cases = Array.from({ length: 60 }, (_, index) => ({
      encoding: Object.keys(ENCODINGS)[index % 10],
      before: text(LETTERS, below(9)),
      after: text(LETTERS, below(9)),
      up: pick(["identity", "gzip", "deflate", "br"]),
      down: pick(["identity", "identity", "gzip", "deflate", "br"]),
      step: 1 + below(30),
    }));
    const upstream = await serve(async (request, response, body) => {
      const { up, down } = cases[Number(request.headers["x-case"])];
      const wire = COMPRESSIONS[down][0](Buffer.from(`${randomUUID()} ${COMPRESSIONS[up][1](body)}`));
      const framing = { "content-length": wire.length, "content-md5": createHash("md5").update(wire).digest("base64") };
      response.writeHead(200, { "content-encoding": down, "x-echo": request.url, ...pick([framing, {}]) });
      for (const chunk of cut(wire)) await new Promise((resolve) => response.write(chunk, resolve));
      response.end();
    });
    new WebSocketServer({ server: upstream.server }).on("connection", (socket) =>
      socket.on("message", (data) => socket.send(`${randomUUID()} ${data}`)),
    );
    const workspace = new Workspace(runtime);
    const sources = Object.fromEntries(Object.entries(ENCODINGS).map(([name, encode]) => [name, String(encode)]));
    const program = workspace.program(
      async ({ readText, createHash }, input) => {
        const [{ request }, zlib, { once }] = await Promise.all(
          ["node:http", "node:zlib", "node:events"].map((name) => import(name)),
        );
        const [compress, decompress] = [
          { gzip: zlib.gzipSync, deflate: zlib.deflateSync, br: zlib.brotliCompressSync },
          { gzip: zlib.gunzipSync, deflate: zlib.inflateSync, br: zlib.brotliDecompressSync },
        ];
        const socket = new (await import(input.ws)).WebSocket(input.origin.replace("http", "ws"));
        await once(socket, "open");
        const copies = [process.env.SERVICE_TOKEN, process.argv[2], await readText(process.stdin)];
        for (const [index, { encoding, before, after, up, down, step }] of input.cases.entries()) {
          const value = before + copies[index % 3] + after;
          const written = new Function(`return ${input.sources[encoding]}`)()(value);
          const headers = { "x-case": index, "content-encoding": up, "x-note": encodeURIComponent(value) };
          const call = request(`${input.origin}/${headers["x-note"]}?q=${headers["x-note"]}`, {
            method: "POST",
            headers,
          });
          const wire = (compress[up] ?? Buffer.from)(written);
          for (let at = 0; at < wire.length; at += step) call.write(wire.subarray(at, at + step));
          const [response] = await once(call.end(), "response");
          const answer = Buffer.concat(await response.toArray());
          const digest = createHash("md5").update(answer).digest("base64");
          if ((response.headers["content-md5"] ?? digest) !== digest) throw new Error("bad digest");
          socket.send(written);
          console.log(
            `${(decompress[down] ?? String)(answer)} ${response.headers["x-echo"]} ${(await once(socket, "message"))[0]}`,
          );
          console.error(written);
        }
        socket.close();
      },
      { cases, sources, origin: upstream.origin, ws: join(ROOT, "node_modules/ws/wrapper.mjs") },
    );
    const recorded = succeeded(
      await workspace.record([...program, secret], { env: { SERVICE_TOKEN: secret }, stdin: secret }),
    );
    upstream.stop();
    const traces = [core, ...[0, 1, 2].map((skip) => btoa(core.slice(skip, skip + 12)))];
    const kept = await decodedFile(workspace);
    for (const trace of traces) expect([recorded.stdout.includes(trace), kept.includes(trace)]).toEqual([true, false]);
    for (const env of [{}, { SERVICE_TOKEN: "another-token-entirely" }]) {
      expect(await workspace.report([], { env })).toMatchObject({
        divergences: [],
        notes: [],
        calls: { followed: 61 },
      });
    }
  });

  test("an OAuth flow and a presigned URL replay without their credentials", async () => {
    const [token, signature] = [`hush-${randomUUID()}`, `hush${randomUUID()}`];
    const upstream = await serve((request, response) => {
      const url = `${upstream.origin}/file?X-Amz-Credential=hush%2F1&X-Amz-Signature=${signature}`;
      if (request.url === "/token") response.end(JSON.stringify({ access_token: token, expires_in: 60 }));
      else if (request.url === "/link") response.end(JSON.stringify({ url, key: "PROJ-7" }));
      else if (request.url === "/moved") response.writeHead(302, { location: url }).end();
      else response.end(randomUUID());
    });
    const workspace = new Workspace(runtime);
    const program = workspace.program(async ({ say }, origin) => {
      const body = new URLSearchParams({ grant_type: "client_credentials", client_secret: "hush-in-the-source" });
      const { access_token } = await (await fetch(`${origin}/token`, { method: "POST", body })).json();
      const link = await (await fetch(`${origin}/link`, { method: "POST", body: `for ${access_token}` })).json();
      say([access_token, link.key, link.url, new URL(process.env.DATABASE_URL).href]);
      for (const url of [link.url, `${origin}/moved`]) say(await (await fetch(url)).text());
      console.error(process.env.HTTP_PROXY);
    }, upstream.origin);
    const recorded = succeeded(
      await workspace.record(program, { env: { DATABASE_URL: "postgres://app:hush%40hush@db.test/main" } }),
    );
    upstream.stop();
    const kept = await decodedFile(workspace);
    expect(kept).not.toContain("hush");
    expect(kept).not.toContain(/run:(\w+)@/.exec(recorded.stderr)[1]);
    const [first, ...downloads] = said(succeeded(await workspace.replay()));
    expect(first).toEqual([
      "REDACTED",
      "PROJ-7",
      expect.stringContaining("Signature=REDACTED"),
      "postgres://app:REDACTED_DATABASE_URL_@db.test/main",
    ]);
    expect(downloads).toEqual(said(recorded).slice(1));
  });

  test("a compressed stream that was held back keeps its order among other calls", async () => {
    const stream = createGzip();
    const upstream = await serve((request, response) => {
      if (request.url === "/next") return response.end(randomUUID(), () => setTimeout(() => stream.end("last"), 100));
      stream.pipe(response.writeHead(200, { "content-encoding": "gzip" }));
      stream.write(randomUUID());
      stream.flush();
    });
    const workspace = new Workspace(runtime);
    const program = workspace.program(async ({ say }, origin) => {
      const reader = (await fetch(origin)).body.pipeThrough(new TextDecoderStream()).getReader();
      say((await reader.read()).value);
      say(await (await fetch(`${origin}/next`)).text());
      say((await reader.read()).value);
      await reader.read();
    }, upstream.origin);
    succeeded(await workspace.record(program));
    upstream.stop();
    expect(await workspace.report()).toMatchObject({ divergences: [], notes: [] });
  });

  test("a pattern, given when recording or afterwards, leaves a file that replays with no flag", async () => {
    const upstream = await serve((_, response, body) => response.end(`${randomUUID()} ${body}`));
    const workspace = new Workspace(runtime);
    const program = workspace.program(async ({ say }, origin) => {
      const answer = await fetch(`${origin}/cus_12345?api_key=hush`, { method: "POST", body: '{"id":"cus_12345"}' });
      say(["cus_12345", await answer.text()]);
    }, upstream.origin);
    succeeded(await workspace.record(program, { file: "early", flags: ["--redact", "cus_\\d+"] }));
    succeeded(await workspace.record(program, { flags: ["--keep-secrets"] }));
    upstream.stop();
    const redact = (pattern) => workspace.run(["redact", FILE, "--match", pattern, "-o", "late"]);
    expect(await redact("cus_(")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--match takes a regular expression"),
    });
    expect(succeeded(await redact("cus_\\d+")).stdout).toStartWith("late: replaced 6 secrets, sha256:");
    expect(await redact("x")).toMatchObject({ code: 2, stderr: expect.stringContaining("late already exists") });
    for (const file of ["early", "late"]) {
      expect(await decodedFile(workspace, file)).not.toMatch(/cus_|hush/);
      succeeded(await workspace.replay([], { file }));
    }
    const timesOf = (file) =>
      withRun({ files, codecs }, workspace.path(file), ({ events }) => new Set(events.map(({ time }) => time)));
    expect(await timesOf("late")).toEqual(await timesOf(FILE));
  });

  testWith("python")("Python's openai is recorded with a key, and replays with none or another", async () => {
    const [workspace, model] = [new Workspace(runtime), await startModel()];
    const source = `import openai
client = openai.OpenAI(base_url="https://${TEST_HOST}/v1")
reply = client.chat.completions.create(model="m", max_tokens=50, messages=[{"role": "user", "content": "Is " + client.api_key + " mine?"}])
print(reply.id, client.api_key)`;
    const flags = ["--resolve", `${TEST_HOST}=127.0.0.1:${model.port}`];
    const key = `sk-proj-${randomUUID()}`;
    const recorded = succeeded(
      await workspace.record([toolchain("python"), "-c", source], { flags, env: { OPENAI_API_KEY: key } }),
    );
    await model.stop();
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${key}`);
    expect(await decodedFile(workspace)).not.toContain(key);
    for (const env of [{}, { OPENAI_API_KEY: "sk-proj-someone-elses" }]) {
      expect(succeeded(await workspace.replay([], { env })).stdout).toBe(
        recorded.stdout.replace(key, "sk-proj-REDACTED_OPENAI_API_KEY_".padEnd(key.length, "A")),
      );
    }
  });
});
