import { expect, test } from "bun:test";
import { requestChanges } from "../../src/match/difference/request-changes.ts";
import { parseIgnoreRule } from "../../src/match/ignore-rule.ts";
import { RequestReader } from "../../src/protocols/http/match/request-reader.ts";
import { codecs } from "../../src/runtime/codecs.ts";

function changes(before, after, rules: readonly string[] = []) {
  const reader = new RequestReader({ codecs, ignore: rules.map(parseIgnoreRule) });
  const head = { method: "POST", url: "https://api.test/", version: "1.1", headers: [] };
  const [one, other] = [before, after].map((body) => reader.request(head, Buffer.from(JSON.stringify(body))));
  return requestChanges(one, other);
}

const rulesFor = (before, after) => changes(before, after).flatMap(({ narrowest = [] }) => narrowest);
const UUIDS = ["0b1c7a52-3f0e-4d39-9c1a-6f2e8d7b4a10", "9e4d2c18-77ab-4e05-8b63-1d0f5a9c3e77"];

test.each([
  ["Run # now", ...UUIDS],
  ["At #Z, go", "2026-01-05T10:00:01.5", "2026-01-06T11:30:00.25"],
  ["Today is #.", "2026-01-05", "2026-01-06"],
  ["Today is #.", "Monday, January 5, 2026", "Sunday, February 1, 2026"],
  ["Date: # GMT", "Mon, 05 Jan 2026 10:00:01", "Tue, 06 Jan 2026 09:00:00"],
  ["It is #", "9:59:58 AM", "10:00:02 PM"],
  ["call_#_0", "1798315292588", "1798315299001"],
  ["3 passed in #s", "0.12", "1.03"],
  ["took #ms", "9", "104"],
  ["Wall time: # seconds", "0", "1"],
  ["Listening on http://127.0.0.1:#/", "41233", "8080"],
  ["a\nProcess Group PGID: #", "987", "1002"],
  ["Chunk ID: #\n", "f197b5", "023451"],
  ["in /tmp/tmp#/a", "k3x9a0zq", "7bq2mm1d"],
  ["trace #", "8f14e45fceea167a", "c9f0f895fb98ab91"],
])("%j may hold %j or %j, and no other word may change", (template, one, other) => {
  const body = (value, word = "kind") => ({ messages: [{ text: template.replace("#", value) }, { text: word }] });
  const rules = rulesFor(body(one), body(other));
  expect(changes(body(one), body(other), rules)).toEqual([]);
  expect(changes(body(one), body("soon"), rules)).toHaveLength(1);
  expect(changes(body(one, `see ${one}`), body(other, `see ${other}`), rules)).toHaveLength(1);
  expect(changes({ other: body(one) }, { other: body(other) }, rules)).toHaveLength(1);
});

test.each([
  ["be kind", "be rude"],
  ["On 2026-01-05 be kind", "On 2026-01-06 be rude"],
  ["gpt-4o-2024-05-13", "gpt-4o-2024-08-06"],
  ["3 tests passed", "4 tests passed"],
  ["total: 10.50", "total: 99.10"],
  ["pay 12345678", "pay 87654321"],
  ["support 80", "support 90"],
  ["wait 30 seconds", "wait 60 seconds"],
  ["a timeout of 500ms", "a timeout of 900ms"],
  ["id: decade", "id: facade"],
  ["id: customers", "id: suppliers"],
  ["use base64url", "use base32hex"],
  ["call getUserById2", "call setUserById2"],
  ["paid 12", "paid 13"],
  ["May I", "Mar I"],
  ["pid 12", "pid 12 and more"],
])("%j and %j differ in more than what varies", (before, after) => {
  expect(changes({ text: before }, { text: after })).toHaveLength(1);
  expect(rulesFor({ text: before }, { text: after })).toEqual([]);
});

test("a key that says what it holds is named whole, and only where it is", () => {
  const body = (at) => ({ id: UUIDS[at], meta: { pid: 40 + at, latency_ms: 3 + at, count: 1 } });
  expect(rulesFor(body(0), body(1))).toEqual(["$.id", "meta.pid", expect.stringMatching(/^json:meta.latency_ms=/)]);
  expect(rulesFor({ max_wait_ms: 1, count: 1 }, { max_wait_ms: 2, count: 2 })).toEqual([]);
});

test("JSON inside a string gets rules for the string", () => {
  const body = (at, name = "a") => ({ result: JSON.stringify({ name, run: UUIDS[at], pid: 7 + at }) });
  const rules = [...new Set(rulesFor(body(0), body(1)))];
  expect(changes(body(0), body(1), rules)).toEqual([]);
  expect(changes(body(0), body(1, "b"), rules)).toHaveLength(1);
});

test.each(["json:a=b", "json:=/b/", "json:a=/(/", "output:/(/"])("%j is refused", (rule) => {
  expect(() => parseIgnoreRule(rule)).toThrow("isn't a JSON path");
});
