import { expect, test } from "bun:test";
import { grepRun } from "../../src/inspect/grep/grep.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { prose } from "../format/instances.ts";
import { asks, chat, printed, result, runOf, says, user } from "./runs.ts";

async function found(pattern, calls, ...more) {
  const hits = [...(await grepRun(await runOf(calls, ...more), pattern, codecs))];
  return hits.map(({ call, place }) => `${call ?? "-"} ${place}`);
}

test("resent text is reported where it first appeared, also when another conversation quotes it", async () => {
  const system = { role: "system", content: "You serve Acme." };
  const [question, call, answer] = [
    user("Refund Acme"),
    asks("a", "find", '{"who":"Acme"}'),
    result("a", "Acme: gold"),
  ];
  const calls = [
    chat([system, question], call),
    chat([system, question, call, answer], says("Acme is done")),
    chat([system, question, call, answer, says("Acme is done"), user("thanks")], says("bye")),
    chat([user("Check this:\nAcme is done")], says("Acme is done")),
  ];
  expect(await found(/Acme/, calls)).toEqual([
    "1 system",
    "1 user",
    "1 tool call",
    "2 tool result",
    "2 assistant",
    "4 assistant",
  ]);
});

test("a history that grows inside one string is reported once for each mention", async () => {
  const first = `${prose(1, 400)} Acme ${prose(2, 50)}`;
  const prompts = [first, `${first} more`, `${first} more, and Acme again`];
  const asChat = prompts.map((prompt) => chat([user(prompt)], says("ok")));
  expect(await found(/Acme/, asChat)).toEqual(["1 user", "3 user"]);
  const unknown = prompts.map((prompt) => ({ url: "https://other.test/go", sent: { prompt, temperature: 1 } }));
  expect(await found(/Acme/, unknown)).toEqual(["1 request", "3 request"]);
});

test("a write that is made twice is reported twice", async () => {
  const charge = { url: "https://pay.test/charges", sent: { customer: "Acme", note: prose(1, 400) } };
  expect(await found(/Acme/, [charge, charge])).toEqual(["1 request", "2 request"]);
});

test("text is found under JSON escapes, percent escapes and colours, and across writes", async () => {
  const calls = [
    { method: "GET", url: "https://crm.test/?q=J%C3%B6rg+M%C3%BCller", answer: '{"n":"J\\u00f6rg M\\u00fcller"}' },
    chat([result("a", '{"n":"J\\u00f6rg M\\u00fcller"}')], says("ok")),
  ];
  const output = [printed("stdout", "\x1b[1mJörg\x1b[0m Mü"), printed("stdout", "ller\r\n")];
  expect(await found(/Jörg Müller(?:$|")/, calls, ...output)).toEqual([
    "1 url",
    "1 response",
    "2 tool result",
    "- stdout",
  ]);
});

test("a long line is cut around its match", async () => {
  const run = await runOf([], printed("stderr", `${"a".repeat(3_000_000)}Acme${"b".repeat(500)}`));
  expect([...(await grepRun(run, /Acme/, codecs))]).toEqual([
    { call: undefined, place: "stderr", before: `…${"a".repeat(60)}`, match: "Acme", after: `${"b".repeat(60)}…` },
  ]);
});
