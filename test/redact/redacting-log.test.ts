import { expect, test } from "bun:test";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import { MAX_HELD_BYTES } from "../../src/redact/body-filter.ts";
import { fresh, KEY, PLACEHOLDER } from "./one-key.ts";

test("only what could start a secret is held, and it keeps its time", () => {
  const log = fresh();
  log.open();
  log.send(["data: one\n\n", "data: live-"]);
  expect(log.body().toString()).toBe("data: one\n\ndata: ");
  log.send(["on\n\n"]);
  expect(log.data().map(({ time, bytes, rest }) => [time, String(bytes), rest])).toEqual([
    [3, "data: one\n\n", undefined],
    [4, "data: ", 5],
    [4, "live-", undefined],
    [5, "on\n\n", undefined],
  ]);
});

test("a turn's last byte is written before the peer's answer to it", () => {
  const log = fresh();
  log.open();
  log.send(["yes"]);
  log.send(["go\n"], "request");
  expect(log.body().toString()).toBe("yesgo\n");
});

test("a clean compressed body keeps its bytes, chunks and times", () => {
  const [log, wire] = [fresh(), gzipSync("nothing to hide")];
  log.open([["content-encoding", "gzip"]]);
  log.send([wire.subarray(0, 15), wire.subarray(15)]);
  log.end();
  expect(log.data().map(({ time, bytes }) => [time, bytes])).toEqual([
    [3, wire.subarray(0, 15)],
    [4, wire.subarray(15)],
  ]);
  expect(log.events.at(-1).growth).toBeUndefined();
});

test("a compressed stream with a secret keeps each event in its chunk", () => {
  const log = fresh();
  log.open([["content-encoding", "gzip"]]);
  log.send([gzipSync(`data: ${KEY}\n\n`), gzipSync("data: two\n\n")]);
  log.end();
  expect(gunzipSync(log.data()[0].bytes, { finishFlush: constants.Z_SYNC_FLUSH }).toString()).toBe(
    `data: ${PLACEHOLDER}\n\n`,
  );
  expect(gunzipSync(log.body()).toString()).toBe(`data: ${PLACEHOLDER}\n\ndata: two\n\n`);
});

test("what can't be checked is a warning", () => {
  const [unknown, large] = [fresh(), fresh()];
  unknown.open([["content-encoding", "lz4"]]);
  unknown.send(["abc"]);
  unknown.end();
  expect(unknown.warnings).toEqual([expect.stringContaining("the response of call 1 is in a content encoding")]);
  large.open([["content-encoding", "gzip"]]);
  large.send([gzipSync(Buffer.alloc(MAX_HELD_BYTES, "."), { level: 0 }), "more"]);
  expect(large.warnings).toEqual(["the response of call 1 is too large to check for secrets to its end"]);
  expect(large.data()).toHaveLength(2);
});

test("messages, trailers, failures and values are searched too", () => {
  const log = fresh([/\d{9}/]);
  log.open();
  log.add({ kind: "message", call: 1, side: "request", type: "close", bytes: Buffer.from(`\x03\x7f${KEY}`) });
  log.add({ kind: "end", call: 1, side: "request", trailers: [["note", KEY]] });
  log.add({ kind: "failure", call: 1, side: "response", reason: "reset", message: `bad ${KEY}` });
  log.add({ kind: "values", bytes: Buffer.from(`{"at":"${KEY}","v":1234567890}\n`) });
  expect(log.body().toString()).toBe(`\x03\x7f${PLACEHOLDER}{"at":"${PLACEHOLDER}","v":1234567890}\n`);
  expect([log.events[3].trailers, log.events[4].message]).toEqual([[["note", PLACEHOLDER]], `bad ${PLACEHOLDER}`]);
});
