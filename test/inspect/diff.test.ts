import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import { diffLines } from "../../src/cli/reports/diff-report.ts";
import { diffRuns } from "../../src/inspect/diff/diff.ts";
import { parseIgnoreRule } from "../../src/match/ignore-rule.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { awsMessage } from "../llm/calls.ts";
import { printed } from "../support/printed.ts";
import { madeCall } from "../support/views.ts";

const start = { command: [], terminals: [], startedAt: Date.parse("2026-03-01T22:00Z") };
const run = (calls) => ({ id: "id", start, calls, events: [] }) as never;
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

const pieceOf = (text) => ({ type: "content_block_delta", delta: { text } });
const numbered = (...deltas: string[]) =>
  [...deltas.map((delta) => ({ type: "response.output_text.delta", delta })), { type: "response.completed" }].map(
    (event, sequence_number) => ({ ...event, sequence_number }),
  );
const gemini = (text, totalTokenCount, finishReason?) => ({
  candidates: [{ content: { parts: [{ text }] }, finishReason }],
  usageMetadata: { totalTokenCount },
});
test.each([
  [true, "Gemini's cuts", [gemini("abc", 3, "STOP")], [gemini("a", 1), gemini("bc", 3, "STOP")]],
  [false, "Gemini's last count", [gemini("abc", 3, "STOP")], [gemini("a", 3), gemini("bc", 4, "STOP")]],
  [false, "Gemini's reason", [gemini("abc", 3, "STOP")], [gemini("a", 1, "SAFETY"), gemini("bc", 3, "STOP")]],
  [true, "a ping", [pieceOf("ab")], [pieceOf("a"), { type: "ping" }, pieceOf("b")]],
  [true, "a keepalive", numbered("ab"), [{ type: "keepalive", sequence_number: 0 }, ...numbered("ab")]],
  [true, "the numbers of later events", numbered("ab"), numbered("a", "b")],
  [false, "a ping that says something", [pieceOf("a")], [pieceOf("a"), { type: "ping", from: "Ada" }]],
  [false, "another service's numbers", [{ sequence_number: 1 }], [{ sequence_number: 2 }]],
])("it is %p that two streams are the same in spite of %s", async (same, _, one, other) => {
  const [a, b] = [one, other].map((events) => [
    madeCall(1, "q", {
      answerHeaders: [["content-type", "text/event-stream"]],
      answer: events.map((event) => `data: ${JSON.stringify(event)}\n\n`),
    }),
  ]);
  expect((await diff(a, b)).same).toBe(same);
});

