import { expect, test } from "bun:test";
import fc from "fast-check";
import { onePage, PAGE_BYTES, pageOfBytes, textOfLines } from "../../src/cli/mcp/pages.ts";

function allPages(read) {
  const count = Number(/ of (\d+)/.exec(read(1)[0])?.[1] ?? 1);
  return Array.from({ length: count }, (_, index) => read(index + 1)[1]);
}

test("pages are bounded, and end to end they are the body, wherever its chunks were cut", () => {
  const stretch = fc.tuple(fc.constantFrom("a", "ü", "語", "😀", "\n", "\t", "\ufeff"), fc.nat(5000));
  const property = fc.property(
    fc.array(stretch, { maxLength: 6 }),
    fc.integer({ min: 500, max: 20_000 }),
    (parts, size) => {
      const text = parts.map(([character, times]) => character.repeat(times)).join("");
      const bytes = Buffer.from(text);
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const pages = allPages((page) => pageOfBytes("body", () => chunks, { page }));
      expect(pages.join("")).toBe(text);
      for (const page of pages) expect(Buffer.byteLength(page)).toBeLessThanOrEqual(PAGE_BYTES);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("finds a text, also across two pages, and knows the last page", () => {
  const text = [`${"a".repeat(PAGE_BYTES - 3)}Needle${"b".repeat(2 * PAGE_BYTES)}needle.`];
  expect(onePage("it", text, { find: "NEEDLE" })[0]).toBe("it; page 2 of 4; ask for page 3 to read on");
  expect(onePage("it", text, { find: "needle", page: 3 })).toEqual(["it; page 4 of 4", "bbbneedle."]);
  expect(onePage("it", text, { page: -1 })[1]).toBe("bbbneedle.");
  expect(onePage("it", text, { find: "z" })).toEqual(["it; no page holds that text", ""]);
  expect(() => onePage("it", text, { page: 5 })).toThrow("there is no page 5: this has 4 pages");
});

test("an endless text has a first page", () => {
  function* endless() {
    for (;;) yield "a".repeat(PAGE_BYTES);
  }
  expect(onePage("it", endless(), {})[0]).toContain("page 1 of at least 1001");
});

test("what acts or hides is spelled out, and binary data is hex", () => {
  expect([...textOfLines(["a\nb\x1b[2J\u202e\u{e0041}\ud83d"])]).toEqual([
    "a\\nb\\u001b[2J\\u202e\\udb40\\udc41\\ud83d\n",
  ]);
  expect(pageOfBytes("it", () => [Uint8Array.of(0, 255)], {})).toEqual(["it, which is binary, in hex", "00ff"]);
});
