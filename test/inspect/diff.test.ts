import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import { diffLines } from "../../src/cli/reports/diff-report.ts";
import { diffRuns } from "../../src/inspect/diff/diff.ts";
import { parseIgnoreRule } from "../../src/match/ignore-rule.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { printed } from "../support/printed.ts";
import { madeCall } from "../support/views.ts";

const run = (calls) => ({ id: "id", start: { command: [], terminals: [] }, calls, events: [] }) as never;
const diff = (a, b) => diffRuns(run(a), run(b), { codecs });
const text = async (a, b) => printed(diffLines(await diff(a, b))).replace(/\ntime: .*/, "");
const calls = (...bodies: string[]) => bodies.map((body, at) => madeCall(at + 1, body));

test("an inserted call is the only difference, also among repeats", async () => {
  expect(await text(calls("poll", "x", "poll"), calls("poll", "poll", "x", "poll"))).toBe(
    "the runs part after 1 call in common; [-A-] {+B+}:\n  call 2 is only in B: POST https://api.test/chat",
  );
});

test("a changed call is paired with its like, past an inserted one", async () => {
  const found = await diff(calls("find my order", "end"), calls("log this", "find my parcel", "end"));
  expect(found.calls.map(({ a, b, same }) => [a?.seq, b?.seq, same])).toEqual([
    [undefined, 1, false],
    [1, 2, false],
    [2, 3, true],
  ]);
});

test("order counts only for calls that didn't overlap", async () => {
  const together = (...bodies: string[]) => bodies.map((body, at) => madeCall(at + 1, body, { span: [at, 50] }));
  expect(await text(together("a", "b", "c"), together("c", "b", "a"))).toBe("the same: 3 calls");
  expect(await text(calls("a", "b"), calls("b", "a"))).toContain("call 2 (1 in B) came before A's call 1 in B");
});

test("encoding, key order and volatile headers are no difference", async () => {
  const plain = madeCall(1, "q", { answer: ['{"a":1,', '"b":2}'], answerHeaders: [["Date", "Mon"]] });
  const answerHeaders = [
    ["Content-Encoding", "gzip"],
    ["Date", "Tue"],
  ];
  const zipped = madeCall(1, "q", { answer: [gzipSync('{"b":2,"a":1}')], answerHeaders } as never);
  expect((await diff([plain], [zipped])).same).toBe(true);
});

test("a stream is compared by what it says, however it was cut", async () => {
  const stream = (...pieces: string[]) => [
    madeCall(1, "q", {
      answerHeaders: [["content-type", "text/event-stream"]],
      answer: [": hi\r\n\r\n", ...pieces.map((content) => `data: ${JSON.stringify({ delta: { content } })}\n\n`)],
    }),
  ];
  expect((await diff(stream("It has ", "shipped"), stream("It", " has ship", "ped"))).same).toBe(true);
  expect(await text(stream("It has ", "shipped"), stream("It", " has arr", "ived"))).toEndWith(
    "answer:\n      events[0].delta.content\n        It has [-shipped-]{+arrived+}",
  );
});

test("an id that every event repeats is one change, and the rule on offer hides it", async () => {
  const [a, b] = ["chatcmpl-1f69270e", "chatcmpl-9289ba31"].map((id) => [
    madeCall(1, "q", {
      answerHeaders: [["content-type", "text/event-stream"]],
      answer: [1, 2, 3].map((step) => `data: ${JSON.stringify({ id, step })}\n\n`),
    }),
  ]);
  expect((await diff(a, b)).calls[0].answer).toHaveLength(1);
  expect(await text(a, b)).toEndWith("to leave out those times and ids, add --ignore id");
  expect((await diffRuns(run(a), run(b), { codecs, ignore: [parseIgnoreRule("id")] })).same).toBe(true);
});

test("WebSocket messages are compared, and pings aren't", async () => {
  const socket = (...messages: string[][]) => {
    const call = madeCall(1, "");
    const events = messages.map(([type, data]) => ({
      kind: "message",
      side: "request",
      type,
      time: 20,
      bytes: { read: () => Buffer.from(data) },
    }));
    return [{ ...call, events: [...call.events, ...events] }];
  };
  expect(await text(socket(["text", '{"say":"hi"}']), socket(["ping", ""], ["text", '{"say":"bye"}']))).toEndWith(
    "messages:\n      sent[0].say\n        [-hi-]{+bye+}",
  );
});

test("after an inserted turn, the turns of a conversation are paired by what the model said", async () => {
  const talk = (...replies: string[]) =>
    replies.map((reply, at) =>
      madeCall(at + 1, `run ${replies.length} ${"earlier turn ".repeat(60 + 20 * at)}`, { answer: [reply] }),
    );
  const found = await diff(
    talk("refund it", "send mail", "all done"),
    talk("refund it", "try again", "send mail", "all done"),
  );
  expect(found.calls.map(({ a, b }) => [a?.seq, b?.seq])).toEqual([
    [1, 1],
    [undefined, 2],
    [2, 3],
    [3, 4],
  ]);
});
