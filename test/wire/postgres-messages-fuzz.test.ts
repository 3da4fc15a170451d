import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { ARRAY_TYPES } from "../../src/wire/postgres/arrays.ts";
import { bindMessage, parseMessage, readBind, readParse } from "../../src/wire/postgres/client-messages.ts";
import { CopyRows } from "../../src/wire/postgres/copy-rows.ts";
import { MessageSplitter } from "../../src/wire/postgres/messages.ts";
import { readColumns, readRow, redescribed } from "../../src/wire/postgres/rows.ts";
import { SCALAR_TYPES } from "../../src/wire/postgres/scalar-types.ts";
import { readReport } from "../../src/wire/postgres/server-messages.ts";
import { tokensOf } from "../../src/wire/postgres/sql-tokens.ts";
import { converted, valueText } from "../../src/wire/postgres/values.ts";
import { fuzzSettings, mangled } from "../support/fuzz.ts";

const fromHex = (hex) => new Uint8Array(Buffer.from(hex.replaceAll(" ", ""), "hex"));
const latin1 = (text) => new Uint8Array(Buffer.from(text, "latin1"));
const textOf = (bytes) => Buffer.from(bytes).toString("latin1");
const byteByByte = (bytes) => Array.from(bytes, (byte) => Uint8Array.of(byte));

const MESSAGES = [
  "P\0\0\0\x16s\0select $1\0\0\x01\0\0\0\x17",
  "B\0\0\0\x18\0s\0\0\x01\0\x01\0\x02\0\0\0\x01x\xff\xff\xff\xff\0\0",
  "T\0\0\0\x1a\0\x01n\0\0\0\0\0\0\0\0\0\0\x17\0\x04\xff\xff\xff\xff\0\0",
  "D\0\0\0\x0b\0\x01\0\0\0\x017",
  "E\0\0\0\x17SERROR\0C22012\0Mno\0\0",
  "S\0\0\0\x04",
].map(latin1);

function split(pieces) {
  const splitter = new MessageSplitter();
  const messages = pieces.flatMap((piece) => splitter.push(piece));
  return {
    messages: messages.map(({ type, bytes }) => ({ type, bytes: Uint8Array.from(bytes) })),
    broken: splitter.broken,
    rest: textOf(splitter.rest()),
  };
}

describe("messages", () => {
  test("are read as the protocol's documents lay them out, and written back the same", () => {
    const [parse, bind, description, row, error] = split(byteByByte(Buffer.concat(MESSAGES))).messages;
    expect(readParse(parse)).toEqual({ name: "s", sql: latin1("select $1"), types: [23] });
    expect(readBind(bind)).toEqual({
      portal: "",
      statement: "s",
      formats: [1],
      values: [latin1("x"), null],
      resultFormats: [],
    });
    expect([parseMessage(readParse(parse)), bindMessage("", "s", readBind(bind))]).toEqual([parse, bind]);
    expect(readColumns(redescribed(description, [1]))).toEqual([{ name: "n", type: 23, isBinary: true }]);
    expect(readRow(row)).toEqual([latin1("7")]);
    expect(readReport(error)).toMatchObject({ severity: "ERROR", code: "22012", text: "no" });
  });

  test.each(["00000003", "40000000", "ffffffff"])("end at once at the length %s", (length) => {
    expect(split([fromHex(`51 ${length}`)])).toMatchObject({ messages: [], broken: true });
  });

  test("mangled ones split the same whole and byte by byte, lose no byte, and throw in no reader", () => {
    const streams = mangled(fc.array(fc.constantFrom(...MESSAGES), { minLength: 1, maxLength: 4 }).map(Buffer.concat));
    const property = fc.property(streams, (bytes) => {
      const whole = split([bytes]);
      expect(split(byteByByte(bytes))).toEqual(whole);
      expect(whole.messages.map((one) => textOf(one.bytes)).join("") + whole.rest).toBe(textOf(bytes));
      for (const one of whole.messages) {
        for (const read of [readParse, readColumns, readRow, readReport]) read(one);
        const bind = readBind(one);
        if (bind)
          expect(bindMessage(bind.portal, bind.statement, bind).bytes.subarray(1)).toEqual(one.bytes.subarray(1));
      }
    });
    fc.assert(property, fuzzSettings(1, 800));
  });
});

