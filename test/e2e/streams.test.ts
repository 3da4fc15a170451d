import { expect, test } from "bun:test";
import { createHash, randomBytes } from "node:crypto";
import { eventsOf, read, write } from "../format/instances.ts";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const MB = 1024 * 1024;
const HOUR_MS = 3_600_000;

/** A copy of an instance in which the first answer takes this long, with its gaps in the recorded proportions. */
async function withFirstAnswerTaking(milliseconds: number, instance: Uint8Array) {
  const run = await read(instance);
  const { events } = run.calls[0];
  // Replay paces an answer from the end of its request, which a busy machine may have logged well after the head.
  const start = events.find(({ kind, side }) => kind === "end" && side === "request").time;
  const span = events.at(-1).time - start;
  const progress = (time: number) => Math.min(Math.max((time - start) / span, 0), 1);
  return write(
    eventsOf(run).map((event) => ({ ...event, time: event.time + progress(event.time) * (milliseconds - span) })),
  );
}

describeRuntimes("streams", (runtime) => {
  // Each side goes on only when the other has its last piece, so a proxy that holds one back never finishes.
  const run = lazily(async () => {
    const workspace = new Workspace(runtime);
    let acknowledge = () => {};
    const uploadBegan = Promise.withResolvers<void>();
    const upstream = await startUpstream({
      secure: true,
      routes: {
        "/events": async (request) => {
          await request.startStream();
          for (const word of ["one", "two", "three"]) {
            await new Promise<void>((resolve) => {
              acknowledge = resolve;
              request.sendChunk(`${word} ${request.token};`);
            });
          }
          await request.sendChunk("");
        },
        "/got-it": (request) => request.reply().then(acknowledge),
        "/has-it-begun": (request) => uploadBegan.promise.then(() => request.reply()),
        "/upload": async (request) => {
          request.body = await request.wire.until("first\r\n");
          uploadBegan.resolve();
          request.body += await request.wire.until("0\r\n\r\n");
          await request.send(`HTTP/1.1 200 OK\r\nContent-Length: 36\r\n\r\n${request.token}`);
        },
      },
    });
    const program = workspace.program(async ({ call, connect, say }, origin) => {
      const wire = await connect(origin);
      // Unlike performance.now(), this clock is real on replay.
      const started = process.uptime();
      await wire.request("GET", "/events");
      let raw = await wire.head();
      for (let count = 0; count < 3; count++) {
        raw += await wire.until(";\r\n");
        await call(`${origin}/got-it`);
      }
      say(raw + (await wire.until("0\r\n\r\n")));
      console.error(`took ${(process.uptime() - started) * 1000} ms`);
      await wire.request("POST", "/upload", ["Transfer-Encoding: chunked"], "5\r\nfirst\r\n");
      await call(`${origin}/has-it-begun`);
      await wire.send("6\r\nsecond\r\n0\r\n\r\n");
      say((await wire.response()).body);
      wire.close();
    }, upstream.origin);
    return { workspace, upstream, ...(await workspace.roundTrip(program, [upstream])) };
  });
  test("an upload that waits for an interim answer in its middle replays", async () => {
    const workspace = new Workspace(runtime);
    const answer = async (request) => {
      await request.wire.until("first\r\n");
      await request.send("HTTP/1.1 102 Processing\r\n\r\n");
      await request.wire.until("0\r\n\r\n");
      await request.send(`HTTP/1.1 200 OK\r\nContent-Length: 36\r\n\r\n${request.token}`);
    };
    const upstream = await startUpstream({ routes: { "/upload": answer } });
    const program = workspace.program(async ({ connect, say }, origin) => {
      const wire = await connect(origin);
      await wire.request("POST", "/upload", ["Transfer-Encoding: chunked"], "5\r\nfirst\r\n");
      await wire.head();
      await wire.send("0\r\n\r\n");
      say((await wire.response()).body);
      wire.close();
    }, upstream.origin);
    const { replayed } = await workspace.roundTrip(program, [upstream]);
    expect(said(replayed)).toEqual([upstream.requests[0].token]);
  });

  const took = ({ stderr }) => Number(/^took (\S+) ms/m.exec(stderr)?.[1]);

  test("a response passes chunk by chunk, and keeps its chunks on replay", async () => {
    const { upstream, replayed } = await run();
    expect(said(replayed)[0]).toBe(upstream.requests[0].sent);
  });

  test("an upload passes chunk by chunk", async () => {
    const { upstream, replayed } = await run();
    expect(upstream.requests.find(({ path }) => path === "/upload")).toMatchObject({
      body: "5\r\nfirst\r\n6\r\nsecond\r\n0\r\n\r\n",
      token: said(replayed)[1],
    });
  });

  test("replay leaves out the gaps", async () => {
    const { workspace, recorded } = await run();
    const file = workspace.write("hour.instance", await withFirstAnswerTaking(HOUR_MS, workspace.read()));
    expect(succeeded(await workspace.replay([], { file })).stdout).toBe(recorded.stdout);
  });

  test("replay keeps the gaps with --pace recorded", async () => {
    const { workspace } = await run();
    const file = workspace.write("second.instance", await withFirstAnswerTaking(1000, workspace.read()));
    // Only a lower bound, which a busy machine can't break.
    expect(took(succeeded(await workspace.replay([], { file, flags: ["--pace", "recorded"] })))).toBeGreaterThan(900);
  });

  test("large bodies arrive intact", async () => {
    const workspace = new Workspace(runtime);
    const download = randomBytes(3 * MB);
    const upstream = await startUpstream({
      secure: true,
      routes: { "*": (request) => request.reply(download.toString("latin1")) },
    });
    const program = workspace.program(async ({ call, createHash, say }, url) => {
      const { body } = await call(url, { body: "0123456789".repeat(300_000) });
      say(createHash("sha256").update(body, "latin1").digest("hex"));
    }, upstream.origin);
    const { replayed } = await workspace.roundTrip(program, [upstream]);
    expect(said(replayed)).toEqual([createHash("sha256").update(download).digest("hex")]);
    expect(upstream.requests[0].body === "0123456789".repeat(300_000)).toBe(true);
  });

  test("a program that stops reading holds the server back", async () => {
    const workspace = new Workspace(runtime);
    const [offered, piece] = [96 * MB, "x".repeat(64 * 1024)];
    let written = 0;
    const upstream = await startUpstream({
      secure: true,
      routes: {
        "/flood": async (request) => {
          await request.send(`HTTP/1.1 200 OK\r\nContent-Length: ${offered}\r\n\r\n`);
          for (; written < offered && !request.wire.ending; written += piece.length) await request.wire.send(piece);
        },
        "/written": (request) => request.reply(String(written)),
      },
    });
    // Each call through the proxy is a chance for it to read more of the flood. After fifty in which the server got no
    // further, it has either been held back or sent everything.
    const program = workspace.program(async ({ connect, say }, origin) => {
      const [flood, asking] = [await connect(origin), await connect(origin)];
      await flood.request("GET", "/flood");
      await flood.head();
      flood.socket.pause();
      const answers = [];
      while (answers.length < 50 || answers.at(-1) !== answers.at(-50)) {
        await asking.request("GET", "/written");
        answers.push(Number((await asking.response()).body));
      }
      say(answers.at(-1));
      for (const wire of [flood, asking]) wire.close();
    }, upstream.origin);
    expect(said(succeeded(await workspace.record(program)))[0]).toBeWithin(piece.length, offered);
  });
});
