import { canonicalJson } from "../../match/canonical.ts";
import { spellJson } from "../../match/difference/spelling.ts";
import { decodeUtf8 } from "../../model/bytes.ts";
import type { RequestName } from "../../model/report.ts";
import type { Json } from "../../model/request-view.ts";
import type { ByteCall, StoredBytes } from "../../model/run.ts";
import { counted } from "../../model/wording.ts";
import type { RpcMessage } from "../../wire/json-rpc-lines.ts";
import type { CallResult, Description, Excerpt } from "../protocol.ts";
import {
  askedIn,
  isQuestion,
  lastAnswers,
  messagesIn,
  nameFor,
  operationOf,
  repliesIn,
  serverOf,
  subjectOf,
} from "./mcp-call.ts";
import { isAnswer, isRequest, LISTEN, mayWrite, methodOf, textAt, valueAt } from "./messages.ts";
import { withoutIds } from "./reader.ts";

/** A longer line is shown as it begins, without being parsed. */
const LONGEST_PARSED = 64 * 1024;
const MOST_NOTIFICATIONS = 5;

const names = new WeakMap<ByteCall, RequestName>();
const results = new WeakMap<ByteCall, CallResult | undefined>();

export const description: Description<ByteCall> = {
  name,
  result,
  version: () => undefined,
  firstLine(call, side) {
    const { method, url } = name(call);
    return side === "request" ? `${method} ${url}` : String(result(call)?.status ?? "no answer");
  },
  decoder: () => undefined,
  isWrite: (call) => !isQuestion(call.request) && askedIn(call).messages.some(mayWrite),
  // A ping that failed is how a program learns that its server is gone, so a replay must come to that one.
  isRoutine: (call) => name(call).method === "ping" && result(call)?.isError === false,
  question: (call) => canonicalJson([serverOf(call.request), ...askedIn(call).messages.map(withoutIds)]),
  excerpts,
  spanName(call) {
    const [line, { method }] = [askedIn(call), name(call)];
    // A resource's address would give too many different names.
    const target = method === "tools/call" || method === "prompts/get" ? subjectOf(line) : undefined;
    return target ? `${method} ${target}` : method;
  },
  spanAttributes(call) {
    const line = askedIn(call);
    const [method, request] = [operationOf(line), line.isBatch ? undefined : line.messages[0]];
    return {
      "mcp.method.name": line.isBatch ? undefined : method,
      "mcp.protocol.version":
        textAt(request, "params", "_meta", "io.modelcontextprotocol/protocolVersion") ??
        (method === "initialize" ? textAt(lastAnswers(call)[0], "result", "protocolVersion") : undefined),
      "mcp.resource.uri": textAt(request, "params", "uri"),
      "gen_ai.prompt.name": method === "prompts/get" ? textAt(request, "params", "name") : undefined,
      "jsonrpc.request.id": spelled(valueAt(request, "id")),
      "rpc.response.status_code": spelled(valueAt(lastAnswers(call)[0], "error", "code")),
      "network.transport": "pipe",
    };
  },
};

function name(call: ByteCall): RequestName {
  const known = names.get(call) ?? nameFor(call.request, askedIn(call));
  names.set(call, known);
  return known;
}

function result(call: ByteCall): CallResult | undefined {
  if (!results.has(call)) results.set(call, readResult(call));
  return results.get(call);
}

function readResult(call: ByteCall): CallResult | undefined {
  const answers = lastAnswers(call);
  const failed = answers.find((answer) => answer.has("error"));
  if (failed) return { status: `error ${spelled(valueAt(failed, "error", "code")) ?? ""}`.trimEnd(), isError: true };
  if (answers.length > 0) return { status: "ok", isError: false };
  if (name(call).method === LISTEN && repliesIn(call).length > 0) return { status: "listening", isError: false };
  const isOver = call.finished && !call.failure;
  return isOver ? { status: askedIn(call).messages.some(isRequest) ? "ok" : "sent", isError: false } : undefined;
}

function excerpts(call: ByteCall): Excerpt[] {
  const [asked, replies] = [askedIn(call), repliesIn(call)];
  const label = isQuestion(call.request) ? "server asks" : "params";
  const params = asked.isBatch ? asked.messages.map(gistOf).join("\n") : spelled(asked.messages[0]?.get("params"));
  const hidden = replies.length - MOST_NOTIFICATIONS - 1;
  return [
    ...(params ? [[label, params] as const] : []),
    ...replies.slice(0, -1).slice(0, MOST_NOTIFICATIONS).flatMap(replyExcerpts),
    ...(hidden > 0 ? [["server", `and ${counted(hidden, "more message")}`] as const] : []),
    ...replies.slice(-1).flatMap(replyExcerpts),
  ];
}

function replyExcerpts(piece: StoredBytes): Excerpt[] {
  if (piece.size > LONGEST_PARSED) return [["reply", decodeUtf8(piece.read().subarray(0, LONGEST_PARSED))]];
  return messagesIn(piece).map((message): Excerpt => {
    if (!isAnswer(message)) return ["server", gistOf(message)];
    const label = message.has("error") ? "error" : "result";
    return [label, textAt(message, "error", "message") ?? spellJson(message.get(label) ?? null)];
  });
}

function gistOf(message: RpcMessage): string {
  return `${methodOf(message)} ${spelled(message.get("params")) ?? ""}`.trim();
}

function spelled(value: Json | undefined): string | undefined {
  return value === undefined || typeof value === "string" ? value : spellJson(value);
}
