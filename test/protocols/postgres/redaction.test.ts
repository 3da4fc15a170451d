import { expect, test } from "bun:test";
import { readRequest, requestBytes } from "../../../src/protocols/postgres/request.ts";
import { int16, int32, message, sized } from "../../../src/wire/postgres/fields.ts";
import { bytesOfAll, messagesOf } from "../../../src/wire/postgres/messages.ts";
import { descriptionMessage, readRow, rowMessage } from "../../../src/wire/postgres/rows.ts";
import { valueText } from "../../../src/wire/postgres/values.ts";
import { logged, redactorOf } from "../../redact/logged.ts";

// Its length is the letter "0" as a byte, which must not pass for the start of a word that it is inside.
const SECRET = "ghp_".padEnd(40, "Zk39qLm07Xw").padEnd(48, "-");
const KNOWN = "vq83-Lm0x'77ab-Zt41";
const bytesOf = (text) => Buffer.from(text, "latin1");

/** The messages that are kept of one side of a call. Each piece is an event of its own. */
function kept(sql, side, pieces, patterns = []) {
  const log = logged(redactorOf({ SERVICE_API_KEY: KNOWN }, patterns));
  log.add({ kind: "open", call: 1, protocol: "postgres", endpoint: "db:5432", headers: [] });
  log.send([requestBytes({ sql: bytesOf(sql) })], "request");
  log.send(pieces, side);
  for (const ended of ["request", "response"]) log.end(ended);
  const bytes = Buffer.concat(log.data().flatMap((event) => (event.side === side ? [event.bytes] : [])));
  expect([log.warnings, Buffer.from(bytesOfAll(messagesOf(bytes)))]).toEqual([[], bytes]);
  return messagesOf(bytes);
}

test.each([
  ["alter role r password 'it''s short'", "alter role r password 'REDACTED'"],
  ["do $x$ begin create role r password E'a\\'b'; end $x$", "do $x$ begin create role r password E'REDACTED'; end $x$"],
  [
    "create subscription s connection 'host=h password=tulip user=u'",
    "create subscription s connection 'host=h password=REDACTED user=u'",
  ],
  [`select '${KNOWN.replace("'", "''")}', 'key'`, "select 'REDACTED_SERVICE_API_KEY_', 'key'"],
  ["select * from cache where key = 'weather'", "select * from cache where key = 'weather'"],
])("%s is kept as %s", (sql, expected) => {
  expect(Buffer.from(readRequest(kept(sql, "request", [])).sql).toString()).toBe(expected);
});

test.each([
  "insert into u (name, password) select p0, p1 from (values ('a', 'pw', 0), ('b', 'pw', 1)) as v(p0, p1, n)",
  "insert into u (name, password) select * from unnest(('{a}')::text[], ('pw')::text[]) returning 'a'",
  "insert into u (name, password) select 'a', 'pw' from t where name = 'b'",
  "insert into u (tags, password, name) values (array['a', 'b'], 'pw', (select 'c' from t where true))",
  "with n as (insert into u (password) values ('pw') returning id) select 'a', ('b')",
  "insert into u (password) select 'pw'; select 'a', ('b')",
  "update u set (name, password) = ('a', 'pw'), (password, name) = row('pw', 'b')",
  "update u set password = (case when (name = 'a') then 'pw' else 'pw' end)::text, name = case when x then 'b' end",
  "select 1 from u where password in ('pw', 'pw') and name in ('a') and password not in ('pw')",
  "select 1 from u where password = any(array['pw', 'pw']) and name = 'a'",
])("%s loses its passwords, and nothing else", (sql) => {
  expect(Buffer.from(readRequest(kept(sql, "request", [])).sql).toString()).toBe(sql.replaceAll("pw", "REDACTED"));
});

test("an error that quotes a row loses the password that the statement gave, and none of its own words", () => {
  const report = (detail) => message("E", bytesOf(`SERROR\0C23502\0Mnull in a row\0D${detail}\0\0`)).bytes;
  const sql = `insert into u (name, password, api_key) values ('ada', 'row', '${"k".repeat(70)}')`;
  const [error] = kept(sql, "response", [report(`Failing row contains (null, ada, row, ${"k".repeat(64)}...).`)]);
  expect(Buffer.from(error.bytes.subarray(5)).toString()).toMatch(
    /Mnull in a row.DFailing row contains \(null, ada, REDACTED, REDACTED\w*\)\./,
  );
});

