import { encodeUtf8 } from "../../model/bytes.ts";
import { type Formats, isBinary } from "./client-messages.ts";
import { cString, fieldsOf, int16, int32, list, message, sized, type Value } from "./fields.ts";
import { type Message, SERVER } from "./messages.ts";

/** How a value is written. */
export interface ValueForm {
  /** Its type's OID, or zero where that isn't known. */
  readonly type: number;
  readonly isBinary: boolean;
}

export const UNKNOWN_BINARY: ValueForm = { type: 0, isBinary: true };

export interface Column extends ValueForm {
  readonly name: string;
}

/** After a column's name come its table and its number there, and after its type, that type's size and modifier. */
const [ORIGIN_BYTES, SIZE_BYTES] = [6, 6];

export const NO_DATA = message(SERVER.noData);

/** None for NoData. */
export function readColumns(description: Message): Column[] {
  if (description.type !== SERVER.rowDescription) return [];
  const fields = fieldsOf(description);
  return fields.list(() => {
    const name = fields.string();
    fields.bytes(ORIGIN_BYTES);
    const type = fields.int32();
    fields.bytes(SIZE_BYTES);
    return { name, type, isBinary: fields.int16() === 1 };
  });
}

/** The same columns in other formats, and if `rename` is given, under the names that it gives. */
export function redescribed(
  description: Message,
  formats: Formats,
  rename = (name: Uint8Array): Uint8Array => name,
): Message {
  if (description.type !== SERVER.rowDescription) return description;
  const fields = fieldsOf(description);
  let index = 0;
  const columns = fields.list(() => {
    const kept = [cString(rename(fields.rawString())), fields.bytes(ORIGIN_BYTES + 4 + SIZE_BYTES)];
    fields.int16();
    return [...kept, int16(Number(isBinary(formats, index++)))];
  });
  return message(SERVER.rowDescription, int16(columns.length), ...columns.flat());
}

/** For columns that belong to no table. */
export function descriptionMessage(columns: readonly Column[]): Message {
  const encoded = columns.flatMap((column) => [
    cString(column.name),
    new Uint8Array(ORIGIN_BYTES),
    int32(column.type),
    new Uint8Array(SIZE_BYTES).fill(0xff),
    int16(Number(column.isBinary)),
  ]);
  return message(SERVER.rowDescription, int16(columns.length), ...encoded);
}

export function readRow(row: Message): Value[] {
  const fields = fieldsOf(row);
  return fields.list(() => fields.value());
}

export function rowMessage(values: readonly Value[]): Message {
  return message(SERVER.dataRow, list(values, sized));
}

export function readParameterTypes(description: Message): number[] {
  const fields = fieldsOf(description);
  return fields.list(() => fields.int32());
}

export function parameterTypesMessage(types: readonly number[]): Message {
  return message(SERVER.parameterDescription, list(types, int32));
}

/** Such as `INSERT 0 1`. */
export function readTag(completion: Message): string {
  return fieldsOf(completion).string();
}

export function completionMessage(tag: string): Message {
  return message(SERVER.commandComplete, cString(encodeUtf8(tag)));
}

export interface Notification {
  readonly processId: number;
  readonly channel: Uint8Array;
  readonly payload: Uint8Array;
}

export function readNotification(notification: Message): Notification {
  const fields = fieldsOf(notification);
  return { processId: fields.int32(), channel: fields.rawString(), payload: fields.rawString() };
}

export function notificationMessage({ processId, channel, payload }: Notification): Message {
  return message(SERVER.notification, int32(processId), cString(channel), cString(payload));
}
