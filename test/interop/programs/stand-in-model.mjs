// Usage: stand-in-model.mjs PORT COMMAND…
// Serves a made-up model on the loopback for as long as the command runs, and ends as that does. In the dialects of
// OpenAI, Anthropic and Gemini, it has an agent run a shell command, edit greeting.txt and sign off. Every answer holds
// a new random word, and so does the edit.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { WebSocketServer } from "ws";

const SHELL = "cat greeting.txt && git status --short && git log --oneline && TZ=UTC ls -l";
const FILE = `${process.cwd()}/greeting.txt`;
const word = () => randomBytes(6).toString("hex");
const named = (events) => events.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`).join("");

/** `generate: false` only warms a WebSocket up. */
function openAiEvents({ input, generate }) {
  const patch = `*** Begin Patch\n*** Update File: ${FILE}\n@@\n-helo\n+hello ${word()}\n*** End Patch`;
  const cmd = [SHELL, `apply_patch <<'END'\n${patch}\nEND`][input.filter(({ output }) => output).length];
  // Codex offers its newer models one tool, which runs a script that calls the others.
  const call = input.some(({ type }) => type === "additional_tools")
    ? { type: "custom_tool_call", name: "exec", input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))` }
    : { type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd }) };
  const item = cmd
    ? { ...call, call_id: `call_${word()}` }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: `Fixed it: ${word()}` }] };
  const response = { id: `resp_${word()}`, usage: { input_tokens: 10, output_tokens: 5, total_tokens: 15 } };
  return [
    { type: "response.created", response },
    ...(generate === false ? [] : [{ type: "response.output_item.done", output_index: 0, item }]),
    { type: "response.completed", response: { ...response, status: "completed" } },
  ];
}

function anthropic({ messages, tools, model }) {
  const steps = [
    ["Bash", { command: SHELL }],
    ["Read", { file_path: FILE }],
    ["Edit", { file_path: FILE, old_string: "helo", new_string: `hello ${word()}` }],
  ];
  const results = messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result");
  const [name, input] = (tools?.length && steps[results.length]) || [];
  const block = name ? { type: "tool_use", id: `toolu_${word()}`, name, input: {} } : { type: "text", text: "" };
  const delta = name
    ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
    : { type: "text_delta", text: `Fixed it: ${word()}` };
  const usage = { input_tokens: 10, output_tokens: 5 };
  const message = { id: `msg_${word()}`, type: "message", role: "assistant", model, content: [], usage };
  return named([
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function gemini({ contents }) {
  const edit = { file_path: FILE, instruction: "Fix the word", old_string: "helo", new_string: `hello ${word()}` };
  const functionCall = [
    { name: "run_shell_command", args: { command: SHELL } },
    { name: "replace", args: edit },
  ][contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse).length];
  const content = { role: "model", parts: [functionCall ? { functionCall } : { text: `Fixed it: ${word()}` }] };
  const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 };
  const answer = { responseId: word(), candidates: [{ content, finishReason: "STOP" }], usageMetadata };
  return `data: ${JSON.stringify(answer)}\n\n`;
}

const DIALECTS = [
  [/\/responses$/, (request) => named(openAiEvents(request))],
  [/\/v1\/messages$/, anthropic],
  [/:streamGenerateContent$/, gemini],
];

const [port, program, ...args] = process.argv.slice(2);
const server = createServer(async (request, response) => {
  const body = await text(request);
  const [, answer] = DIALECTS.find(([path]) => path.test(request.url.split("?")[0])) ?? [];
  if (!answer || request.method !== "POST") return void response.writeHead(404).end();
  response.writeHead(200, { "content-type": "text/event-stream" }).end(answer(JSON.parse(body)));
});
new WebSocketServer({ server }).on("connection", (socket) => {
  // On a WebSocket, a request holds only what is new.
  const input = [];
  socket.on("message", (message) => {
    const request = JSON.parse(message);
    input.splice(request.previous_response_id ? input.length : 0, Infinity, ...request.input);
    for (const event of openAiEvents({ ...request, input })) socket.send(JSON.stringify(event));
  });
});
await once(server.listen(Number(port), "127.0.0.1"), "listening");
const [code] = await once(spawn(program, args, { stdio: "inherit" }), "exit");
process.exit(code ?? 1);
