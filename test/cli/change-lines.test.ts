import { expect, test } from "bun:test";
import { changeLines } from "../../src/cli/reports/change-lines.ts";
import { requestChanges } from "../../src/match/difference/request-changes.ts";
import { parseIgnoreRule } from "../../src/match/ignore-rule.ts";
import { RequestReader } from "../../src/protocols/http/match/request-reader.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { printed } from "../support/printed.ts";
import { madeCall, reader } from "../support/views.ts";

const changes = (before, after, options = {}, later = options, by = reader) =>
  requestChanges(by.call(madeCall(1, before, options)), by.call(madeCall(1, after, later)));
const shown = (...args: Parameters<typeof changes>) => printed(changeLines(changes(...args), 3));
const chat = (...texts: string[]) => ({ messages: texts.map((content) => ({ content })) });

test.each([
  ["a word", "Be kind and brief.", "Be terse and brief.", "Be [-kind-]{+terse+} and brief."],
  ["a phrase", "Say it very slowly now", "Say it at once now", "Say it [-very slowly-]{+at once+} now"],
  ["two words to one", "Where is my order?", "Cancel my order.", "[-Where is-]{+Cancel+} my order[-?-]{+.+}"],
  ["a space", "a b", "a  b", "a {+·+}b"],
  ["a line ending", "a\nb", "a\r\nb", "a{+\\r+}\\nb"],
  ["an escaped line break", "a \n b", "a \\n b", "a [-\\n-]{+\\\\n+} b"],
  ["a zero-width space", "a b", "a \u200bb", "a {+\\u200b+}b"],
  ["a no-break space", "a b", "a\u00a0b", "a[-·-]{+\\u00a0+}b"],
  ["a decomposed letter", "café", "cafe\u0301", "[-caf\\u00e9-]{+cafe\\u0301+}"],
  ["a Cyrillic letter", "pay", "p\u0430y", "[-pay-]{+p\\u0430y+}"],
  ["an emoji", "ok 😀", "ok 😁", "ok [-😀-]{+😁+}"],
  ["Chinese", "请用中文回答", "请用英文回答", "请用[-中-]{+英+}文回答"],
  ["a control sequence", "a", "a\x1b[2J", "a{+\\u001b[2J+}"],
])("shows a change of %s", (_, before, after, excerpt) => {
  expect(shown(chat(before), chat(after))).toBe(`messages[0].content\n  ${excerpt}`);
});

test("stays short for a 200 KB prompt, however it changed", () => {
  const prose = Array.from({ length: 25_000 }, (_, at) => `word${at}`).join(" ");
  expect(shown(chat(prose), chat(prose.replace("word7 ", "first ").replace("word24000", "last")))).toBe(
    [
      "messages[0].content",
      "  …word2 word3 word4 word5 word6 [-word7-]{+first+} word8 word9 word10 word11 word12…",
      "  …word23997 word23998 word23999 [-word24000-]{+last+} word24001 word24002 word24003…",
    ].join("\n"),
  );
  const solid = "x".repeat(100_000);
  expect(shown(chat(`${solid}a${solid}`), chat(`${solid}b${solid}`))).toMatch(/\n {2}…x{36}\[-a-\]\{\+b\+\}x{36}…$/);
  for (const other of [prose.toUpperCase(), prose.replaceAll("000 ", "! "), solid, ""]) {
    expect(JSON.stringify(changes(chat(prose), chat(other))).length).toBeLessThan(1000);
  }
});

test("reads an inserted or dropped message as one change, also beside an edited one", () => {
  expect(shown(chat("a", "b"), chat("new", "a", "b"))).toBe('messages[0] (added)\n  {+{"content": "new"}+}');
  expect(changes(chat("a", "b", "c"), chat("c"))).toMatchObject([{ path: "messages[0]", kind: "removed", items: 2 }]);
  expect(changes(chat("where is my order"), chat("be brief", "where is my parcel"))).toMatchObject([
    { path: "messages[0]", kind: "added" },
    { path: "messages[0].content", kind: "changed" },
  ]);
});

