import { expect, test } from "bun:test";
import { parseIgnoreRule } from "../../../src/match/ignore-rule.ts";
import { explainMiss } from "../../../src/protocols/http/match/explain-miss.ts";
import { Matcher } from "../../../src/protocols/http/match/matcher.ts";
import { codecs } from "../../../src/runtime/codecs.ts";

const head = (path = "/") => ({ method: "POST", url: `https://api.test${path}`, version: "1.1", headers: [] });

async function recording(bodies, { path, ...options } = {}) {
  const counts = { reads: 0 };
  const calls = bodies.map((body, index) => {
    function read() {
      counts.reads++;
      return Buffer.from(body);
    }
    const events = [{ kind: "data", side: "request", bytes: { size: body.length, read } }];
    return { seq: index + 1, request: head(path), events };
  });
  const used = new Set();
  const matcher = new Matcher(calls, { codecs, used, ...options });
  function ask(body, path?) {
    const match = matcher.find(head(path), Buffer.from(body));
    if (match.kind !== "found") return match;
    used.add(match.call);
    return match.call.seq;
  }
  return { matcher, ask, counts };
}

test("repeats come in recorded order however they are spelled, until they are used up", async () => {
  const { ask } = await recording(["[0]", "[1]", "[2]", "[ 1 ]", "[1.0]"]);
  expect(["[0]", "[1.0]", "[1]", "[1]", "[1]", "[0]", "[3]", "[2]"].map((body) => ask(body))).toEqual([
    1,
    2,
    4,
    5,
    { kind: "used-up", answers: 3 },
    { kind: "used-up", answers: 1 },
    { kind: "unknown" },
    3,
  ]);
});

test("an unchanged run's bodies are never interpreted", async () => {
  const sanitizer = { head: (request) => request, body: () => expect.unreachable() };
  const { ask } = await recording(["[1]", "[2]"], { sanitizer });
  expect([ask("[1]"), ask("[2]")]).toEqual([1, 2]);
});

test("calls in reverse order take a constant number of reads each", async () => {
  const bodies = Array.from({ length: 5000 }, (_, index) => `[${index}]`);
  const { ask, counts } = await recording(bodies);
  expect(bodies.toReversed().map((body) => ask(` ${body}`))).toEqual(bodies.map((_, index) => 5000 - index));
  expect(counts.reads).toBeLessThanOrEqual(2 * bodies.length);
});

test("credentials are taken out of both sides", async () => {
  const clean = (text) => text.replace(/sk-\w+/, "KEY");
  const sanitizer = {
    head: (request) => ({ ...request, url: clean(request.url) }),
    body: (bytes) => Buffer.from(clean(Buffer.from(bytes).toString())),
  };
  const { ask } = await recording(["sk-old"], { sanitizer, path: "/?k=sk-old" });
  expect(ask("sk-newer", "/?k=sk-newer")).toBe(1);
});

test("a pattern's placeholder stands for text of its size, which a miss doesn't show", async () => {
  const bodies = ['{"card":"REDACTED-4-","n":1}', '{"card":"REDACTED-4-","n":2}'];
  const { ask, matcher } = await recording(bodies, { path: "/u/REDACTED-3-/x" });
  expect(ask('{"card":"4242","n":2}', "/u/bob/x")).toBe(2);
  expect(ask('{"card":"4242","n":2}', "/u/bob/x")).toEqual({ kind: "used-up", answers: 1 });
  expect(ask('{"card":"42424","n":1}', "/u/bob/x")).toEqual({ kind: "unknown" });
  const { changes } = explainMiss(matcher, head("/u/bob/x"), Buffer.from('{"card":"4242","n":3}'));
  expect(changes.map(({ path }) => path)).toEqual(["n"]);
  expect(ask('{"card":"4242","n":1}', "/u/bob/x")).toBe(1);
});

test("rules and JSON equivalence apply to text messages only", async () => {
  const { matcher } = await recording([], { ignore: [parseIgnoreRule("event_id")] });
  const same = (type, a, b) => matcher.isSameMessage({ type, bytes: Buffer.from(a) }, { type, bytes: Buffer.from(b) });
  expect(same("text", '{"event_id":1,"a":1}', '{"a": 1.0, "event_id": 2}')).toBe(true);
  expect(same("text", '{"a":1}', '{"a":2}')).toBe(false);
  expect(same("binary", '{"a":1}', '{"a": 1}')).toBe(false);
});
