import { expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { script, startServer } from "../support/http2/start-server.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const TOKEN = expect.stringMatching(/^[0-9a-f-]{36}$/);
const OK = [":status", "200"];

function curl(flag: string, url: string) {
  return [toolchain("curl"), "-sS", flag, "-w", " %{http_version}", url];
}

describeRuntimes("HTTP/2", (runtime) => {
  /** What the client saw, which was the same on replay. */
  async function roundTrip(scenario: string, secure = true) {
    const server = await startServer("server.mjs", secure);
    const { recorded } = await new Workspace(runtime).roundTrip(script("client.mjs", server.origin, scenario), [
      server,
    ]);
    return said(recorded)[0];
  }

  for (const secure of [true, false]) {
    test(`messages keep their shape ${secure ? "over TLS" : "in cleartext"}`, async () => {
      const seen = await roundTrip("messages", secure);
      const received = JSON.parse(seen.headers.body);
      expect(received[received.indexOf(":authority") + 1]).toBe("other.test");
      expect(received.slice(8)).toEqual(["x-z", "1", "x-z", "2", "x-y", "é"]);
      expect(seen).toMatchObject({
        headers: { head: [...OK, "x-b", "1", "x-b", "2", "x-a", "café"] },
        many: { body: "304", head: expect.objectContaining({ length: 602 }) },
        head: { head: [...OK, "content-length", "36"], headEnds: true, body: "", code: 0 },
        noContent: { head: [":status", "204"], headEnds: true, code: 0 },
        notModified: { head: [":status", "304", "etag", TOKEN], headEnds: true, code: 0 },
        headersOnly: { head: [...OK, "x-note", TOKEN], headEnds: true, code: 0 },
        hints: { interim: [":status", "103", "link", "</a>"], head: OK, body: TOKEN },
        trailers: { body: TOKEN, trailers: ["x-seen", "x-sum=7"], code: 0 },
      });
    });
  }

  test("large bodies and many streams at once", async () => {
    const { large, gathered } = await roundTrip("load");
    const uploaded = createHash("sha256")
      .update(Buffer.alloc(8 << 20, "upload"))
      .digest("hex");
    expect(large.head).toEqual([...OK, "x-received", uploaded, "x-sent", large.body]);
    expect(new Set(gathered.map(({ body }) => body)).size).toBe(120);
  });

  test("a reset keeps its code and spares the connection, and a lost connection is lost", async () => {
    expect(await roundTrip("failures")).toMatchObject({
      endless: { body: TOKEN, code: 8 },
      cancelled: { body: "8" },
      early: { body: TOKEN, code: 0 },
      reset: { body: TOKEN, code: 11 },
      refused: { body: "", code: 7 },
      after: { body: TOKEN, code: 0 },
      dropped: { body: TOKEN, code: 8 },
      lost: true,
    });
  });

  test("a server's GOAWAY reaches the program, and the open streams finish", async () => {
    const server = await startServer("server.mjs", true);
    const recorded = succeeded(await new Workspace(runtime).record(script("client.mjs", server.origin, "goaway")));
    expect(said(recorded)[0]).toMatchObject({ open: Array(3).fill({ body: TOKEN, code: 0 }), closing: true });
  });

  test("a program may leave with streams open, waiting for them or not", async () => {
    expect(await roundTrip("leave")).toMatchObject(Array(3).fill({ body: TOKEN, code: 0 }));
    expect(await roundTrip("vanish")).toEqual([TOKEN, TOKEN, TOKEN]);
  });

  testWith("curl")("curl gets the protocol that its server speaks", async () => {
    const [modern, old] = [await startServer("server.mjs", true), await startUpstream({ secure: true })];
    const command = [...curl("--http2", `${modern.origin}/a`), `${old.origin}/b`];
    const { recorded } = await new Workspace(runtime).roundTrip(command, [modern, old]);
    expect(recorded.stdout).toMatch(/^[0-9a-f-]{36} 2[0-9a-f-]{36} 1\.1$/);
  });

  test("an answer recorded over HTTP/1.1 loses its connection headers", async () => {
    const workspace = new Workspace(runtime);
    const headers = ["Connection: keep-alive, X-Hop", "X-Hop: 1", "Keep-Alive: timeout=5", "ETag: a", "ETag: b"];
    const old = await startUpstream({ routes: { "/once": (request) => request.reply(request.token, headers) } });
    succeeded(await workspace.record(workspace.program(({ call }, url) => call(url), `${old.origin}/once`)));
    await old.stop();
    const [{ head, body }] = said(await workspace.replay(script("client.mjs", old.origin, "once")));
    expect(body).toBe(old.requests[0].token);
    expect(head.join(" ")).toMatch(/^:status 200 etag a(,| etag) b content-length 36$/);
  });
});