test("the rows that a COPY gives are judged by the names in its SELECT", () => {
  const sql = "copy (select concat(a, b), u.password, name from u) to stdout";
  const [row] = kept(sql, "response", [message("d", bytesOf("a\ttulip\tb\n")).bytes, message("c").bytes]);
  expect(Buffer.from(row.bytes.subarray(5)).toString()).toBe("a\tREDACTED\tb\n");
});

test("a row's values stay readable as their types", () => {
  const array = Buffer.concat([...[1, 0, 25, 2, 1].map(int32), sized(bytesOf(KNOWN)), sized(bytesOf("next"))]);
  const cells = [
    [{ name: "text", type: 25, isBinary: false }, bytesOf(SECRET), expect.stringMatching(/^ghp_REDACTED/)],
    [{ name: "array", type: 1009, isBinary: true }, array, "{REDACTED_SERVICE_API_KEY_,next}"],
    [{ name: "json", type: 3802, isBinary: true }, bytesOf(`\x01["${KNOWN}"]`), '["REDACTED_SERVICE_API_KEY_"]'],
    [
      { name: "hex", type: 17, isBinary: false },
      bytesOf(`\\x${bytesOf(KNOWN).toString("hex")}`),
      `\\x${bytesOf("REDACTED_SERVICE_API_KEY_").toString("hex")}`,
    ],
    [{ name: "password", type: 25, isBinary: false }, bytesOf("tulip"), expect.stringContaining("REDACTED")],
    [{ name: "pin", type: 23, isBinary: true }, int32(987654), "0"],
    [{ name: "count", type: 23, isBinary: true }, int32(7), "7"],
  ];
  for (const [column, value, expected] of cells) {
    const answer = bytesOfAll([descriptionMessage([column]), rowMessage([value])]);
    const [, row] = kept(
      "select",
      "response",
      Array.from(answer, (byte) => [byte]),
      column.name === "pin" ? [/987654/] : [],
    );
    expect(valueText(readRow(row)[0], column), column.name).toEqual(expected);
  }
});

test.each([
  ["copy t (a, password) from stdin", (a, password) => bytesOf(`${a}\t${password}\n`)],
  ["copy t (a, password) from stdin csv", (a, password) => bytesOf(`"\n${a}",${password}\n`)],
  ["copy t (a, password) from stdin with delimiter as '|'", (a, password) => bytesOf(`${a}\\||${password}\n`)],
  ["copy t (password, a) from stdin (format csv, delimiter ';')", (a, password) => bytesOf(`${password};${a}\n`)],
  ["copy t (n, a, password) from stdin csv delimiter E'\\t'", (a, password) => bytesOf(`\t"\t${a}"\t${password}\n`)],
  ["copy t (a, password) from stdin csv", (a, password) => bytesOf(`5" ${a},${password}\n`)],
  [
    "copy t (a, password) from stdin csv escape '\\'",
    (a, password) => bytesOf(`"5\\", ${a}\\\\",${password}\n`.repeat(2)),
  ],
  [
    "copy t (a, n, password) from stdin (format csv, quote '~')",
    (a, password) => bytesOf(`5" ${a},~,\n~,${password}\n`.repeat(2)),
  ],
  [
    "copy t (a, password) from stdin csv delimiter E'\\x1f' quote E'\\b'",
    (a, password) => bytesOf(`"\b\x1f\b ${a}\x1f${password}\n`.repeat(2)),
  ],
  [
    "copy t (a, password) from stdin csv null 'x' delimiter E'\\001'",
    (a, password) => bytesOf(`"\x01 ${a}"\x01${password}\nx\x01${password}\n`),
  ],
  [
    "copy t (a, password) from stdin binary",
    (...values) =>
      Buffer.concat([
        bytesOf("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0"),
        int16(2),
        ...values.map(bytesOf).map(sized),
        int16(-1),
      ]),
  ],
])("%s loses its secrets though each byte is a message", (sql, dataOf) => {
  const pieces = Array.from(dataOf(KNOWN, "tulip"), (byte) => message("d", Uint8Array.of(byte)).bytes);
  const [, ...messages] = kept(sql, "request", [...pieces, message("c").bytes]);
  expect(Buffer.concat(messages.map(({ bytes }) => bytes.subarray(5)))).toEqual(
    dataOf("REDACTED_SERVICE_API_KEY_", "REDACTED"),
  );
});
