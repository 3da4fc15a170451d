// Each reader gives undefined for a message whose fields don't fill it exactly, which the server would refuse too.
import { decodeLatin1, encodeLatin1, NO_BYTES } from "../../model/bytes.ts";
import { cString, fieldsOf, int16, int32, list, message, messageOfFields, sized, type Value } from "./fields.ts";
import { CLIENT, type Message } from "./messages.ts";

export interface Parse {
  readonly name: string;
  readonly sql: Uint8Array;
  /** The OIDs of the first parameters. Zero leaves one to the server. */
  readonly types: readonly number[];
}

/** Zero is text and one is binary. No code means text throughout, and a single code applies to all. */
export type Formats = readonly number[];

export interface Binding {
  readonly formats: Formats;
  readonly values: readonly Value[];
  readonly resultFormats: Formats;
}

export interface Bind extends Binding {
  readonly portal: string;
  readonly statement: string;
}

/** What a Describe or a Close is about. */
export interface Target {
  readonly isPortal: boolean;
  readonly name: string;
}

export interface Execute {
  readonly portal: string;
  /** Zero for no limit. */
  readonly maxRows: number;
}

const [PORTAL, STATEMENT] = [0x50, 0x53];

const UNNAMED = Uint8Array.of(0);

export const SYNC = message(CLIENT.sync);
export const FLUSH = message(CLIENT.flush);

export function isBinary(formats: Formats, index: number): boolean {
  return formats[formats.length === 1 ? 0 : index] === 1;
}

export function readQuery(query: Message): Uint8Array | undefined {
  const fields = fieldsOf(query);
  const sql = fields.rawString();
  return fields.isWhole ? sql : undefined;
}

export function queryMessage(sql: Uint8Array): Message {
  return message(CLIENT.query, cString(sql));
}

export function readParse(parse: Message): Parse | undefined {
  const fields = fieldsOf(parse);
  const [name, sql] = [decodeLatin1(fields.rawString()), fields.rawString()];
  const types = fields.list(() => fields.int32());
  return fields.isWhole ? { name, sql, types } : undefined;
}

export function parseMessage({ name, sql, types }: Parse): Message {
  return message(CLIENT.parse, nameField(name), cString(sql), list(types, int32));
}

export function readBind(bind: Message): Bind | undefined {
  const fields = fieldsOf(bind);
  const [portal, statement] = [decodeLatin1(fields.rawString()), decodeLatin1(fields.rawString())];
  const formats = fields.list(() => fields.int16());
  const values = fields.list(() => fields.value());
  const resultFormats = fields.list(() => fields.int16());
  return fields.isWhole ? { portal, statement, formats, values, resultFormats } : undefined;
}

export function bindMessage(portal: string, statement: string, { formats, values, resultFormats }: Binding): Message {
  const fields = [nameField(portal), nameField(statement), list(formats, int16), int16(values.length)];
  for (const value of values) fields.push(int32(value?.length ?? -1), value ?? NO_BYTES);
  fields.push(list(resultFormats, int16));
  return messageOfFields(CLIENT.bind, fields);
}

export function readTarget(describeOrClose: Message): Target | undefined {
  const fields = fieldsOf(describeOrClose);
  const [kind, name] = [fields.byte(), decodeLatin1(fields.rawString())];
  return fields.isWhole && (kind === PORTAL || kind === STATEMENT) ? { isPortal: kind === PORTAL, name } : undefined;
}

export function targetMessage(type: string, { isPortal, name }: Target): Message {
  return message(type, Uint8Array.of(isPortal ? PORTAL : STATEMENT), nameField(name));
}

export function readExecute(execute: Message): Execute | undefined {
  const fields = fieldsOf(execute);
  const [portal, maxRows] = [decodeLatin1(fields.rawString()), fields.int32()];
  return fields.isWhole ? { portal, maxRows: Math.max(maxRows, 0) } : undefined;
}

export function executeMessage({ portal, maxRows }: Execute): Message {
  return message(CLIENT.execute, nameField(portal), int32(maxRows));
}

/** The fast path, by which libpq reaches large objects. */
export interface FunctionCall {
  readonly oid: number;
  readonly formats: Formats;
  readonly values: readonly Value[];
  readonly resultFormat: number;
}

export function readFunctionCall(call: Message): FunctionCall | undefined {
  const fields = fieldsOf(call);
  const [oid, formats, values] = [fields.int32(), fields.list(() => fields.int16()), fields.list(() => fields.value())];
  const resultFormat = fields.int16();
  return fields.isWhole ? { oid, formats, values, resultFormat } : undefined;
}

export function functionCallMessage({ oid, formats, values, resultFormat }: FunctionCall): Message {
  return message(CLIENT.functionCall, int32(oid), list(formats, int16), list(values, sized), int16(resultFormat));
}

function nameField(name: string): Uint8Array {
  return name === "" ? UNNAMED : cString(encodeLatin1(name));
}
