import { read, START, write } from "../format/instances.ts";

export const user = (content) => ({ role: "user", content });
export const says = (content) => ({ role: "assistant", content });
export const asks = (id, name, text) => ({
  role: "assistant",
  tool_calls: [{ id, type: "function", function: { name, arguments: text } }],
});
export const result = (id, content) => ({ role: "tool", tool_call_id: id, content });

export function chat(messages, message, { finish = "stop", status = 200, model = "gpt-4o" } = {}) {
  const usage = { prompt_tokens: 1000, completion_tokens: 100 };
  const answer =
    status === 200
      ? { object: "chat.completion", model, choices: [{ index: 0, message, finish_reason: finish }], usage }
      : { error: { message: "slow down" } };
  return { url: "https://gateway.test/v1/chat/completions", sent: { model, messages }, answer, status };
}

export function eventsOfCalls(calls) {
  const headers = [["content-type", "application/json"]];
  return calls.flatMap(({ method = "POST", url, sent = "", answer = {}, status = 200 }, index) => {
    const at = { time: index, call: index + 1 };
    const body = (side, value) => [
      { ...at, kind: "data", side, bytes: Buffer.from(typeof value === "string" ? value : JSON.stringify(value)) },
      { ...at, kind: "end", side },
    ];
    return [
      { ...at, kind: "request", method, url, version: "1.1", headers },
      ...body("request", sent),
      { ...at, kind: "response", status, reason: "", version: "1.1", headers },
      ...body("response", answer),
    ];
  });
}

export const printed = (stream, text) => ({ kind: "stdio", time: 1, stream, bytes: Buffer.from(text) });
export const exited = (code, more = {}) => ({ kind: "exit", time: 9, code, signal: null, timedOut: false, ...more });

export async function runOf(calls, ...more) {
  return read(await write([{ ...START, startedAt: Date.UTC(2025, 5) }, ...eventsOfCalls(calls), ...more]));
}
