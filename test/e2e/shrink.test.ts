import { afterAll, describe, expect, test } from "bun:test";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { cleanUp } from "../support/cleanup.ts";
import { describeRuntimes, NODE, RUNTIMES, type Runtime } from "../support/runtimes.ts";
import { type Incoming, startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

type Answerer = (isBad: boolean, request: Incoming) => unknown;

/** Records an agent twice. What `answer` returns is sent as gzipped JSON, with a fresh id. */
async function twoRuns(runtime: Runtime, source: string, answer: Answerer, flags: string[] = []) {
  const workspace = new Workspace(runtime);
  let isBad = false;
  async function route(request: Incoming) {
    await request.readBody();
    const value = await answer(isBad, request);
    if (value === undefined) return;
    const { status = 200, header = "X-Nothing: 0", ...rest } = value as Record<string, unknown>;
    const body = gzipSync(JSON.stringify({ id: randomUUID(), ...rest })).toString("latin1");
    const head = [`HTTP/1.1 ${status} X`, header, "Content-Encoding: gzip", `Content-Length: ${body.length}`];
    await request.send([...head, "", body].join("\r\n"));
  }
  const api = await startUpstream({ routes: { "*": route } });
  const prelude = `const ask = (path, body) => fetch("${api.origin}" + path, body && { method: "POST", body: JSON.stringify(body) });
const get = async (path, body) => { const r = await ask(path, body); if (!r.ok) throw Error("HTTP " + r.status); return r.json() };\n`;
  const agent = [NODE, workspace.write("agent.mjs", prelude + source)];
  succeeded(await workspace.record(agent, { file: "good.instance" }));
  isBad = true;
  await workspace.record(agent, { file: "bad.instance", flags });
  await api.stop();
  const run = (...more: string[]) => workspace.run(["shrink", "--pass", "good.instance", "bad.instance", ...more]);
  async function shrink(...more: string[]) {
    const { stdout, stderr, code } = await run("--json", ...more);
    expect(stdout, stderr).toStartWith("{");
    const result = JSON.parse(stdout);
    const found = result.causes?.map(({ url, fields }) => [new URL(url).pathname, ...fields.map(({ path }) => path)]);
    return { ...result, code, stderr, found };
  }
  return { workspace, run, shrink };
}

describeRuntimes("shrink", (runtime) => {
  test("finds a field in a chain of model calls, and writes a run that fails the same way", async () => {
    const agent = `const messages = [];
for (let turn = 0; turn < 4; turn++) {
  const reply = await get("/chat", { messages });
  messages.push(reply);
  JSON.parse(reply.tool.arguments).city.toUpperCase();
}`;
    const { workspace, run } = await twoRuns(runtime, agent, (isBad, { body, token }) => {
      const city = isBad && JSON.parse(body).messages.length === 2 ? null : "Oslo";
      return { text: token, tool: { arguments: JSON.stringify({ city, note: token }) } };
    });
    const { stdout } = succeeded(await run("--match", "TypeError"));
    expect(stdout).toMatch(
      /^1 of 3 differing answers causes .*\n {2}call 3: POST \S+\/chat\n {4}tool.arguments → city: "Oslo" in the good run, null in the bad\nfound/,
    );
    const replayed = succeeded(await workspace.replay([], { file: "bad.shrunk.instance" }));
    expect(replayed.stderr).toContain("TypeError");
    const [good, shrunk] = [await workspace.show("good.instance"), await workspace.show("bad.shrunk.instance")];
    const bodies = ({ calls }) => calls.slice(0, 3).map(({ response }) => response.body);
    expect(bodies(shrunk)).toEqual(bodies(good).with(2, bodies(good)[2].replace('\\"Oslo\\"', "null")));
    expect(shrunk.result.exit_code).toBe(1);
  });
});

describe("shrink", () => {
  const [runtime] = RUNTIMES;
  afterAll(cleanUp);

  test("finds two answers that only fail together, and stops at --max-runs", async () => {
    const agent = `let sum = 0; for (let n = 0; n < 6; n++) sum += (await get("/item/" + n)).cost; process.exit(sum > 1 ? 3 : 0)`;
    const { shrink, run } = await twoRuns(runtime, agent, (isBad, { path }) => ({
      cost: Number(isBad && /[14]$/.test(path)),
    }));
    const found = [
      ["/item/1", "cost"],
      ["/item/4", "cost"],
    ];
    expect(await shrink()).toMatchObject({ code: 0, minimal: true, differing: 6, found });
    expect(succeeded(await run("--max-runs", "3")).stdout).toContain("stopped by --max-runs after 3 runs");
  });

  test("blames a status, past an id that the next URL holds and a report that only the bad run sends", async () => {
    const agent = `const { id } = await get("/jobs", {});
if (!(await ask("/jobs/" + id)).ok) { await get("/report", { id }); process.exit(1) }
await get("/done");`;
    const { shrink } = await twoRuns(runtime, agent, (isBad, { path }) => ({
      status: isBad && path.startsWith("/jobs/") ? 503 : 200,
    }));
    expect((await shrink()).found).toEqual([[expect.stringMatching(/^\/jobs\/./), "status"]]);
  });

  test("blames a header when nothing else explains it", async () => {
    const agent = `process.exit(Number((await ask("/a")).headers.get("x-left") === "0"))`;
    const { shrink } = await twoRuns(runtime, agent, (isBad) => ({ id: 1, header: `X-Left: ${isBad ? 0 : 9}` }));
    expect((await shrink()).found).toEqual([["/a", "header x-left"]]);
  });

  test("blames a broken connection as a whole answer", async () => {
    const { shrink } = await twoRuns(runtime, `await get("/a"); await get("/b")`, (isBad, { path, wire }) =>
      isBad && path === "/b" ? void wire.close() : {},
    );
    expect((await shrink()).found).toEqual([["/b"]]);
  });

  test("finds a field in server-sent events, among calls that overlap", async () => {
    const agent = `const texts = await Promise.all([1, 2, 3].map(async (n) => (await ask("/mcp", { n })).text()));
for (const text of texts) JSON.parse(/data: (.*)/.exec(text)[1]).rows[0].length;`;
    const { shrink } = await twoRuns(runtime, agent, async (isBad, request) => {
      const data = { token: request.token, rows: isBad && request.body.includes("2") ? [] : ["row"] };
      await request.startStream();
      for (const chunk of [`event: message\ndata: ${JSON.stringify(data)}\n\n`, ""]) await request.sendChunk(chunk);
    });
    expect((await shrink()).found).toEqual([["/mcp", "events[0].rows"]]);
  });

  test("blames a refused connection, and pairs a server that moved to another port", async () => {
    const workspace = new Workspace(runtime);
    const [first, moved, tool] = await Promise.all([1, 2, 3].map(() => startUpstream()));
    const agent = (origin) => [NODE, "-e", `fetch("${origin}/a").then(() => fetch("${tool.origin}/b"))`];
    succeeded(await workspace.record(agent(first.origin), { file: "good.instance" }));
    await tool.stop();
    await workspace.record(agent(moved.origin));
    await Promise.all([first.stop(), moved.stop()]);
    const { stdout } = succeeded(await workspace.run(["shrink", "--pass", "good.instance", "run.instance"]));
    expect(stdout).toContain(
      `1 of 2 differing answers causes the failure (exit 1):\n  call 2: CONNECT 127.0.0.1:${tool.port}`,
    );
    succeeded(await workspace.replay([], { file: "run.shrunk.instance" }));
  });

  test("tells failures apart by --match, and warns without it", async () => {
    const agent = `const [a, b] = [await get("/a"), await get("/b")];
if (a.odd) throw b.odd ? RangeError("both") : TypeError("one");`;
    const { shrink } = await twoRuns(runtime, agent, (odd) => ({ odd }));
    const plain = await shrink();
    expect(plain.found).toEqual([["/a", "odd"]]);
    expect(plain.stderr).toContain('"TypeError: one" in place of "RangeError: both"');
    expect((await shrink("--match", "^RangeError")).found).toHaveLength(2);
  });

  test("a refused request isn't the failure, though the program ends the same", async () => {
    const agent = `const [a, b] = [await get("/a"), await get("/b")];
if (a.odd !== b.odd) await get("/never-recorded");
process.exit(Number(a.odd));`;
    const { shrink } = await twoRuns(runtime, agent, (odd) => ({ odd }));
    expect((await shrink()).found).toHaveLength(2);
  });

  test("finds the cause of a hang", async () => {
    const agent = `await get("/a"); if ((await get("/b")).wait) setInterval(() => {}, 1000)`;
    const { shrink } = await twoRuns(runtime, agent, (wait) => ({ id: 1, wait }), ["--timeout", "3s"]);
    expect(await shrink()).toMatchObject({ failure: "a timeout", found: [["/b", "wait"]] });
  });

  test("says when there is nothing to shrink, and writes nothing", async () => {
    const { workspace, run } = await twoRuns(runtime, `process.exit((await get("/a")).code)`, (isBad) => ({
      code: Number(isBad),
    }));
    for (const [args, code, message] of [
      [["--", "true"], 1, "the bad run doesn't fail again on its own answers: it ended with exit 0, not exit 1"],
      [["--", "false"], 1, "it also fails on the good run's answers"],
      [["--match", "absent"], 1, "its output doesn't match /absent/"],
      [["--match", "("], 2, '--match takes a regular expression, not "(": '],
    ] as const) {
      expect(await run(...args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
    }
    expect(existsSync(workspace.path("bad.shrunk.instance"))).toBe(false);
    const swapped = await workspace.run(["shrink", "--pass", "bad.instance", "good.instance"]);
    expect(swapped).toMatchObject({ code: 2, stderr: expect.stringContaining("good.instance ended with exit 0") });
  });
});