test("looks into JSON in a string, unless only its spelling changed", () => {
  expect(shown({ arguments: '{"city":"Oslo"}' }, { arguments: '{"city":"Rome"}' })).toBe(
    "arguments → city\n  [-Oslo-]{+Rome+}",
  );
  expect(shown({ arguments: '{"a":1}' }, { arguments: '{"a": 1}' })).toBe('arguments\n  {"a":{+·+}1}');
});

test("names the place in each kind of request", () => {
  const typed = (type: string) => ({ headers: [["content-type", type]] });
  const part = (text: string) => `--b\r\nContent-Disposition: form-data; name="file"\r\n\r\n${text}\r\n--b--\r\n`;
  expect([
    shown("", "", { url: "https://a.test/?page=1" }, { url: "https://a.test/?page=2" }),
    shown("q=cats&n=1", "n=1&q=dogs", typed("application/x-www-form-urlencoded")),
    shown(part("a\nb"), part("a\nc"), typed("multipart/form-data; boundary=b")),
    shown(Uint8Array.of(0, 1, 2), Uint8Array.of(0, 255)),
    shown('{"a.b":9007199254740992,"n":1.0}', '{"a.b":9007199254740993,"n":1}'),
    shown({ n: 1 }, { n: "1" }),
  ]).toEqual([
    "?page\n  [-1-]{+2+}",
    "field q\n  [-cats-]{+dogs+}",
    "part file → line 2\n  a\\n[-b-]{+c+}",
    "byte 1\n  [-01 02 (3 bytes in all)-]{+ff (2 bytes in all)+}",
    '["a.b"]\n  [-9007199254740992-]{+9007199254740993+}',
    'n\n  [-1-]{+"1"+}',
  ]);
});

test.each([
  [{ meta: { at: 1766648379 } }, { meta: { at: 1766648400 } }, "meta.at"],
  [{ log: [{ at: "2026-01-05" }] }, { log: [{ at: "2026-01-06" }] }, "log[*].at"],
  [chat("10:00:01"), chat("10:00:02"), expect.stringMatching(/^\//)],
  [{ id: "req_8f14e45fceea16" }, { id: "req_c9f0f895fb98ab" }, "id"],
  [chat("Today is 2026-01-05. Be kind."), chat("Today is 2026-01-06. Be kind."), String.raw`/\d{4}-\d\d-\d\d/`],
  [chat("Now: 2026-01-05T10:00:01.5Z, go"), chat("Now: 2026-01-06T11:30:00.25Z, go"), expect.stringMatching(/^\//)],
])("offers a rule that hides a time or an id: %j", (before, after, ignore) => {
  const [change] = changes(before, after);
  expect(change.ignore).toEqual(ignore);
  expect(
    changes(before, after, {}, {}, new RequestReader({ codecs, ignore: [parseIgnoreRule(change.ignore)] })),
  ).toEqual([]);
});

test("offers no rule where anything else changed", () => {
  for (const [before, after] of [
    ["On 2026-01-05 be kind", "On 2026-01-06 be rude"],
    ["gpt-4o-2024-05-13", "gpt-4o-2024-08-06"],
    ["a1", "a2"],
  ]) {
    expect(changes({ text: before }, { text: after })[0].ignore).toBeUndefined();
  }
});

test("colours only a terminal, and not under NO_COLOR", () => {
  const lines = changeLines(changes("a", "\x1b"), 1);
  expect(printed(lines, { isTerminal: true })).toContain("\x1b[31m[-a-]\x1b[0m\x1b[32m{+\\u001b+}\x1b[0m");
  expect(printed(lines, { isTerminal: true, env: { NO_COLOR: "1" } })).toBe(printed(lines));
});
