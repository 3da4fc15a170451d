import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Plays the model by following the plan. Its ids are random, so a repeated answer can only come from a recording. */
function nextMessage(plan, messages) {
  const id = randomBytes(4).toString("hex");
  const results = messages.filter(({ role }) => role === "tool");
  const [name, input] = plan[results.length] ?? [];
  if (!name) return { role: "assistant", content: `${results.at(-1).content.trim()} Your reference is ${id}.` };
  const call = { id: `call_${id}`, type: "function", function: { name, arguments: JSON.stringify(input) } };
  return { role: "assistant", content: null, tool_calls: [call] };
}

/** A loopback server that speaks enough of OpenAI's Chat Completions for an agent. `plan` is each tool to call, with its input. */
export async function startModel(plan) {
  const server = createServer(async (request, response) => {
    const message = nextMessage(plan, (await json(request)).messages);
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
