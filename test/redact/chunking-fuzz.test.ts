import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import { fuzzCases } from "../support/fuzz.ts";
import { logged, redactorOf } from "./logged.ts";
import { fresh, KEY, PLACEHOLDER } from "./one-key.ts";
import { COMPRESSIONS, ENCODINGS, LETTERS, seeded } from "./planting.ts";

test.each(Object.keys(ENCODINGS))(
  "a secret as %s, in any place and chunking, becomes what its placeholder would",
  (name) => {
    const { below, pick, text, cut } = seeded(name.length);
    for (let round = 0; round < fuzzCases(200); round++) {
      const secret =
        text(`${LETTERS}-_/+=`, 1) +
        text(LETTERS + pick(["", "-_", "/+=", ' "\\%&<é😀\n']), 10 + below(40)) +
        text(LETTERS, 1) +
        pick(["", "", "==", ":x"]);
      const [before, after] = [0, 1].map(() => text(`${LETTERS} ,:é?>`, below(40)));
      const encoding = pick(Object.keys(COMPRESSIONS));
      const [compress, decompress] = COMPRESSIONS[encoding];
      const [redactor, side] = [redactorOf({ API_KEY: secret }), pick(["request", "response"])];
      const placeholder = redactor.secrets.byValue.get(secret);
      const [sent, wanted] = [secret, placeholder].map((value) => ENCODINGS[name](before + value + after));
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
  for (let round = 0; round < fuzzCases(50); round++) {
    const log = fresh([/é \d\d-\d+/]);
    log.open();
    log.send(cut(Buffer.from(sent)));
    log.end();
    expect(log.body().toString()).toBe(
      '{"access_token" : "REDACTED", "n":"cafREDACTED-9-", "url":"https://s3.test/a?X-Amz-Signature=REDACTED\\u0026b=1"}\n',
    );
  }
});

test("gRPC messages keep true lengths, at every depth", () => {
  const field = (number, value) => Buffer.concat([Buffer.of(number * 8 + 2, value.length), Buffer.from(value)]);
  const message = (value) => Buffer.concat([Buffer.of(8, 150, 1), field(2, field(1, `use ${value}`)), field(3, "end")]);
  const frame = (bytes, flag = 0) => Buffer.concat([Buffer.of(flag, 0, 0, 0, bytes.length), bytes]);
  const { cut } = seeded(2);
  for (let round = 0; round < fuzzCases(20); round++) {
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
