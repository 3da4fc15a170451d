import { describe, expect, test } from "bun:test";
import { CommandReader, opensWithCommand } from "../../src/wire/redis/commands.ts";
import { MAX_LINE, RespError, RespScanner } from "../../src/wire/redis/scanner.ts";
import { encodeCommand, MAX_DEPTH, parseValues } from "../../src/wire/redis/values.ts";

/** Where each value at the top ends, when the text comes in pieces of this size. */
function endsIn(text: string, size: number) {
  const [scanner, ends] = [new RespScanner(), []];
  for (let start = 0; start < text.length; start += size) {
    const piece = text.slice(start, start + size);
    for (let at = scanner.scan(piece, 0); at !== undefined; at = scanner.scan(piece, at)) ends.push(start + at);
  }
  return ends;
}

const plain = ({ type, text, items }) => (items ? [type, ...items.map(plain)] : type === "_" ? null : type + text);

describe.each([1, Number.MAX_SAFE_INTEGER])("RESP in pieces of %d bytes", (size) => {
  test.each([
    ["+OK\r\n", "+OK"],
    ["-ERR no\r\n", "-ERR no"],
    [":-12\r\n", ":-12"],
    ["$4\r\na\r\nb\r\n", "$a\r\nb"],
    ["$0\r\n\r\n", "$"],
    ["$-1\r\n", null],
    ["*-1\r\n", null],
    ["_\r\n", null],
    [",-inf\r\n", ",-inf"],
    ["#t\r\n", "#t"],
    ["(123456789012345678901234567890\r\n", "(123456789012345678901234567890"],
    ["!6\r\nERR no\r\n", "!ERR no"],
    ["=6\r\ntxt:hi\r\n", "=txt:hi"],
    ["*0\r\n", ["*"]],
    ["*2\r\n*1\r\n*0\r\n:1\r\n", ["*", ["*", ["*"]], ":1"]],
    ["%1\r\n+a\r\n~1\r\n#f\r\n", ["%", "+a", ["~", "#f"]]],
    [">2\r\n+message\r\n$1\r\nx\r\n", [">", "+message", "$x"]],
    ["|1\r\n+ttl\r\n:9\r\n*2\r\n:1\r\n|0\r\n|1\r\n+a\r\n+b\r\n:2\r\n", ["*", ":1", ":2"]],
    ["$?\r\n;2\r\nab\r\n;1\r\nc\r\n;0\r\n", "$abc"],
  ])("%j is one value", (text, value) => {
    expect(endsIn(`${text}:0\r\n`, size)).toEqual([text.length, text.length + 4]);
    expect(parseValues(text).map(plain)).toEqual([value]);
  });

  test.each([
    ["PING", "no value begins with the byte 80"],
    ["+OK\n", "without a carriage return"],
    ["$1\r\nab", "longer than its size"],
    ["$-2\r\n", "a size isn't a number"],
    ["*?\r\n", "a size isn't a number"],
    ["*9999999999999999\r\n", "at most 15 digits"],
    ["$?\r\n+OK\r\n", "lacks its last chunk"],
  ])("%j is refused", (text, message) => expect(() => endsIn(text, size)).toThrow(message));
});

test("a line has a limit, and so has the depth of a value that is read whole, but not of one that is passed on", () => {
  expect(() => endsIn(`+${"x".repeat(MAX_LINE)}`, 65536)).toThrow(RespError);
  const nested = (depth) => `${"*1\r\n".repeat(depth)}:1\r\n`;
  expect(parseValues(nested(MAX_DEPTH))).toHaveLength(1);
  expect(() => parseValues(nested(MAX_DEPTH + 1))).toThrow("nested over");
  expect(endsIn(nested(100_000), 65536)).toEqual([nested(100_000).length]);
});

test("a value that is cut short gives what is there", () => {
  expect(parseValues("*3\r\n:1\r\n$5\r\nab")).toMatchObject([
    { size: 3, items: [{ text: "1" }, { size: 5, text: "ab" }] },
  ]);
});

test("a command's opening is waited for, and nothing else is taken for one", () => {
  const opening = "*12\r\n$8\r\nJSON.GET\r\n";
  for (let size = 1; size < opening.length; size++) expect(opensWithCommand(opening.slice(0, size))).toBeUndefined();
  expect(opensWithCommand(opening)).toBe(true);
  for (const other of ["*0\r\n", "* 1 EXISTS", "*1\r\n$4\r\nGET\r\n", "*1\r\n$2\r\n\0\0\r\n", "+OK\r\n"])
    expect(opensWithCommand(other)).toBe(false);
});

test.each(["+OK\r\n", "*0\r\n", "*1\r\n:1\r\n", "*2\r\n*1\r\n", "$1\r\na\r\n", "*1\r\n$-1\r\n"])(
  "%j is no command",
  (text) => {
    expect(() => new CommandReader(100).scanAll(text)).toThrow("an array of strings");
  },
);

test("what is past a reader's budget isn't kept, and still tells commands apart", () => {
  const read = (...words) => {
    let rest = "";
    const reader = new CommandReader(40, (text) => (rest += text));
    reader.scanAll(encodeCommand(words));
    return { kept: reader.commands, rest };
  };
  expect(read("SET", "abcdefgh", "x").kept).toEqual([["SET", "abcde"]]);
  expect(read("SET", "abcdefgh", "x").rest).not.toBe(read("SET", "abcdefg", "hx").rest);
});
