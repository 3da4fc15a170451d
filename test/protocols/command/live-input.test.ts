import { expect, test } from "bun:test";
import { parseIgnoreRule } from "../../../src/match/ignore-rule.ts";
import { CommandReader } from "../../../src/protocols/command/reading.ts";
import { LiveInput } from "../../../src/protocols/command/replay/live-input.ts";
import { partsOf } from "../../../src/protocols/command/steps.ts";
import { ProgramInput } from "../../../src/protocols/program-input.ts";
import { textFrame } from "../../../src/wire/command-frames.ts";

/** `$` at the end of the live input stands for its end. Numbers and the field `id` are ignored. */
async function judged(recorded, next, live) {
  const parts = [
    ...partsOf(textFrame("stdin", live.replace(/\$$/, ""))),
    ...(live.endsWith("$") ? [{ kind: "end" }] : []),
  ];
  const reader = new CommandReader([], ["/\\d+/", "id"].map(parseIgnoreRule));
  const input = new LiveInput(new ProgramInput({ read: async () => [], write: async () => {} }, parts), reader);
  await input.catchUp();
  return input.judge({ bytes: Buffer.from(recorded), next });
}

test.each([
  ["a\n", "more", "a\nb\n", { recorded: 2, live: 2 }],
  ["ab", "more", "a", "unsent"],
  ["ab", "nothing", "a$", "differs"],
  ["yes", "nothing", "no", "unsure"],
  ["ab", "end", "ab", "unsent"],
  ["ab", "end", "abc$", "differs"],
  ["a\n", "more", "b\n", "unsure"],
  ["n 1\n", "more", "n 234\nnext\n", { recorded: 4, live: 6 }],
  ["n 1\nrest of", "more", "n 22\nrest of it\n", { recorded: 11, live: 12 }],
  ["n 1\ntook 12", "more", "n 1\ntook 345 ms\n", { recorded: 4, live: 4 }],
  ["n 1\nrest of", "nothing", "n 22\nrest if$", "differs"],
  ['{\n"id": "a",\n"b": true}', "end", '{"b": true, "id": "z"}$', { recorded: 23, live: 22 }],
])("recorded %j, then %s, against %j", async (recorded, next, live, judgement) => {
  expect(await judged(recorded, next, live)).toEqual(judgement);
});
