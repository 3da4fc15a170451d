// A call's request as the file has it: whole, and without the names that its connection gave to anything.
import { NO_BYTES } from "../../model/bytes.ts";
import type { Part } from "../../model/exchange.ts";
import { type ByteCall, bodyPieces, bytesIn } from "../../model/run.ts";
import {
  type Binding,
  bindMessage,
  executeMessage,
  type FunctionCall,
  functionCallMessage,
  isBinary,
  type Parse,
  parseMessage,
  queryMessage,
  readBind,
  readExecute,
  readFunctionCall,
  readParse,
  readQuery,
  targetMessage,
} from "../../wire/postgres/client-messages.ts";
import { bytesOfAll, CLIENT, type Message, messagesIn } from "../../wire/postgres/messages.ts";
import type { ValueForm } from "../../wire/postgres/rows.ts";
import { readable, valueText } from "../../wire/postgres/values.ts";
import { type Statement, statementsOf } from "./sql/statements.ts";

export interface Request {
  readonly sql: Uint8Array;
  /** The parameters' types. Undefined for a simple query. */
  readonly types?: readonly number[] | undefined;
  readonly binding?: Binding | undefined;
  /** Only in a `prepare` call: the program wants the statement described. */
  readonly describes?: boolean | undefined;
  /** Set if the statement is executed. Zero is no limit. */
  readonly maxRows?: number | undefined;
  /** In place of SQL. */
  readonly functionCall?: FunctionCall | undefined;
}

/** SQLAlchemy's pool tries a connection that has been used before with just these words. */
export const PING = "SELECT 1";

export const NO_REQUEST: Request = { sql: NO_BYTES };

/** Its statement and its portal are both called `name`. */
export function requestMessages(request: Request, name = ""): Message[] {
  const { sql, types, binding, describes, maxRows, functionCall } = request;
  if (functionCall) return [functionCallMessage(functionCall)];
  if (!types) return [queryMessage(sql)];
  return [
    parseMessage({ name, sql, types }),
    ...(binding ? [bindMessage(name, name, binding)] : []),
    ...(describes ? [targetMessage(CLIENT.describe, { isPortal: binding !== undefined, name })] : []),
    ...(maxRows === undefined ? [] : [executeMessage({ portal: name, maxRows })]),
  ];
}

export function requestBytes(request: Request): Uint8Array {
  return request === NO_REQUEST ? NO_BYTES : bytesOfAll(requestMessages(request));
}

/** Reads up to the data of a COPY. */
export function readRequest(messages: Iterable<Message>): Request {
  let parse: Parse | undefined;
  let binding: Binding | undefined;
  let maxRows: number | undefined;
  let describes = false;
  for (const one of messages) {
    if (one.type === CLIENT.query) return { sql: readQuery(one) ?? NO_BYTES };
    if (one.type === CLIENT.functionCall) return { sql: NO_BYTES, functionCall: readFunctionCall(one) };
    if (one.type === CLIENT.parse) parse = readParse(one);
    else if (one.type === CLIENT.bind) binding = readBind(one);
    else if (one.type === CLIENT.describe) describes = true;
    else {
      if (one.type === CLIENT.execute) maxRows = readExecute(one)?.maxRows;
      break;
    }
  }
  return parse ? { sql: parse.sql, types: parse.types, binding, describes, maxRows } : NO_REQUEST;
}

/** For a live call, from the parts that came with its head. */
export function arrivedRequest(arrived: readonly Part[]): Request {
  return readRequest(messagesIn(arrived.flatMap((part) => (part.kind === "data" ? [part.bytes] : []))));
}

export function sentMessages(call: ByteCall): Generator<Message> {
  return messagesIn(bytesIn(bodyPieces(call, "request")));
}

export function requestOf(call: ByteCall): Request {
  return readRequest(sentMessages(call));
}

/** A request's SQL is asked for several times in a row. */
let lastRead = { sql: NO_BYTES, text: "" };

export function sqlOf({ sql, functionCall }: Request): string {
  if (functionCall) return `-- the function with the OID ${functionCall.oid}`;
  if (lastRead.sql !== sql) lastRead = { sql, text: readable(sql) };
  return lastRead.text;
}

const FUNCTION: Statement = { text: "", command: "FUNCTION", table: undefined, action: { kind: "run" } };

export function statementsIn(request: Request): readonly Statement[] {
  return request.functionCall ? [FUNCTION] : statementsOf(sqlOf(request));
}

export function parameterForm({ types, binding, functionCall }: Request, index: number): ValueForm {
  return { type: types?.[index] ?? 0, isBinary: isBinary((functionCall ?? binding)?.formats ?? [], index) };
}

/** Each parameter as the server would print it. */
export function parameterTexts(request: Request): (string | null)[] {
  const { values = [] } = request.functionCall ?? request.binding ?? {};
  return values.map((value, index) => value && valueText(value, parameterForm(request, index)));
}
