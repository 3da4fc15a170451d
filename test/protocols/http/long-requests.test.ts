// Requests of this size are cut into their messages, and each message is read once. None of that may change what matches.
import { expect, test } from "bun:test";
import { parseIgnoreRule } from "../../../src/match/ignore-rule.ts";
import { findSecrets } from "../../../src/modes/run-secrets.ts";
import { explainMiss, looseMatch } from "../../../src/protocols/http/match/explain-miss.ts";
import { Matcher } from "../../../src/protocols/http/match/matcher.ts";
import { runtime } from "../../../src/runtime/runtime.ts";
import { prose } from "../../format/instances.ts";

const head = () => ({
  method: "POST",
  url: "https://api.test/",
  version: "1.1",
  headers: [["content-type", "application/json"]],
});
const history = (turns) => Array.from({ length: turns }, (_, at) => ({ role: "user", content: prose(at, 1000) }));
const bytesOf = (messages, ...spelling) => Buffer.from(JSON.stringify({ model: "m", messages }, ...spelling));
const edited = (messages, at, more) => messages.with(at, { ...messages.at(at), ...more });

function recording(bodies, options = {}) {
  const calls = bodies.map((bytes, index) => ({
    seq: index + 1,
    request: head(),
    events: [{ kind: "data", side: "request", bytes: { size: bytes.length, read: () => bytes } }],
  }));
  const used = new Set();
  const matcher = new Matcher(calls, { codecs: runtime.codecs, used, ...options });
  return { matcher, used, find: (bytes) => matcher.find(head(), bytes).call?.seq };
}

test("any change to an old message is a miss, and is named", () => {
  const { matcher, find } = recording([20, 21, 22].map((turns) => bytesOf(history(turns))));
  expect(find(bytesOf(history(22), null, 1))).toBe(3);
  const [first, second, ...rest] = history(22);
  for (const messages of [
    [second, first, ...rest],
    [first, first, second, ...rest],
    [first, ...rest],
  ])
    expect(find(bytesOf(messages))).toBeUndefined();
  const changed = bytesOf(edited(history(22), 7, { content: `${prose(7, 1000)}!` }));
  expect(find(changed)).toBeUndefined();
  expect(explainMiss(matcher, head(), changed)).toMatchObject({
    call: { seq: 3 },
    changes: [{ path: "messages[7].content" }],
  });
});

test("a body that is read whole is the same as one that is cut up", () => {
  const small = history(10);
  const { find } = recording([bytesOf([]), bytesOf(small), bytesOf(history(20))]);
  expect(find(Buffer.concat([bytesOf(small), Buffer.from(" ".repeat(20_000))]))).toBe(2);
  expect(find(Buffer.from(bytesOf(history(20)).toString().replace('"messages"', '"m\\u0065ssages"')))).toBe(3);
});

test("a rule for the last message doesn't follow it when more come after it", () => {
  const ignore = [parseIgnoreRule("messages[-1].content")];
  const { find } = recording([bytesOf(history(20)), bytesOf(history(21))], { ignore });
  const changed = edited(history(20), -1, { content: "other" });
  expect(find(bytesOf(changed))).toBe(1);
  expect(find(bytesOf([...changed, history(21)[20]]))).toBeUndefined();
});

test("each message is searched for credentials once, and again when another comes to light", () => {
  const { redactor } = findSecrets(runtime, {}, { redact: [] });
  let searched = 0;
  const body = (bytes, headers) => {
    searched += bytes.length;
    return redactor.body(bytes, headers);
  };
  const sanitizer = { head: (request) => request, body, revision: () => redactor.revision() };
  const { matcher, used } = recording(
    Array.from({ length: 30 }, (_, at) => bytesOf(history(20 + at))),
    { sanitizer },
  );
  const secret = "q7Zk29xLm4Rw8Tn3Vb6Yc1Hd";
  const live = (turns) => bytesOf(edited(history(turns), 0, { content: `use ${secret}` }));
  for (let turn = 0; turn < 30; turn++) {
    const { call } = looseMatch(matcher, head(), live(20 + turn));
    expect(call.seq).toBe(turn + 1);
    used.add(call);
  }
  expect(searched).toBeLessThan(2 * live(50).length);
  expect(JSON.stringify(explainMiss(matcher, head(), live(20)).changes)).toContain(secret);
  redactor.secrets.addVariable("A_API_KEY", secret);
  expect(JSON.stringify(explainMiss(matcher, head(), live(20)).changes)).not.toContain(secret);
});
