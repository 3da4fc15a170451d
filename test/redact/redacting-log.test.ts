import { expect, test } from "bun:test";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import { MAX_HELD_BYTES } from "../../src/redact/body-filter.ts";
import { logged, redactorOf } from "./logged.ts";
import { COMPRESSIONS, ENCODINGS, LETTERS, seeded } from "./planting.ts";

const KEY = "sk-live-4f9a8b7c6d5e";
const PLACEHOLDER = "REDACTED_API_KEY_";
const fresh = (patterns = []) => logged(redactorOf({ API_KEY: KEY }, patterns));

test.each(Object.keys(ENCODINGS))(
  "a secret as %s, in any place and chunking, becomes what its placeholder would",
  (name) => {
    const { below, pick, text, cut } = seeded(name.length);
    for (let round = 0; round < 200; round++) {
      const secret =
        text(`${LETTERS}-_/+=`, 1) +
        text(LETTERS + pick(["", "-_", "/+=", ' "\\%&<é😀\n']), 10 + below(40)) +
        text(LETTERS, 1);
      const [before, after] = [0, 1].map(() => text(`${LETTERS} ,:é?>`, below(40)));
      const encoding = pick(Object.keys(COMPRESSIONS));
      const [compress, decompress] = COMPRESSIONS[encoding];
      const [sent, wanted] = [secret, PLACEHOLDER].map((value) => ENCODINGS[name](before + value + after));
      const [redactor, side] = [redactorOf({ API_KEY: secret }), pick(["request", "response"])];
      const [log, wire] = [logged(redactor), compress(Buffer.from(sent))];
      log.open([["Content-Encoding", encoding]]);
      log.send(cut(wire), side);
      log.end(side);
      expect(decompress(log.body()).toString(), JSON.stringify({ secret, sent, encoding })).toBe(wanted);
      expect(log.events.at(-1).growth).toBe(log.body().length - wire.length);
      expect(log.warnings).toEqual([]);
      for (const body of [sent, wanted])
        expect(Buffer.from(redactor.body(Buffer.from(body), [])).toString()).toBe(wanted);
    }
  },
);

test("fields and patterns are found in any chunking", () => {
  const { cut } = seeded(1);
  const sent =
    '{"access_token" : "a\\"b", "n":"café 12-345", "url":"https://s3.test/a?X-Amz-Signature=0f0f\\u0026b=1"}\n';
  for (let round = 0; round < 50; round++) {
    const log = fresh([/é \d\d-\d+/]);
    log.open();
    log.send(cut(Buffer.from(sent)));
    log.end();
    expect(log.body().toString()).toBe(
      '{"access_token" : "REDACTED", "n":"cafREDACTED-9-", "url":"https://s3.test/a?X-Amz-Signature=REDACTED\\u0026b=1"}\n',
    );
  }
});

test("only what could start a secret is held, and it keeps its time", () => {
  const log = fresh();
  log.open();
  log.send(["data: one\n\n", "data: sk-li"]);
  expect(log.body().toString()).toBe("data: one\n\ndata: ");
  log.send(["on\n\n"]);
  expect(log.data().map(({ time, bytes, rest }) => [time, String(bytes), rest])).toEqual([
    [3, "data: one\n\n", undefined],
    [4, "data: ", 5],
    [4, "sk-li", undefined],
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

test("gRPC messages keep true lengths, at every depth", () => {
  const field = (number, value) => Buffer.concat([Buffer.of(number * 8 + 2, value.length), Buffer.from(value)]);
  const message = (value) => Buffer.concat([Buffer.of(8, 150, 1), field(2, field(1, `use ${value}`)), field(3, "end")]);
  const frame = (bytes, flag = 0) => Buffer.concat([Buffer.of(flag, 0, 0, 0, bytes.length), bytes]);
  const { cut } = seeded(2);
  for (let round = 0; round < 20; round++) {
    const log = fresh();
    log.open([
      ["content-type", "application/grpc"],
      ["grpc-encoding", "gzip"],
    ]);
    log.send(cut(Buffer.concat([frame(message(KEY)), frame(Buffer.of()), frame(gzipSync(message(KEY)), 1)])));
    expect(log.body()).toEqual(
      Buffer.concat([frame(message(PLACEHOLDER)), frame(Buffer.of()), frame(message(PLACEHOLDER))]),
    );
  }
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
