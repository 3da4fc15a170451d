import { encodeUtf8 } from "../../src/model/bytes.ts";
import type { RunEvent } from "../../src/model/events.ts";
import { exchange, prose, START } from "../format/instances.ts";

/** The requests and replies of interleaved chats that grow by 600 characters a turn and keep `window` messages. */
export function* chatTurns(turns: number, { threads = 2, window = Number.POSITIVE_INFINITY } = {}) {
  const histories: object[][] = Array.from({ length: threads }, () => []);
  for (let turn = 1; turn <= turns; turn++) {
    const history = histories[turn % threads];
    const message = { role: "assistant", content: prose(-turn - 1, 200) };
    history.push({ role: "user", content: prose(turn, 400) });
    const messages = [{ role: "system", content: prose(0, 500) }, ...history.slice(-window)];
    const sent = JSON.stringify({ model: "gpt-4o", messages, seed: turn });
    const usage = { prompt_tokens: sent.length >> 2, completion_tokens: 50 };
    const choices = [{ index: 0, message, finish_reason: "stop" }];
    yield { turn, sent, received: JSON.stringify({ object: "chat.completion", model: "gpt-4o", choices, usage }) };
    history.push(message);
  }
}

/** With `chunks`, each reply comes as that many server-sent events of 260 bytes. */
export function* longRun(turns: number, { chunks = 0, ...shape } = {}): Generator<RunEvent> {
  yield START;
  for (const { turn, sent, received } of chatTurns(turns, shape)) {
    for (const event of exchange(turn, encodeUtf8(sent), encodeUtf8(received))) {
      if (chunks === 0 || event.kind !== "data" || event.side === "request") yield event;
      else for (const bytes of streamed(turn, JSON.parse(received), chunks)) yield { ...event, bytes };
    }
  }
}

function* streamed(turn: number, { model, choices: [{ message }] }, chunks: number) {
  const size = message.content.length / chunks;
  for (let at = 0; at < chunks; at++) {
    const choices = [{ index: 0, delta: { content: message.content.slice(at * size, (at + 1) * size) } }];
    const event = { id: `chatcmpl-${turn}`, object: "chat.completion.chunk", model, choices };
    yield encodeUtf8(`${`data: ${JSON.stringify(event)}`.padEnd(258)}\n\n`);
  }
}
