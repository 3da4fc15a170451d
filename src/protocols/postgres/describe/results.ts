import { CopyRows } from "../../../wire/postgres/copy-rows.ts";
import { fieldsOf } from "../../../wire/postgres/fields.ts";
import { HEAD_BYTES, type Message, SERVER } from "../../../wire/postgres/messages.ts";
import {
  type Column,
  readColumns,
  readNotification,
  readRow,
  readTag,
  UNKNOWN_BINARY,
} from "../../../wire/postgres/rows.ts";
import { readReport } from "../../../wire/postgres/server-messages.ts";
import { readable, valueText } from "../../../wire/postgres/values.ts";
import { copyRowText } from "./copy-text.ts";

/** One thing that an answer says, as a person reads it. */
export type Said =
  | { readonly kind: "columns"; readonly names: readonly string[] }
  | { readonly kind: "row"; readonly cells: readonly (string | null)[] }
  | {
      readonly kind: "copy" | "tag" | "error" | "notice" | "notification" | "setting" | "result";
      readonly text: string;
    };

/** Also reads the data of a COPY from the program, whose messages have the same letters. */
export function* saidIn(messages: Iterable<Message>): Generator<Said> {
  let columns: readonly Column[] = [];
  let copy = new CopyRows();
  const copied = (rows: readonly Uint8Array[]): Said[] =>
    rows.map((row) => ({ kind: "copy", text: copyRowText(row, copy.isBinary ?? false).replace(/\r?\n$/, "") }));
  for (const message of messages) {
    const { type, bytes } = message;
    if (type === SERVER.dataRow) {
      yield {
        kind: "row",
        cells: readRow(message).map((value, at) => value && valueText(value, columns[at] ?? UNKNOWN_BINARY)),
      };
    } else if (type === SERVER.rowDescription) {
      columns = readColumns(message);
      yield { kind: "columns", names: columns.map(({ name }) => name) };
    } else if (type === SERVER.copyData) yield* copied(copy.push(bytes.subarray(HEAD_BYTES)));
    else if (type === SERVER.copyDone) {
      yield* copied(copy.end());
      copy = new CopyRows();
    } else yield* noteIn(message);
  }
  yield* copied(copy.end());
}

function noteIn(message: Message): Said[] {
  const fields = fieldsOf(message);
  switch (message.type) {
    case SERVER.commandComplete:
      return [{ kind: "tag", text: readTag(message) }];
    case SERVER.error:
    case SERVER.notice: {
      const { severity, code, text, detail } = readReport(message);
      const isError = message.type === SERVER.error;
      return [
        {
          kind: isError ? "error" : "notice",
          text: `${severity}${isError ? ` ${code}` : ""}: ${text}${detail ? `\n${detail}` : ""}`,
        },
      ];
    }
    case SERVER.notification: {
      const { channel, payload } = readNotification(message);
      return [{ kind: "notification", text: `${readable(channel)}: ${readable(payload)}` }];
    }
    case SERVER.parameterStatus:
      return [{ kind: "setting", text: `${fields.string()} = ${fields.string()}` }];
    case SERVER.functionResult: {
      const value = fields.value();
      return [{ kind: "result", text: value ? valueText(value, UNKNOWN_BINARY) : "NULL" }];
    }
    default:
      return [];
  }
}