test.each([
  ["0af76519-16cd-43dd-8448-eb211c80319c", "b7ad6b71-6920-4331-9b2c-0f5e1d7a44e2"],
  ["9fceb02d0ae598e95dc970b74767f19372d61af8", "3b18e512dba79e4c8300dd08aeb37f8e728b8dad"],
])("choosing %s or %s from the same list is a difference that matters", async (one, other) => {
  const [a, b] = [one, other].map((chosen) => [
    madeCall(1, { content: `Choose:\n${one}\n${other}` }, { answer: [JSON.stringify({ chosen })] }),
  ]);
  expect(await text(a, b)).toStartWith("the runs part at the first call");
  expect(await text(a, b)).not.toContain("(id)");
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

/** A conversation as a live model has it: each turn gets new ids, and every later request holds them. */
function conversation(seed: number, results: readonly string[]) {
  const messages: unknown[] = [{ role: "user", content: "Refund order 1841" }];
  return results.map((content, turn) => {
    const id = `call_${seed}x${turn}`;
    const message = { role: "assistant", tool_calls: [{ id, function: { name: "step", arguments: `{"n":${turn}}` } }] };
    const answer = {
      id: `chatcmpl-${seed}${turn}`,
      created: 1790000000 + seed,
      usage: { prompt_tokens: seed },
      message,
    };
    const call = madeCall(turn + 1, JSON.stringify({ messages }), { answer: [JSON.stringify(answer)] });
    messages.push(message, { role: "tool", tool_call_id: id, content });
    return call;
  });
}

test("two fresh runs lead with the first difference that matters, however many ids come before it", async () => {
  const results = Array.from({ length: 30 }, (_, turn) => `step ${turn} done`);
  const [a, b] = [conversation(1, results), conversation(2, results.with(27, "step 27 failed"))];
  const found = await diff(a, b);
  expect([found.same, found.calls.filter(({ same }) => same).length]).toEqual([false, 0]);
  expect(await text(a, b)).toBe(`the runs part after 28 calls in common; [-A-] {+B+}:
  call 29 differs in its request: POST https://api.test/chat
    request:
      messages[56].content
        step 27 [-done-]{+failed+}
after that:
  call 30 differs in its request: POST https://api.test/chat
28 calls differ only in ids, times and token counts; --all shows those`);
  expect(printed(diffLines(found, true))).toStartWith("the runs part at the first call");
  expect(await text(a, conversation(2, results))).toStartWith(
    "the same apart from ids, times and token counts: 30 calls",
  );
});

test.each([
  [false, { trace: "0af76519-16cd-43dd-8448-eb211c80319c" }, { trace: "b7ad6b71-6920-4331-9b2c-0f5e1d7a44e2" }],
  [false, { text: "saved at 2026-03-01T10:00:07Z" }, { text: "saved at 2026-03-02T11:30:41Z" }],
  [false, { result: '{"receipt":"re_3Nx9aB7cD2eF4gH6iJ8k"}' }, { result: '{"receipt":"re_7Qw1zX5vC3bN9mK2lP0o"}' }],
  [false, { jsonrpc: "2.0", id: 1 }, { jsonrpc: "2.0", id: 2 }],
  [false, { responseId: "Xk3vaKq-Ab_Cz7IPvKq8Ag" }, { responseId: "mE5waN_uJOiqz7IPq-bwCQ" }],
  [false, { id: "gen-1790000001-aBcDeFgHiJkLmNoPqRsT" }, { id: "gen-1790000077-TsRqPoNmLkJiHgFeDcBa" }],
  [false, { job: "01JN8Z4K7Q2M9X5T3B6V1C0R8D" }, { job: "01JN8Z9W2E6Y4H8P0S7F3G5A1K" }],
  [true, { to: "GB29NWBK60161331926819" }, { to: "GB82WEST12345698765432" }],
  [true, { text: "born 1984-05-02 07:12:31" }, { text: "born 1991-11-20 16:40:09" }],
  [true, { until: "2026-03-01T23:59:59" }, { until: "2026-02-28T23:59:59" }],
  [true, { id: 1 }, { id: 2 }],
  [true, { order_id: "order_18411841" }, { order_id: "order_18421842" }],
  [true, { starts_at: "2026-03-01T10:00:00" }, { starts_at: "2026-03-01T11:00:00" }],
  [true, { day: "2026-03-01" }, { day: "2026-03-02" }],
  [true, { model: "claude-sonnet-4-5-20250929" }, { model: "claude-sonnet-4-5-20251101" }],
  [true, { usage: { disk: 10 } }, { usage: { disk: 99 } }],
  [true, { signature: "Yours, Ada" }, { signature: "Yours, Grace" }],
  [true, { image: "aB3dE5fG7hJ9kL1mN/".repeat(20) }, { image: "zY2xW4vU6tS8rQ0pO/".repeat(20) }],
])("it is %p that %j differs from %j in substance", async (matters, one, other) => {
  const [a, b] = [one, other].map((answer) => [madeCall(1, "q", { answer: [JSON.stringify(answer)] })]);
  const { same, calls } = await diff(a, b);
  expect([same, "substance" in calls[0]]).toEqual([false, matters]);
});

const padded = (fields, padding: number) => ({ ...fields, p: "abcdefgh".slice(0, padding) });

test.each([
  [
    "Bedrock's Converse",
    "application/vnd.amazon.eventstream",
    (text: string) => awsMessage("contentBlockDelta", padded({ contentBlockIndex: 0, delta: { text } }, text.length)),
  ],
  [
    "Bedrock's InvokeModel",
    "application/vnd.amazon.eventstream",
    (text: string) => awsMessage("chunk", padded({ bytes: btoa(JSON.stringify({ delta: { text } })) }, text.length)),
  ],
  [
    "Ollama",
    "application/x-ndjson",
    (content: string) =>
      `${JSON.stringify({ model: "m", created_at: `at ${content.length}`, message: { content }, done: false })}\n`,
  ],
])("a stream of %s is compared by what it says too", async (_, type, event) => {
  const stream = (...pieces: string[]) => [
    madeCall(1, "q", { answerHeaders: [["content-type", type]], answer: pieces.map(event) } as never),
  ];
  expect((await diff(stream("It has ", "shipped"), stream("It", " has ship", "ped"))).same).toBe(true);
  expect(await text(stream("It has ", "shipped"), stream("It", " has arr", "ived"))).toEndWith(
    "It has [-shipped-]{+arrived+}",
  );
});
