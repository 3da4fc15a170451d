import { expect, test } from "bun:test";
import { readableOutput } from "../../src/inspect/output-text.ts";
import { transcribe } from "../../src/inspect/transcript/transcript.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { asks, chat, result, runOf, says, user } from "./runs.ts";

async function transcriptOf(calls) {
  const transcript = await transcribe(await runOf(calls), codecs);
  const added = transcript.steps.map(({ turns: [turn] }) =>
    turn?.added.map((index) => transcript.messages[index].blocks[0].text),
  );
  return { ...transcript, added, odd: transcript.oddities.map(({ message }) => message) };
}

test("each turn has only what is new, though sub-agents with one task interleave", async () => {
  const [task, a, b] = [user("task"), asks("a", "read", '{"f":1}'), asks("b", "read", '{"f":2}')];
  const { steps, added, odd } = await transcriptOf([
    chat([task, user("as A")], a),
    chat([task, user("as B")], b),
    chat([task, user("as A"), a, result("a", "one")], says("OK")),
    chat([task, user("as B"), b, result("b", "two")], says("OK")),
  ]);
  expect(added).toEqual([["task", "as A"], ["task", "as B"], ["one"], ["two"]]);
  expect(steps.map(({ turns: [turn] }) => [turn.thread, turn.previous])).toEqual([
    [1, undefined],
    [2, undefined],
    [1, 1],
    [2, 2],
  ]);
  expect(odd).toEqual([]);
});

test("a message that is said again is new again", async () => {
  const { added } = await transcriptOf([
    chat([user("go on")], says("1")),
    chat([user("go on"), says("1"), user("go on")], says("2")),
  ]);
  expect(added).toEqual([["go on"], ["go on"]]);
});

test("dropped and rewritten context are told apart", async () => {
  const system = (content) => ({ role: "system", content });
  const { odd } = await transcriptOf([
    chat([system("s"), user("q1"), says("r0"), user("q2")], says("r1")),
    chat([system("s"), user("q2"), says("r1"), user("q3")], says("r2")),
    chat([system("t"), user("q2, in short"), says("r1"), user("q3"), says("r2"), user("q4")], says("r3")),
  ]);
  expect(odd).toEqual([
    "call 2 dropped 2 messages that call 1 sent",
    "call 3 rewrote 1 message that call 2 sent",
    "call 3 has another system prompt than call 2",
  ]);
});

test("odd tool calls and replies are facts with call numbers", async () => {
  const [first, again] = [
    asks("a", "refund", '{"order":7,"all":true}'),
    asks("b", "refund", '{"all": true, "order": 7}'),
  ];
  const history = [user("q"), first, result("a", "done"), again, result("b", "done")];
  const { odd } = await transcriptOf([
    chat(history.slice(0, 1), first),
    chat(history.slice(0, 3), again),
    chat(history, asks("c", "notify", '{"to": "ad'), { finish: "length" }),
  ]);
  expect(odd).toEqual([
    'the model called refund twice with the same arguments, in calls 1 and 2: {"order":7,"all":true}',
    "the reply in call 3 was cut off at the token limit",
    "the tool call notify in call 3 has arguments that aren't JSON",
    "the tool call notify in call 3 got no result",
  ]);
});

test("a retry is told from a repeated write, and reads and other bodies are neither", async () => {
  const ticket = (title, status) => ({ url: "https://desk.test/tickets", sent: { title }, status });
  const get = { method: "GET", url: "https://desk.test/tickets", sent: "" };
  const { odd } = await transcriptOf([
    chat([user("q")], undefined, { status: 429 }),
    chat([user("q")], says("r")),
    ticket("a", 503),
    ticket("a"),
    ticket("b"),
    ticket("a"),
    get,
    get,
  ]);
  expect(odd).toEqual([
    "call 1 failed: status 429: slow down",
    "call 2 is a retry of call 1",
    "call 3 failed: status 503",
    "call 4 is a retry of call 3",
    "calls 4 and 6 are the same write request: POST https://desk.test/tickets",
  ]);
});

test("totals price only the models that are known", async () => {
  const { totals } = await transcriptOf([
    chat([user("a")], says("r")),
    chat([user("b")], says("r"), { model: "our-own" }),
  ]);
  expect(totals).toMatchObject({ turns: 2, usage: { input: 2000, output: 200 }, unpriced: 1 });
  expect(totals.cost).toBeCloseTo(1000 * 2.5e-6 + 100 * 10e-6, 8);
});

test.each([
  [
    "OpenAI",
    { messages: [user("q")], tools: [{ type: "function", function: { name: "f", parameters: { a: 1 } } }] },
    "chat/completions",
  ],
  ["Responses", { input: "q", tools: [{ type: "function", name: "f", parameters: { a: 1 } }] }, "responses"],
  ["Anthropic", { messages: [user("q")], tools: [{ name: "f", input_schema: { a: 1 } }] }, "messages"],
  [
    "Bedrock",
    {
      messages: [user([{ text: "q" }])],
      toolConfig: { tools: [{ toolSpec: { name: "f", inputSchema: { json: { a: 1 } } } }] },
    },
    "model/m/converse",
  ],
  [
    "Gemini",
    {
      contents: [{ parts: [{ text: "q" }] }],
      tools: [{ functionDeclarations: [{ name: "f", parametersJsonSchema: { a: 1 } }] }],
    },
    "models/m:generateContent",
  ],
])("a tool keeps the schema that the model saw: %s", async (_, sent, path) => {
  const { toolsets } = await transcriptOf([
    { url: `https://gateway.test/v1/${path}`, sent: { model: "m", ...sent }, status: 500 },
  ]);
  expect(toolsets).toEqual([[{ name: "f", description: "", parameters: '{"a":1}' }]]);
});

test("output loses its colours, links and redrawn lines, and no text", () => {
  const link = "\x1b]8;;https://a.test\x1b\\docs\x1b]8;;\x07";
  expect(readableOutput(`\x1b[1;32mok\x1b[0m ${link}\r\n1%\r50%\r100%\n\n\x1b]never ended`)).toBe(
    "ok docs\n100%\n\n\x1b]never ended",
  );
});
