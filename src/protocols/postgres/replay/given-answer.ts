import { isList, isObject, spellJson } from "../../../match/difference/spelling.ts";
import { decodeUtf8, encodeUtf8 } from "../../../model/bytes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { GivenAnswer, Part } from "../../../model/exchange.ts";
import { type Json, JsonNumber } from "../../../model/request-view.ts";
import { parseJson } from "../../../wire/json.ts";
import type { Message } from "../../../wire/postgres/messages.ts";
import { completionMessage, descriptionMessage, NO_DATA, rowMessage } from "../../../wire/postgres/rows.ts";
import { TYPE } from "../../../wire/postgres/scalar-types.ts";
import { errorMessage } from "../../../wire/postgres/server-messages.ts";
import { headerText, kindOf } from "../head.ts";
import { answerOf } from "../refusal.ts";

const COUNTS_ROWS = /^(?:SELECT|INSERT|UPDATE|DELETE|MERGE|FETCH|MOVE|COPY)$/;

export function tagFor(head: ByteCallHead, rows: number): Message {
  const command = headerText(head, "command") ?? "SELECT";
  const count = command === "INSERT" ? ` 0 ${rows}` : COUNTS_ROWS.test(command) ? ` ${rows}` : "";
  return completionMessage(command + count);
}

/**
 * A status of 400 or more is an error, whose body is its message and may begin with an SQLSTATE. Otherwise a body of
 * JSON objects is the rows, and any other text is the command tag.
 */
export function givenAnswer(head: ByteCallHead, answer: GivenAnswer): Part[] {
  if ("error" in answer) return [{ kind: "failure", reason: "reset", message: answer.error }];
  const body = decodeUtf8(answer.body);
  if (answer.status >= 400) {
    const [, code = "XX000", text = ""] = /^(?:([\dA-Z]\d[\dA-Z]{3})\b:? ?)?(.*)$/s.exec(body) ?? [];
    const severity = kindOf(head) === "start-up" ? "FATAL" : "ERROR";
    return answerOf(errorMessage({ severity, code, text: text || "the answer that was given is an error" }));
  }
  const json = parseJson(body);
  if (json === undefined || !(isList(json) || isObject(json)))
    return answerOf(NO_DATA, body ? completionMessage(body) : tagFor(head, 0));
  const rows = (isList(json) ? json : [json]).map((row) => (isObject(row) ? row : new Map([["?column?", row]])));
  const names = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const columns = names.map((name) => ({
    name,
    type: typeOf(rows.map((row) => row.get(name) ?? null)),
    isBinary: false,
  }));
  const messages = rows.map((row) => rowMessage(columns.map(({ name, type }) => cellOf(row.get(name) ?? null, type))));
  return answerOf(descriptionMessage(columns), ...messages, tagFor(head, rows.length));
}

function typeOf(column: readonly Json[]): number {
  const values = column.filter((value) => value !== null);
  if (values.every((value) => typeof value === "string")) return TYPE.text;
  if (values.every((value) => typeof value === "boolean")) return TYPE.bool;
  if (!values.every((value) => value instanceof JsonNumber)) return TYPE.jsonb;
  if (!values.every(({ text }) => /^-?\d{1,18}$/.test(text))) return TYPE.float8;
  return values.every(({ text }) => text.length < 10) ? TYPE.int4 : TYPE.int8;
}

function cellOf(value: Json, type: number): Uint8Array | null {
  if (value === null) return null;
  return encodeUtf8(type === TYPE.bool ? (value ? "t" : "f") : type === TYPE.text ? `${value}` : spellJson(value));
}
