// The HTTPS server of the benchmarks. No two of its answers are alike.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";

const STREAM_SECONDS = 6;

const pick = (count) => Math.floor(Math.random() * count);
const WORDS = Array.from({ length: 5000 }, () =>
  String.fromCharCode(...randomBytes(2 + pick(8)).map((byte) => 97 + (byte % 26))),
);

function prose(size) {
  let text = "";
  while (text.length < size) text += `${WORDS[pick(1 + pick(1 + pick(WORDS.length)))]} `;
  return text.slice(0, size);
}

const ANSWERS = {
  text(response, size) {
    const message = { role: "assistant", content: prose(size) };
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ object: "chat.completion", choices: [{ message, finish_reason: "stop" }] }));
  },
  async stream(response, rate) {
    response.writeHead(200, { "Content-Type": "text/event-stream" }).flushHeaders();
    for (let sent = 0; sent < rate * STREAM_SECONDS; sent++) {
      await sleep(((0.5 + Math.random()) * 1000) / rate);
      const choices = [{ index: 0, delta: { content: prose(6) }, finish_reason: null }];
      const event = { id: "chatcmpl-1", object: "chat.completion.chunk", model: "stand-in", choices };
      response.write(`data: ${JSON.stringify({ ...event, sent: String(process.hrtime.bigint()) })}\n\n`);
    }
    response.end();
  },
  /** A model's turn of 200 ms: half of it before the first token. It streams some words and then calls a tool. */
  async v1(response) {
    const started = performance.now();
    const until = (milliseconds) => sleep(Math.max(0, started + milliseconds - performance.now()));
    const head = { id: `chatcmpl-${pick(1e9)}`, object: "chat.completion.chunk", created: 1, model: "gpt-4o" };
    const send = (fields) => response.write(`data: ${JSON.stringify({ ...head, ...fields })}\n\n`);
    const say = (delta, finish_reason = null) => send({ choices: [{ index: 0, delta, finish_reason }] });
    await until(100);
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (let chunk = 1; chunk <= 40; chunk++) {
      say({ role: "assistant", content: prose(6) });
      await until(100 + chunk * 2.5);
    }
    const tool = { name: "search", arguments: JSON.stringify({ query: prose(30) }) };
    say({ tool_calls: [{ index: 0, id: `call_${pick(1e9)}`, type: "function", function: tool }] }, "tool_calls");
    send({ choices: [], usage: { prompt_tokens: 1000 + pick(9000), completion_tokens: 60, total_tokens: 0 } });
    response.end("data: [DONE]\n\n");
  },
  noise: (response, megabytes) => pour(response, megabytes, () => randomBytes(1e6)),
  prose(response, megabytes) {
    // Far more text than a recorder remembers would be slow to make, so each megabyte is another cipher of one text.
    const text = Buffer.from(prose(1e6));
    return pour(response, megabytes, () => {
      const cipher = randomBytes(128).map((byte, letter) => (letter === 32 ? 32 : 97 + (byte % 26)));
      const piece = Buffer.allocUnsafe(text.length);
      for (let at = 0; at < text.length; at++) piece[at] = cipher[text[at]];
      return piece;
    });
  },
};

async function pour(response, megabytes, piece) {
  response.setHeader("Content-Length", megabytes * 1e6);
  for (let sent = 0; sent < megabytes; sent++) if (!response.write(piece())) await once(response, "drain");
  response.end();
}

const server = createServer({ ...JSON.parse(process.argv[2]), keepAliveTimeout: 0 }, (request, response) => {
  const [, kind, amount] = request.url.split("/");
  request.resume().on("end", () => ANSWERS[kind](response, Number(amount)));
});
server.listen(0, "localhost", () => console.log(server.address().port));
