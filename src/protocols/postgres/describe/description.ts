import { encodeUtf8 } from "../../../model/bytes.ts";
import type { ByteCall } from "../../../model/run.ts";
import { counted, shortened } from "../../../model/wording.ts";
import { CLIENT, type Message, messagesOf, SERVER } from "../../../wire/postgres/messages.ts";
import { tokensOf } from "../../../wire/postgres/sql-tokens.ts";
import type { CallResult, Description, Excerpt } from "../../protocol.ts";
import { callName, headerText, isRoutineHead, kindOf, settingsOf } from "../head.ts";
import { isRoutineStartUp } from "../opening/start-up-calls.ts";
import { answerMessages, hasFailed, outcomeOf, SKIPPED } from "../outcome.ts";
import { readRequest, requestOf, sentMessages, sqlOf, statementsIn } from "../request.ts";
import { isTypeCatalog } from "../sql/actions.ts";
import { undoneCalls } from "../transactions.ts";
import { answerExcerpts, answerText } from "./answer-text.ts";
import { saidIn } from "./results.ts";
import { parameterLines, statementText } from "./statement-text.ts";

/** Two COPYs are told apart by their first rows and their command tags. */
const COMPARED_ROWS = 10_000;
const LONGEST_QUERY_TEXT = 4096;

export function isRoutine(call: ByteCall): boolean {
  return kindOf(call.request) === "start-up" ? isRoutineStartUp(call) : isRoutineHead(call.request) && !hasFailed(call);
}

/** How often types are looked up depends on the pool. Whether they are depends on the program. */
function owedAs(call: ByteCall): string | undefined {
  const isLookup = kindOf(call.request) === "statement" && isTypeCatalog(headerText(call.request, "table"));
  return isLookup ? sqlOf(requestOf(call)) : undefined;
}

/** Whether the server said that no row was touched. Only the last statement of a query has its tag looked at. */
export function changedNothing(call: ByteCall): boolean {
  const { tag = "", error } = outcomeOf(call);
  if (error !== undefined || tag === SKIPPED.tag) return true;
  return /^(?:INSERT 0|UPDATE|DELETE|MERGE|COPY) 0$/.test(tag) && statementsIn(requestOf(call)).length === 1;
}

function result(call: ByteCall): CallResult | undefined {
  const [{ tag, error }, kind] = [outcomeOf(call), kindOf(call.request)];
  if (error !== undefined) return { status: error, isError: true };
  if (kind === "notifications") {
    const count = [...answerMessages(call)].filter(({ type }) => type === SERVER.notification).length;
    return { status: counted(count, "notification"), isError: false };
  }
  const hasEnded = call.events.some((event) => event.kind === "end" && event.side === "response");
  return hasEnded || tag ? { status: tag ?? "done", isError: false } : undefined;
}

function* copiedMessages(messages: Iterable<Message>): Generator<Message> {
  for (const message of messages)
    if (message.type === CLIENT.copyData || message.type === CLIENT.copyDone) yield message;
}

function question(call: ByteCall): string {
  const rows: string[] = [];
  for (const said of saidIn(copiedMessages(sentMessages(call))))
    if (said.kind === "copy" && rows.push(said.text) === COMPARED_ROWS) break;
  const size = rows.length === COMPARED_ROWS ? outcomeOf(call).tag : "";
  return JSON.stringify([statementText(requestOf(call)), settingsOf(call.request), rows, size]);
}

function excerpts(call: ByteCall): Excerpt[] {
  const request = requestOf(call);
  const values = parameterLines(request).map((line) => shortened(line.replace(/\s*\n\s*/g, " "), 200));
  const asked: Excerpt[] = [
    ["sql", kindOf(call.request) === "notifications" ? "" : sqlOf(request).trim()],
    ["values", values.join(", ")],
  ];
  const copied = answerExcerpts(saidIn(copiedMessages(sentMessages(call))));
  return [...asked.filter(([, text]) => text !== ""), ...copied, ...answerExcerpts(saidIn(answerMessages(call)))];
}

export const description: Description<ByteCall> = {
  name: ({ request }) => callName(request),
  result,
  version: () => undefined,
  firstLine: (call, side) =>
    side === "request" ? Object.values(callName(call.request)).join(" ") : `${result(call)?.status ?? ""}`,
  decoder: (_, side) => (bytes) => {
    const messages = messagesOf(bytes);
    if (side === "response") return encodeUtf8(answerText(saidIn(messages)));
    const texts = [statementText(readRequest(messages)), answerText(saidIn(copiedMessages(messages)))];
    return encodeUtf8(texts.filter(Boolean).join("\n"));
  },
  isWrite: (call) =>
    kindOf(call.request) === "statement" &&
    !headerText(call.request, "fetch") &&
    statementsIn(requestOf(call)).some(({ action }) => action.kind === "write") &&
    (hasFailed(call) || !changedNothing(call)),
  undone: undoneCalls,
  isRoutine,
  owedAs,
  question,
  excerpts,
  // https://opentelemetry.io/docs/specs/semconv/database/postgresql/
  spanAttributes(call) {
    const [{ request }, { tag = "", error }] = [call, outcomeOf(call)];
    const [operation, table, rows] = [
      callName(request).method,
      headerText(request, "table"),
      /^(?:SELECT|FETCH) (\d+)$/.exec(tag)?.[1],
    ];
    return {
      "db.system.name": "postgresql",
      "db.namespace": headerText(request, "database"),
      "db.operation.name": operation,
      "db.collection.name": table,
      "db.query.summary": table && `${operation} ${table}`,
      "db.query.text": shortened(withoutLiterals(sqlOf(requestOf(call))), LONGEST_QUERY_TEXT) || undefined,
      "db.response.status_code": error,
      "db.response.returned_rows": rows === undefined ? undefined : Number(rows),
    };
  },
  spanName: ({ request }) =>
    `${callName(request).method} ${headerText(request, "table") ?? headerText(request, "database") ?? ""}`.trimEnd(),
};

/** The conventions keep values out of a trace, and put `?` in their place. */
function withoutLiterals(sql: string): string {
  let [text, copied] = ["", 0];
  for (const { kind, start, end } of tokensOf(sql)) {
    if (text.length > LONGEST_QUERY_TEXT) return text;
    if (kind !== "string" && kind !== "number") continue;
    text += `${sql.slice(copied, start)}?`;
    copied = end;
  }
  return text + sql.slice(copied);
}
