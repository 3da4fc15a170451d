import { IGNORED } from "../../../match/blanker.ts";
import { replacement } from "../../../match/difference/text-change.ts";
import type { Change } from "../../../model/change.ts";
import type { Json } from "../../../model/request-view.ts";
import type { ByteCall } from "../../../model/run.ts";
import { type Formats, isBinary } from "../../../wire/postgres/client-messages.ts";
import { SERVER } from "../../../wire/postgres/messages.ts";
import { type Column, readColumns, readRow } from "../../../wire/postgres/rows.ts";
import { converted, isConvertible } from "../../../wire/postgres/values.ts";
import { answerMessages } from "../outcome.ts";
import { type Request, requestOf } from "../request.ts";

/**
 * What keeps a call from answering a request that reads the same: a parameter of another type, or a column that is
 * wanted in a format which we can't convert it to. `content` is what `--ignore` has left of the request.
 */
export function formChanges(call: ByteCall, live: Request, content: ReadonlyMap<string, Json>): Change[] {
  const recorded = requestOf(call);
  const changes = (live.types ?? []).flatMap((type, index) => {
    const [before, name] = [recorded.types?.[index], `$${index + 1}`];
    // psycopg chooses an integer's type by its size, so an ignored value may change its type.
    const counts =
      type !== 0 && before && type !== before && content.has(name) && !`${content.get(name)}`.includes(IGNORED);
    return counts ? [replacement({ path: `the type of ${name}` }, `OID ${before}`, `OID ${type}`)] : [];
  });
  const [had = [], wanted = []] = [recorded, live].map(({ binding }) => binding?.resultFormats);
  if (had.join() === wanted.join() || !(had.includes(1) || wanted.includes(1))) return changes;
  for (const column of unconvertibleColumns(call, wanted)) {
    const [before, after] = column.isBinary ? ["binary", "text"] : ["text", "binary"];
    changes.push(replacement({ path: `the format of the column ${column.name}` }, before, after));
  }
  return changes;
}

/** The columns that can't be given in the wanted format, because of their type or of one value such as `infinity`. */
function unconvertibleColumns(call: ByteCall, wanted: Formats): Set<Column> {
  const found = new Set<Column>();
  let differing: [index: number, column: Column][] = [];
  for (const message of answerMessages(call)) {
    if (message.type === SERVER.rowDescription)
      differing = [...readColumns(message).entries()].filter(
        ([at, column]) => column.isBinary !== isBinary(wanted, at),
      );
    if (message.type === SERVER.dataRow && differing.length === 0) break;
    const row = message.type === SERVER.dataRow ? readRow(message) : [];
    for (const [index, column] of differing) {
      const value = row[index];
      if (!isConvertible(column.type) || (value && !converted(value, column))) found.add(column);
    }
  }
  return found;
}
