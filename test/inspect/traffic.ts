import { exportOtlp } from "../../src/inspect/otlp/otlp.ts";
import { transcribe } from "../../src/inspect/transcript/transcript.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { read, START, write } from "../format/instances.ts";
import { bytesOf } from "../llm/calls.ts";

export const MCP = "https://tools.test/mcp";

export const rpc = (id, method, params = {}) => ({ method, params, jsonrpc: "2.0", id });
export const rpcResult = (id, result = {}) => ({ jsonrpc: "2.0", id, result });
export const rpcError = (id, code) => ({ jsonrpc: "2.0", id, error: { code, message: "no such thing" } });
export const toolText = (text, isError = false) => ({ content: [{ type: "text", text }], isError });

/**
 * Calls that start 100 ms apart. One has a whole `answer`, or `chunks` that come 10 ms apart or at their `times`.
 * `left` is the side that broke it off. A `status` of 0 is no response. A socket has `messages`, each with its side.
 */
export function traffic(calls, ...more) {
  const events = calls.flatMap((given, index) => {
    const { method = "POST", url = MCP, headers = {}, sent, status = 200, answer, chunks, times, left } = given;
    const at = { time: index * 100, call: index + 1 };
    const pieces = (chunks ?? (answer === undefined ? [] : [answer])).map((piece, number) => ({
      ...at,
      time: times?.[number] ?? at.time + 10 * (number + 1),
      kind: "data",
      side: "response",
      bytes: bytesOf(piece),
    }));
    const type = [["content-type", chunks ? "text/event-stream" : "application/json"], ...(given.answerHeaders ?? [])];
    const end = { ...at, time: pieces.at(-1)?.time ?? at.time };
    return [
      { ...at, kind: "request", method, url, version: "1.1", headers: Object.entries(headers), role: given.role },
      ...(sent ? [{ ...at, kind: "data", side: "request", bytes: bytesOf(sent) }] : []),
      { ...at, kind: "end", side: "request" },
      ...(status ? [{ ...at, kind: "response", status, reason: "", version: "1.1", headers: type }] : []),
      ...pieces,
      ...(given.messages ?? []).map(([side, message]) => ({
        ...end,
        kind: "message",
        side,
        type: "text",
        bytes: bytesOf(message),
      })),
      left
        ? { ...end, kind: "failure", side: left, reason: "closed", message: "the connection closed" }
        : { ...end, kind: "end", side: "response" },
    ];
  });
  return [START, ...events.sort((a, b) => a.time - b.time), ...more];
}

export const runWith = async (calls, ...more) => read(await write(traffic(calls, ...more)));

export const oddSpots = async (run) => (await transcribe(run, codecs)).oddities.map(({ message }) => message);

/** Without the run's own, and with plain values. */
export async function spansOf(run) {
  const { resourceSpans } = await exportOtlp(run, await transcribe(run, codecs), codecs);
  const plain = ({ intValue, arrayValue, ...other }) =>
    intValue ? Number(intValue) : (arrayValue?.values.map(plain) ?? Object.values(other)[0]);
  return [...resourceSpans[0].scopeSpans[0].spans].slice(1).map((span) => ({
    ...span,
    attributes: Object.fromEntries(span.attributes.map(({ key, value }) => [key, plain(value)])),
  }));
}
