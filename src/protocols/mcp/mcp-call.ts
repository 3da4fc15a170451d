// An MCP call is made of whole lines. docs/format.md says which lines a call has.
import type { NewIds } from "../../match/rpc-ids.ts";
import { NO_BYTES } from "../../model/bytes.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import type { CallEvent, Side } from "../../model/events.ts";
import type { Exchange } from "../../model/exchange.ts";
import { headerValue } from "../../model/http.ts";
import type { RequestName } from "../../model/report.ts";
import { type ByteCall, readWhole, type StoredBytes, sizeOf } from "../../model/run.ts";
import { type RpcLine, type RpcMessage, readRpcLine } from "../../wire/json-rpc-lines.ts";
import { factOf, lineOf, wordsOf } from "../command/head.ts";
import { isAnswer, methodOf, textAt } from "./messages.ts";

export const MCP_PROTOCOL = "mcp";

/** One process of a server, as the running program sees it. All of its calls share this object. */
export interface LiveProcess {
  /** The ids that a replay has changed so far, for the lines that come outside of any request's call. */
  readonly ids: NewIds;
  /** Whether the real server has been started. */
  readonly isReal: boolean;
  /** Resolves when the program has answered all that the server has asked so far. Undefined if it has. */
  questionsAnswered(): Promise<unknown> | undefined;
}

export interface McpExchange extends Exchange<ByteCallHead> {
  readonly line: RpcLine;
  readonly server: LiveProcess;
}

/** The file cuts a long line into several events. */
export interface StoredLine extends StoredBytes {
  readonly lastEvent: CallEvent<StoredBytes>;
}

/** The server's command line. */
export function serverOf(head: ByteCallHead): string {
  return lineOf(wordsOf(head));
}

/** Whether the server made the request, so that the answer is the program's. */
export function isQuestion({ headers }: ByteCallHead): boolean {
  return headerValue(headers, "asked-by") === "server";
}

/** Tells apart the processes of a run. */
export function processOf(head: ByteCallHead): string {
  return JSON.stringify([wordsOf(head), factOf(head, "folder"), headerValue(head.headers, "process")]);
}

export function linesOf({ events }: ByteCall, side: Side): StoredLine[] {
  const lines: StoredLine[] = [];
  const begun: StoredBytes[] = [];
  for (const event of events) {
    if (event.kind !== "data" || event.side !== side) continue;
    begun.push(event.bytes);
    const pieces = event.rest ? undefined : begun.splice(0);
    if (pieces) lines.push({ size: sizeOf(pieces), read: () => readWhole(pieces), lastEvent: event });
  }
  return lines;
}

/** The line that began the call. A `--redact` pattern may have left it no JSON, and it then has no messages. */
export function askedIn(call: ByteCall): RpcLine {
  const bytes = linesOf(call, "request")[0]?.read() ?? NO_BYTES;
  return readRpcLine(bytes) ?? { bytes, messages: [], isBatch: false };
}

/** The lines that came after it, from the one who was asked. */
export function repliesIn(call: ByteCall): StoredLine[] {
  return isQuestion(call.request) ? linesOf(call, "request").slice(1) : linesOf(call, "response");
}

export function messagesIn(line: StoredBytes | undefined): readonly RpcMessage[] {
  return (line && readRpcLine(line.read())?.messages) ?? [];
}

/** The answers in the call's last line. */
export function lastAnswers(call: ByteCall): RpcMessage[] {
  return messagesIn(repliesIn(call).at(-1)).filter(isAnswer);
}

export function operationOf({ messages: [first], isBatch }: RpcLine): string {
  return isBatch ? "batch" : first ? methodOf(first) : "message";
}

/** The tool, prompt or resource that a line is about. */
export function subjectOf({ messages: [first], isBatch }: RpcLine): string | undefined {
  return isBatch ? undefined : (textAt(first, "params", "name") ?? textAt(first, "params", "uri"));
}

export function nameFor(head: ByteCallHead, line: RpcLine): RequestName {
  const subject = subjectOf(line);
  const lead = isQuestion(head) ? "from" : subject ? `${subject} on` : "to";
  return { method: operationOf(line), url: `${lead} ${serverOf(head)}` };
}
