import { expect, test } from "bun:test";
import fc from "fast-check";
import { JsonRpcLines } from "../../src/wire/json-rpc-lines.ts";
import { anyPlace, fuzzSettings, mangled } from "../support/fuzz.ts";

const REQUEST = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"né"}}\n';
const ANSWER = '{"jsonrpc":"2.0","id":"a","result":{}}\r\n';
const BATCH = ' [{"jsonrpc":"2.0","method":"note"},{"jsonrpc":"2.0","id":null,"error":{"code":-32700}}]\n';

/** Each JSON-RPC line as its count of messages and its text, and the plain bytes between them joined. */
function split(chunks, limit?: number) {
  const lines = new JsonRpcLines(limit);
  const found = [];
  for (const { bytes, messages } of [...chunks.flatMap((chunk) => lines.push(chunk)), ...lines.flush()]) {
    const text = Buffer.from(bytes).toString("latin1");
    if (!messages && found.at(-1)?.[0] === 0) found.at(-1)[1] += text;
    else found.push([messages?.length ?? 0, text]);
  }
  return found;
}

function counts(text: string | Buffer, limit?: number) {
  const bytes = Buffer.from(text);
  const whole = split([bytes], limit);
  expect(
    split(
      Array.from(bytes, (byte) => Uint8Array.of(byte)),
      limit,
    ),
  ).toEqual(whole);
  expect(whole.map(([, piece]) => piece).join("")).toBe(bytes.toString("latin1"));
  return whole.map(([count]) => count);
}

test("finds requests, answers and batches between other lines", () => {
  expect(counts(`starting\n${REQUEST}${ANSWER}\n[INFO] ready\n${BATCH}`)).toEqual([0, 1, 1, 0, 2]);
});

test.each([
  ['{"id":1,"method":"x"}\n'],
  ['{"jsonrpc":"1.0","id":1,"method":"x"}\n'],
  ['{"jsonrpc":"2.0","id":1}\n'],
  ['{"jsonrpc":"2.0","method":5}\n'],
  ['{"jsonrpc":"2.0","id":1,"id":2,"method":"x"}\n'],
  ["[]\n"],
  [`[${REQUEST.trim()},1]\n`],
  [REQUEST.trim()],
  [REQUEST.trim() + REQUEST],
  [`log: ${REQUEST}`],
  [`Content-Length: 70\r\n\r\n${REQUEST.trim()}`],
  [`{"jsonrpc":"2.0","id":1,"result":${"[".repeat(300)}${"]".repeat(300)}}\n`],
])("%j is plain bytes", (text) => {
  expect(counts(text)).toEqual([0]);
});

test("a line that isn't UTF-8 is plain bytes", () => {
  expect(counts(Buffer.from(REQUEST, "latin1"))).toEqual([0]);
});

test("a prompt passes before its line ends", () => {
  expect(new JsonRpcLines().push(Buffer.from("Continue? "))).toHaveLength(1);
});

test("a line past the limit isn't held, and the next one is read again", () => {
  expect(counts(REQUEST + ANSWER, ANSWER.length)).toEqual([0, 1]);
  expect(new JsonRpcLines(8).push(Buffer.from('{"jsonrpc":'))).toHaveLength(1);
});

test("fuzz: no byte is lost, and it doesn't matter where the stream is cut", () => {
  const samples = fc.array(fc.constantFrom(REQUEST, ANSWER, BATCH, "text\n"), { maxLength: 4 });
  const streams = mangled(
    samples.map((lines) => Buffer.from(lines.join(""))),
    ["\n", "\r", " ", "{", "[", '"', "\\"],
  );
  const property = fc.property(streams, anyPlace, fc.constantFrom(60, undefined), (bytes, place, limit) => {
    const at = place % (bytes.length + 1);
    const whole = split([bytes], limit);
    expect(split([bytes.subarray(0, at), bytes.subarray(at)], limit)).toEqual(whole);
    expect(whole.map(([, text]) => text).join("")).toBe(bytes.toString("latin1"));
    for (const [count, text] of whole) if (count > 0) expect([JSON.parse(text)].flat()).toHaveLength(count);
  });
  fc.assert(property, fuzzSettings(2026, 2000));
});
