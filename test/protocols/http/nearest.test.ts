import { expect, test } from "bun:test";
import { nearestCall } from "../../../src/protocols/http/match/nearest.ts";
import { madeCall, reader } from "../../support/views.ts";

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
