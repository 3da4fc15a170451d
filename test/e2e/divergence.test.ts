import { expect, test } from "bun:test";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, Workspace } from "../support/workspace.ts";

const RECORDED = {
  calls: [{ path: "/poll" }, { path: "/poll" }, { path: "/ask", body: "why?" }],
  last: "done",
  log: "",
  code: 0,
};

async function agent({ call, say }, { origin, calls, last, log, code }) {
  for (const { path, ...options } of calls) {
    const { status, head, body } = await call(origin + path, options);
    say(status === 200 ? body : { status, head, body });
  }
  say(last);
  process.stderr.write(log);
  process.exitCode = code;
}

describeRuntimes("replay", (runtime) => {
  const run = lazily(async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream();
    const changed = (changes = {}) => workspace.program(agent, { origin: upstream.origin, ...RECORDED, ...changes });
    return { workspace, upstream, changed, ...(await workspace.roundTrip(changed(), [upstream])) };
  });

  test("serves repeats in recorded order, and says which command it runs", async () => {
    const { upstream, replayed } = await run();
    expect(said(replayed)).toEqual([...upstream.requests.map(({ token }) => token), "done"]);
    expect(replayed.stderr).toContain("program-1.mjs");
  });

  test("ignores headers, and takes added logging as a note, which --ignore-stderr drops", async () => {
    const { workspace, upstream, changed } = await run();
    const program = changed({
      calls: RECORDED.calls.map((call) => ({ ...call, headers: ["X-Try: 2"] })),
      log: "debug\n",
    });
    const report = await workspace.report(program);
    expect(report).toMatchObject({
      code: 0,
      matched: true,
      complete: true,
      calls: { recorded: 3, followed: 3 },
      kinds: [],
    });
    expect(report.notes).toEqual([expect.stringContaining("stderr")]);
    expect(report.stderr).toContain(upstream.requests[0].token);
    expect(await workspace.report(program, { flags: ["--ignore-stderr"] })).toMatchObject({ code: 0, notes: [] });
  });

  test("fails an unknown request in a way that SDKs don't retry, and never dials out", async () => {
    const { workspace, upstream, changed } = await run();
    const live = await startUpstream({ port: upstream.port });
    const replayed = await workspace.replay(changed({ calls: [{ path: "/ask", body: "how?" }] }));
    await live.stop();
    const [{ status, head, body }] = said(replayed);
    expect([replayed.code, status]).toEqual([1, 400]);
    expect(head).toMatch(/^x-should-retry: false/im);
    expect(JSON.parse(body)).toMatchObject({
      type: "error",
      error: { message: expect.stringContaining("isn't in the recording") },
    });
    expect(replayed.stderr).toContain("isn't in the recording");
    expect(replayed.stderr).toContain(`${upstream.origin}/poll`);
    expect(live.connections).toEqual([]);
  });

  test("matches on method, URL and body, and tells a used-up request from an unknown one", async () => {
    const { workspace, changed } = await run();
    const others = [
      { path: "/ask", body: "why?", method: "PUT" },
      { path: "/ask?x", body: "why?" },
      { path: "/ask", body: "why!" },
    ];
    const calls = [...others, ...Array(3).fill({ path: "/poll" })];
    const report = await workspace.report(changed({ calls }), { flags: ["--ignore-output"] });
    expect(report).toMatchObject({ code: 1, matched: false, calls: { recorded: 3, followed: 2 } });
    expect(report.kinds.toSorted()).toEqual(["never-made", ...Array(3).fill("unknown-request"), "used-up"]);
    expect(report.divergences.find(({ kind }) => kind === "used-up").message).toContain("used up");
  });

  test("reports other output apart from the calls", async () => {
    const { workspace, changed } = await run();
    const { code, stderr } = await workspace.replay(changed({ last: "finished" }));
    expect(code).toBe(1);
    expect(stderr).toContain("all 3 calls followed; stdout differs at line 4");
  });

  test("takes another exit status or stdout as a divergence, except under --ignore-output", async () => {
    const { workspace, changed } = await run();
    const program = changed({ last: "finished", code: 3 });
    const report = await workspace.report(program);
    expect([report.code, report.kinds.toSorted()]).toEqual([1, ["exit", "stdout"]]);
    expect(await workspace.report(program, { flags: ["--ignore-output"] })).toMatchObject({ code: 0, matched: true });
  });
});
