import { concatBytes, decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import { cString, fieldsOf, message } from "./fields.ts";
import { type Message, SERVER } from "./messages.ts";

/** Idle, in a transaction, or in one that has failed. */
export type TransactionStatus = "I" | "T" | "E";

export function readyMessage(status: TransactionStatus): Message {
  return message(SERVER.ready, encodeUtf8(status));
}

/** The fields of an error or a notice, each after the letter that names it. */
export function reportFields(report: Message): [letter: string, text: Uint8Array][] {
  const [fields, found]: [ReturnType<typeof fieldsOf>, [string, Uint8Array][]] = [fieldsOf(report), []];
  for (let letter = fields.byte(); letter !== 0; letter = fields.byte())
    found.push([String.fromCharCode(letter), fields.rawString()]);
  return found;
}

export function reportMessage(type: string, fields: readonly (readonly [string, string | Uint8Array])[]): Message {
  const encoded = fields.flatMap(([letter, text]) => [Uint8Array.of(letter.charCodeAt(0)), cString(text)]);
  return message(type, concatBytes(encoded), Uint8Array.of(0));
}

export interface Report {
  readonly severity: string;
  /** The SQLSTATE. */
  readonly code: string;
  readonly text: string;
  readonly detail?: string | undefined;
}

export function readReport(report: Message): Report {
  const fields = new Map(reportFields(report).map(([letter, text]) => [letter, decodeUtf8(text)]));
  const severity = fields.get("V") ?? fields.get("S") ?? "";
  return { severity, code: fields.get("C") ?? "", text: fields.get("M") ?? "", detail: fields.get("D") };
}

export function errorMessage({ severity, code, text }: Report): Message {
  return reportMessage(SERVER.error, [
    ["S", severity],
    ["V", severity],
    ["C", code],
    ["M", text],
  ]);
}