describe("values", () => {
  // Each pair is what PostgreSQL 18 gives for a value's send function and for its text.
  const PAIRS = [
    [16, "01", "t"],
    [21, "fff9", "-7"],
    [20, "0000010000000000", "1099511627776"],
    [700, "3dcccccd", "0.1"],
    [701, "8000000000000000", "-0"],
    [1700, "0003 0001 4000 0005 0001 0929 0043", "-12345.00670"],
    [1700, "0001 fffe 0000 0006 04b0", "0.000012"],
    [1082, "ffffffff", "1999-12-31"],
    [1184, "ffffffffffffffff", "1999-12-31 23:59:59.999999+00"],
    [17, "00ff", "\\x00ff"],
    [3802, "01 7b7d", "{}"],
    [1016, "00000000 00000000 00000014", "{}"],
    [1000, "00000001 00000000 00000010 00000002 ffffffff 00000001 01 00000001 00", "[-1:0]={t,f}"],
    [1005, "00000002 00000001 00000015 00000002 00000001 00000001 00000001 00000002 0007 ffffffff", "{{7},{NULL}}"],
    [1009, "00000001 00000000 00000019 00000002 00000001 00000000 00000003 227d2c", '{"","\\"},"}'],
  ];

  test.each(PAIRS)("of the type %i: %s is %s", (type, hex, text) => {
    expect(valueText(fromHex(hex), { type, isBinary: true })).toBe(text);
    expect(converted(latin1(text), { type, isBinary: false })).toEqual(fromHex(hex));
  });

  const ARRAY = fromHex("00000001 00000001 00000019 00000003 00000001 00000001 61 00000003 622063 ffffffff");

  test("an array is told by its lengths, and what isn't known is hex", () => {
    expect(valueText(ARRAY, { type: 1009, isBinary: true })).toBe('{a,"b c",NULL}');
    expect(valueText(ARRAY.subarray(0, 6), { type: 1009, isBinary: true })).toBe("\\x000000010000");
  });

  test("any bytes of any type have a text", () => {
    const samples = mangled(fc.constantFrom(ARRAY, ...PAIRS.flatMap(([, hex, text]) => [fromHex(hex), latin1(text)])));
    const property = fc.property(
      samples,
      fc.constantFrom(0, ...SCALAR_TYPES.keys(), ...ARRAY_TYPES.keys()),
      fc.boolean(),
      (bytes, type, isBinary) => {
        converted(bytes, { type, isBinary });
        expect(valueText(bytes, { type, isBinary })).toBeString();
      },
    );
    fc.assert(property, fuzzSettings(2, 3000));
  });
});

describe("the rows of a COPY", () => {
  const BINARY = ["PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "\0\x02\0\0\0\x01\n\xff\xff\xff\xff", "\xff\xff"];
  const CSV = ['1,"two\nlines"\n', "2,last"];

  function rowsOf(pieces, isCsv) {
    const rows = new CopyRows(isCsv ? { quote: 0x22, escape: 0x22 } : undefined);
    return [...pieces.flatMap((piece) => rows.push(piece)), ...rows.end()].map(textOf);
  }

  test.each([[BINARY], [CSV]])("are found in %j", (rows) => {
    expect(rowsOf([latin1(rows.join(""))], true)).toEqual(rows);
  });

  test("are the same however the data is cut, and lose no byte", () => {
    const streams = mangled(fc.constantFrom(latin1(BINARY.join("")), latin1(CSV.join(""))), ['"', "\n"]);
    const property = fc.property(streams, fc.boolean(), (bytes, isCsv) => {
      const rows = rowsOf([bytes], isCsv);
      expect(rowsOf(byteByByte(bytes), isCsv)).toEqual(rows);
      expect(rows.join("")).toBe(textOf(bytes));
    });
    fc.assert(property, fuzzSettings(3, 1500));
  });
});

describe("SQL", () => {
  const SQL = `Select /* a /* nested */ 'comment' */ 'it''s', E'\\';', "A""b", $x$ $$; $x$, $12 -- rest;\n1.5;`;

  test("is cut into words, strings and signs", () => {
    expect(
      Array.from(tokensOf(SQL), ({ kind, text }) => `${kind} ${text}`).filter((token) => token !== "sign ,"),
    ).toEqual([
      "word select",
      "string it's",
      "string \\';",
      'name A"b',
      "string  $$; ",
      "parameter $12",
      "number 1.5",
      "sign ;",
    ]);
  });

  test("tokens of any text follow each other, and stay inside it", () => {
    const property = fc.property(mangled(fc.constant(latin1(SQL)), ["'", '"', "$$", "/*", "--", "\\"]), (bytes) => {
      let reached = 0;
      for (const { start, end } of tokensOf(textOf(bytes))) {
        expect(start >= reached && end > start && end <= bytes.length).toBe(true);
        reached = end;
      }
    });
    fc.assert(property, fuzzSettings(4, 1000));
  });
});
