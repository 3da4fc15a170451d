import { expect, test } from "bun:test";
import fc from "fast-check";
import { CommandSplitter } from "../../src/protocols/redis/serve/command-splitter.ts";
import { RespError, RespScanner } from "../../src/wire/redis/scanner.ts";
import { encodeCommand, encodeValue, parseValues } from "../../src/wire/redis/values.ts";
import { anyPlace, fuzzSettings, mangled } from "../support/fuzz.ts";

const bytes = fc.uint8Array({ maxLength: 12 }).map((some) => Buffer.from(some).toString("latin1"));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.record({ type: fc.constantFrom("$", "!", "="), text: bytes }),
    fc.record({ type: fc.constantFrom("+", "-", ":", ",", "("), text: fc.integer().map(String) }),
    fc.record({ type: fc.constant("_"), text: fc.constantFrom("", "$", "*") }),
    fc.record({ type: fc.constantFrom("*", "~", ">"), items: fc.array(tie("value"), { maxLength: 4 }) }),
    fc.record({ type: fc.constant("%"), items: fc.tuple(tie("value"), tie("value")) }),
  ),
}));
const WORDS = ["\r\n", "$?\r\n", ";0\r\n", "*-1\r\n", "|1\r\n", "*99999999999\r\n", "$"];
const cuts = fc.array(anyPlace, { maxLength: 6 });

function cutAt(text: string, places: number[]) {
  const edges = [0, ...places.map((place) => place % (text.length + 1)).sort((a, b) => a - b)];
  return edges.map((start, index) => text.slice(start, edges[index + 1]));
}

function tokensOf(pieces: string[]) {
  const scanner = new RespScanner();
  let tokens = "";
  const add = (...parts) => (tokens += JSON.stringify(parts));
  try {
    for (const piece of pieces)
      scanner.scanAll(piece, { line: add, open: add, close: add, content: (text) => (tokens += text) });
  } catch (error) {
    if (!(error instanceof RespError)) throw error;
    tokens += " refused";
  }
  return tokens;
}

test("any values are read back as they were written", () => {
  const property = fc.property(fc.array(value, { maxLength: 3 }), (values) => {
    const text = values.map(encodeValue).join("");
    expect(parseValues(text)).toMatchObject(values);
  });
  fc.assert(property, fuzzSettings(1, 500));
});

test("mangled values give the same tokens, or the same refusal, however they are cut up", () => {
  const samples = value.map((one) => Buffer.from(encodeValue(one), "latin1"));
  const property = fc.property(mangled(samples, WORDS), cuts, (sample, places) => {
    const text = sample.toString("latin1");
    expect(tokensOf(cutAt(text, places))).toBe(tokensOf([text]));
  });
  fc.assert(property, fuzzSettings(2, 2000));
});

test("whatever a program sends is passed on in order, and only an unfinished command is held", () => {
  const commands = fc.array(fc.array(bytes, { minLength: 1, maxLength: 4 }), { maxLength: 4 });
  const samples = commands.map((all) => Buffer.from(all.map(encodeCommand).join(""), "latin1"));
  const property = fc.property(mangled(samples, WORDS), cuts, (sample, places) => {
    const [splitter, text] = [new CommandSplitter(), sample.toString("latin1")];
    const pieces = cutAt(text, places).flatMap((piece) => [...splitter.take(Buffer.from(piece, "latin1"), piece)]);
    const passed = Buffer.concat(pieces.map((piece) => piece.bytes)).toString("latin1");
    expect(text).toStartWith(passed);
    if (pieces.at(-1)?.kind === "unreadable") expect(passed).toBe(text);
    else expect(new RespScanner().scan(text, passed.length)).toBeUndefined();
  });
  fc.assert(property, fuzzSettings(3, 2000));
});
