import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const PLAN = [
  ["run_tests", {}],
  ["read_file", { path: "basket.mjs" }],
  ["replace_text", { path: "basket.mjs", from: "sum + item.price", to: "sum + item.price * item.count" }],
  ["run_tests", {}],
];

/** Plays the model by following the plan. Its ids are random, so a repeated answer can only come from a recording. */
function nextMessage(messages) {
  const id = randomBytes(4).toString("hex");
  const results = messages.filter(({ role }) => role === "tool");
  const [name, input] = PLAN[results.length] ?? [];
  if (!name) return { role: "assistant", content: `${results.at(-1).content.trim()} Your reference is ${id}.` };
  const call = { id: `call_${id}`, type: "function", function: { name, arguments: JSON.stringify(input) } };
  return { role: "assistant", content: null, tool_calls: [call] };
}

/** A loopback server that speaks enough of OpenAI's Chat Completions for agent.mjs. */
export async function startModel() {
  const server = createServer(async (request, response) => {
    const message = nextMessage((await json(request)).messages);
    const choice = { index: 0, message, finish_reason: message.tool_calls ? "tool_calls" : "stop" };
    response.writeHead(200, { "Content-Type": "application/json" });
    response.end(JSON.stringify({ object: "chat.completion", model: "stand-in", choices: [choice] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
