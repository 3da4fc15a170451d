import { expect, test } from "bun:test";
import { createHash, randomBytes } from "node:crypto";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const MB = 1024 * 1024;
const GAP_MS = 1000;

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
          await Bun.sleep(GAP_MS);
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

  test("replay leaves out the gaps, unless given --pace recorded", async () => {
    const { workspace, replayed } = await run();
    const paced = succeeded(await workspace.replay([], { flags: ["--pace", "recorded"] }));
    expect(took(paced)).toBeGreaterThan(GAP_MS * 0.9);
    expect(took(replayed)).toBeLessThan(took(paced));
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
    const offered = 96;
    const written = Promise.withResolvers<number>();
    const upstream = await startUpstream({
      secure: true,
      routes: {
        "/flood": async (request) => {
          await request.send(`HTTP/1.1 200 OK\r\nContent-Length: ${offered * MB}\r\n\r\n`);
          const leaves = () => Promise.race([request.wire.send("x".repeat(MB)).then(() => true), Bun.sleep(500)]);
          let megabytes = 0;
          while (megabytes < offered && (await leaves())) megabytes++;
          written.resolve(megabytes);
        },
        "/wait": (request) => written.promise.then(() => request.reply()),
      },
    });
    const program = workspace.program(async ({ call, connect }, origin) => {
      const wire = await connect(origin);
      await wire.request("GET", "/flood");
      await wire.head();
      wire.socket.pause();
      await call(`${origin}/wait`);
      wire.close();
    }, upstream.origin);
    succeeded(await workspace.record(program));
    expect(await written.promise).toBeLessThan(offered);
  });
});
