import { expect, test } from "bun:test";
import { nearestCall } from "../../src/match/nearest.ts";
import { madeCall, reader } from "../support/views.ts";

const nearest = (body, calls, viewOf = (call) => reader.call(call)) =>
  nearestCall(reader.call(madeCall(0, body)), calls, viewOf);

test("finds the same turn of a conversation whose system prompt changed", () => {
  const turn = (system: string, count: number) => ({
    messages: [system, ...Array.from({ length: count }, (_, at) => `step ${at} is done`)],
  });
  const calls = Array.from({ length: 60 }, (_, at) => madeCall(at + 1, turn("Be kind.", at + 1)));
  expect(nearest(turn("Be terse.", 41), calls)).toMatchObject({
    call: { seq: 41 },
    changes: [{ path: "messages[0]" }],
  });
});

test("prefers the same route, then the earlier call", () => {
  const calls = [madeCall(1, "a", { url: "https://api.test/other" }), madeCall(2, "b"), madeCall(3, "c")];
  expect(nearest("a", calls).call.seq).toBe(2);
  expect(nearest("a", calls.slice(0, 1)).changes).toMatchObject([{ path: "URL" }]);
  expect(nearest("a", [])).toBeUndefined();
});

test("reads each of thousands of calls about once, over hundreds of misses", () => {
  const calls = Array.from({ length: 3000 }, (_, at) => madeCall(at + 1, { ask: `item${at} of lot${at} in bin${at}` }));
  let reads = 0;
  const viewOf = (call) => ++reads && reader.call(call);
  for (let at = 0; at < 3000; at += 15) {
    expect(nearest({ ask: `item${at} of lot${at} in bin${at} please` }, calls, viewOf).call.seq).toBe(at + 1);
  }
  expect(reads).toBeLessThanOrEqual(3000 + 200 * 4);
});

const uuid = (at: number) =>
  `${String(at).repeat(8).slice(0, 8)}-a${at % 10}cd-4b${at % 7}e-8f0${at % 9}-${"f0e1d2c3b4a5".replace("0", String(at % 10))}`;
const time = (at: number) => new Date(1_766_000_000_123 + at * 3_723_456);

// A program that skips questions is given the first one's recorded time and id.
test.each([
  ["members", (ask, at) => ({ ask, at: time(at).toISOString(), id: uuid(at) })],
  ["one text", (ask, at) => ({ content: `It is\n${time(at).toISOString()} in ${uuid(at).toUpperCase()}: ${ask}` })],
  ["numbers", (ask, at) => ({ ask, at: time(at).getTime() / 1000, seed: Math.sin(at + 1) })],
  ["tokens", (ask, at) => ({ ask, id: `req_${at}xYz81kQ`, trace: uuid(at).replaceAll("-", "") })],
  ["a local time", (ask, at) => `${time(at).toLocaleString("en-US", { timeZone: "UTC" })} ${ask}`],
])("goes by the question, and not by times and ids in %s", (_, question) => {
  for (const count of [3, 26]) {
    const asks = [..."abcdefghijklmnopqrstuvwxyz".slice(0, count)];
    const calls = asks.map((ask, at) => madeCall(at + 1, question(ask, at)));
    expect(nearest(question(asks.at(-1), 0), calls).call.seq).toBe(count);
  }
});

test("goes by the id among calls that differ in nothing else", () => {
  const calls = Array.from({ length: 50 }, (_, at) => madeCall(at + 1, { order: uuid(at) }));
  expect(nearest({ order: uuid(36), rush: true }, calls).call.seq).toBe(37);
});

test("offers one rule for a text with both a time and an id", () => {
  const question = (at) => ({ content: `At ${time(at).toISOString()}, as ${uuid(at)}` });
  const [{ ignore }] = nearest(question(1), [madeCall(1, question(2))]).changes;
  const blanked = (at) => question(at).content.replace(new RegExp(ignore.slice(1, -1), "g"), "#");
  expect([blanked(1), blanked(2)]).toEqual(["At #Z, as #", "At #Z, as #"]);
});

test("takes no JSON-RPC request for another by its number, and offers a rule for that alone", () => {
  const ask = (id, name) => ({ jsonrpc: "2.0", id, params: { name, _meta: { progressToken: id } } });
  const calls = ["a", "a", "b"].map((name, at) => madeCall(at + 1, ask(at, name)));
  expect(nearest(ask(1, "a"), calls).call.seq).toBe(1);
  expect(nearest(ask(0, "b"), calls)).toMatchObject({
    call: { seq: 3 },
    changes: [{ ignore: "$.id" }, { ignore: "params._meta.progressToken" }],
  });
});
